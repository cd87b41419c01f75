#include "sharing/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define DESCRIPTOR_FOLDER "/proc/self/fd"

enum {
    LARGEST_SLOT_BYTES = 4 << 20,
    /* Every receiver maps a pool whole. So a process starts with a small one, and each time that
     * one is full, goes on to one that is so many times as large. */
    FIRST_POOL_BYTES = 8 << 20,
    POOL_GROWTH = 4,
    /* Under `ulimit -v`, address space is scarcer than descriptors. */
    THRIFTY_FIRST_POOL_BYTES = 256 << 10,
    THRIFTY_LARGEST_POOL_BYTES = 16 << 20,

    /* Work paces the sweeps. A slot is one unit, and one more for each WORK_UNIT_BYTES in it. */
    WORK_UNIT_BYTES = 64 << 10,
    SWEEP_WORK = 512,
    TICKET_WORK = 256,
    UNSWEPT_BYTES = 512 << 10, /* Small slots are given back in batches of this size. */

    FIRST_LAP_BYTES = 256 << 10,
    OBSTACLE_BYTES = 32 << 10, /* A lap grows until it has this much for each held range in it. */
    /* The kernel walks a list of a file's locks, so a pool in more pieces than this is retired. */
    CROWDED_PIECES = 512,
};

/* The offset of a slot that a forked child inherited without becoming its holder. */
#define NOT_HELD SIZE_MAX

typedef struct range {
    size_t start;
    size_t end;
} range;

size_t gk_round_to_pages(size_t bytes) {
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) & ~(page - 1);
}

static range pages_of(const gk_slot *slot) {
    return (range){slot->offset, slot->offset + gk_round_to_pages(slot->bytes)};
}

static size_t work_for(const gk_slot *slot) {
    return 1 + slot->bytes / WORK_UNIT_BYTES;
}

int gk_pool_reopen(const gk_sharing *sharing, int descriptor) {
    char path[32];
    (void)snprintf(path, sizeof path, DESCRIPTOR_FOLDER "/%d", descriptor);
    if (sharing->pool && !sharing->pool_retired) { /* The shorter path is faster. */
        return openat(sharing->descriptor_folder, path + sizeof DESCRIPTOR_FOLDER,
                      O_RDWR | O_CLOEXEC);
    }
    return open(path, O_RDWR | O_CLOEXEC);
}

/* ---- Locks ---- */

static struct flock lock_request(short type, range pages) {
    return (struct flock){.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)pages.start,
                          .l_len = (off_t)(pages.end - pages.start)};
}

static bool set_lock(int descriptor, short type, range pages) {
    struct flock request = lock_request(type, pages);
    return fcntl(descriptor, F_OFD_SETLK, &request) == 0;
}

/* Find any lock of another description that touches `pages`. In doubt, they are all held. */
static bool find_lock(int descriptor, range pages, range *found) {
    struct flock request = lock_request(F_WRLCK, pages);
    (void)fcntl(descriptor, F_OFD_GETLK, &request);
    found->start = (size_t)request.l_start;
    found->end = request.l_len ? gk_round_to_pages(found->start + (size_t)request.l_len)
                               : GK_LARGEST_POOL_BYTES;
    return request.l_type != F_UNLCK;
}

/* `descriptor` must hold no lock on the pages. Failing only leaves them to a later sweep. */
static void give_back_if_free(int descriptor, range pages) {
    if (set_lock(descriptor, F_WRLCK, pages)) {
        (void)fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)pages.start,
                        (off_t)(pages.end - pages.start));
        set_lock(descriptor, F_UNLCK, pages);
    }
}

bool gk_pool_held_elsewhere(const gk_slot *slot) {
    range found;
    return slot->offset != NOT_HELD && find_lock(slot->segment->descriptor, pages_of(slot), &found);
}

static range makers_page(const gk_segment *pool) {
    return (range){pool->bytes, pool->bytes + gk_round_to_pages(1)};
}

/* ---- Sweeping ---- */

/* Give back the gaps between the locks on `pages`. A query may find any lock in its range, not only
 * the first, so the range is narrowed until it has none. */
static void sweep_range(int probe, range pages) {
    while (pages.start < pages.end) {
        range gap = pages;
        range held;
        while (gap.start < gap.end && find_lock(probe, gap, &held)) {
            gap.end = held.start;
            pages.start = held.end;
        }
        if (gap.start < gap.end) {
            give_back_if_free(probe, gap);
        }
        if (gap.end == pages.end) {
            return;
        }
    }
}

/* Sweep the parts of `pages` that have memory, and return how many there were. */
static size_t sweep_pool(gk_segment *pool, range pages) {
    int probe = gk_pool_reopen(pool->sharing, pool->descriptor);
    if (probe < 0) {
        return 0;
    }
    size_t pieces = 0;
    off_t start = 0;
    off_t end = (off_t)pages.start;
    while ((start = lseek(probe, end, SEEK_DATA)) >= 0 && (size_t)start < pages.end &&
           (end = lseek(probe, start, SEEK_HOLE)) >= 0) {
        sweep_range(probe, (range){(size_t)start, MIN((size_t)end, pages.end)});
        pieces++;
    }
    close(probe);
    pool->unswept = 0;
    return pieces;
}

void gk_pool_sweep(gk_segment *segment) {
    gk_sharing *sharing = segment->sharing;
    segment->last_sweep = ++sharing->sweeps;
    if (gk_segment_has_locks(segment) &&
        sweep_pool(segment, (range){0, segment->bytes}) > CROWDED_PIECES &&
        segment == sharing->pool) {
        gk_pool_retire(sharing);
    }
}

static void sweep_if_just_abandoned(gk_segment *pool) {
    const gk_sharing *sharing = pool->sharing;
    bool in_use_here = pool == sharing->pool && !sharing->pool_retired;
    range found;
    if (!pool->abandoned && !in_use_here &&
        !find_lock(pool->descriptor, makers_page(pool), &found)) {
        pool->abandoned = true;
        gk_pool_sweep(pool);
    }
}

void gk_pools_sweep_abandoned(gk_sharing *sharing) {
    for (gk_segment *segment = sharing->segments; segment; segment = segment->hh.next) {
        if (gk_segment_has_locks(segment)) {
            sweep_if_just_abandoned(segment);
        }
    }
}

void gk_pool_let_go(const gk_slot *slot) {
    /* Unlock first, or two holders that leave at once would each see the other. */
    gk_segment *pool = slot->segment;
    range pages = pages_of(slot);
    if (slot->offset == NOT_HELD || pool->locks_shared ||
        !set_lock(pool->descriptor, F_UNLCK, pages)) {
        return;
    }
    sweep_if_just_abandoned(pool);
    if (slot->bytes >= WORK_UNIT_BYTES || pool->abandoned) {
        give_back_if_free(pool->descriptor, pages);
        return;
    }
    /* Giving back a page interrupts every processor that maps it, and it may soon be used again. */
    pool->unswept_start = pool->unswept ? MIN(pool->unswept_start, pages.start) : pages.start;
    pool->unswept_end = pool->unswept ? MAX(pool->unswept_end, pages.end) : pages.end;
    pool->unswept += pages.end - pages.start;
    if (MIN(pool->unswept, pool->unswept_end - pool->unswept_start) > UNSWEPT_BYTES) {
        sweep_pool(pool, (range){pool->unswept_start, pool->unswept_end});
    }
}

/* Sweep the pool that is being filled, and the other one that has waited longest. */
static void sweep_in_turn(gk_sharing *sharing) {
    gk_segments_close_idle(sharing);
    gk_segment *oldest = NULL;
    for (gk_segment *segment = sharing->segments; segment; segment = segment->hh.next) {
        if (segment == sharing->pool) {
            gk_pool_sweep(segment);
        } else if (gk_segment_has_locks(segment) &&
                   (!oldest || segment->last_sweep < oldest->last_sweep)) {
            oldest = segment;
        }
    }
    if (oldest) {
        gk_pool_sweep(oldest);
    }
}

static gk_status hold_through(int descriptor, const gk_slot *slot, gk_error *err) {
    if (set_lock(descriptor, F_RDLCK, pages_of(slot))) {
        return GK_OK;
    }
    if (errno == EAGAIN) {
        return gk_error_set(err, GK_ERR_STATE, "the pooled storage is being freed");
    }
    return gk_system_error(err, "hold a pooled storage");
}

gk_status gk_pool_hold(const gk_slot *slot, gk_error *err) {
    gk_sharing *sharing = slot->segment->sharing;
    gk_status status = hold_through(slot->segment->descriptor, slot, err);
    sharing->work += work_for(slot);
    if (sharing->work >= SWEEP_WORK) {
        sharing->work = 0;
        sweep_in_turn(sharing);
    }
    return status;
}

/* ---- Allocating ---- */

bool gk_pool_takes(const gk_sharing *sharing, size_t bytes) {
    bool fits_current = sharing->pool && !sharing->pool_retired && bytes <= sharing->pool->bytes;
    return bytes <= LARGEST_SLOT_BYTES && (fits_current || bytes <= gk_largest_file());
}

void gk_pool_retire(gk_sharing *sharing) {
    if (sharing->pool && !sharing->pool_retired) {
        close(sharing->probe);
        close(sharing->descriptor_folder);
        sharing->pool_retired = true;
    }
}

void gk_pool_leave(gk_sharing *sharing) {
    gk_pool_retire(sharing);
    gk_segment_release(sharing->pool);
    sharing->pool = NULL;
}

/* The size of a pool that starts with a slot of `bytes`, after one of `outgrown` bytes or none. */
static size_t next_pool_bytes(size_t bytes, size_t outgrown) {
    struct rlimit space;
    bool thrifty = getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY;
    size_t least = thrifty ? THRIFTY_FIRST_POOL_BYTES : FIRST_POOL_BYTES;
    size_t most = thrifty ? THRIFTY_LARGEST_POOL_BYTES : GK_LARGEST_POOL_BYTES;
    size_t slot = gk_round_to_pages(bytes);
    size_t wanted = MAX(least, POOL_GROWTH * MAX(slot, outgrown));
    return MAX(slot, MIN(wanted, MIN(most, gk_largest_file())));
}

static gk_status start_pool(gk_sharing *sharing, size_t bytes, gk_error *err) {
    size_t outgrown = sharing->pool && !sharing->pool_retired ? sharing->pool->bytes : 0;
    gk_pool_leave(sharing);
    gk_segment *pool = NULL;
    gk_status status =
        gk_segment_create(sharing, GK_SHARE_POOLED, next_pool_bytes(bytes, outgrown), &pool, NULL);
    if (status != GK_OK) { /* There may still be room for the slot alone. */
        status = gk_segment_create(sharing, GK_SHARE_POOLED, gk_round_to_pages(bytes), &pool, err);
    }
    if (status != GK_OK) {
        return status;
    }
    sharing->probe = gk_pool_reopen(pool->sharing, pool->descriptor);
    if (sharing->probe < 0 || !set_lock(sharing->probe, F_RDLCK, makers_page(pool)) ||
        (sharing->descriptor_folder = open(DESCRIPTOR_FOLDER, O_PATH | O_CLOEXEC)) < 0) {
        status = gk_system_error(err, "open a pool through " DESCRIPTOR_FOLDER);
        if (sharing->probe >= 0) {
            close(sharing->probe);
        }
        pool->abandoned = true;
        gk_segment_release(pool);
        return status;
    }
    sharing->pool = pool;
    sharing->pool_retired = false;
    sharing->cursor = 0;
    sharing->lap_end = MIN(FIRST_LAP_BYTES, pool->bytes);
    sharing->lap_obstacles = 0;
    return GK_OK;
}

/* Hold the first free pages in the rest of the lap. GK_ERR_STATE if there are none. */
static gk_status allocate_onward(gk_sharing *sharing, size_t bytes, gk_slot **out, gk_error *err) {
    size_t length = gk_round_to_pages(bytes);
    gk_status status = GK_ERR_STATE;
    while (status == GK_ERR_STATE && !sharing->pool_retired &&
           sharing->cursor + length <= sharing->lap_end) {
        range pages = {sharing->cursor, sharing->cursor + length};
        range held;
        if (find_lock(sharing->probe, pages, &held)) {
            sharing->cursor = held.end;
            sharing->lap_obstacles++;
            continue;
        }
        gk_error attempt = GK_ERROR_INIT;
        status = gk_slot_hold(sharing->pool, pages.start, bytes, out, &attempt);
        if (status != GK_OK && status != GK_ERR_STATE) {
            gk_error_set(err, status, "%s", attempt.message);
        }
        sharing->cursor = pages.end;
    }
    return status;
}

static void lengthen_lap(gk_sharing *sharing) {
    sharing->lap_end = MIN(2 * sharing->lap_end, sharing->pool->bytes);
}

/* Try the rest of the lap, then a whole one, then longer ones. GK_ERR_STATE if the pool is full. */
static gk_status allocate_in_pool(gk_sharing *sharing, size_t bytes, gk_slot **out, gk_error *err) {
    gk_status status = allocate_onward(sharing, bytes, out, err);
    if (status != GK_ERR_STATE) {
        return status;
    }
    if (sharing->lap_obstacles * OBSTACLE_BYTES > sharing->lap_end) {
        lengthen_lap(sharing);
    }
    sharing->cursor = 0;
    sharing->lap_obstacles = 0;
    while ((status = allocate_onward(sharing, bytes, out, err)) == GK_ERR_STATE &&
           sharing->lap_end < sharing->pool->bytes) {
        lengthen_lap(sharing);
    }
    return status;
}

gk_status gk_pool_allocate(gk_sharing *sharing, size_t bytes, gk_slot **out, gk_error *err) {
    bool usable = sharing->pool && !sharing->pool_retired;
    gk_status status = usable ? allocate_in_pool(sharing, bytes, out, err) : GK_ERR_STATE;
    if (status == GK_ERR_STATE && (status = start_pool(sharing, bytes, err)) == GK_OK) {
        status = allocate_in_pool(sharing, bytes, out, err);
    }
    return status;
}

/* ---- Forking ----
 * A child inherits its parent's descriptions, so the two would have one set of locks, and either's
 * unlock would free the other's slots. The child gets new descriptions with copies of the locks
 * instead. They are made before the fork, while the parent cannot let go. */

static int copy_locks(const gk_segment *pool) {
    int copy = gk_pool_reopen(pool->sharing, pool->descriptor);
    for (const gk_slot *slot = pool->slots; slot && copy >= 0; slot = slot->hh.next) {
        if (slot->kept_from_children) {
            continue;
        }
        range pages = pages_of(slot);
        for (const gk_slot *next = NULL;
             (next = slot->hh.next) && next->offset == pages.end && !next->kept_from_children;) {
            slot = next;
            pages.end = pages_of(slot).end;
        }
        if (!set_lock(copy, F_RDLCK, pages)) {
            close(copy);
            copy = -1;
        }
    }
    return copy;
}

void gk_pool_before_fork(gk_segment *segment) {
    segment->open_ticket = NULL;
    segment->child_descriptor = -1;
    if (gk_segment_has_locks(segment)) {
        segment->child_descriptor = copy_locks(segment);
        segment->locks_shared |= segment->child_descriptor < 0;
        if (segment->locks_shared && segment == segment->sharing->pool) {
            gk_pool_retire(segment->sharing);
        }
    }
}

void gk_pool_after_fork_in_parent(gk_segment *segment) {
    if (segment->child_descriptor >= 0) {
        close(segment->child_descriptor);
    }
}

void gk_pool_after_fork_in_child(gk_segment *segment) {
    /* The pages may come here again as another slot. A changed key keeps the table from finding
     * this one, without the allocator, which a fork handler must not call. */
    for (gk_slot *slot = segment->slots; slot; slot = slot->hh.next) {
        slot->offset = slot->kept_from_children ? NOT_HELD : slot->offset;
    }
    if (segment->child_descriptor >= 0) {
        close(segment->descriptor);
        segment->descriptor = segment->child_descriptor;
        segment->locks_shared = false;
        /* The inherited mapping would keep the parent's description, and its locks, past its death.
         */
        (void)mmap(segment->map, segment->bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                   segment->descriptor, 0);
    }
}

/* ---- Tickets ---- */

/* Takes over `descriptor`, which may be -1 with errno. */
static gk_status new_ticket(gk_segment *pool, int descriptor, gk_ticket **out, gk_error *err) {
    if (descriptor < 0) {
        return gk_system_error(err, "open a pool for a message");
    }
    gk_ticket *ticket = gk_allocate(pool->sharing->runtime, 1, sizeof *ticket, err);
    if (!ticket) {
        close(descriptor);
        return GK_ERR_NO_MEMORY;
    }
    *ticket = (gk_ticket){.pool = pool, .descriptor = descriptor, .references = 1};
    *out = ticket;
    return GK_OK;
}

gk_status gk_ticket_open(gk_segment *pool, gk_ticket **out, gk_error *err) {
    if (pool->open_ticket && pool->open_ticket->work < TICKET_WORK) {
        pool->open_ticket->references++;
        *out = pool->open_ticket;
        return GK_OK;
    }
    gk_status status = new_ticket(pool, gk_pool_reopen(pool->sharing, pool->descriptor), out, err);
    if (status == GK_OK) {
        pool->open_ticket = *out;
    }
    return status;
}

gk_status gk_ticket_keep(gk_segment *pool, int descriptor, gk_ticket **out, gk_error *err) {
    return new_ticket(pool, fcntl(descriptor, F_DUPFD_CLOEXEC, 0), out, err);
}

gk_status gk_ticket_hold(gk_ticket *ticket, const gk_slot *slot, gk_error *err) {
    ticket->work += work_for(slot);
    return hold_through(ticket->descriptor, slot, err);
}

void gk_ticket_release(gk_ticket *ticket) {
    if (ticket && --ticket->references == 0) {
        if (ticket->pool->open_ticket == ticket) {
            ticket->pool->open_ticket = NULL;
        }
        close(ticket->descriptor);
        gk_free(ticket->pool->sharing->runtime, ticket);
    }
}

#include "sharing/segment.h"

#include "sharing/named.h"
#include "sharing/pool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SEALS = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL,
    MAX_IDLE_POOLS = 8,
    MAX_IDLE_BYTES = 512 << 10,
};

/* The mode bit that marks a file as a pool. Pages must never be given back in any other file. */
#define POOL_MARK S_ISVTX

gk_segment *gk_segment_find(gk_sharing *sharing, const gk_segment_id *id) {
    gk_segment *segment = NULL;
    HASH_FIND(hh, sharing->segments, id, sizeof *id, segment);
    if (segment && segment->references++ == 0) {
        sharing->idle_pools--;
    }
    return segment;
}

gk_status gk_segment_map(gk_sharing *sharing, const gk_segment_id *id, gk_strategy strategy,
                         int descriptor, size_t bytes, gk_segment **out, gk_error *err) {
    gk_runtime *runtime = sharing->runtime;
    char *map = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (map == MAP_FAILED) {
        return gk_system_error(err, "map a shared segment");
    }
    gk_segment *segment = gk_allocate(runtime, 1, sizeof *segment, NULL);
    if (segment) {
        *segment = (gk_segment){.id = *id,
                                .sharing = sharing,
                                .strategy = strategy,
                                .references = 1,
                                .descriptor = -1,
                                .map = map,
                                .bytes = bytes};
        HASH_ADD(hh, sharing->segments, id, sizeof *id, segment);
    }
    if (!segment || !GK_TABLE_ADDED(segment)) {
        gk_free(runtime, segment);
        munmap(map, bytes);
        return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for a shared segment");
    }
    *out = segment;
    return GK_OK;
}

static gk_strategy strategy_of(const struct stat *file) {
    return file->st_mode & POOL_MARK ? GK_SHARE_POOLED : GK_SHARE_DESCRIPTOR;
}

/* Map a file and keep its descriptor, which is closed on failure. */
static gk_status adopt(gk_sharing *sharing, int descriptor, const struct stat *file,
                       gk_segment **out, gk_error *err) {
    gk_segment_id id = {.device = file->st_dev, .inode = file->st_ino};
    gk_status status = gk_segment_map(sharing, &id, strategy_of(file), descriptor,
                                      (size_t)file->st_size, out, err);
    if (status == GK_OK) {
        (*out)->descriptor = descriptor;
    } else {
        close(descriptor);
    }
    return status;
}

size_t gk_largest_file(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    (void)getrlimit(RLIMIT_FSIZE, &limit);
    return (size_t)MIN(limit.rlim_cur, SIZE_MAX) & ~((size_t)getpagesize() - 1);
}

int gk_create_sealed_file(const char *name, unsigned more_mode, size_t bytes) {
    int descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor >= 0 &&
        (fchmod(descriptor, S_IRUSR | S_IWUSR | more_mode) != 0 ||
         ftruncate(descriptor, (off_t)bytes) != 0 || fcntl(descriptor, F_ADD_SEALS, SEALS) != 0)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

gk_status gk_segment_create(gk_sharing *sharing, gk_strategy strategy, size_t bytes,
                            gk_segment **out, gk_error *err) {
    int descriptor =
        gk_create_sealed_file("guardkit", strategy == GK_SHARE_POOLED ? POOL_MARK : 0, bytes);
    struct stat file;
    if (descriptor < 0 || fstat(descriptor, &file) != 0) {
        gk_status status = gk_system_error(err, "create a shared segment");
        if (descriptor >= 0) {
            close(descriptor);
        }
        return status;
    }
    return adopt(sharing, descriptor, &file, out, err);
}

static gk_status inspect(int descriptor, struct stat *file, gk_error *err) {
    if (fstat(descriptor, file) != 0) {
        return gk_system_error(err, "inspect a shared segment");
    }
    size_t bytes = (size_t)file->st_size;
    if (!S_ISREG(file->st_mode) || bytes == 0 ||
        (strategy_of(file) == GK_SHARE_POOLED &&
         (bytes > GK_LARGEST_POOL_BYTES || bytes != gk_round_to_pages(bytes)))) {
        return gk_error_set(err, GK_ERR_FORMAT, "the descriptor is not a shared segment's");
    }
    return GK_OK;
}

/* Descriptors are handed out lowest first, so a high one means that few are left. */
static bool in_last_quarter(int descriptor) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)descriptor >= limit.rlim_cur - limit.rlim_cur / 4;
}

gk_status gk_segment_attach(gk_sharing *sharing, int descriptor, gk_keeping keeping,
                            gk_segment **out, gk_error *err) {
    struct stat file;
    gk_status status = inspect(descriptor, &file, err);
    if (status != GK_OK) {
        return status;
    }
    gk_segment *segment =
        gk_segment_find(sharing, &(gk_segment_id){.device = file.st_dev, .inode = file.st_ino});
    if (segment) {
        if (segment->descriptor < 0 && keeping == GK_KEEP_ALWAYS) {
            segment->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        }
        *out = segment;
        return GK_OK;
    }
    bool pool = strategy_of(&file) == GK_SHARE_POOLED;
    if (pool) {
        gk_pools_sweep_abandoned(sharing); /* A new sender often replaces one that has left. */
    }
    int own = pool ? gk_pool_reopen(sharing, descriptor) : fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (own < 0) {
        return gk_system_error(err, "open a shared segment");
    }
    status = adopt(sharing, own, &file, out, err);
    if (status == GK_OK && !pool &&
        (keeping == GK_KEEP_NEVER || (keeping == GK_KEEP_UNLESS_SHORT && in_last_quarter(own)))) {
        close(own);
        (*out)->descriptor = -1;
    }
    return status;
}

gk_status gk_segment_attach_sparingly(gk_sharing *sharing, int descriptor, gk_segment **out,
                                      gk_error *err) {
    struct stat file;
    gk_status status = inspect(descriptor, &file, err);
    if (status != GK_OK) {
        return status;
    }
    gk_segment_id id = {file.st_dev, file.st_ino, ++sharing->last_serial, ""};
    return gk_segment_map(sharing, &id, strategy_of(&file), descriptor, (size_t)file.st_size, out,
                          err);
}

static void close_segment(gk_segment *segment) {
    gk_runtime *runtime = segment->sharing->runtime;
    HASH_DEL(segment->sharing->segments, segment);
    if (segment->counted) {
        gk_named_drop_reference(segment);
    }
    munmap(segment->map, segment->bytes);
    if (segment->descriptor >= 0) {
        close(segment->descriptor);
    }
    gk_free(runtime, segment);
}

void gk_segments_close_idle(gk_sharing *sharing) {
    gk_segment *segment = NULL;
    gk_segment *next = NULL;
    HASH_ITER(hh, sharing->segments, segment, next) {
        if (segment->references == 0) {
            close_segment(segment);
        }
    }
    sharing->idle_pools = 0;
}

void gk_segment_release(gk_segment *segment) {
    if (!segment || --segment->references > 0) {
        return;
    }
    struct stat file;
    if (!gk_segment_has_locks(segment) || segment->locks_shared || segment->abandoned ||
        fstat(segment->descriptor, &file) != 0 || file.st_blocks > MAX_IDLE_BYTES / S_BLKSIZE) {
        close_segment(segment);
    } else if (++segment->sharing->idle_pools > MAX_IDLE_POOLS) {
        gk_segments_close_idle(segment->sharing);
    }
}

gk_status gk_slot_hold(gk_segment *segment, size_t offset, size_t bytes, gk_slot **out,
                       gk_error *err) {
    gk_runtime *runtime = segment->sharing->runtime;
    bool pooled = segment->strategy == GK_SHARE_POOLED;
    if (offset > segment->bytes || bytes > segment->bytes - offset) {
        return gk_error_set(err, GK_ERR_FORMAT,
                            "%zu bytes at offset %zu reach outside a segment of %zu", bytes, offset,
                            segment->bytes);
    }
    gk_slot *slot = NULL;
    HASH_FIND(hh, segment->slots, &offset, sizeof offset, slot);
    if (pooled && (offset != gk_round_to_pages(offset) || (slot && slot->bytes != bytes))) {
        return gk_error_set(err, GK_ERR_FORMAT, "no pooled storage has %zu bytes at offset %zu",
                            bytes, offset);
    }
    if (slot) {
        slot->references++;
        *out = slot;
        return GK_OK;
    }
    slot = gk_allocate(runtime, 1, sizeof *slot, NULL);
    if (slot) {
        *slot = (gk_slot){.offset = offset, .bytes = bytes, .references = 1, .segment = segment};
        HASH_ADD(hh, segment->slots, offset, sizeof offset, slot);
    }
    if (!slot || !GK_TABLE_ADDED(slot)) {
        gk_free(runtime, slot);
        return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for a shared storage");
    }
    segment->references++;
    gk_status status = gk_segment_has_locks(segment) ? gk_pool_hold(slot, err) : GK_OK;
    if (status != GK_OK) {
        gk_slot_release(slot);
        return status;
    }
    *out = slot;
    return GK_OK;
}

void gk_slot_release(gk_slot *slot) {
    if (!slot || --slot->references > 0) {
        return;
    }
    gk_segment *segment = slot->segment;
    gk_runtime *runtime = segment->sharing->runtime;
    HASH_DEL(segment->slots, slot);
    if (gk_segment_has_locks(segment)) {
        gk_pool_let_go(slot);
    }
    gk_free(runtime, slot);
    gk_segment_release(segment);
}

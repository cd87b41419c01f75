#include "sharing/overflow.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe's 64 KiB hold 16,384 empty messages, which take 56 bytes each here. */
enum { LANE_BYTES = 1 << 20, RECORDS_OFFSET = 128 };

/* The start of a lane. A position counts bytes since the ring was made, and never wraps. Each
 * record is the position at which its run starts, followed by a message. */
typedef struct ring {
    char magic[8];
    uint64_t read;
    uint64_t written;
    uint64_t run;         /* Where the latest run starts. */
    atomic_bool run_open; /* Its marker is still the last thing in the socket. */
    pthread_mutex_t lock; /* Nobody waits for a socket while holding it. */
} ring;
_Static_assert(sizeof(ring) <= RECORDS_OFFSET, "the records follow the ring's state");

struct gk_overflow {
    gk_segment *segment;
    int descriptor;
};

/* A lane of a mapped overflow. */
typedef struct lane_view {
    ring *state;
    char *records;
    size_t capacity;
} lane_view;

/* A file that `ulimit -f` has kept below the size of a lane is one shorter lane. */
static size_t lanes_of(const gk_segment *segment) {
    return MAX(1, segment->bytes / LANE_BYTES);
}

static lane_view view_of(const gk_segment *segment, size_t lane) {
    char *start = segment->map + lane * LANE_BYTES;
    return (lane_view){(ring *)(void *)start, start + RECORDS_OFFSET,
                       MIN(segment->bytes, LANE_BYTES) - RECORDS_OFFSET};
}

static void copy_in(lane_view view, uint64_t position, const void *bytes, size_t size) {
    size_t offset = position % view.capacity;
    size_t first = MIN(size, view.capacity - offset);
    memcpy(view.records + offset, bytes, first);
    memcpy(view.records, (const char *)bytes + first, size - first);
}

static void copy_out(lane_view view, uint64_t position, void *bytes, size_t size) {
    size_t offset = position % view.capacity;
    size_t first = MIN(size, view.capacity - offset);
    memcpy(bytes, view.records + offset, first);
    memcpy((char *)bytes + first, view.records, size - first);
}

/* A holder that was killed may have left a run without a marker, which must not grow. */
static void lock_ring(ring *state) {
    if (pthread_mutex_lock(&state->lock) == EOWNERDEAD) {
        state->run_open = false;
        pthread_mutex_consistent(&state->lock);
    }
}

/* ---- Opening ---- */

static void release_segment(gk_segment *segment) {
    gk_sharing_lock();
    gk_segment_release(segment);
    gk_sharing_unlock();
}

static gk_status map_ring(gk_sharing *sharing, int descriptor, gk_segment **out, gk_error *err) {
    gk_sharing_lock();
    gk_status status = gk_segment_attach(sharing, descriptor, GK_KEEP_NEVER, out, err);
    gk_sharing_unlock();
    if (status == GK_OK && ((*out)->bytes <= RECORDS_OFFSET ||
                            memcmp((*out)->map, GK_WIRE_MARKER_MAGIC, sizeof(uint64_t)) != 0)) {
        release_segment(*out);
        gk_error_set(err, GK_ERR_FORMAT, "the descriptor is not an overflow's");
        return GK_ERR_FORMAT;
    }
    return status;
}

gk_status gk_overflow_open(gk_sharing *sharing, int descriptor, gk_overflow **out, gk_error *err) {
    gk_overflow *overflow = gk_allocate(sharing->runtime, 1, sizeof *overflow, err);
    gk_status status =
        overflow ? map_ring(sharing, descriptor, &overflow->segment, err) : GK_ERR_NO_MEMORY;
    if (status != GK_OK) {
        gk_free(sharing->runtime, overflow);
        close(descriptor);
        return status;
    }
    overflow->descriptor = descriptor;
    *out = overflow;
    return GK_OK;
}

gk_status gk_overflow_create(gk_sharing *sharing, size_t lanes, gk_overflow **out, gk_error *err) {
    if (lanes == 0 || lanes > GK_OVERFLOW_MAX_LANES) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "an overflow has 1 to %d lanes, not %zu",
                            GK_OVERFLOW_MAX_LANES, lanes);
    }
    size_t bytes = MIN(lanes * LANE_BYTES, gk_largest_file());
    if (bytes == 0) {
        *out = NULL;
        return GK_OK;
    }
    int descriptor = gk_create_sealed_file("overflow", 0, bytes);
    if (descriptor < 0 || pwrite(descriptor, GK_WIRE_MARKER_MAGIC, sizeof(uint64_t), 0) < 0) {
        gk_status status = gk_system_error(err, "create a channel's overflow");
        if (descriptor >= 0) {
            close(descriptor);
        }
        return status;
    }
    gk_status status = gk_overflow_open(sharing, descriptor, out, err);
    if (status == GK_OK) {
        pthread_mutexattr_t attributes;
        pthread_mutexattr_init(&attributes);
        pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
        pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
        for (size_t lane = 0; lane < gk_overflow_lanes(*out); lane++) {
            pthread_mutex_init(&view_of((*out)->segment, lane).state->lock, &attributes);
        }
        pthread_mutexattr_destroy(&attributes);
    }
    return status;
}

size_t gk_overflow_lanes(const gk_overflow *overflow) {
    return lanes_of(overflow->segment);
}

int gk_overflow_descriptor(const gk_overflow *overflow) {
    return overflow->descriptor;
}

void gk_overflow_destroy(gk_overflow *overflow) {
    if (overflow) {
        gk_runtime *runtime = overflow->segment->sharing->runtime;
        release_segment(overflow->segment);
        close(overflow->descriptor);
        gk_free(runtime, overflow);
    }
}

/* ---- Sending ---- */

static bool append_locked(gk_overflow *overflow, size_t lane, gk_message_parts message, int socket,
                          gk_send_marker_fn send_marker) {
    lane_view view = view_of(overflow->segment, lane);
    ring *state = view.state;
    size_t size = sizeof state->run + message.byte_count;
    bool starts_run = !state->run_open;
    if (starts_run && state->read == state->written) { /* Use the same pages again. */
        state->read = state->written = roundup(state->written, view.capacity);
    }
    uint64_t position = state->written;
    if (position - state->read + size > view.capacity) {
        return false;
    }
    if (starts_run) {
        state->run = position;
    }
    copy_in(view, position, &state->run, sizeof state->run);
    copy_in(view, position + sizeof state->run, message.bytes, message.byte_count);
    state->written += size;
    if (!starts_run) {
        return true;
    }
    gk_wire_marker marker = {"", GK_WIRE_VERSION, position, lane};
    memcpy(marker.magic, GK_WIRE_MARKER_MAGIC, sizeof marker.magic);
    /* Opened first, so that a message that follows the marker at once finds a run to end. */
    state->run_open = true;
    if (send_marker(socket, (gk_message_parts){&marker, sizeof marker, &overflow->descriptor, 1})) {
        return true;
    }
    state->run_open = false;
    state->written = position;
    return false;
}

bool gk_overflow_append(gk_overflow *overflow, size_t lane, gk_message_parts message, int socket,
                        gk_send_marker_fn send_marker) {
    ring *state = view_of(overflow->segment, lane).state;
    lock_ring(state);
    bool appended = append_locked(overflow, lane, message, socket, send_marker);
    pthread_mutex_unlock(&state->lock);
    return appended;
}

void gk_overflow_end_run(gk_overflow *overflow, size_t lane) {
    view_of(overflow->segment, lane).state->run_open = false;
}

/* ---- Receiving ---- */

static bool next_record_is_of(lane_view view, uint64_t run) {
    const ring *state = view.state;
    uint64_t its_run = 0;
    copy_out(view, state->read, &its_run, sizeof its_run);
    return state->read < state->written && its_run == run;
}

static gk_status take_record(gk_sharing *sharing, lane_view view, gk_message **out, gk_error *err) {
    ring *state = view.state;
    uint64_t position = state->read + sizeof state->run;
    gk_wire_header header;
    copy_out(view, position, &header, sizeof header);
    if (header.bytes > view.capacity) {
        return gk_error_set(err, GK_ERR_FORMAT, "the message is larger than its overflow");
    }
    gk_status status = gk_message_begin(sharing, &header, out, err);
    if (status == GK_OK) {
        copy_out(view, position, (*out)->bytes, header.bytes);
        state->read = position + header.bytes;
    }
    return status;
}

gk_status gk_overflow_take(gk_sharing *sharing, const gk_wire_marker *marker, int descriptor,
                           gk_message **out, bool *run_ended, gk_error *err) {
    *out = NULL;
    *run_ended = false;
    gk_segment *segment = NULL;
    gk_status status = map_ring(sharing, descriptor, &segment, err);
    if (status != GK_OK) {
        return status;
    }
    if (marker->lane >= lanes_of(segment)) {
        release_segment(segment);
        return gk_error_set(err, GK_ERR_FORMAT, "the marker names a lane that its overflow lacks");
    }
    lane_view view = view_of(segment, marker->lane);
    ring *state = view.state;
    lock_ring(state);
    state->read = MAX(state->read, marker->run); /* Skips a run that never got its marker. */
    if (next_record_is_of(view, marker->run)) {
        status = take_record(sharing, view, out, err);
    }
    *run_ended = !next_record_is_of(view, marker->run);
    if (*run_ended && state->run == marker->run) {
        state->run_open = false;
    }
    pthread_mutex_unlock(&state->lock);

    /* The file stays mapped for the rest of the run. */
    gk_sharing_lock();
    gk_segment_release(sharing->overflow_in_use);
    sharing->overflow_in_use = *run_ended ? NULL : segment;
    gk_segment_release(*run_ended ? segment : NULL);
    gk_sharing_unlock();
    return *out ? gk_message_finish(*out, err) : status;
}

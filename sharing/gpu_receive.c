/* Mapping the GPU memory that another process has lent. */
#include "sharing/gpu.h"
#include "tensors/storage.h"

#include <utlist.h>

enum { CUDA_IPC_LAZY_PEER_ACCESS = 1, CUDA_EVENT_UNTIMED = 2 };

/* A stream's wait for the event of a message that brought a storage again. The sender destroys that
 * event when the message's counter is free, so the counter is held until the stream has passed. */
typedef struct pending_wait {
    struct pending_wait *prev;
    struct pending_wait *next;
    gk_slot *counter;
    void *passed; /* An event of this process, recorded after the wait. May be NULL. */
} pending_wait;

/* Owns the memory of a received storage. The sharing lock covers the streams and the waits. */
typedef struct mapping {
    gk_runtime *runtime;
    int32_t device;
    gk_cuda_address base;
    gk_slot *counter; /* That of the first message, or NULL. */
    void **streams;   /* The lasting ones that the storage was decoded with. */
    size_t stream_count;
    size_t stream_capacity;
    bool other_streams;  /* It was decoded with one that may be gone by now. */
    pending_wait *waits; /* Oldest first. */
} mapping;

/* Needs the lock. `cuda` is NULL in a forked child. */
static void end_first_wait(const gk_cuda *cuda, mapping *map) {
    pending_wait *wait = map->waits;
    DL_DELETE(map->waits, wait);
    if (cuda && wait->passed) {
        cuda->cuEventDestroy(wait->passed);
    }
    gk_slot_release(wait->counter);
    gk_free(map->runtime, wait);
}

static void close_mapping(void *owner) {
    mapping *map = owner;
    const gk_cuda *cuda = gk_cuda_enter(map->device, NULL);
    if (cuda) {
        /* The sender may reuse the memory once the counter goes, so work on it must be over. */
        for (size_t i = 0; i < map->stream_count; i++) {
            cuda->cuStreamSynchronize(map->streams[i]);
        }
        if (map->other_streams) {
            cuda->cuCtxSynchronize();
        }
        cuda->cuIpcCloseMemHandle(map->base);
    }
    gk_sharing_lock();
    while (map->waits) {
        end_first_wait(cuda, map);
    }
    gk_slot_release(map->counter);
    gk_sharing_unlock();
    if (cuda) {
        gk_cuda_leave(cuda);
    }
    gk_free(map->runtime, (void *)map->streams);
    gk_free(map->runtime, map);
}

bool gk_gpu_is_received(const gk_storage *storage) {
    return storage->deleter == close_mapping;
}

/* The driver counts the opens of one handle, so each storage opens and closes its own. */
static gk_status open_mapping(const gk_cuda *cuda, const mapping *initial, const gk_gpu_key *key,
                              gk_storage **out, gk_error *err) {
    mapping *map = gk_allocate(initial->runtime, 1, sizeof *map, err);
    if (!map) {
        return GK_ERR_NO_MEMORY;
    }
    *map = *initial;
    gk_status status =
        GK_CUDA(cuda, err, cuIpcOpenMemHandle, &map->base, key->handle, CUDA_IPC_LAZY_PEER_ACCESS);
    if (status != GK_OK) {
        gk_free(initial->runtime, map);
        return status;
    }
    gk_gpu_retain_counter(map->counter);
    size_t size = 0;
    status = GK_CUDA(cuda, err, cuMemGetAddressRange, NULL, &size, map->base);
    if (status == GK_OK && (key->offset > size || key->bytes > size - key->offset)) {
        status = gk_error_set(err, GK_ERR_FORMAT, "the storage reaches outside its GPU allocation");
    }
    if (status == GK_OK) {
        status = gk_storage_wrap(map->runtime, (gk_device){GK_DEVICE_CUDA, map->device},
                                 (void *)(uintptr_t)(map->base + key->offset), key->bytes,
                                 close_mapping, map, out, err);
    }
    if (status != GK_OK) {
        close_mapping(map);
    }
    return status;
}

void gk_gpu_drop_buffers(gk_sharing *sharing, const gk_gpu_key *successor) {
    for (;;) {
        gk_sharing_lock();
        gk_storage *stale = gk_lru_take_stale(&sharing->buffers, successor);
        gk_sharing_unlock();
        if (!stale) {
            return;
        }
        gk_storage_release(stale);
    }
}

/* Storages with a counter, and this process's own, are cached weakly, and the rest in the LRU. The
 * caller releases `*out`, even after a failure. */
static gk_status find_or_map(gk_sharing *sharing, const gk_cuda *cuda, const mapping *initial,
                             const gk_gpu_key *key, gk_storage **out, gk_error *err) {
    gk_sharing_lock();
    *out = gk_weak_table_get(&sharing->cache, key, sizeof *key);
    if (!*out && !initial->counter) {
        *out = gk_lru_get(&sharing->buffers, key);
    }
    gk_sharing_unlock();
    if (*out) {
        return GK_OK;
    }
    gk_gpu_drop_buffers(sharing, key);
    gk_status status = open_mapping(cuda, initial, key, out, err);
    if (status != GK_OK) {
        return status;
    }
    gk_storage *evicted = NULL;
    gk_sharing_lock();
    if (initial->counter) {
        status = gk_weak_table_put(&sharing->cache, key, sizeof *key, *out, err);
    } else {
        evicted = gk_lru_put(&sharing->buffers, key, *out);
    }
    gk_sharing_unlock();
    gk_storage_release(evicted);
    return status;
}

static gk_status add_stream(mapping *map, void *stream, gk_error *err) {
    size_t i = 0;
    while (i < map->stream_count && map->streams[i] != stream) {
        i++;
    }
    gk_status status = gk_reserve(map->runtime, (void *)&map->streams, &map->stream_capacity, i + 1,
                                  sizeof *map->streams, err);
    if (status == GK_OK && i == map->stream_count) {
        map->streams[map->stream_count++] = stream;
    }
    return status;
}

/* Remember that `stream` uses the memory, and forget the waits that are over. */
static gk_status note_stream(const gk_cuda *cuda, mapping *map, gk_gpu_stream stream,
                             gk_error *err) {
    gk_sharing_lock();
    while (map->waits && map->waits->passed && cuda->cuEventQuery(map->waits->passed) == 0) {
        end_first_wait(cuda, map);
    }
    map->other_streams |= !stream.lasting;
    gk_status status = stream.lasting ? add_stream(map, stream.handle, err) : GK_OK;
    gk_sharing_unlock();
    return status;
}

/* Without an event to tell when the stream has passed, the wait lasts as long as the mapping. */
static void hold_until_passed(const gk_cuda *cuda, mapping *map, pending_wait *wait, void *stream) {
    void *event = NULL;
    if (cuda->cuEventCreate(&event, CUDA_EVENT_UNTIMED) == 0) {
        if (cuda->cuEventRecord(event, stream) == 0) {
            wait->passed = event;
        } else {
            cuda->cuEventDestroy(event);
        }
    }
    gk_sharing_lock();
    wait->counter->references++;
    DL_APPEND(map->waits, wait);
    gk_sharing_unlock();
}

static gk_status wait_for_sender(const gk_cuda *cuda, mapping *map, const gk_wire_gpu *record,
                                 gk_slot *counter, void *stream, gk_error *err) {
    pending_wait *wait = NULL;
    if (counter && counter != map->counter) {
        if (!(wait = gk_allocate(map->runtime, 1, sizeof *wait, err))) {
            return GK_ERR_NO_MEMORY;
        }
        wait->counter = counter;
    }
    void *event = NULL;
    gk_status status = GK_CUDA(cuda, err, cuIpcOpenEventHandle, &event, record->event);
    if (status == GK_OK) {
        status = GK_CUDA(cuda, err, cuStreamWaitEvent, stream, event, 0);
        cuda->cuEventDestroy(event);
    }
    if (status == GK_OK && wait) {
        hold_until_passed(cuda, map, wait, stream);
    } else {
        gk_free(map->runtime, wait);
    }
    return status;
}

gk_status gk_gpu_open(gk_sharing *sharing, const gk_wire_gpu *record, gk_slot *counter,
                      gk_gpu_stream stream, gk_storage **out, gk_error *err) {
    static const gk_cuda_handle no_handle;
    mapping initial = {.runtime = sharing->runtime, .counter = counter};
    gk_status status = gk_gpu_index(&record->device, &initial.device, err);
    if (status != GK_OK) {
        return status;
    }
    if (record->key.bytes == 0 || memcmp(&record->key.handle, &no_handle, sizeof no_handle) == 0) {
        return gk_storage_wrap(sharing->runtime, (gk_device){GK_DEVICE_CUDA, initial.device}, NULL,
                               0, NULL, NULL, out, err);
    }
    const gk_cuda *cuda = gk_cuda_enter(initial.device, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_storage *storage = NULL;
    status = find_or_map(sharing, cuda, &initial, &record->key, &storage, err);
    if (status == GK_OK && gk_gpu_is_received(storage)) {
        status = note_stream(cuda, storage->owner, stream, err);
        if (status == GK_OK && record->must_wait) {
            status = wait_for_sender(cuda, storage->owner, record, counter, stream.handle, err);
        }
    } else if (status == GK_OK && record->must_wait) { /* A process cannot open its own event. */
        status = gk_cuda_check(cuda->cuCtxSynchronize(), "cuCtxSynchronize", err);
    }
    gk_cuda_leave(cuda);
    if (status != GK_OK) {
        gk_storage_release(storage);
        return status;
    }
    *out = storage;
    return GK_OK;
}

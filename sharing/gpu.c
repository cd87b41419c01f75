#include "sharing/gpu.h"

#include "sharing/pool.h"
#include "sharing/shared_storage.h"
#include "tensors/storage.h"

#include <unistd.h>
#include <utlist.h>

enum {
    CUDA_POINTER_BUFFER_ID = 7,
    CUDA_IPC_LAZY_PEER_ACCESS = 1,
    CUDA_EVENT_INTERPROCESS_UNTIMED = 4 | 2,
    HELD_LOANS_PER_VISIT = 8,
};

typedef struct gk_loan {
    struct gk_loan *prev;
    struct gk_loan *next;
    gk_storage *storage;
    gk_storage *counter;
    void *event;
    pid_t process; /* A forked child must not call the driver. */
} gk_loan;

/* Owns the memory of a received storage. */
typedef struct mapping {
    gk_runtime *runtime;
    int32_t device;
    gk_cuda_address base;
    gk_storage *counter;
    pid_t process;
} mapping;

/* ---- Devices and events ---- */

gk_status gk_gpu_uuid(int32_t index, gk_cuda_uuid *out, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_load(err);
    int device = 0;
    gk_status status = cuda ? GK_CUDA(cuda, err, cuDeviceGet, &device, index) : GK_ERR_DEVICE;
    return status == GK_OK ? GK_CUDA(cuda, err, cuDeviceGetUuid, out, device) : status;
}

gk_status gk_gpu_index(const gk_cuda_uuid *uuid, int32_t *out, gk_error *err) {
    if (!gk_cuda_load(err)) {
        return GK_ERR_DEVICE;
    }
    gk_cuda_uuid candidate;
    for (int32_t index = 0; gk_gpu_uuid(index, &candidate, NULL) == GK_OK; index++) {
        if (memcmp(&candidate, uuid, sizeof candidate) == 0) {
            *out = index;
            return GK_OK;
        }
    }
    const unsigned char *start = (const unsigned char *)uuid->bytes;
    return gk_error_set(err, GK_ERR_DEVICE,
                        "this process cannot see GPU-%02x%02x%02x%02x: check CUDA_VISIBLE_DEVICES",
                        start[0], start[1], start[2], start[3]);
}

gk_status gk_gpu_event_export(void *event, int32_t device, gk_gpu_event *out, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_enter(device, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_cuda_handle handle;
    gk_status status = GK_CUDA(cuda, err, cuIpcGetEventHandle, &handle, event);
    gk_cuda_leave(cuda);
    if (status == GK_OK) {
        out->device = device;
        memcpy(out->handle, &handle, sizeof handle);
    }
    return status;
}

gk_status gk_gpu_event_open(const gk_gpu_event *event, void **out, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_enter(event->device, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_cuda_handle handle;
    memcpy(&handle, event->handle, sizeof handle);
    gk_status status = GK_CUDA(cuda, err, cuIpcOpenEventHandle, out, handle);
    gk_cuda_leave(cuda);
    return status;
}

/* ---- Receiving ---- */

static void close_mapping(void *owner) {
    mapping *map = owner;
    const gk_cuda *cuda = map->process == getpid() ? gk_cuda_enter(map->device, NULL) : NULL;
    if (cuda) {
        /* The sender may reuse the memory once the counter goes, so work on it must be over. */
        cuda->cuCtxSynchronize();
        cuda->cuIpcCloseMemHandle(map->base);
        gk_cuda_leave(cuda);
    }
    gk_storage_release(map->counter);
    gk_free(map->runtime, map);
}

static bool is_received(const gk_storage *storage) {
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
    if (map->counter) {
        gk_storage_retain(map->counter);
    }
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

static void drop_stale_buffers(gk_sharing *sharing, const gk_gpu_key *successor) {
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

/* Counted storages and this process's own are cached weakly, and the rest in the LRU. The caller
 * releases `*out`, even after a failure. */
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
    drop_stale_buffers(sharing, key);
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

static gk_status wait_for_sender(const gk_cuda *cuda, const gk_storage *storage,
                                 const gk_wire_gpu *record, void *stream, gk_error *err) {
    if (!is_received(storage)) { /* A process cannot open its own event. */
        return gk_cuda_check(cuda->cuCtxSynchronize(), "cuCtxSynchronize", err);
    }
    void *event = NULL;
    gk_status status = GK_CUDA(cuda, err, cuIpcOpenEventHandle, &event, record->event);
    if (status == GK_OK) {
        status = GK_CUDA(cuda, err, cuStreamWaitEvent, stream, event, 0);
        cuda->cuEventDestroy(event);
    }
    return status;
}

gk_status gk_gpu_open(gk_sharing *sharing, const gk_wire_gpu *record, gk_storage *counter,
                      void *stream, gk_storage **out, gk_error *err) {
    static const gk_cuda_handle no_handle;
    mapping initial = {.runtime = sharing->runtime, .counter = counter, .process = getpid()};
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
    if (status == GK_OK && record->must_wait) {
        status = wait_for_sender(cuda, storage, record, stream, err);
    }
    gk_cuda_leave(cuda);
    if (status != GK_OK) {
        gk_storage_release(storage);
        return status;
    }
    *out = storage;
    return GK_OK;
}

/* ---- Lending ---- */

static void end_loan(gk_sharing *sharing, gk_loan *loan) {
    if (loan->event && loan->process == getpid()) {
        gk_cuda_load(NULL)->cuEventDestroy(loan->event);
    }
    gk_storage_release(loan->storage);
    gk_storage_release(loan->counter);
    gk_free(sharing->runtime, loan);
}

/* End the loans that nobody holds, until `patience` held ones have gone to the back of the list. */
static void collect(gk_sharing *sharing, size_t patience, bool held_too) {
    gk_loan *ended = NULL;
    gk_loan *held = NULL;
    gk_sharing_lock();
    while (sharing->loans && patience > 0) {
        gk_loan *loan = sharing->loans;
        DL_DELETE(sharing->loans, loan);
        if (!held_too && gk_pool_held_elsewhere(gk_storage_slot(loan->counter))) {
            DL_APPEND(held, loan);
            patience--;
        } else {
            LL_PREPEND(ended, loan);
        }
    }
    DL_CONCAT(sharing->loans, held);
    gk_sharing_unlock();
    while (ended) {
        gk_loan *loan = ended;
        ended = loan->next;
        end_loan(sharing, loan);
    }
}

void gk_gpu_trim(gk_sharing *sharing, bool all) {
    drop_stale_buffers(sharing, NULL);
    collect(sharing, SIZE_MAX, all);
}

gk_status gk_gpu_describe(const gk_storage *storage, gk_wire_gpu *record, gk_error *err) {
    if (is_received(storage)) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "GPU memory that came from another process cannot be sent on: send a "
                            "clone of the tensor");
    }
    gk_status status = gk_gpu_uuid(storage->device.index, &record->device, err);
    if (status != GK_OK || storage->bytes == 0) {
        return status;
    }
    const gk_cuda *cuda = gk_cuda_enter(storage->device.index, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_gpu_key *key = &record->key;
    gk_cuda_address address = (uintptr_t)storage->data;
    gk_cuda_address base = 0;
    status = GK_CUDA(cuda, err, cuMemGetAddressRange, &base, NULL, address);
    if (status == GK_OK) {
        status = GK_CUDA(cuda, err, cuPointerGetAttribute, &key->generation, CUDA_POINTER_BUFFER_ID,
                         base);
    }
    if (status == GK_OK) {
        status = GK_CUDA(cuda, err, cuIpcGetMemHandle, &key->handle, base);
    }
    gk_cuda_leave(cuda);
    key->offset = address - base;
    key->bytes = storage->bytes;
    return status;
}

static gk_status mark_pending_work(gk_loan *loan, void *stream, gk_wire_gpu *record,
                                   gk_error *err) {
    const gk_cuda *cuda = gk_cuda_enter(loan->storage->device.index, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_status status = GK_OK;
    record->must_wait = cuda->cuStreamQuery(stream) != 0;
    if (record->must_wait) {
        status = GK_CUDA(cuda, err, cuEventCreate, &loan->event, CUDA_EVENT_INTERPROCESS_UNTIMED);
        if (status == GK_OK) {
            status = GK_CUDA(cuda, err, cuEventRecord, loan->event, stream);
        }
        if (status == GK_OK) {
            status = GK_CUDA(cuda, err, cuIpcGetEventHandle, &record->event, loan->event);
        }
    }
    gk_cuda_leave(cuda);
    return status;
}

gk_status gk_gpu_lend(gk_sharing *sharing, gk_storage *storage, gk_storage *counter, void *stream,
                      gk_wire_gpu *record, gk_error *err) {
    collect(sharing, HELD_LOANS_PER_VISIT, false);
    /* A process cannot open its own handle, so what the cache holds must outlive every loan. */
    gk_status status = GK_OK;
    gk_sharing_lock();
    gk_storage *cached = gk_weak_table_get(&sharing->cache, &record->key, sizeof record->key);
    if (!cached) {
        cached = gk_storage_retain(storage);
        status = gk_weak_table_put(&sharing->cache, &record->key, sizeof record->key, storage, err);
    }
    gk_sharing_unlock();
    gk_loan *loan = NULL;
    if (status == GK_OK && counter &&
        !(loan = gk_allocate(sharing->runtime, 1, sizeof *loan, err))) {
        status = GK_ERR_NO_MEMORY;
    }
    if (!loan) {
        gk_storage_release(cached);
        return status;
    }
    *loan =
        (gk_loan){.storage = cached, .counter = gk_storage_retain(counter), .process = getpid()};
    status = mark_pending_work(loan, stream, record, err);
    if (status != GK_OK) {
        end_loan(sharing, loan);
        return status;
    }
    gk_sharing_lock();
    DL_APPEND(sharing->loans, loan);
    gk_sharing_unlock();
    return GK_OK;
}

/* Lending this process's GPU memory, and taking it back. */
#include "sharing/gpu.h"
#include "sharing/pool.h"
#include "tensors/storage.h"

#include <utlist.h>

enum {
    CUDA_POINTER_BUFFER_ID = 7,
    CUDA_EVENT_INTERPROCESS_UNTIMED = 4 | 2,
    /* The driver has an undocumented limit on interprocess events. PyTorch stops here too. */
    MAX_LIVE_EVENTS = 1000,
    HELD_LOANS_PER_VISIT = 8,
};

/* One sending of a storage. */
typedef struct gk_loan {
    struct gk_loan *prev;
    struct gk_loan *next;
    gk_storage *storage;
    gk_slot *counter;
    void *event; /* Marks the work that was pending, or is NULL. */
} gk_loan;

static void end_loan(gk_sharing *sharing, gk_loan *loan) {
    const gk_cuda *cuda = loan->event ? gk_cuda_load(NULL) : NULL; /* NULL in a forked child. */
    if (cuda) {
        cuda->cuEventDestroy(loan->event);
    }
    gk_storage_release(loan->storage);
    gk_sharing_lock();
    sharing->live_events -= loan->event != NULL;
    gk_slot_release(loan->counter);
    gk_sharing_unlock();
    gk_free(sharing->runtime, loan);
}

/* Go down the list and end the loans that nobody holds, or with `held_too` all of them. Stop after
 * `patience` held ones, which move to the back. */
static void collect(gk_sharing *sharing, size_t patience, bool held_too) {
    gk_loan *ended = NULL;
    gk_loan *held = NULL;
    gk_sharing_lock();
    while (sharing->loans && patience > 0) {
        gk_loan *loan = sharing->loans;
        DL_DELETE(sharing->loans, loan);
        if (!held_too && gk_pool_held_elsewhere(loan->counter)) {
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
    gk_gpu_drop_buffers(sharing, NULL);
    collect(sharing, SIZE_MAX, all);
}

gk_status gk_gpu_describe(const gk_storage *storage, gk_wire_gpu *record, gk_error *err) {
    if (gk_gpu_is_received(storage)) {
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
    int result = cuda->cuMemGetAddressRange(&base, NULL, address);
    status = gk_cuda_check(result, "cuMemGetAddressRange", err);
    if (status == GK_OK) {
        result = cuda->cuIpcGetMemHandle(&key->handle, base);
        status = gk_cuda_check(result, "cuIpcGetMemHandle", err);
    }
    if (result == GK_CUDA_INVALID_VALUE) {
        gk_error_set(err, status,
                     "only GPU memory from cudaMalloc() can be sent, and this is not: in "
                     "PYTORCH_CUDA_ALLOC_CONF, turn off expandable_segments and the "
                     "cudaMallocAsync backend (the driver says: invalid argument)");
    }
    if (status == GK_OK) {
        status = GK_CUDA(cuda, err, cuPointerGetAttribute, &key->generation, CUDA_POINTER_BUFFER_ID,
                         base);
    }
    gk_cuda_leave(cuda);
    key->offset = address - base;
    key->bytes = storage->bytes;
    return status;
}

/* Give the loan an event, unless there are too many or the driver has no more. */
static bool create_event(gk_sharing *sharing, const gk_cuda *cuda, gk_loan *loan) {
    void *event = NULL;
    gk_sharing_lock();
    if (sharing->live_events < MAX_LIVE_EVENTS &&
        cuda->cuEventCreate(&event, CUDA_EVENT_INTERPROCESS_UNTIMED) == 0) {
        sharing->live_events++;
        loan->event = event;
    }
    gk_sharing_unlock();
    return loan->event;
}

/* Make receivers wait for the work that `stream` has pending, or else wait for it here. */
static gk_status order_after_stream(gk_sharing *sharing, gk_loan *loan, void *stream,
                                    gk_wire_gpu *record, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_enter(loan->storage->device.index, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_status status = GK_OK;
    bool busy = cuda->cuStreamQuery(stream) != 0;
    record->must_wait = busy && create_event(sharing, cuda, loan);
    if (record->must_wait) {
        status = GK_CUDA(cuda, err, cuEventRecord, loan->event, stream);
        if (status == GK_OK) {
            status = GK_CUDA(cuda, err, cuIpcGetEventHandle, &record->event, loan->event);
        }
    } else if (busy) {
        status = GK_CUDA(cuda, err, cuStreamSynchronize, stream);
    }
    gk_cuda_leave(cuda);
    return status;
}

gk_status gk_gpu_lend(gk_sharing *sharing, gk_storage *storage, gk_slot *counter, void *stream,
                      gk_wire_gpu *record, gk_error *err) {
    collect(sharing, HELD_LOANS_PER_VISIT, false);
    /* If the message comes back, the storage must be found in the cache, since a process cannot
     * open its own handle. So the loan retains the storage that the cache has for this memory. */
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
    *loan = (gk_loan){.storage = cached, .counter = gk_gpu_retain_counter(counter)};
    status = order_after_stream(sharing, loan, stream, record, err);
    if (status != GK_OK) {
        end_loan(sharing, loan);
        return status;
    }
    gk_sharing_lock();
    DL_APPEND(sharing->loans, loan);
    gk_sharing_unlock();
    return GK_OK;
}

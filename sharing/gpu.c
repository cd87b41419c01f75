/* What both ends need: the names by which other processes know a GPU or an event, and counters. */
#include "sharing/gpu.h"

#include "sharing/pool.h"

/* ---- Devices and events ---- */

gk_status gk_gpu_uuid(int32_t index, gk_cuda_uuid *out, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_load(err);
    int device = 0;
    gk_status status = cuda ? GK_CUDA(cuda, err, cuDeviceGet, &device, index) : GK_ERR_DEVICE;
    return status == GK_OK ? GK_CUDA(cuda, err, cuDeviceGetUuid, out, device) : status;
}

gk_status gk_gpu_index(const gk_cuda_uuid *uuid, int32_t *out, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_load(err);
    int count = 0;
    gk_status status = cuda ? GK_CUDA(cuda, err, cuDeviceGetCount, &count) : GK_ERR_DEVICE;
    for (int32_t index = 0; status == GK_OK && index < count; index++) {
        gk_cuda_uuid candidate;
        status = gk_gpu_uuid(index, &candidate, err);
        if (status == GK_OK && memcmp(&candidate, uuid, sizeof candidate) == 0) {
            *out = index;
            return GK_OK;
        }
    }
    if (status != GK_OK) {
        return status;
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

/* ---- Counters ---- */

gk_status gk_gpu_new_counter(gk_sharing *sharing, gk_slot **out, gk_error *err) {
    gk_sharing_lock();
    gk_status status = gk_pool_allocate(sharing, 1, out, err);
    if (status == GK_OK) {
        (*out)->kept_from_children = true;
    }
    gk_sharing_unlock();
    return status;
}

gk_status gk_gpu_hold_counter(gk_segment *pool, const gk_wire_slot *record, gk_slot **out,
                              gk_error *err) {
    gk_sharing_lock();
    gk_status status = gk_slot_hold(pool, record->offset, record->bytes, out, err);
    if (status == GK_OK) {
        (*out)->kept_from_children = true;
    }
    gk_sharing_unlock();
    return status;
}

gk_slot *gk_gpu_retain_counter(gk_slot *counter) {
    if (counter) {
        gk_sharing_lock();
        counter->references++;
        gk_sharing_unlock();
    }
    return counter;
}

void gk_gpu_release_counter(gk_slot *counter) {
    gk_sharing_lock();
    gk_slot_release(counter);
    gk_sharing_unlock();
}

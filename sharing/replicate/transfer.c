/* Carries out a broadcast for a host that has no allocator of its own.
 *
 * A tensor travels as the bytes from its first element to its last, so any dtype and any strides
 * arrive as they were: a complex number is its pair of reals. A bucket is packed once, on the first
 * device, and then crosses to each other device in one copy. */
#include "sharing/replicate/devices.h"
#include "sharing/replicate/replicas.h"

gk_status gk_replicas_measure_own(gk_value tensor, gk_tensor_footprint *out, gk_error *err) {
    if (tensor.kind != GK_VALUE_POINTER) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "it must be a pointer to a gk_tensor, as the host has no broadcast");
    }
    gk_tensor_desc desc = *gk_tensor_describe(tensor.as.pointer);
    desc.offset = 0;
    out->device = desc.device;
    out->requires_grad = desc.flags & GK_TENSOR_REQUIRES_GRAD;
    return gk_tensor_desc_extent(&desc, &out->bytes, err);
}

/* The description of a copy of `tensor`, in the original's storage. */
static gk_tensor_desc describe_copy(const gk_broadcast *plan, size_t tensor) {
    gk_tensor_desc desc = *gk_tensor_describe(plan->tensors[tensor].as.pointer);
    desc.flags &= GK_TENSOR_CONJ | GK_TENSOR_NEG | GK_TENSOR_NAMED;
    if (plan->placements[tensor].linked) {
        desc.flags |= GK_TENSOR_REQUIRES_GRAD | GK_TENSOR_NON_LEAF;
    }
    return desc;
}

static gk_status view(gk_storage *storage, const gk_tensor_desc *desc, gk_value *out,
                      gk_error *err) {
    gk_tensor *tensor = NULL;
    gk_status status = gk_tensor_create(storage, desc, &tensor, err);
    if (status == GK_OK) {
        *out = gk_value_pointer(tensor);
    }
    return status;
}

/* What crosses in one copy: a bucket, or a tensor that travels alone. */
typedef struct parcel {
    size_t bucket;
    size_t first; /* Its tensors are those of that bucket from `first` to before `end`. */
    size_t end;
    size_t bytes;
    const void *data;   /* On the first device. */
    gk_storage *packed; /* Holds `data` for a bucket, until a replica takes it. */
} parcel;

static gk_status pack(gk_runtime *runtime, const gk_broadcast *plan, parcel *load, gk_error *err) {
    gk_device source = plan->devices[0];
    gk_status status = gk_device_allocate(runtime, source, load->bytes, &load->packed, err);
    if (status != GK_OK) {
        return status;
    }
    char *data = gk_storage_data(load->packed);
    load->data = data;
    for (size_t i = load->first; i < load->end && status == GK_OK; i++) {
        const gk_placement *placement = &plan->placements[i];
        if (placement->bucket == load->bucket) {
            status = gk_device_start_copy(source, data + placement->offset, source,
                                          gk_tensor_data(plan->tensors[i].as.pointer),
                                          placement->bytes, err);
        }
    }
    return status == GK_OK ? gk_device_wait(source, err) : status;
}

static gk_status unpack(const gk_broadcast *plan, const parcel *load, gk_storage *storage,
                        gk_value *copies, gk_error *err) {
    gk_status status = GK_OK;
    for (size_t i = load->first; i < load->end && status == GK_OK; i++) {
        if (plan->placements[i].bucket == load->bucket) {
            gk_tensor_desc desc = describe_copy(plan, i);
            desc.device = gk_storage_device(storage);
            desc.offset = (int64_t)(plan->placements[i].offset / gk_dtype_bytes(desc.dtype));
            status = view(storage, &desc, &copies[i], err);
        }
    }
    return status;
}

static gk_status deliver(gk_runtime *runtime, const gk_broadcast *plan, parcel *load,
                         gk_value *copies, gk_error *err) {
    gk_device source = plan->devices[0];
    gk_status status = GK_OK;
    for (size_t replica = 1; replica < plan->device_count && status == GK_OK; replica++) {
        gk_device device = plan->devices[replica];
        gk_storage *storage = NULL;
        if (load->packed && gk_device_equal(device, source)) {
            /* The replica's tensors keep `data` alive for the devices that follow. */
            storage = load->packed;
            load->packed = NULL;
        } else {
            status = gk_device_allocate(runtime, device, load->bytes, &storage, err);
            if (status == GK_OK) {
                status = gk_device_copy(device, gk_storage_data(storage), source, load->data,
                                        load->bytes, err);
            }
        }
        if (status == GK_OK) {
            status = unpack(plan, load, storage, copies + replica * plan->tensor_count, err);
        }
        gk_storage_release(storage);
    }
    return status;
}

static gk_status send_bucket(gk_runtime *runtime, const gk_broadcast *plan, size_t first,
                             gk_value *copies, gk_error *err) {
    size_t bucket = plan->placements[first].bucket;
    parcel load = {bucket, first, first, plan->bucket_bytes[bucket], NULL, NULL};
    while (load.end < plan->tensor_count && plan->placements[load.end].bucket != bucket + 1) {
        load.end++;
    }
    gk_status status = pack(runtime, plan, &load, err);
    if (status == GK_OK) {
        status = deliver(runtime, plan, &load, copies, err);
    }
    gk_storage_release(load.packed);
    return status;
}

gk_status gk_replicas_broadcast_own(gk_runtime *runtime, const gk_broadcast *plan, gk_value *copies,
                                    gk_error *err) {
    gk_status status = gk_device_wait(plan->devices[0], err);
    for (size_t i = 0; i < plan->tensor_count && status == GK_OK; i++) {
        const gk_tensor *original = plan->tensors[i].as.pointer;
        const gk_placement *placement = &plan->placements[i];
        gk_tensor_desc alias = describe_copy(plan, i);
        status = view(gk_tensor_storage(original), &alias, &copies[i], err);
        if (status != GK_OK || plan->device_count == 1) {
            continue;
        }
        if (placement->bucket == GK_NO_BUCKET) {
            parcel load = {GK_NO_BUCKET, i, i + 1, placement->bytes, gk_tensor_data(original),
                           NULL};
            status = deliver(runtime, plan, &load, copies, err);
        } else if (placement->offset == 0) {
            status = send_bucket(runtime, plan, i, copies, err);
        }
    }
    return status;
}

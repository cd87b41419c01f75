#include "tensors/tensor.h"

#include "base/runtime.h"
#include "tensors/storage.h"

#include <inttypes.h>

static const struct {
    const char *name;
    size_t bytes;
} dtypes[] = {
#define GK_ROW(name, text, bytes) {text, bytes},
    GK_DTYPES(GK_ROW)
#undef GK_ROW
};

enum { DTYPE_COUNT = sizeof dtypes / sizeof *dtypes, KNOWN_FLAGS = GK_TENSOR_NAMED * 2 - 1 };

const char *gk_dtype_name(gk_dtype dtype) {
    return (size_t)dtype < DTYPE_COUNT ? dtypes[dtype].name : NULL;
}

size_t gk_dtype_bytes(gk_dtype dtype) {
    return (size_t)dtype < DTYPE_COUNT ? dtypes[dtype].bytes : 0;
}

static gk_status check_members(const gk_tensor_desc *desc, gk_error *err) {
    if (!gk_dtype_name(desc->dtype)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%d is no dtype", (int)desc->dtype);
    }
    if (desc->flags & ~(uint32_t)KNOWN_FLAGS) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "unknown tensor flags in %#x", desc->flags);
    }
    if (desc->rank > GK_MAX_RANK) {
        return gk_error_set(err, GK_ERR_LIMIT, "a tensor has at most %d dimensions, not %zu",
                            GK_MAX_RANK, desc->rank);
    }
    if (desc->offset < 0) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the offset %" PRId64 " is negative",
                            desc->offset);
    }
    for (size_t i = 0; i < desc->rank; i++) {
        if (!desc->sizes) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "a tensor with dimensions needs sizes");
        }
        if (desc->sizes[i] < 0 || (desc->strides && desc->strides[i] < 0)) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "dimension %zu has a negative %s", i,
                                desc->sizes[i] < 0 ? "size" : "stride");
        }
    }
    return gk_device_check(desc->device, err);
}

/* Fill in the strides and the extent. False if a number overflows. */
static bool measure(gk_layout *layout) {
    gk_tensor_desc *desc = &layout->desc;
    int64_t count = 1;
    bool empty = false;
    bool overflow = false;
    for (size_t i = desc->rank; i-- > 0;) {
        layout->row_major[i] = count;
        empty |= desc->sizes[i] == 0;
        overflow |= __builtin_mul_overflow(count, desc->sizes[i] ? desc->sizes[i] : 1, &count);
    }
    if (!desc->strides) {
        desc->strides = layout->row_major;
    }
    int64_t end = 0;
    if (!empty) {
        overflow |= __builtin_add_overflow(desc->offset, 1, &end);
        for (size_t i = 0; i < desc->rank; i++) {
            int64_t reach = 0;
            overflow |= __builtin_mul_overflow(desc->sizes[i] - 1, desc->strides[i], &reach);
            overflow |= __builtin_add_overflow(end, reach, &end);
        }
        overflow |= __builtin_mul_overflow(end, gk_dtype_bytes(desc->dtype), &end);
    }
    layout->extent = (size_t)end;
    return !overflow;
}

gk_status gk_layout_read(gk_layout *layout, const gk_tensor_desc *desc, gk_error *err) {
    gk_status status =
        gk_read_sized(&layout->desc, sizeof layout->desc, desc, "gk_tensor_desc", err);
    layout->desc.size = sizeof layout->desc;
    layout->extent = 0;
    if (status == GK_OK) {
        status = check_members(&layout->desc, err);
    }
    if (status == GK_OK && !measure(layout)) {
        return gk_error_set(err, GK_ERR_OVERFLOW, "the tensor's size does not fit 64 bits");
    }
    return status;
}

gk_status gk_tensor_desc_extent(const gk_tensor_desc *desc, size_t *bytes, gk_error *err) {
    gk_layout layout;
    gk_status status = gk_layout_read(&layout, desc, err);
    if (status == GK_OK) {
        *bytes = layout.extent;
    }
    return status;
}

gk_status gk_tensor_assemble(gk_storage *storage, const gk_tensor_desc *desc, gk_fake_mode *mode,
                             gk_tensor **out, gk_error *err) {
    gk_tensor *tensor =
        gk_allocate(storage->runtime, 1, sizeof *tensor + 2 * desc->rank * sizeof(int64_t), err);
    if (!tensor) {
        return GK_ERR_NO_MEMORY;
    }
    atomic_init(&tensor->references, 1);
    tensor->storage = gk_storage_retain(storage);
    tensor->fake_mode = mode ? gk_fake_mode_retain(mode) : NULL;
    tensor->desc = *desc;
    tensor->desc.sizes = tensor->numbers;
    tensor->desc.strides = tensor->numbers + desc->rank;
    for (size_t i = 0; i < desc->rank; i++) {
        tensor->numbers[i] = desc->sizes[i];
        tensor->numbers[desc->rank + i] = desc->strides[i];
    }
    *out = tensor;
    return GK_OK;
}

gk_status gk_tensor_create(gk_storage *storage, const gk_tensor_desc *desc, gk_tensor **out,
                           gk_error *err) {
    gk_layout layout;
    gk_status status = gk_layout_read(&layout, desc, err);
    if (status != GK_OK) {
        return status;
    }
    gk_device device = layout.desc.device;
    if (!gk_device_equal(device, storage->device)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the tensor is on %s:%d and its storage on %s:%d",
                            gk_device_type_name(device.type), device.index,
                            gk_device_type_name(storage->device.type), storage->device.index);
    }
    if (layout.extent > storage->bytes) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "the tensor reaches outside its storage: it needs %zu bytes of %zu",
                            layout.extent, storage->bytes);
    }
    return gk_tensor_assemble(storage, &layout.desc, NULL, out, err);
}

gk_status gk_tensor_zeros(gk_runtime *runtime, const gk_tensor_desc *desc, gk_tensor **out,
                          gk_error *err) {
    gk_layout layout;
    gk_storage *storage = NULL;
    gk_status status = gk_layout_read(&layout, desc, err);
    if (status == GK_OK) {
        status = layout.desc.device.type == GK_DEVICE_META
                     ? gk_storage_create_meta(runtime, layout.extent, &storage, err)
                     : gk_storage_create(runtime, layout.extent, &storage, err);
    }
    if (status == GK_OK) {
        status = gk_tensor_create(storage, &layout.desc, out, err);
    }
    gk_storage_release(storage);
    return status;
}

gk_tensor *gk_tensor_retain(gk_tensor *tensor) {
    atomic_fetch_add(&tensor->references, 1);
    return tensor;
}

void gk_tensor_release(gk_tensor *tensor) {
    if (tensor && atomic_fetch_sub(&tensor->references, 1) == 1) {
        gk_storage *storage = tensor->storage;
        gk_fake_mode_release(tensor->fake_mode);
        gk_free(storage->runtime, tensor);
        gk_storage_release(storage);
    }
}

const gk_tensor_desc *gk_tensor_describe(const gk_tensor *tensor) {
    return &tensor->desc;
}

gk_storage *gk_tensor_storage(const gk_tensor *tensor) {
    return tensor->storage;
}

int64_t gk_tensor_element_count(const gk_tensor *tensor) {
    int64_t count = 1;
    for (size_t i = 0; i < tensor->desc.rank; i++) {
        count *= tensor->desc.sizes[i];
    }
    return count;
}

void *gk_tensor_data(const gk_tensor *tensor) {
    char *start = tensor->storage->data;
    if (!start || gk_tensor_element_count(tensor) == 0) {
        return NULL;
    }
    return start + (size_t)tensor->desc.offset * gk_dtype_bytes(tensor->desc.dtype);
}

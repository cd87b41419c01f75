#include <guardkit/dlpack.h>

#include "base/runtime.h"
#include "tensors/dlpack.h"
#include "tensors/storage.h"
#include "tensors/tensor.h"

#include <dlpack/dlpack.h>

/* DLPack's codes are part of its ABI. Version 0.6 has no names for those above kDLComplex. */
enum { DL_BOOL = 6, DL_E4M3FN = 10, DL_E4M3FNUZ, DL_E5M2, DL_E5M2FNUZ, DL_E8M0FNU, DL_E2M1FN = 17 };

static const struct {
    gk_dtype dtype;
    DLDataType type;
} types[] = {
    {GK_DTYPE_UINT8, {kDLUInt, 8, 1}},
    {GK_DTYPE_UINT16, {kDLUInt, 16, 1}},
    {GK_DTYPE_UINT32, {kDLUInt, 32, 1}},
    {GK_DTYPE_UINT64, {kDLUInt, 64, 1}},
    {GK_DTYPE_INT8, {kDLInt, 8, 1}},
    {GK_DTYPE_INT16, {kDLInt, 16, 1}},
    {GK_DTYPE_INT32, {kDLInt, 32, 1}},
    {GK_DTYPE_INT64, {kDLInt, 64, 1}},
    {GK_DTYPE_FLOAT16, {kDLFloat, 16, 1}},
    {GK_DTYPE_FLOAT32, {kDLFloat, 32, 1}},
    {GK_DTYPE_FLOAT64, {kDLFloat, 64, 1}},
    {GK_DTYPE_BFLOAT16, {kDLBfloat, 16, 1}},
    {GK_DTYPE_COMPLEX32, {kDLComplex, 32, 1}},
    {GK_DTYPE_COMPLEX64, {kDLComplex, 64, 1}},
    {GK_DTYPE_COMPLEX128, {kDLComplex, 128, 1}},
    {GK_DTYPE_BOOL, {DL_BOOL, 8, 1}},
    {GK_DTYPE_FLOAT8_E4M3FN, {DL_E4M3FN, 8, 1}},
    {GK_DTYPE_FLOAT8_E4M3FNUZ, {DL_E4M3FNUZ, 8, 1}},
    {GK_DTYPE_FLOAT8_E5M2, {DL_E5M2, 8, 1}},
    {GK_DTYPE_FLOAT8_E5M2FNUZ, {DL_E5M2FNUZ, 8, 1}},
    {GK_DTYPE_FLOAT8_E8M0FNU, {DL_E8M0FNU, 8, 1}},
    {GK_DTYPE_FLOAT4_E2M1FN_X2, {DL_E2M1FN, 4, 2}},
};

static const DLDeviceType device_types[] = {
    [GK_DEVICE_CPU] = kDLCPU, [GK_DEVICE_CUDA] = kDLCUDA, [GK_DEVICE_PINNED] = kDLCUDAHost};

enum {
    TYPE_COUNT = sizeof types / sizeof *types,
    DEVICE_COUNT = sizeof device_types / sizeof *device_types
};

static gk_status describe(gk_tensor *tensor, DLTensor *out, gk_error *err) {
    const gk_tensor_desc *desc = &tensor->desc;
    if (tensor->storage->device.type == GK_DEVICE_META) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a meta or fake tensor has no memory to export");
    }
    if (desc->flags & (GK_TENSOR_CONJ | GK_TENSOR_NEG)) {
        return gk_error_set(err, GK_ERR_UNSUPPORTED, "DLPack has no lazy conjugate or negation");
    }
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        if (types[i].dtype == desc->dtype) {
            *out = (DLTensor){.data = gk_tensor_data(tensor),
                              .device = {device_types[desc->device.type], desc->device.index},
                              .ndim = (int)desc->rank,
                              .dtype = types[i].type,
                              .shape = tensor->numbers,
                              .strides = tensor->numbers + desc->rank};
            return GK_OK;
        }
    }
    return gk_error_set(err, GK_ERR_UNSUPPORTED, "DLPack has no %s", gk_dtype_name(desc->dtype));
}

/* Allocate a managed tensor of either kind as a copy of `filled`, which refers to `tensor`. */
static void *publish(gk_tensor *tensor, const void *filled, size_t size, gk_error *err) {
    void *managed = gk_allocate(tensor->storage->runtime, 1, size, err);
    return managed && gk_tensor_retain(tensor) ? memcpy(managed, filled, size) : NULL;
}

static void withdraw(gk_tensor *tensor, void *managed) {
    gk_free(tensor->storage->runtime, managed);
    gk_tensor_release(tensor);
}

static gk_status read_desc(const DLTensor *given, gk_tensor_desc *desc, gk_error *err) {
    size_t type = 0;
    while (type < TYPE_COUNT && memcmp(&types[type].type, &given->dtype, sizeof(DLDataType)) != 0) {
        type++;
    }
    if (type == TYPE_COUNT) {
        return gk_error_set(err, GK_ERR_UNSUPPORTED, "DLPack type %d has no dtype of %d x %d bits",
                            given->dtype.code, given->dtype.lanes, given->dtype.bits);
    }
    for (size_t i = 0; i < DEVICE_COUNT; i++) {
        if (i != GK_DEVICE_META && device_types[i] == given->device.device_type) {
            *desc = (gk_tensor_desc){
                .size = sizeof *desc,
                .dtype = types[type].dtype,
                .device = {(gk_device_type)i, i == GK_DEVICE_CUDA ? given->device.device_id : 0},
                .rank = (size_t)given->ndim,
                .sizes = given->shape,
                .strides = given->strides};
            return GK_OK;
        }
    }
    return gk_error_set(err, GK_ERR_UNSUPPORTED, "DLPack device type %d is not supported",
                        (int)given->device.device_type);
}

bool gk_dltensor_describe(const void *dltensor, gk_tensor_desc *desc, uintptr_t *address) {
    const DLTensor *given = dltensor;
    *address = (uintptr_t)given->data + given->byte_offset;
    return given->ndim >= 0 && given->ndim <= GK_MAX_RANK && (given->shape || given->ndim == 0) &&
           read_desc(given, desc, NULL) == GK_OK;
}

static gk_status adopt(gk_runtime *runtime, const DLTensor *given, gk_deleter_fn deleter,
                       void *managed, gk_tensor **out, gk_error *err) {
    gk_tensor_desc desc = {0};
    gk_storage *storage = NULL;
    size_t bytes = 0;
    gk_status status = read_desc(given, &desc, err);
    if (status == GK_OK) {
        status = gk_tensor_desc_extent(&desc, &bytes, err);
    }
    if (status == GK_OK) {
        void *data = given->data ? (char *)given->data + given->byte_offset : NULL;
        status = gk_storage_wrap(runtime, desc.device, data, bytes, NULL, managed, &storage, err);
    }
    if (status == GK_OK) {
        status = gk_tensor_create(storage, &desc, out, err);
    }
    if (status == GK_OK) {
        storage->deleter = deleter;
    }
    gk_storage_release(storage);
    return status;
}

static void delete_exported(DLManagedTensor *managed) {
    withdraw(managed->manager_ctx, managed);
}

static void delete_imported(void *owner) {
    DLManagedTensor *managed = owner;
    managed->deleter(managed);
}

gk_status gk_tensor_to_dlpack(gk_tensor *tensor, DLManagedTensor **out, gk_error *err) {
    DLManagedTensor filled = {.manager_ctx = tensor, .deleter = delete_exported};
    gk_status status = describe(tensor, &filled.dl_tensor, err);
    if (status != GK_OK) {
        return status;
    }
    *out = publish(tensor, &filled, sizeof filled, err);
    return *out ? GK_OK : GK_ERR_NO_MEMORY;
}

gk_status gk_tensor_from_dlpack(gk_runtime *runtime, DLManagedTensor *managed, gk_tensor **out,
                                gk_error *err) {
    return adopt(runtime, &managed->dl_tensor, managed->deleter ? delete_imported : NULL, managed,
                 out, err);
}

#ifdef DLPACK_MAJOR_VERSION

static void delete_exported_versioned(struct DLManagedTensorVersioned *managed) {
    withdraw(managed->manager_ctx, managed);
}

static void delete_imported_versioned(void *owner) {
    struct DLManagedTensorVersioned *managed = owner;
    managed->deleter(managed);
}

gk_status gk_tensor_to_dlpack_versioned(gk_tensor *tensor, struct DLManagedTensorVersioned **out,
                                        gk_error *err) {
    struct DLManagedTensorVersioned filled = {
        .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
        .manager_ctx = tensor,
        .deleter = delete_exported_versioned};
    gk_status status = describe(tensor, &filled.dl_tensor, err);
    if (status != GK_OK) {
        return status;
    }
    *out = publish(tensor, &filled, sizeof filled, err);
    return *out ? GK_OK : GK_ERR_NO_MEMORY;
}

gk_status gk_tensor_from_dlpack_versioned(gk_runtime *runtime,
                                          struct DLManagedTensorVersioned *managed, gk_tensor **out,
                                          gk_error *err) {
    if (managed->version.major != DLPACK_MAJOR_VERSION) {
        return gk_error_set(err, GK_ERR_UNSUPPORTED, "DLPack version %u is not supported",
                            managed->version.major);
    }
    if (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) {
        return gk_error_set(err, GK_ERR_UNSUPPORTED, "a tensor cannot be read-only");
    }
    return adopt(runtime, &managed->dl_tensor, managed->deleter ? delete_imported_versioned : NULL,
                 managed, out, err);
}

#else

static gk_status refuse_versioned(gk_error *err) {
    return gk_error_set(err, GK_ERR_UNSUPPORTED,
                        "guardkit was built with a DLPack that has no versioned tensors");
}

gk_status gk_tensor_to_dlpack_versioned(gk_tensor *tensor, struct DLManagedTensorVersioned **out,
                                        gk_error *err) {
    (void)tensor, (void)out;
    return refuse_versioned(err);
}

gk_status gk_tensor_from_dlpack_versioned(gk_runtime *runtime,
                                          struct DLManagedTensorVersioned *managed, gk_tensor **out,
                                          gk_error *err) {
    (void)runtime, (void)managed, (void)out;
    return refuse_versioned(err);
}

#endif

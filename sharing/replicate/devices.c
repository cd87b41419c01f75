#include "sharing/replicate/devices.h"

#include "base/runtime.h"
#include "sharing/cuda_driver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CURRENT_INDEX = -1 };

static bool is_cuda(gk_device device) {
    return device.type == GK_DEVICE_CUDA;
}

/* Names */

gk_device_label gk_device_label_of(gk_device device) {
    gk_device_label label;
    const char *type = gk_device_type_name(device.type);
    if (!type) {
        snprintf(label.text, sizeof label.text, "type %d", (int)device.type);
    } else if (device.index == (is_cuda(device) ? CURRENT_INDEX : 0)) {
        snprintf(label.text, sizeof label.text, "%s", type);
    } else {
        snprintf(label.text, sizeof label.text, "%s:%" PRId32, type, device.index);
    }
    return label;
}

static gk_status refuse_name(const char *name, gk_error *err) {
    return gk_error_set(err, GK_ERR_DEVICE,
                        "device '%s': not one of 'cpu', 'cuda', 'cuda:N' or a CUDA index", name);
}

static gk_status parse_name(const char *name, gk_device *out, gk_error *err) {
    if (strcmp(name, "cpu") == 0 || strcmp(name, "cpu:0") == 0) {
        *out = (gk_device){GK_DEVICE_CPU, 0};
        return GK_OK;
    }
    if (strcmp(name, "cuda") == 0) {
        *out = (gk_device){GK_DEVICE_CUDA, CURRENT_INDEX};
        return GK_OK;
    }
    static const char prefix[] = "cuda:";
    if (strncmp(name, prefix, sizeof prefix - 1) == 0) {
        const char *digits = name + sizeof prefix - 1;
        size_t length = strspn(digits, "0123456789");
        if (length > 0 && length < 10 && !digits[length]) {
            *out = (gk_device){GK_DEVICE_CUDA, (int32_t)strtol(digits, NULL, 10)};
            return GK_OK;
        }
    }
    return refuse_name(name, err);
}

static gk_status read_device(gk_value given, gk_device *out, gk_error *err) {
    if (given.kind == GK_VALUE_INT) {
        char name[32];
        snprintf(name, sizeof name, "cuda:%" PRId64, given.as.integer);
        return parse_name(name, out, err);
    }
    if (given.kind == GK_VALUE_TEXT && given.as.text) {
        return parse_name(given.as.text, out, err);
    }
    if (given.kind == GK_VALUE_POINTER && given.as.pointer) {
        gk_device_label label = gk_device_label_of(*(const gk_device *)given.as.pointer);
        return parse_name(label.text, out, err);
    }
    return gk_error_set(err, GK_ERR_ARGUMENT,
                        "a device is an integer, a text or a pointer to a gk_device");
}

static gk_status ask_driver(int32_t *index, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_load(err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    int count = 0;
    gk_status status = GK_CUDA(cuda, err, cuDeviceGetCount, &count);
    if (*index == CURRENT_INDEX) {
        int current = 0;
        *index = cuda->cuCtxGetDevice(&current) == 0 ? current : 0;
    }
    if (status == GK_OK && *index >= count) {
        status = gk_error_set(err, GK_ERR_DEVICE, "the number of CUDA devices is %d", count);
    }
    return status;
}

gk_status gk_device_resolve(const gk_module_host *host, gk_value given, gk_device *out,
                            gk_error *err) {
    gk_status status = read_device(given, out, err);
    if (status != GK_OK || !is_cuda(*out)) {
        return status;
    }
    gk_device_label label = gk_device_label_of(*out);
    status = host->resolve_cuda_index ? host->resolve_cuda_index(host->context, &out->index, err)
                                      : ask_driver(&out->index, err);
    return status == GK_OK ? GK_OK
                           : gk_error_set(err, status, "device '%s': %s", label.text, err->message);
}

/* Memory */

typedef struct cuda_block {
    gk_runtime *runtime;
    int index;
    gk_cuda_address address;
} cuda_block;

static void free_cuda_block(void *owner) {
    cuda_block *block = owner;
    const gk_cuda *cuda = block->address ? gk_cuda_enter(block->index, NULL) : NULL;
    if (cuda) {
        cuda->cuMemFree(block->address);
        gk_cuda_leave(cuda);
    }
    gk_free(block->runtime, block);
}

static gk_status fill_cuda_block(cuda_block *block, size_t bytes, gk_error *err) {
    const gk_cuda *cuda = gk_cuda_enter(block->index, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_status status = bytes ? GK_CUDA(cuda, err, cuMemAlloc, &block->address, bytes) : GK_OK;
    gk_cuda_leave(cuda);
    return status;
}

gk_status gk_device_allocate(gk_runtime *runtime, gk_device device, size_t bytes, gk_storage **out,
                             gk_error *err) {
    if (!is_cuda(device)) {
        return gk_storage_create(runtime, bytes, out, err);
    }
    cuda_block *block = gk_allocate(runtime, 1, sizeof *block, err);
    if (!block) {
        return GK_ERR_NO_MEMORY;
    }
    *block = (cuda_block){runtime, device.index, 0};
    gk_status status = fill_cuda_block(block, bytes, err);
    if (status == GK_OK) {
        status = gk_storage_wrap(runtime, device, (void *)(uintptr_t)block->address, bytes,
                                 free_cuda_block, block, out, err);
    }
    if (status != GK_OK) {
        free_cuda_block(block);
    }
    return status;
}

/* Copies */

static gk_status copy_between_gpus(const gk_cuda *cuda, int to_index, gk_cuda_address to,
                                   int from_index, gk_cuda_address from, size_t bytes,
                                   gk_error *err) {
    if (to_index == from_index) {
        return GK_CUDA(cuda, err, cuMemcpyDtoD, to, from, bytes);
    }
    void *to_context = NULL;
    void *from_context = NULL;
    gk_status status = gk_cuda_context(to_index, &to_context, err);
    if (status == GK_OK) {
        status = gk_cuda_context(from_index, &from_context, err);
    }
    return status == GK_OK
               ? GK_CUDA(cuda, err, cuMemcpyPeer, to, to_context, from, from_context, bytes)
               : status;
}

gk_status gk_device_start_copy(gk_device to_device, void *to, gk_device from_device,
                               const void *from, size_t bytes, gk_error *err) {
    if (bytes == 0) {
        return GK_OK;
    }
    if (!is_cuda(to_device) && !is_cuda(from_device)) {
        memcpy(to, from, bytes);
        return GK_OK;
    }
    const gk_cuda *cuda = gk_cuda_enter((is_cuda(to_device) ? to_device : from_device).index, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_status status;
    if (!is_cuda(from_device)) {
        status = GK_CUDA(cuda, err, cuMemcpyHtoD, (uintptr_t)to, from, bytes);
    } else if (!is_cuda(to_device)) {
        status = GK_CUDA(cuda, err, cuMemcpyDtoH, to, (uintptr_t)from, bytes);
    } else {
        status = copy_between_gpus(cuda, to_device.index, (uintptr_t)to, from_device.index,
                                   (uintptr_t)from, bytes, err);
    }
    gk_cuda_leave(cuda);
    return status;
}

gk_status gk_device_wait(gk_device device, gk_error *err) {
    if (!is_cuda(device)) {
        return GK_OK;
    }
    const gk_cuda *cuda = gk_cuda_enter(device.index, err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    gk_status status = gk_cuda_check(cuda->cuCtxSynchronize(), "cuCtxSynchronize", err);
    gk_cuda_leave(cuda);
    return status;
}

gk_status gk_device_copy(gk_device to_device, void *to, gk_device from_device, const void *from,
                         size_t bytes, gk_error *err) {
    gk_status status = gk_device_wait(from_device, err);
    if (status == GK_OK) {
        status = gk_device_start_copy(to_device, to, from_device, from, bytes, err);
    }
    return status == GK_OK ? gk_device_wait(to_device, err) : status;
}

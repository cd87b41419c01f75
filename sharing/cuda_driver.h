/* The CUDA driver API, loaded on first use, so that the build needs no toolkit. */
#ifndef GK_SHARING_CUDA_DRIVER_H
#define GK_SHARING_CUDA_DRIVER_H

#include <guardkit/error.h>

/* The values of CUresult that are told apart. */
enum {
    GK_CUDA_INVALID_VALUE = 1,
    GK_CUDA_OUT_OF_MEMORY = 2,
    GK_CUDA_NOT_INITIALIZED = 3,
};

typedef uint64_t gk_cuda_address;

/* Names an allocation or an event to another process. */
typedef struct gk_cuda_handle {
    char bytes[64];
} gk_cuda_handle;

typedef struct gk_cuda_uuid {
    char bytes[16];
} gk_cuda_uuid;

/* Name, the suffix of its symbol, and parameters. Each returns a CUresult, zero for success.
 * Contexts, streams and events are `void *`; devices are `int`. */
#define GK_CUDA_CALLS(X)                                                            \
    X(cuInit, "", (unsigned))                                                       \
    X(cuGetErrorString, "", (int, const char **))                                   \
    X(cuDeviceGetCount, "", (int *))                                                \
    X(cuDeviceGet, "", (int *, int))                                                \
    X(cuDeviceGetUuid, "_v2", (gk_cuda_uuid *, int))                                \
    X(cuDevicePrimaryCtxRetain, "", (void **, int))                                 \
    X(cuCtxPushCurrent, "_v2", (void *))                                            \
    X(cuCtxPopCurrent, "_v2", (void **))                                            \
    X(cuCtxGetDevice, "", (int *))                                                  \
    X(cuCtxSynchronize, "", (void))                                                 \
    X(cuMemAlloc, "_v2", (gk_cuda_address *, size_t))                               \
    X(cuMemFree, "_v2", (gk_cuda_address))                                          \
    X(cuMemGetAddressRange, "_v2", (gk_cuda_address *, size_t *, gk_cuda_address))  \
    X(cuPointerGetAttribute, "", (void *, int, gk_cuda_address))                    \
    X(cuMemcpyHtoD, "_v2", (gk_cuda_address, const void *, size_t))                 \
    X(cuMemcpyDtoH, "_v2", (void *, gk_cuda_address, size_t))                       \
    X(cuMemcpyDtoD, "_v2", (gk_cuda_address, gk_cuda_address, size_t))              \
    X(cuMemcpyPeer, "", (gk_cuda_address, void *, gk_cuda_address, void *, size_t)) \
    X(cuIpcGetMemHandle, "", (gk_cuda_handle *, gk_cuda_address))                   \
    X(cuIpcOpenMemHandle, "_v2", (gk_cuda_address *, gk_cuda_handle, unsigned))     \
    X(cuIpcCloseMemHandle, "", (gk_cuda_address))                                   \
    X(cuEventCreate, "", (void **, unsigned))                                       \
    X(cuEventDestroy, "_v2", (void *))                                              \
    X(cuEventRecord, "", (void *, void *))                                          \
    X(cuEventQuery, "", (void *))                                                   \
    X(cuEventSynchronize, "", (void *))                                             \
    X(cuIpcGetEventHandle, "", (gk_cuda_handle *, void *))                          \
    X(cuIpcOpenEventHandle, "", (void **, gk_cuda_handle))                          \
    X(cuStreamQuery, "", (void *))                                                  \
    X(cuStreamSynchronize, "", (void *))                                            \
    X(cuStreamWaitEvent, "", (void *, void *, unsigned))

typedef struct gk_cuda {
#define GK_ROW(name, suffix, parameters) int(*name) parameters;
    GK_CUDA_CALLS(GK_ROW)
#undef GK_ROW
} gk_cuda;

/* The initialised driver, which is never unloaded. NULL with GK_ERR_DEVICE if there is none, and
 * in a process that was forked after it was loaded. */
const gk_cuda *gk_cuda_load(gk_error *err);

/* GK_OK for a result of zero, or else GK_ERR_DEVICE or GK_ERR_NO_MEMORY, naming `call`. */
GK_NODISCARD gk_status gk_cuda_check(int result, const char *call, gk_error *err);

/* Call the driver and check the result. */
#define GK_CUDA(cuda, err, call, ...) gk_cuda_check((cuda)->call(__VA_ARGS__), #call, err)

/* The primary context of a device. It stays retained, as the CUDA runtime's does. */
GK_NODISCARD gk_status gk_cuda_context(int index, void **context, gk_error *err);

/* Load the driver and make the device's primary context current until gk_cuda_leave(). NULL with
 * GK_ERR_DEVICE on failure, which needs no leave. */
const gk_cuda *gk_cuda_enter(int index, gk_error *err);
void gk_cuda_leave(const gk_cuda *cuda);

#endif

#include "sharing/cuda_driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#define FORK_ADVICE                                                                     \
    "CUDA cannot be used in a process that was forked after CUDA had started: use the " \
    "'spawn' or 'forkserver' start method"

enum { MAX_DEVICES = 256 };

/* Written once, by load(). */
static gk_cuda driver;
static gk_error load_error;
static pid_t loader;

static void load(void) {
    static const struct {
        const char *symbol;
        void *slot;
    } calls[] = {
#define GK_ROW(name, suffix, parameters) {#name suffix, (void *)&driver.name},
        GK_CUDA_CALLS(GK_ROW)
#undef GK_ROW
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        gk_error_set(&load_error, GK_ERR_DEVICE, "no CUDA driver is installed: %s", dlerror());
        return;
    }
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *function = dlsym(library, calls[i].symbol);
        if (!function) {
            gk_error_set(&load_error, GK_ERR_DEVICE, "the CUDA driver is too old: it lacks %s",
                         calls[i].symbol);
            return;
        }
        memcpy(calls[i].slot, (void *)&function, sizeof function);
    }
    loader = getpid();
    load_error.status = GK_CUDA(&driver, &load_error, cuInit, 0);
}

const gk_cuda *gk_cuda_load(gk_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (load_error.status != GK_OK) {
        gk_error_set(err, GK_ERR_DEVICE, "%s", load_error.message);
        return NULL;
    }
    if (loader != getpid()) {
        gk_error_set(err, GK_ERR_DEVICE, FORK_ADVICE);
        return NULL;
    }
    return &driver;
}

gk_status gk_cuda_check(int result, const char *call, gk_error *err) {
    if (result == 0) {
        return GK_OK;
    }
    /* cuInit() comes before any other call. So this means that the driver was started before a
     * fork, by another library if not by this one. */
    if (result == GK_CUDA_NOT_INITIALIZED) {
        return gk_error_set(err, GK_ERR_DEVICE, FORK_ADVICE " (%s gave error %d)", call, result);
    }
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return gk_error_set(err, result == GK_CUDA_OUT_OF_MEMORY ? GK_ERR_NO_MEMORY : GK_ERR_DEVICE,
                        "the CUDA driver's %s failed: %s (%d)", call, text ? text : "unknown error",
                        result);
}

gk_status gk_cuda_context(int index, void **context, gk_error *err) {
    static _Atomic(void *) contexts[MAX_DEVICES];
    const gk_cuda *cuda = gk_cuda_load(err);
    if (!cuda) {
        return GK_ERR_DEVICE;
    }
    if (index < 0 || index >= MAX_DEVICES) {
        return gk_error_set(err, GK_ERR_DEVICE, "there is no device cuda:%d", index);
    }
    *context = atomic_load(&contexts[index]);
    if (*context) {
        return GK_OK;
    }
    int device = 0;
    gk_status status = GK_CUDA(cuda, err, cuDeviceGet, &device, index);
    if (status == GK_OK) {
        status = GK_CUDA(cuda, err, cuDevicePrimaryCtxRetain, context, device);
    }
    if (status == GK_OK) {
        atomic_store(&contexts[index], *context);
    }
    return status;
}

const gk_cuda *gk_cuda_enter(int index, gk_error *err) {
    void *context = NULL;
    if (gk_cuda_context(index, &context, err) != GK_OK ||
        GK_CUDA(&driver, err, cuCtxPushCurrent, context) != GK_OK) {
        return NULL;
    }
    return &driver;
}

void gk_cuda_leave(const gk_cuda *cuda) {
    void *context = NULL;
    cuda->cuCtxPopCurrent(&context);
}

/* The devices that replicas live on: their names, their memory, and copies between them. */
#ifndef GK_SHARING_REPLICATE_DEVICES_H
#define GK_SHARING_REPLICATE_DEVICES_H

#include <guardkit/replicate.h>

typedef struct gk_device_label {
    char text[32];
} gk_device_label;

gk_device_label gk_device_label_of(gk_device device);

/* The CPU, or a CUDA device that exists. See gk_replicate() for what `given` may be. */
GK_NODISCARD gk_status gk_device_resolve(const gk_module_host *host, gk_value given, gk_device *out,
                                         gk_error *err);

/* Pinned memory is the CPU's. */
static inline gk_device gk_device_unpinned(gk_device device) {
    return device.type == GK_DEVICE_PINNED ? (gk_device){GK_DEVICE_CPU, 0} : device;
}

GK_NODISCARD gk_status gk_device_allocate(gk_runtime *runtime, gk_device device, size_t bytes,
                                          gk_storage **out, gk_error *err);

/* A copy that involves a CUDA device may still be in flight on return. */
GK_NODISCARD gk_status gk_device_start_copy(gk_device to_device, void *to, gk_device from_device,
                                            const void *from, size_t bytes, gk_error *err);

/* Wait for all work on `device`. */
GK_NODISCARD gk_status gk_device_wait(gk_device device, gk_error *err);

/* Wait for the source, copy, and wait for the destination. */
GK_NODISCARD gk_status gk_device_copy(gk_device to_device, void *to, gk_device from_device,
                                      const void *from, size_t bytes, gk_error *err);

#endif

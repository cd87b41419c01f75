/* A storage's layout, for the code that moves its memory. */
#ifndef GK_TENSORS_STORAGE_H
#define GK_TENSORS_STORAGE_H

#include <guardkit/storage.h>

#include <stdatomic.h>

struct gk_storage {
    gk_runtime *runtime;
    atomic_size_t strong;
    atomic_size_t weak; /* Plus one while any strong one is left. At zero, this struct is freed. */
    uint64_t serial;    /* Unlike the address, never used again in this process. */
    gk_device device;
    bool growable;
    void *data;
    size_t bytes;
    gk_deleter_fn deleter;
    void *owner;
};

/* Put the storage over other memory of the same size, and give back the old. */
void gk_storage_move(gk_storage *storage, void *data, gk_deleter_fn deleter, void *owner);

/* Whether the CPU can address the device's memory. */
static inline bool gk_device_is_host(gk_device device) {
    return device.type == GK_DEVICE_CPU || device.type == GK_DEVICE_PINNED;
}

GK_NODISCARD gk_status gk_device_check(gk_device device, gk_error *err);

#endif

#include "tensors/storage.h"

#include "base/runtime.h"

const char *gk_device_type_name(gk_device_type type) {
    static const char *const names[] = {
#define GK_ROW(name, text) text,
        GK_DEVICE_TYPES(GK_ROW)
#undef GK_ROW
    };
    return (size_t)type < sizeof names / sizeof *names ? names[type] : NULL;
}

gk_status gk_device_check(gk_device device, gk_error *err) {
    const char *name = gk_device_type_name(device.type);
    if (!name) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%d is no device type", (int)device.type);
    }
    if (device.index < 0 || (device.index > 0 && device.type != GK_DEVICE_CUDA)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "there is no device %s:%d", name, device.index);
    }
    return GK_OK;
}

gk_status gk_storage_wrap(gk_runtime *runtime, gk_device device, void *data, size_t bytes,
                          gk_deleter_fn deleter, void *owner, gk_storage **out, gk_error *err) {
    static atomic_uint_fast64_t serials;
    gk_status status = gk_device_check(device, err);
    if (status != GK_OK) {
        return status;
    }
    if (device.type == GK_DEVICE_META && data) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a meta storage cannot have memory");
    }
    if (device.type != GK_DEVICE_META && !data && bytes > 0) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a storage of %zu bytes needs memory", bytes);
    }
    gk_storage *storage = gk_allocate(runtime, 1, sizeof *storage, err);
    if (!storage) {
        return GK_ERR_NO_MEMORY;
    }
    *storage = (gk_storage){.runtime = runtime,
                            .strong = 1,
                            .weak = 1,
                            .serial = atomic_fetch_add(&serials, 1),
                            .device = device,
                            .growable = device.type == GK_DEVICE_META,
                            .data = data,
                            .bytes = bytes,
                            .deleter = deleter,
                            .owner = owner};
    *out = storage;
    return GK_OK;
}

static void free_own_memory(void *owner) {
    gk_storage *storage = owner;
    gk_free(storage->runtime, storage->data);
}

gk_status gk_storage_create(gk_runtime *runtime, size_t bytes, gk_storage **out, gk_error *err) {
    gk_storage *storage = NULL;
    gk_status status = gk_storage_wrap(runtime, (gk_device){GK_DEVICE_CPU, 0}, NULL, 0,
                                       free_own_memory, NULL, &storage, err);
    if (status != GK_OK) {
        return status;
    }
    storage->owner = storage;
    storage->growable = true;
    status = gk_storage_grow(storage, bytes, err);
    if (status != GK_OK) {
        gk_storage_release(storage);
        return status;
    }
    *out = storage;
    return GK_OK;
}

gk_status gk_storage_create_meta(gk_runtime *runtime, size_t bytes, gk_storage **out,
                                 gk_error *err) {
    return gk_storage_wrap(runtime, (gk_device){GK_DEVICE_META, 0}, NULL, bytes, NULL, NULL, out,
                           err);
}

static void give_back_memory(gk_storage *storage) {
    if (storage->deleter) {
        storage->deleter(storage->owner);
    }
}

void gk_storage_move(gk_storage *storage, void *data, gk_deleter_fn deleter, void *owner) {
    give_back_memory(storage);
    storage->data = data;
    storage->deleter = deleter;
    storage->owner = owner;
    storage->growable = false;
}

gk_status gk_storage_grow(gk_storage *storage, size_t bytes, gk_error *err) {
    if (bytes <= storage->bytes) {
        return GK_OK;
    }
    if (!storage->growable) {
        return gk_error_set(err, GK_ERR_STATE,
                            "a storage that is shared or belongs to the host cannot grow");
    }
    if (storage->device.type != GK_DEVICE_META) {
        void *data = gk_allocate(storage->runtime, bytes, 1, err);
        if (!data) {
            return GK_ERR_NO_MEMORY;
        }
        if (storage->data) {
            memcpy(data, storage->data, storage->bytes);
        }
        give_back_memory(storage);
        storage->data = data;
    }
    storage->bytes = bytes;
    return GK_OK;
}

gk_storage *gk_storage_retain(gk_storage *storage) {
    atomic_fetch_add(&storage->strong, 1);
    return storage;
}

void gk_storage_release(gk_storage *storage) {
    if (storage && atomic_fetch_sub(&storage->strong, 1) == 1) {
        give_back_memory(storage);
        gk_weak_storage_release((gk_weak_storage *)storage);
    }
}

void *gk_storage_data(const gk_storage *storage) {
    return storage->data;
}

size_t gk_storage_bytes(const gk_storage *storage) {
    return storage->bytes;
}

gk_device gk_storage_device(const gk_storage *storage) {
    return storage->device;
}

gk_weak_storage *gk_storage_weaken(gk_storage *storage) {
    atomic_fetch_add(&storage->weak, 1);
    return (gk_weak_storage *)storage;
}

void gk_weak_storage_release(gk_weak_storage *weak) {
    gk_storage *storage = (gk_storage *)weak;
    if (storage && atomic_fetch_sub(&storage->weak, 1) == 1) {
        gk_free(storage->runtime, storage);
    }
}

bool gk_weak_storage_expired(const gk_weak_storage *weak) {
    return atomic_load(&((const gk_storage *)weak)->strong) == 0;
}

gk_storage *gk_weak_storage_upgrade(gk_weak_storage *weak) {
    gk_storage *storage = (gk_storage *)weak;
    size_t count = atomic_load(&storage->strong);
    while (count > 0) {
        if (atomic_compare_exchange_weak(&storage->strong, &count, count + 1)) {
            return storage;
        }
    }
    return NULL;
}

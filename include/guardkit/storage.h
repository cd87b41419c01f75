/* Storages: counted runs of bytes on a device, and weak references to them. */
#ifndef GUARDKIT_STORAGE_H
#define GUARDKIT_STORAGE_H

#include <guardkit/runtime.h>

GK_BEGIN_DECLS

/* Rows are only ever appended. Pinned memory is the CPU's, locked for a GPU to reach. A meta
 * storage has a size and no memory. */
#define GK_DEVICE_TYPES(X) \
    X(CPU, "cpu")          \
    X(CUDA, "cuda")        \
    X(META, "meta")        \
    X(PINNED, "pinned")

typedef enum gk_device_type {
#define GK_ROW(name, text) GK_DEVICE_##name,
    GK_DEVICE_TYPES(GK_ROW)
#undef GK_ROW
} gk_device_type;

/* All zeros is the CPU. The index is zero unless the type is GK_DEVICE_CUDA. */
typedef struct gk_device {
    gk_device_type type;
    int32_t index;
} gk_device;

static inline bool gk_device_equal(gk_device a, gk_device b) {
    return a.type == b.type && a.index == b.index;
}

/* A static name, or NULL for a value that is no device type. */
GK_API const char *gk_device_type_name(gk_device_type type);

/* Any thread may count a storage and read its properties. Resizing it and sharing it for the
 * first time move its bytes, so the caller must then have it and its tensors to itself. */
typedef struct gk_storage gk_storage;

/* Gives memory back to the host, on the thread that drops the last reference. */
typedef void (*gk_deleter_fn)(void *owner);

/* Zeroed CPU memory from the runtime's allocator. */
GK_API GK_NODISCARD gk_status gk_storage_create(gk_runtime *runtime, size_t bytes, gk_storage **out,
                                                gk_error *err);

GK_API GK_NODISCARD gk_status gk_storage_create_meta(gk_runtime *runtime, size_t bytes,
                                                     gk_storage **out, gk_error *err);

/* A storage over the host's memory. `deleter`, which may be NULL, is called once with `owner`
 * when the memory is no longer used, and never if this call fails. */
GK_API GK_NODISCARD gk_status gk_storage_wrap(gk_runtime *runtime, gk_device device, void *data,
                                              size_t bytes, gk_deleter_fn deleter, void *owner,
                                              gk_storage **out, gk_error *err);

/* Returns `storage`. */
GK_API gk_storage *gk_storage_retain(gk_storage *storage);

/* Host code: the deleter may run. */
GK_API void gk_storage_release(gk_storage *storage);

/* An address on the storage's device. NULL for a meta storage, and maybe for an empty one. */
GK_API void *gk_storage_data(const gk_storage *storage);
GK_API size_t gk_storage_bytes(const gk_storage *storage);
GK_API gk_device gk_storage_device(const gk_storage *storage);

/* Make the storage at least `bytes` long, with zeros at the end. Its tensors follow, and raw
 * pointers go stale. Only meta storage and the library's own unshared memory can grow; any other
 * gives GK_ERR_STATE. A storage never shrinks, so its tensors stay within it. */
GK_API GK_NODISCARD gk_status gk_storage_grow(gk_storage *storage, size_t bytes, gk_error *err);

/* A reference that does not keep the memory alive. Two of them are the same pointer exactly when
 * they name the same storage, even after it has expired, so compare and hash the pointers. */
typedef struct gk_weak_storage gk_weak_storage;

/* A new weak reference, which the caller releases. */
GK_API gk_weak_storage *gk_storage_weaken(gk_storage *storage);
GK_API void gk_weak_storage_release(gk_weak_storage *weak);
GK_API bool gk_weak_storage_expired(const gk_weak_storage *weak);

/* A new reference to the storage, or NULL if it has expired. */
GK_API GK_NODISCARD gk_storage *gk_weak_storage_upgrade(gk_weak_storage *weak);

/* Take over a weak reference that a host kept as an untyped handle. No count changes. */
static inline gk_weak_storage *gk_weak_storage_adopt(void *handle) {
    return (gk_weak_storage *)handle;
}

GK_END_DECLS

#endif

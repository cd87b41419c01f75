/* Storages in memory that other processes can map. message.h sends them, and docs/sharing.md is
 * the guide. A segment is a file of shared memory, and a pool a segment that holds many storages.
 *
 * Any number of threads may use one gk_sharing at once. Running out of file descriptors gives
 * GK_ERR_LIMIT. */
#ifndef GUARDKIT_SHARING_H
#define GUARDKIT_SHARING_H

#include <guardkit/tensor.h>

GK_BEGIN_DECLS

/* Where a storage goes when it is first shared. It stays there under any later strategy. */
typedef enum gk_strategy {
    GK_SHARE_POOLED,     /* A pool, or if it is large, a memfd of its own. */
    GK_SHARE_DESCRIPTOR, /* A memfd of its own: PyTorch's "file_descriptor". */
    GK_SHARE_NAME,       /* A counted file in /dev/shm: PyTorch's "file_system". */
} gk_strategy;

/* A process's mapped segments and caches. */
typedef struct gk_sharing gk_sharing;

/* The first call registers pthread_atfork() handlers, so that a forked child can go on using the
 * gk_sharing and every storage that it inherits. */
GK_API GK_NODISCARD gk_status gk_sharing_create(gk_runtime *runtime, gk_sharing **out,
                                                gk_error *err);

/* Its messages and shared storages must have been released.
 * Host code: the deleters of GPU storages that were sent may run. */
GK_API void gk_sharing_destroy(gk_sharing *sharing);

/* Report the names made from now on to the torch_shm_manager that listens at `address`. Once all
 * its clients have gone, it removes the names that killed processes and unread messages left. */
GK_API GK_NODISCARD gk_status gk_sharing_set_manager(gk_sharing *sharing, const char *address,
                                                     gk_error *err);

/* Give back now what ordinary use gives back bit by bit: pooled memory whose last holder died, GPU
 * storages that no receiver holds any more, and cached GPU buffers.
 * Host code: deleters may run. */
GK_API void gk_sharing_trim(gk_sharing *sharing);

/* A new CPU storage that is already shared. Its contents are unspecified. */
GK_API GK_NODISCARD gk_status gk_sharing_allocate(gk_sharing *sharing, gk_strategy strategy,
                                                  size_t bytes, gk_storage **out, gk_error *err);

/* The same, filled with zeros. */
GK_API GK_NODISCARD gk_status gk_sharing_allocate_zeros(gk_sharing *sharing, gk_strategy strategy,
                                                        size_t bytes, gk_storage **out,
                                                        gk_error *err);

/* Copy a CPU storage into shared memory, in place: its tensors follow, raw pointers go stale, and
 * it can no longer grow. Does nothing if it is shared already, or empty.
 * Host code: the deleter of its old memory runs. */
GK_API GK_NODISCARD gk_status gk_sharing_share(gk_sharing *sharing, gk_strategy strategy,
                                               gk_storage *storage, gk_error *err);

/* Where a shared storage lies. It is borrowed from the storage. */
typedef struct gk_location {
    gk_strategy strategy; /* GK_SHARE_POOLED only if the segment holds other storages too. */
    int descriptor;       /* -1 under GK_SHARE_NAME, or if it was closed to spare descriptors. */
    uint64_t device;      /* With the inode, identifies a segment that has no name. */
    uint64_t inode;
    size_t offset;       /* In bytes, from the start of the segment. */
    const char *name;    /* Empty unless under GK_SHARE_NAME. */
    const char *manager; /* The address of the name's manager. May be empty. */
} gk_location;

/* False if the storage is not in shared CPU memory. */
GK_API bool gk_storage_locate(const gk_storage *storage, gk_location *out);

/* The calls below exchange storages with PyTorch, in its own formats. Opening memory that a live
 * storage of this process is already over returns that storage. */

/* The first `bytes` of a file. Closes `descriptor`, whatever the result. */
GK_API GK_NODISCARD gk_status gk_sharing_open_descriptor(gk_sharing *sharing, int descriptor,
                                                         size_t bytes, gk_storage **out,
                                                         gk_error *err);

/* A named segment of `count` elements; use GK_DTYPE_UINT8 to count bytes. `manager` may be empty.
 * The mapping holds a reference of its own to the name. */
GK_API GK_NODISCARD gk_status gk_sharing_open_name(gk_sharing *sharing, const char *manager,
                                                   const char *name, size_t count, gk_dtype dtype,
                                                   gk_storage **out, gk_error *err);

/* PyTorch keeps a name alive on its way with one more reference: the sender begins the handoff,
 * and the receiver ends it after opening the name. Messages do both by themselves. */
GK_API GK_NODISCARD gk_status gk_storage_begin_handoff(gk_storage *storage, gk_error *err);
GK_API GK_NODISCARD gk_status gk_storage_end_handoff(gk_storage *storage, gk_error *err);

/* A CUDA event as another process can open it. */
typedef struct gk_gpu_event {
    int32_t device; /* Its index in this process. */
    char handle[64];
} gk_gpu_event;

/* `event` is a CUevent of the device's primary context, made with CU_EVENT_INTERPROCESS. The
 * caller destroys the CUevent that an open returns. */
GK_API GK_NODISCARD gk_status gk_gpu_event_export(void *event, int32_t device, gk_gpu_event *out,
                                                  gk_error *err);
GK_API GK_NODISCARD gk_status gk_gpu_event_open(const gk_gpu_event *event, void **out,
                                                gk_error *err);

GK_END_DECLS

#endif

/* A process's sharing state, and the one lock that covers all of it.
 *
 * No deleter runs under the lock: those of shared storages take it, and a host's may do anything.
 * So a storage is never released while it is held. */
#ifndef GK_SHARING_CONTEXT_H
#define GK_SHARING_CONTEXT_H

#include <guardkit/sharing.h>

#include "sharing/lru.h"
#include "tensors/weak_table.h"

struct gk_sharing {
    gk_runtime *runtime;
    gk_sharing *next;
    gk_weak_table cache;
    struct gk_segment *segments;

    struct gk_segment *pool; /* The one that this process fills, or NULL. */
    int probe;               /* A description of it that holds no locks, to see everyone's. */
    int descriptor_folder;   /* /proc/self/fd, as long as the pool is not retired. */
    size_t cursor;
    size_t lap_end; /* The cursor wraps here, to meet pages that are still mapped. */
    size_t lap_obstacles;
    bool pool_retired;
    size_t work; /* Done since the last sweep. */
    uint64_t sweeps;
    size_t idle_pools;

    struct gk_manager *managers;
    struct gk_manager *manager; /* The one for new names, or NULL. */

    struct gk_loan *loans; /* GPU storages that receivers may hold, longest unchecked first. */
    gk_lru buffers;
};

void gk_sharing_lock(void);
void gk_sharing_unlock(void);

/* Describe `errno` as the reason why the system could not `action`. */
gk_status gk_system_error(gk_error *err, const char *action);

#endif

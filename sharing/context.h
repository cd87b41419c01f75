/* A process's sharing state, and the one lock that covers all of it.
 *
 * Never release a storage while holding the lock. That may run its deleter, and the deleters of
 * shared storages take the lock, while a host's may do anything. */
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

    uint64_t last_serial;
    struct gk_segment *overflow_in_use; /* The overflow that was last read, if it has more. */

    /* The pool that this process allocates from. */
    struct gk_segment *pool; /* May be NULL. */
    int probe;               /* A description of it that holds no slot, and so sees every lock. */
    int descriptor_folder;   /* /proc/self/fd. Both are closed when the pool is retired. */
    bool pool_retired;       /* The next allocation starts a new pool. */
    /* Allocation goes round the start of the pool, so that it meets pages that are still mapped.
     * The lap is as long as the slots that are held in it require. */
    size_t cursor;
    size_t lap_end;
    size_t lap_obstacles; /* Held ranges that the cursor has skipped in this lap. */

    size_t work; /* Done since the last sweep. pool.c has the unit. */
    uint64_t sweeps;
    size_t idle_pools;

    struct gk_manager *managers;
    struct gk_manager *manager; /* The one for new names, or NULL. */

    struct gk_loan *loans; /* GPU storages that receivers may hold, longest unchecked first. */
    size_t live_events;    /* The interprocess events that those loans own. */
    gk_lru buffers;
};

void gk_sharing_lock(void);
void gk_sharing_unlock(void);
void gk_sharing_reset_lock(void); /* In a forked child. */

/* Describe `errno` as the reason why the system could not `action`. */
gk_status gk_system_error(gk_error *err, const char *action);

#endif

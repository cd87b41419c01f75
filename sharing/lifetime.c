/* Making, trimming and destroying a gk_sharing, and carrying all of them through a fork. */
#include "sharing/gpu.h"
#include "sharing/manager.h"
#include "sharing/pool.h"

#include <errno.h>
#include <pthread.h>
#include <utlist.h>

static gk_sharing *contexts;

static void each_segment(void (*visit)(gk_segment *)) {
    for (gk_sharing *sharing = contexts; sharing; sharing = sharing->next) {
        for (gk_segment *segment = sharing->segments; segment; segment = segment->hh.next) {
            visit(segment);
        }
    }
}

static void before_fork(void) {
    gk_sharing_lock();
    each_segment(gk_pool_before_fork);
}

static void after_fork_in_parent(void) {
    each_segment(gk_pool_after_fork_in_parent);
    gk_sharing_unlock();
}

/* The child never added to a name's count, so it must not take from it. */
static void disown_name(gk_segment *segment) {
    segment->counted = false;
}

static void after_fork_in_child(void) {
    each_segment(gk_pool_after_fork_in_child);
    each_segment(disown_name);
    for (gk_sharing *sharing = contexts; sharing; sharing = sharing->next) {
        gk_pool_retire(sharing);
    }
    gk_sharing_reset_lock();
}

static int handlers_failure;

static void register_handlers(void) {
    handlers_failure = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

gk_status gk_sharing_create(gk_runtime *runtime, gk_sharing **out, gk_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
    if (handlers_failure) {
        errno = handlers_failure;
        return gk_system_error(err, "register fork handlers");
    }
    gk_sharing *sharing = gk_allocate(runtime, 1, sizeof *sharing, err);
    if (!sharing) {
        return GK_ERR_NO_MEMORY;
    }
    sharing->runtime = runtime;
    sharing->cache = gk_weak_table_empty(runtime);
    gk_sharing_lock();
    LL_PREPEND(contexts, sharing);
    gk_sharing_unlock();
    *out = sharing;
    return GK_OK;
}

static void close_unused(gk_sharing *sharing) {
    gk_segment_release(sharing->overflow_in_use);
    sharing->overflow_in_use = NULL;
    gk_segments_close_idle(sharing);
}

void gk_sharing_trim(gk_sharing *sharing) {
    gk_gpu_trim(sharing, false);
    gk_sharing_lock();
    close_unused(sharing);
    for (gk_segment *segment = sharing->segments; segment; segment = segment->hh.next) {
        gk_pool_sweep(segment);
    }
    gk_sharing_unlock();
}

void gk_sharing_destroy(gk_sharing *sharing) {
    if (!sharing) {
        return;
    }
    gk_gpu_trim(sharing, true);
    gk_sharing_lock();
    gk_pool_leave(sharing);
    close_unused(sharing);
    LL_DELETE(contexts, sharing);
    gk_sharing_unlock();
    gk_managers_close(sharing);
    gk_weak_table_clear(&sharing->cache);
    gk_free(sharing->runtime, sharing);
}

/* Watches: state whose changes the host reports. A witness subscribes to each part of an object
 * that it depends on, and is marked stale when the host notifies a change of that part. */
#ifndef GK_DISPATCH_WITNESS_WATCHES_H
#define GK_DISPATCH_WITNESS_WATCHES_H

#include <guardkit/witness.h>

#include <stdatomic.h>

/* One subscriber's interest in one part of an object. The subscriber owns the memory, and also
 * subscribes to GK_WATCH_WHOLE: an object is armed exactly while that key has a subscriber. */
typedef struct gk_subscription {
    const void *object;
    uint64_t key;
    atomic_bool *stale; /* Set when the part changes. */
    struct gk_subscription *next;
    struct gk_subscription **link; /* What points here; NULL once it has left the table. */
    atomic_bool fired;             /* This part changed. It tells the next recording what broke. */
} gk_subscription;

typedef struct gk_evidence gk_evidence;

const gk_watches_options *gk_watches_get_options(const gk_watches *watches);
const gk_runtime *gk_watches_runtime(const gk_watches *watches);

/* No watch fires while the lock is held. It also protects the pool: the table of the
 * evidence that plans may share (see evidence.h). */
void gk_watches_lock(gk_watches *watches);
void gk_watches_unlock(gk_watches *watches);
gk_evidence **gk_watches_pool(gk_watches *watches);

/* False if the host cannot watch the object. */
GK_NODISCARD bool gk_watches_subscribe(gk_watches *watches, gk_subscription *subscription);

void gk_watches_cancel(gk_watches *watches, gk_subscription *subscriptions, size_t count);

#endif

/* Subscriptions are chained by (object, key), so that a write to a part that nobody depends on
 * costs one hash and, mostly, one empty bucket. */
#include "dispatch/witness/watches.h"

#include "base/hash_index.h"

#include <pthread.h>

enum { FIRST_BUCKET_COUNT = 256 };

struct gk_watches {
    gk_subscription **buckets;
    size_t bucket_count;
    size_t count;
    gk_watches_options options;
    gk_runtime *runtime;
    pthread_mutex_t mutex;
    gk_evidence *pool;
};

void gk_watches_lock(gk_watches *watches) {
    if (!watches->options.serialized) {
        pthread_mutex_lock(&watches->mutex);
    }
}

void gk_watches_unlock(gk_watches *watches) {
    if (!watches->options.serialized) {
        pthread_mutex_unlock(&watches->mutex);
    }
}

gk_status gk_watches_create(gk_runtime *runtime, const gk_watches_options *options,
                            gk_watches **out, gk_error *err) {
    gk_watches_options chosen;
    gk_status status = gk_read_sized(&chosen, sizeof chosen, options, "gk_watches_options", err);
    if (status != GK_OK) {
        return status;
    }
    gk_watches *watches = gk_allocate(runtime, 1, sizeof *watches, err);
    gk_subscription **buckets = gk_allocate(runtime, FIRST_BUCKET_COUNT, sizeof(void *), err);
    if (!watches || !buckets) {
        gk_free(runtime, watches);
        gk_free(runtime, buckets);
        return GK_ERR_NO_MEMORY;
    }
    *watches = (gk_watches){buckets, FIRST_BUCKET_COUNT,        0,   chosen,
                            runtime, PTHREAD_MUTEX_INITIALIZER, NULL};
    *out = watches;
    return GK_OK;
}

void gk_watches_destroy(gk_watches *watches) {
    if (watches) {
        pthread_mutex_destroy(&watches->mutex);
        gk_free(watches->runtime, watches->buckets);
        gk_free(watches->runtime, watches);
    }
}

const gk_watches_options *gk_watches_get_options(const gk_watches *watches) {
    return &watches->options;
}

const gk_runtime *gk_watches_runtime(const gk_watches *watches) {
    return watches->runtime;
}

gk_evidence **gk_watches_pool(gk_watches *watches) {
    return &watches->pool;
}

static gk_subscription **bucket_of(const gk_watches *watches, const void *object, uint64_t key) {
    return &watches->buckets[gk_hash_pair((uintptr_t)object, key) & (watches->bucket_count - 1)];
}

static gk_subscription *first_match(gk_subscription *chain, const void *object, uint64_t key) {
    while (chain && (chain->object != object || chain->key != key)) {
        chain = chain->next;
    }
    return chain;
}

static bool is_armed(const gk_watches *watches, const void *object) {
    return first_match(*bucket_of(watches, object, GK_WATCH_WHOLE), object, GK_WATCH_WHOLE);
}

static void link_in(gk_watches *watches, gk_subscription *subscription) {
    gk_subscription **bucket = bucket_of(watches, subscription->object, subscription->key);
    subscription->next = *bucket;
    subscription->link = bucket;
    if (*bucket) {
        (*bucket)->link = &subscription->next;
    }
    *bucket = subscription;
}

static void link_out(gk_watches *watches, gk_subscription *subscription) {
    *subscription->link = subscription->next;
    if (subscription->next) {
        subscription->next->link = subscription->link;
    }
    subscription->link = NULL;
    watches->count--;
}

/* Running out of memory here is harmless: the chains only get longer. */
static void grow(gk_watches *watches) {
    gk_subscription **old = watches->buckets;
    size_t old_count = watches->bucket_count;
    gk_subscription **buckets = gk_allocate(watches->runtime, old_count * 2, sizeof(void *), NULL);
    if (!buckets) {
        return;
    }
    watches->buckets = buckets;
    watches->bucket_count = old_count * 2;
    for (size_t i = 0; i < old_count; i++) {
        for (gk_subscription *at = old[i], *next = NULL; at; at = next) {
            next = at->next;
            link_in(watches, at);
        }
    }
    gk_free(watches->runtime, old);
}

bool gk_watches_subscribe(gk_watches *watches, gk_subscription *subscription) {
    gk_watches_lock(watches);
    bool armed = subscription->key != GK_WATCH_WHOLE || !watches->options.arm ||
                 is_armed(watches, subscription->object) ||
                 watches->options.arm(watches->runtime->options.host, subscription->object);
    if (armed) {
        if (++watches->count * 2 > watches->bucket_count) {
            grow(watches);
        }
        link_in(watches, subscription);
    }
    gk_watches_unlock(watches);
    return armed;
}

void gk_watches_cancel(gk_watches *watches, gk_subscription *subscriptions, size_t count) {
    gk_watches_lock(watches);
    for (gk_subscription *at = subscriptions; at < subscriptions + count; at++) {
        if (!at->link) {
            continue;
        }
        link_out(watches, at);
        if (at->key == GK_WATCH_WHOLE && watches->options.disarm &&
            !is_armed(watches, at->object)) {
            watches->options.disarm(watches->runtime->options.host, at->object);
        }
    }
    gk_watches_unlock(watches);
}

/* Mark the subscribers of a part as stale. With `unlink` they also leave the table, having no more
 * to learn. A subscription to a whole object must stay while the object lives, because the object
 * is disarmed when the last of those is cancelled. */
static void fire(gk_watches *watches, const void *object, uint64_t key, bool unlink) {
    gk_watches_lock(watches);
    gk_subscription *at = *bucket_of(watches, object, key);
    while ((at = first_match(at, object, key))) {
        atomic_store_explicit(&at->fired, true, memory_order_relaxed);
        atomic_store_explicit(at->stale, true, memory_order_release);
        if (unlink) {
            link_out(watches, at);
        }
        at = at->next;
    }
    gk_watches_unlock(watches);
}

void gk_watches_notify(gk_watches *watches, const void *object, uint64_t key) {
    fire(watches, object, key, key != GK_WATCH_WHOLE);
}

void gk_watches_forget(gk_watches *watches, const void *object) {
    fire(watches, object, GK_WATCH_WHOLE, true);
}

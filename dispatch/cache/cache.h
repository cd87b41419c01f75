/* A cache publishes its entries as an immutable table, and every change makes a new one. A lookup
 * holds a reference to the table that it started with, which keeps its plans alive.
 *
 * A lookup reads `current` and then raises that table's count, without a lock. In between, the
 * table may be replaced. That is safe because the struct of a table is reused but never freed
 * before the cache: a count of zero makes the lookup retry, and any other count is that of a valid
 * table. */
#ifndef GK_DISPATCH_CACHE_CACHE_H
#define GK_DISPATCH_CACHE_CACHE_H

#include "dispatch/cache/index.h"

typedef struct gk_cache_table {
    _Atomic(uint64_t) references;
    /* An entry has been removed, so the index is not used: its keys may borrow objects of that
     * entry, which the host may have freed. */
    atomic_bool outdated;
    atomic_bool is_spare;
    gk_cache_entry **entries;
    size_t count;
    atomic_size_t last_hit; /* A hint: it may be from an earlier use of this struct. */
    struct gk_cache_table *older;
    gk_index index;
} gk_cache_table;

struct gk_cache {
    _Atomic(gk_cache_table *) current;
    gk_runtime *runtime;
    gk_cache_options options;
    /* The host's lock around its plans covers each lookup, and each change of tables. */
    bool is_serialized;
    atomic_uint_fast64_t misses;
    atomic_uint_fast64_t unlisted_hits;
    pthread_mutex_t lock; /* Held to change `current`, and for all that follows. */
    gk_cache_table *tables;
    gk_cache_stats stats;
    uint64_t cleared_at;     /* The compilations before the last clearing. */
    uint64_t invalidated_at; /* The compilations before the last invalidation of state. */
    uint64_t added;
    gk_invalidation *invalidations; /* A ring, with room for every entry so far until it is full. */
    size_t invalidation_capacity;
    uint64_t forgotten; /* The invalidations before the last clearing. */
};

/* Free what a table without references holds. Runs host code. */
void gk_cache_table_retire(gk_cache *cache, gk_cache_table *table);

/* Change a counter, and return its new value. Locked instructions are a large part of a quick hit,
 * so a serialized cache does without them. */
static inline uint64_t gk_cache_count(const gk_cache *cache, _Atomic(uint64_t) *counter,
                                      int change) {
    if (!cache->is_serialized) {
        return atomic_fetch_add(counter, (uint64_t)change) + (uint64_t)change;
    }
    uint64_t count = atomic_load_explicit(counter, memory_order_relaxed) + (uint64_t)change;
    atomic_store_explicit(counter, count, memory_order_relaxed);
    return count;
}

static inline gk_cache_table *gk_cache_table_acquire(gk_cache *cache) {
    for (;;) {
        gk_cache_table *table = atomic_load_explicit(&cache->current, memory_order_acquire);
        uint64_t count = atomic_load_explicit(&table->references, memory_order_relaxed);
        if (cache->is_serialized) {
            atomic_store_explicit(&table->references, count + 1, memory_order_relaxed);
            return table;
        }
        if (count && atomic_compare_exchange_weak(&table->references, &count, count + 1)) {
            return table;
        }
    }
}

static inline void gk_cache_table_release(gk_cache *cache, gk_cache_table *table) {
    if (table && gk_cache_count(cache, &table->references, -1) == 0) {
        gk_cache_table_retire(cache, table);
    }
}

#endif

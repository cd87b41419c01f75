/* An index names the entries that could pass for a scope. It only ever turns entries away: their
 * plans decide the rest.
 *
 * The entries are split into groups. All the members of a group have constraints on the same
 * sources behind the same gates, so one key picks among them. What is in no group is always a
 * candidate. */
#ifndef GK_DISPATCH_CACHE_INDEX_H
#define GK_DISPATCH_CACHE_INDEX_H

#include "dispatch/cache/entry.h"

enum { GK_NO_ENTRY = GK_CACHE_MAX_ENTRIES };

typedef struct gk_bucket {
    uint64_t hash;
    gk_cache_entry *entry; /* The first, or NULL in a free bucket. */
    uint32_t first;        /* Its index in the table, or GK_NO_ENTRY. */
    /* What the entry's check will read, for prefetching. Many entries overflow the processor's
     * first cache, and with these the lines are fetched together instead of each through the one
     * before. */
    gk_plan *plan;
    _Atomic(const void *) witness;
    _Atomic(const void *) words;
} gk_bucket;

typedef struct gk_group {
    gk_key key;
    /* Open addressing. It is no gk_hash_index, whose slot would be one more cache line to wait for
     * on every hit, before the bucket's own. */
    gk_bucket *buckets;
    size_t mask;
} gk_group;

/* Immutable, but for the hints in its buckets. It borrows from its entries, and names them by their
 * indices in the cache's table. */
typedef struct gk_index {
    size_t group_count;
    uint32_t first_ungrouped;
    uint32_t *next; /* The next entry of the same bucket, or the next ungrouped; ascending. */
    gk_group groups[GK_INDEX_MAX_GROUPS];
} gk_index;

/* The caller clears `index`, on failure too. */
GK_NODISCARD gk_status gk_index_init(gk_index *index, const gk_runtime *runtime,
                                     gk_cache_entry *const *entries, size_t count, gk_error *err);
void gk_index_clear(const gk_runtime *runtime, gk_index *index);

/* The bucket for `hash`, or the free one where it would go. */
static inline gk_bucket *gk_group_bucket(const gk_group *group, uint64_t hash) {
    for (size_t at = hash >> 32;; at++) {
        gk_bucket *bucket = &group->buckets[at & group->mask];
        if (bucket->hash == hash || !bucket->entry) {
            return bucket;
        }
    }
}

#endif

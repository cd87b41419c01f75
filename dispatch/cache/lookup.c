#include "dispatch/cache/cache.h"

#include "dispatch/plan/plan.h"

static inline gk_verdict try_entry(const gk_cache_entry *entry, gk_plan *plan, gk_value scope,
                                   gk_error *err) {
    if (atomic_load_explicit(&entry->removed, memory_order_acquire)) {
        return GK_MISS;
    }
    gk_verdict verdict = gk_plan_check(plan, scope, NULL, err);
    /* A callback of the check may have invalidated it. */
    bool removed = atomic_load_explicit(&entry->removed, memory_order_acquire);
    return verdict == GK_PASS && removed ? GK_MISS : verdict;
}

static gk_verdict search_in_turn(const gk_cache_table *table, gk_value scope, size_t *found,
                                 gk_error *err) {
    gk_verdict verdict = GK_MISS;
    for (size_t i = 0; verdict == GK_MISS && i < table->count; i++) {
        verdict = try_entry(table->entries[i], table->entries[i]->plan, scope, err);
        *found = i;
    }
    return verdict;
}

static gk_verdict search_from_last_hit(gk_cache_table *table, gk_value scope, size_t *found,
                                       gk_error *err) {
    size_t last = atomic_load_explicit(&table->last_hit, memory_order_relaxed);
    gk_verdict verdict = GK_MISS;
    for (size_t i = 0; verdict == GK_MISS && i < table->count; i++) {
        *found = last + i < table->count ? last + i : (last + i) % table->count;
        verdict = try_entry(table->entries[*found], table->entries[*found]->plan, scope, err);
    }
    if (verdict == GK_PASS && *found != last) {
        atomic_store_explicit(&table->last_hit, *found, memory_order_relaxed);
    }
    return verdict;
}

/* Each head starts an ascending chain of candidates. Merged, they are in the order of the table. */
static gk_verdict search_chains(const gk_cache_table *table, uint32_t *heads, size_t head_count,
                                gk_value scope, size_t *found, gk_error *err) {
    for (;;) {
        uint32_t *least = heads;
        for (size_t i = 1; i < head_count; i++) {
            least = heads[i] < *least ? &heads[i] : least;
        }
        if (*least == GK_NO_ENTRY) {
            return GK_MISS;
        }
        *found = *least;
        const gk_cache_entry *entry = table->entries[*least];
        gk_verdict verdict = try_entry(entry, entry->plan, scope, err);
        if (verdict != GK_MISS) {
            return verdict;
        }
        *least = table->index.next[*least];
    }
}

static inline gk_verdict try_bucket(gk_bucket *bucket, gk_value scope, gk_error *err) {
    const char *words = atomic_load_explicit(&bucket->words, memory_order_relaxed);
    if (words) {
        __builtin_prefetch(atomic_load_explicit(&bucket->witness, memory_order_relaxed));
#pragma GCC unroll 8
        for (size_t line = 0; line < GK_BUCKET_PREFETCHED_LINES; line++) {
            __builtin_prefetch(words + line * GK_LINE_SIZE);
        }
    }
    if (atomic_load_explicit(&bucket->entry->hits, memory_order_relaxed) % GK_HITS_PER_HINT == 0) {
        const gk_witness *witness = gk_plan_published_witness(bucket->plan);
        atomic_store_explicit(&bucket->witness, witness, memory_order_relaxed);
        atomic_store_explicit(&bucket->words, witness ? witness->words.items : NULL,
                              memory_order_relaxed);
    }
    return try_entry(bucket->entry, bucket->plan, scope, err);
}

static inline gk_verdict search_index(const gk_cache *cache, const gk_cache_table *table,
                                      gk_value scope, size_t *found, gk_error *err) {
    const gk_index *index = &table->index;
    uint32_t heads[GK_INDEX_MAX_GROUPS + 1];
    uint32_t least = heads[index->group_count] = index->first_ungrouped;
    gk_bucket *foremost = NULL;
    size_t foremost_group = 0;
    for (size_t i = 0; i < index->group_count; i++) {
        uint64_t hash = 0;
        gk_verdict keyed = gk_key_hash(&index->groups[i].key, cache->runtime, scope, &hash);
        if (keyed == GK_FAILED) {
            /* Whether the error matters is for the plans to say. */
            return search_in_turn(table, scope, found, err);
        }
        heads[i] = GK_NO_ENTRY;
        if (keyed == GK_PASS) {
            gk_bucket *bucket = gk_group_bucket(&index->groups[i], hash);
            heads[i] = bucket->first;
            if (__builtin_expect(bucket->first < least, true)) {
                least = bucket->first;
                foremost = bucket;
                foremost_group = i;
            }
        }
    }
    if (foremost) {
        *found = least;
        gk_verdict verdict = try_bucket(foremost, scope, err);
        if (verdict != GK_MISS) {
            return verdict;
        }
        heads[foremost_group] = index->next[least];
    }
    return search_chains(table, heads, index->group_count + 1, scope, found, err);
}

/* Whether an entry before `end` passes, although the index has turned it away. */
static gk_verdict audit_index(const gk_cache_table *table, gk_value scope, size_t end,
                              gk_error *err) {
    size_t found = 0;
    if (search_in_turn(table, scope, &found, NULL) != GK_PASS || found >= end) {
        return GK_MISS;
    }
    char id[GK_ID_TEXT_SIZE];
    gk_compile_id_format(table->entries[found]->id, id, sizeof id);
    gk_error_set(err, GK_ERR_DISAGREEMENT, "the cache passed over entry %s, whose guards hold", id);
    return GK_PASS;
}

gk_verdict gk_cache_lookup(gk_cache *cache, gk_value scope, gk_cache_entry **out, gk_error *err) {
    gk_cache_table *table = gk_cache_table_acquire(cache);
    size_t found = 0;
    gk_verdict verdict = GK_MISS;
    if (cache->options.repeats_last_hit) {
        verdict = search_from_last_hit(table, scope, &found, err);
    } else if (!table->index.group_count ||
               atomic_load_explicit(&table->outdated, memory_order_acquire)) {
        verdict = search_in_turn(table, scope, &found, err);
    } else {
        verdict = search_index(cache, table, scope, &found, err);
        gk_tier tier = cache->options.tier;
        if ((tier == GK_TIER_VERIFY || tier == GK_TIER_VERIFY_PLAN) && verdict != GK_FAILED &&
            audit_index(table, scope, verdict == GK_PASS ? found : table->count, err) == GK_PASS) {
            verdict = GK_FAILED;
        }
    }
    if (verdict == GK_PASS) {
        *out = table->entries[found];
        gk_cache_count(cache, &(*out)->hits, 1);
    } else if (verdict == GK_MISS) {
        atomic_fetch_add_explicit(&cache->misses, 1, memory_order_relaxed);
    }
    gk_cache_table_release(cache, table);
    return verdict;
}

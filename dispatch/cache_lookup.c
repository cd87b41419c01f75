#include "dispatch/cache.h"

static inline gk_verdict try_entry(const gk_cache_entry *entry, gk_value scope, gk_error *err) {
    if (atomic_load_explicit(&entry->removed, memory_order_acquire)) {
        return GK_MISS;
    }
    gk_verdict verdict = gk_plan_check(entry->plan, scope, NULL, err);
    /* A callback of the check may have invalidated it. */
    bool removed = atomic_load_explicit(&entry->removed, memory_order_acquire);
    return verdict == GK_PASS && removed ? GK_MISS : verdict;
}

static gk_verdict search_in_turn(const gk_cache_table *table, gk_value scope, size_t *found,
                                 gk_error *err) {
    gk_verdict verdict = GK_MISS;
    for (size_t i = 0; verdict == GK_MISS && i < table->count; i++) {
        verdict = try_entry(table->entries[i], scope, err);
        *found = i;
    }
    return verdict;
}

/* Each group gives an ascending chain of candidates. Merged, they are in the order of the table. */
static inline gk_verdict search_index(const gk_cache *cache, const gk_cache_table *table,
                                      gk_value scope, size_t *found, gk_error *err) {
    const gk_index *index = &table->index;
    uint32_t heads[GK_INDEX_MAX_GROUPS + 1];
    size_t head_count = index->first_ungrouped != GK_NO_ENTRY;
    heads[0] = index->first_ungrouped;
    for (size_t i = 0; i < index->group_count; i++) {
        uint64_t hash = 0;
        gk_verdict keyed = gk_key_hash(&index->groups[i].key, cache->runtime, scope, &hash);
        if (keyed == GK_FAILED) {
            /* Whether the error matters is for the plans to say. */
            return search_in_turn(table, scope, found, err);
        }
        if (keyed == GK_PASS) {
            heads[head_count++] = gk_group_bucket(&index->groups[i], hash)->first;
        }
    }
    for (;;) {
        uint32_t *least = heads;
        for (size_t i = 1; i < head_count; i++) {
            least = heads[i] < *least ? &heads[i] : least;
        }
        if (*least == GK_NO_ENTRY) {
            return GK_MISS;
        }
        *found = *least;
        gk_verdict verdict = try_entry(table->entries[*least], scope, err);
        if (verdict != GK_MISS) {
            return verdict;
        }
        *least = index->next[*least];
    }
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
    if (!table->index.group_count || atomic_load_explicit(&table->outdated, memory_order_acquire)) {
        verdict = search_in_turn(table, scope, &found, err);
    } else {
        verdict = search_index(cache, table, scope, &found, err);
        if (cache->options.tier == GK_TIER_VERIFY && verdict != GK_FAILED &&
            audit_index(table, scope, verdict == GK_PASS ? found : table->count, err) == GK_PASS) {
            verdict = GK_FAILED;
        }
    }
    if (verdict == GK_PASS) {
        *out = table->entries[found];
        atomic_fetch_add_explicit(&(*out)->hits, 1, memory_order_relaxed);
    } else if (verdict == GK_MISS) {
        atomic_fetch_add_explicit(&cache->misses, 1, memory_order_relaxed);
    }
    gk_cache_table_release(cache, table);
    return verdict;
}

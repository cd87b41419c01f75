/* Changes a cache. No host code but the allocator runs under the lock, so a table that has been
 * replaced is released only after unlocking. */
#include "dispatch/cache/cache.h"

#include "dispatch/witness/watches.h"

#include <inttypes.h>
#include <stdio.h>

enum { COMPILATIONS_PER_ENTRY = 32 };

/* Tables */

void gk_cache_table_retire(gk_cache *cache, gk_cache_table *table) {
    gk_index_clear(cache->runtime, &table->index);
    for (size_t i = 0; i < table->count; i++) {
        atomic_fetch_add(&cache->unlisted_hits, gk_cache_entry_unlist(table->entries[i]));
    }
    gk_free(cache->runtime, table->entries);
    atomic_store(&table->is_spare, true);
}

static gk_cache_table *spare_table(gk_cache *cache, gk_error *err) {
    gk_cache_table *table = cache->tables;
    while (table && !atomic_load(&table->is_spare)) {
        table = table->older;
    }
    if (!table && (table = gk_allocate(cache->runtime, 1, sizeof *table, err))) {
        atomic_init(&table->is_spare, true);
        table->older = cache->tables;
        cache->tables = table;
    }
    return table;
}

/* Fill a spare table with the live entries, and then `added` unless it is NULL. */
static gk_cache_table *prepare_table(gk_cache *cache, gk_cache_entry *added, gk_error *err) {
    const gk_cache_table *old = atomic_load(&cache->current);
    gk_cache_table *table = spare_table(cache, err);
    gk_cache_entry **entries =
        table ? gk_allocate(cache->runtime, cache->stats.entries + 1, sizeof *entries, err) : NULL;
    if (!entries) {
        return NULL;
    }
    table->entries = entries;
    table->count = 0;
    for (size_t i = 0; old && i < old->count; i++) {
        if (gk_cache_entry_is_live(old->entries[i])) {
            entries[table->count++] = old->entries[i];
        }
    }
    if (added) {
        entries[table->count++] = added;
    }
    if (gk_index_init(&table->index, cache->runtime, entries, table->count, err) != GK_OK) {
        gk_index_clear(cache->runtime, &table->index);
        gk_free(cache->runtime, entries);
        return NULL;
    }
    return table;
}

/* Make `table` the current one, and return the one before for the caller to release. */
static gk_cache_table *publish(gk_cache *cache, gk_cache_table *table) {
    gk_cache_table *old = atomic_load(&cache->current);
    for (size_t i = 0; old && i < old->count; i++) {
        gk_cache_entry *entry = old->entries[i];
        if (!gk_cache_entry_is_live(entry)) {
            entry->counted_hits = gk_cache_entry_hits(entry);
            atomic_fetch_add(&cache->unlisted_hits, entry->counted_hits);
        }
    }
    for (size_t i = 0; i < table->count; i++) {
        atomic_fetch_add(&table->entries[i]->listings, 1);
    }
    atomic_store(&table->is_spare, false);
    atomic_store(&table->outdated, false);
    atomic_store(&table->references, 1);
    atomic_store(&cache->current, table);
    return old;
}

/* The cache */

static gk_status read_options(gk_cache_options *chosen, const gk_cache_options *options,
                              gk_error *err) {
    gk_status status = gk_read_sized(chosen, sizeof *chosen, options, "gk_cache_options", err);
    if (status != GK_OK) {
        return status;
    }
    if (chosen->frame_id < 0) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the frame id %" PRId64 " is negative",
                            chosen->frame_id);
    }
    if ((unsigned)chosen->tier > GK_TIER_VERIFY_PLAN) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%d is not a tier", (int)chosen->tier);
    }
    if (chosen->recompile_limit > GK_CACHE_MAX_ENTRIES) {
        return gk_error_set(err, GK_ERR_LIMIT, "a cache holds at most %d entries, not %zu",
                            GK_CACHE_MAX_ENTRIES, chosen->recompile_limit);
    }
    if (!chosen->recompile_limit) {
        chosen->recompile_limit = GK_CACHE_DEFAULT_LIMIT;
    }
    if (!chosen->accumulated_limit) {
        chosen->accumulated_limit = chosen->recompile_limit * COMPILATIONS_PER_ENTRY;
    }
    return GK_OK;
}

gk_status gk_cache_create(gk_runtime *runtime, const gk_cache_options *options, gk_cache **out,
                          gk_error *err) {
    gk_cache_options chosen;
    gk_status status = read_options(&chosen, options, err);
    if (status != GK_OK) {
        return status;
    }
    gk_cache *cache = gk_allocate(runtime, 1, sizeof *cache, err);
    if (!cache) {
        return GK_ERR_NO_MEMORY;
    }
    cache->runtime = runtime;
    cache->options = chosen;
    cache->is_serialized = chosen.watches && gk_watches_get_options(chosen.watches)->serialized;
    pthread_mutex_init(&cache->lock, NULL);
    gk_cache_table *table = prepare_table(cache, NULL, err);
    if (!table) {
        gk_cache_destroy(cache);
        return GK_ERR_NO_MEMORY;
    }
    publish(cache, table);
    *out = cache;
    return GK_OK;
}

void gk_cache_destroy(gk_cache *cache) {
    if (!cache) {
        return;
    }
    /* An empty table takes over first, because destructors may still call the cache. */
    gk_cache_table empty = {.references = 1};
    cache->options.recompile_limit = 0;
    gk_cache_table *last = atomic_exchange(&cache->current, &empty);
    for (size_t i = 0; last && i < last->count; i++) {
        atomic_store(&last->entries[i]->removed, true);
    }
    cache->stats.entries = 0;
    gk_cache_table_release(cache, last);
    while (cache->tables) {
        gk_cache_table *table = cache->tables;
        cache->tables = table->older;
        gk_free(cache->runtime, table);
    }
    gk_free(cache->runtime, cache->invalidations);
    pthread_mutex_destroy(&cache->lock);
    gk_free(cache->runtime, cache);
}

/* Compiling */

static gk_status admit(gk_cache *cache, bool is_new_compilation, gk_error *err) {
    const gk_cache_options *options = &cache->options;
    bool is_full = cache->stats.entries >= options->recompile_limit;
    bool is_spent = cache->stats.compilations - cache->cleared_at >= options->accumulated_limit;
    if (!is_full && !(is_new_compilation && is_spent)) {
        return GK_OK;
    }
    cache->stats.refusals++;
    return gk_error_set(err, GK_ERR_LIMIT, "frame %" PRId64 " has reached its %s limit of %zu",
                        options->frame_id, is_full ? "recompile" : "accumulated",
                        is_full ? options->recompile_limit : options->accumulated_limit);
}

static gk_compile_id take_id(gk_cache *cache) {
    int64_t number = (int64_t)cache->stats.compilations++;
    return (gk_compile_id){GK_ID_ABSENT, cache->options.frame_id, number};
}

gk_status gk_cache_begin_compile(gk_cache *cache, gk_compile_id *out, gk_error *err) {
    pthread_mutex_lock(&cache->lock);
    gk_status status = admit(cache, true, err);
    if (status == GK_OK) {
        *out = take_id(cache);
    }
    pthread_mutex_unlock(&cache->lock);
    return status;
}

/* Invalidating cannot fail, so the room to record it is set aside for each entry that is added. */
static gk_status reserve_invalidation(gk_cache *cache, gk_error *err) {
    size_t needed = cache->added < GK_CACHE_INVALIDATIONS_KEPT ? (size_t)cache->added + 1 : 0;
    return gk_reserve(cache->runtime, &cache->invalidations, &cache->invalidation_capacity, needed,
                      sizeof *cache->invalidations, err);
}

static void record_invalidation(gk_cache *cache, const gk_cache_entry *entry, const char *reason) {
    size_t at = cache->stats.invalidations++ % GK_CACHE_INVALIDATIONS_KEPT;
    cache->invalidations[at].id = entry->id;
    char *text = cache->invalidations[at].reason;
    size_t length = strnlen(reason, GK_CACHE_REASON_SIZE - 1);
    while (length && (reason[length] & 0xC0) == 0x80) {
        length--; /* The cut must not split a character. */
    }
    snprintf(text, length + 1, "%s", reason);
}

static gk_status list_entry(gk_cache *cache, const gk_cache_entry_spec *spec, gk_cache_entry *entry,
                            gk_cache_table **old, gk_error *err) {
    gk_status status = admit(cache, !spec->id, err);
    if (status == GK_OK) {
        status = reserve_invalidation(cache, err);
    }
    if (status != GK_OK) {
        return status;
    }
    bool is_stale = spec->id && (uint64_t)spec->id->frame_compile_id < cache->invalidated_at;
    gk_cache_table *table = is_stale ? NULL : prepare_table(cache, entry, err);
    if (!is_stale && !table) {
        return GK_ERR_NO_MEMORY;
    }
    entry->id = spec->id ? *spec->id : take_id(cache);
    entry->serial = ++cache->added;
    entry->destroy = spec->destroy;
    if (is_stale) {
        atomic_store(&entry->removed, true);
        record_invalidation(cache, entry, "state changed while it was being compiled");
    } else {
        cache->stats.entries++;
        *old = publish(cache, table);
    }
    return GK_OK;
}

gk_status gk_cache_add(gk_cache *cache, const gk_cache_entry_spec *spec, gk_cache_entry **out,
                       gk_error *err) {
    gk_cache_entry_spec given;
    gk_status status = gk_read_sized(&given, sizeof given, spec, "gk_cache_entry_spec", err);
    if (status != GK_OK) {
        return status;
    }
    if (!given.checks || gk_checks_runtime(given.checks) != cache->runtime) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "an entry needs checks of the cache's runtime");
    }
    gk_plan_options options = {
        .size = sizeof options, .tier = cache->options.tier, .watches = cache->options.watches};
    gk_cache_entry *entry = NULL;
    status = gk_cache_entry_create(&given, &options, &entry, err);
    if (status != GK_OK) {
        return status;
    }
    gk_cache_table *old = NULL;
    pthread_mutex_lock(&cache->lock);
    status = list_entry(cache, &given, entry, &old, err);
    pthread_mutex_unlock(&cache->lock);
    if (status == GK_OK && out) {
        *out = gk_cache_entry_retain(entry);
    }
    atomic_fetch_add(&cache->unlisted_hits, gk_cache_entry_unlist(entry));
    gk_cache_table_release(cache, old);
    return status;
}

/* Removing */

typedef bool (*entry_filter)(const gk_cache_entry *entry, const void *operand);

static bool is_entry(const gk_cache_entry *entry, const void *other) {
    return entry == other;
}

/* Remove the entries that `filter` passes, or all if it is NULL. With a reason, invalidate them. */
static size_t remove_entries(gk_cache *cache, entry_filter filter, const void *operand,
                             const char *reason) {
    size_t count = 0;
    pthread_mutex_lock(&cache->lock);
    gk_cache_table *table = atomic_load(&cache->current);
    for (size_t i = 0; i < table->count; i++) {
        gk_cache_entry *entry = table->entries[i];
        if (!gk_cache_entry_is_live(entry) || (filter && !filter(entry, operand))) {
            continue;
        }
        atomic_store(&table->outdated, true);
        atomic_store(&entry->removed, true);
        count++;
        if (reason) {
            record_invalidation(cache, entry, reason);
        } else {
            cache->stats.evictions++;
        }
    }
    cache->stats.entries -= count;
    /* Without memory the old table serves on, and its dead entries wait for the next change. */
    gk_cache_table *fresh = atomic_load(&table->outdated) ? prepare_table(cache, NULL, NULL) : NULL;
    gk_cache_table *old = fresh ? publish(cache, fresh) : NULL;
    pthread_mutex_unlock(&cache->lock);
    gk_cache_table_release(cache, old);
    return count;
}

size_t gk_cache_evict(gk_cache *cache, const gk_cache_entry *entry) {
    return remove_entries(cache, is_entry, entry, NULL);
}

size_t gk_cache_clear(gk_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    cache->cleared_at = cache->stats.compilations;
    cache->forgotten = cache->stats.invalidations;
    pthread_mutex_unlock(&cache->lock);
    return remove_entries(cache, NULL, NULL, NULL);
}

/* A compilation that is under way may have read the old state, and its guards are not known yet. */
static void invalidate_compilations(gk_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    cache->invalidated_at = cache->stats.compilations;
    pthread_mutex_unlock(&cache->lock);
}

size_t gk_cache_invalidate(gk_cache *cache, const gk_cache_entry *entry, const char *reason) {
    if (!entry) {
        invalidate_compilations(cache);
    }
    return remove_entries(cache, entry ? is_entry : NULL, entry, reason ? reason : "");
}

size_t gk_cache_invalidate_source(gk_cache *cache, const gk_source *source, const char *reason) {
    invalidate_compilations(cache);
    return remove_entries(cache, gk_cache_entry_uses_source, source, reason ? reason : "");
}

size_t gk_cache_invalidate_object(gk_cache *cache, const void *object, const char *reason) {
    return remove_entries(cache, gk_cache_entry_uses_object, object, reason ? reason : "");
}

/* Looking inside */

gk_cache_entry *gk_cache_next_entry(gk_cache *cache, uint64_t *cursor) {
    gk_cache_entry *found = NULL;
    pthread_mutex_lock(&cache->lock);
    const gk_cache_table *table = atomic_load(&cache->current);
    for (size_t i = 0; !found && i < table->count; i++) {
        if (table->entries[i]->serial > *cursor && gk_cache_entry_is_live(table->entries[i])) {
            found = gk_cache_entry_retain(table->entries[i]);
            *cursor = found->serial;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return found;
}

bool gk_cache_next_invalidation(gk_cache *cache, uint64_t *cursor, gk_invalidation *out) {
    pthread_mutex_lock(&cache->lock);
    uint64_t end = cache->stats.invalidations;
    uint64_t next = *cursor > cache->forgotten ? *cursor : cache->forgotten;
    if (next < end) {
        next = end - next > GK_CACHE_INVALIDATIONS_KEPT ? end - GK_CACHE_INVALIDATIONS_KEPT : next;
        *out = cache->invalidations[next % GK_CACHE_INVALIDATIONS_KEPT];
        *cursor = next + 1;
    }
    pthread_mutex_unlock(&cache->lock);
    return next < end;
}

void gk_cache_get_stats(gk_cache *cache, gk_cache_stats *stats) {
    pthread_mutex_lock(&cache->lock);
    const gk_cache_table *table = atomic_load(&cache->current);
    gk_cache_stats now = cache->stats;
    now.size = stats->size;
    now.misses = atomic_load(&cache->misses);
    now.hits = atomic_load(&cache->unlisted_hits);
    for (size_t i = 0; i < table->count; i++) {
        now.hits += gk_cache_entry_hits(table->entries[i]);
    }
    pthread_mutex_unlock(&cache->lock);
    memcpy(stats, &now, now.size < sizeof now ? now.size : sizeof now);
}

/* The compilations of one function. A lookup gives the oldest entry whose guards hold.
 *
 * Threads:  any number may call one cache at once, except to destroy it. Lookups take no lock of
 *           the cache; one that records or drops a witness briefly takes that of the watches.
 * Re-entry: the cache holds no lock while host code runs, so a callback, a destructor or compiled
 *           code may call it, even to remove the entry that it belongs to.
 * Entries:  are counted. A reference keeps the code, the payload and the checks alive, whatever
 *           becomes of the cache, so hold one while the code runs. */
#ifndef GUARDKIT_CACHE_H
#define GUARDKIT_CACHE_H

#include <guardkit/compile_id.h>
#include <guardkit/plan.h>

GK_BEGIN_DECLS

typedef struct gk_cache gk_cache;
typedef struct gk_cache_entry gk_cache_entry;

/* A function of any signature. Cast it back to call it. */
typedef void (*gk_function)(void);

enum { GK_CACHE_DEFAULT_LIMIT = 8, GK_CACHE_MAX_ENTRIES = 4096 };

typedef struct gk_cache_options {
    size_t size;
    int64_t frame_id; /* The first part of the compile ids. Not negative. */
    /* The most entries at once, up to GK_CACHE_MAX_ENTRIES. Zero for GK_CACHE_DEFAULT_LIMIT. */
    size_t recompile_limit;
    /* The most compilations in all, which ends a cycle of compiling and invalidating. Zero for 32
     * times the recompile limit. */
    size_t accumulated_limit;
    gk_tier tier;        /* Of each entry's plan. */
    gk_watches *watches; /* Likewise. It must outlive the cache. */
    /* A lookup tries the entries in turn, from the one that hit last, so it may pass over an older
     * one that holds. For entries that differ in state which seldom changes, such as globals. */
    bool repeats_last_hit;
} gk_cache_options;

/* `options` may be NULL. */
GK_API GK_NODISCARD gk_status gk_cache_create(gk_runtime *runtime, const gk_cache_options *options,
                                              gk_cache **out, gk_error *err);

/* No call of `cache` may be running, though its entries may. Host code: as gk_cache_clear(). */
GK_API void gk_cache_destroy(gk_cache *cache);

/* On GK_PASS, `out` is a new reference to the oldest entry whose guards hold for `scope`, unless
 * the cache has `repeats_last_hit`.
 *
 * Entries that require a source to be identical to different values, to be tensors of different
 * dtypes, devices or sizes, or to be an integer between constants that do not overlap, are told
 * apart by that, so their number hardly matters. The others are tried in turn. An entry that is
 * turned away early is not run to its end, and a callback of it that would have failed may go
 * unnoticed.
 *
 * Host code: as gk_plan_check(), and the destructors of entries that were removed meanwhile. */
GK_API gk_verdict gk_cache_lookup(gk_cache *cache, gk_value scope, gk_cache_entry **out,
                                  gk_error *err);

/* Compiling */

/* Count a compilation, whether or not it comes to an entry, and give its id. GK_ERR_LIMIT at
 * either limit: the host should then run the function some other way. */
GK_API GK_NODISCARD gk_status gk_cache_begin_compile(gk_cache *cache, gk_compile_id *out,
                                                     gk_error *err);

typedef struct gk_cache_entry_spec {
    size_t size;
    gk_checks *checks;       /* Retained. */
    const gk_compile_id *id; /* From gk_cache_begin_compile(), or NULL to begin one now. */
    gk_function code;        /* May be NULL. Only a dispatcher calls it: see foreign.h. */
    void *payload;
    /* Optional. Called once, by whichever thread lets go of the entry last. */
    void (*destroy)(void *payload);
} gk_cache_entry_spec;

/* Add an entry after the others. `out` may be NULL. After a failure, such as GK_ERR_LIMIT, the
 * payload is still the caller's. Takes time in proportion to the checks of all the entries.
 *
 * If all entries, or those of any source, were invalidated since `id` was begun, the code may rest
 * on the old state. The call succeeds, but the entry is invalidated before a lookup can find it.
 *
 * Host code: destructors, and the watches' disarm. */
GK_API GK_NODISCARD gk_status gk_cache_add(gk_cache *cache, const gk_cache_entry_spec *spec,
                                           gk_cache_entry **out, gk_error *err);

/* Removing. These cannot fail. Each returns how many entries it removed, and no lookup that
 * starts afterwards finds them, though one that has started may still be checking them. State that
 * guards check needs none of this: it makes them miss.
 *
 * Host code: destructors, and the watches' disarm. */

/* Make room. Nothing happens if `entry` is not in the cache. */
GK_API size_t gk_cache_evict(gk_cache *cache, const gk_cache_entry *entry);

/* Evict every entry, forget the invalidations, and count afresh toward the accumulated limit. */
GK_API size_t gk_cache_clear(gk_cache *cache);

/* Evict `entry`, or all if it is NULL, and remember why. `reason` is copied, and may be NULL. */
GK_API size_t gk_cache_invalidate(gk_cache *cache, const gk_cache_entry *entry, const char *reason);

/* Likewise the entries with a guard or a check on `source`, or on a source chained on it. */
GK_API size_t gk_cache_invalidate_source(gk_cache *cache, const gk_source *source,
                                         const char *reason);

/* Likewise the entries that mention `object`, as a pointer or an object: in the arguments of a
 * guard or a check, or in the operands of their sources. Call it before the address is reused.
 * It does not reach a compilation that is under way, which must keep its objects alive. */
GK_API size_t gk_cache_invalidate_object(gk_cache *cache, const void *object, const char *reason);

/* Entries */

GK_API gk_cache_entry *gk_cache_entry_retain(gk_cache_entry *entry);

/* Host code: the destructor. */
GK_API void gk_cache_entry_release(gk_cache_entry *entry);

/* What these return is borrowed from the entry. */
GK_API gk_compile_id gk_cache_entry_id(const gk_cache_entry *entry);
GK_API gk_checks *gk_cache_entry_checks(const gk_cache_entry *entry);
GK_API gk_function gk_cache_entry_code(const gk_cache_entry *entry);
GK_API void *gk_cache_entry_payload(const gk_cache_entry *entry);
GK_API uint64_t gk_cache_entry_hits(const gk_cache_entry *entry);

/* False once it has been removed. Code that runs for long may poll this. */
GK_API bool gk_cache_entry_is_live(const gk_cache_entry *entry);

/* Looking inside. Start with `*cursor` zero; the cache may change between the steps. */

/* A new reference to the next entry, oldest first, or NULL at the end. */
GK_API gk_cache_entry *gk_cache_next_entry(gk_cache *cache, uint64_t *cursor);

enum { GK_CACHE_REASON_SIZE = 256, GK_CACHE_INVALIDATIONS_KEPT = 32 };

typedef struct gk_invalidation {
    gk_compile_id id;
    char reason[GK_CACHE_REASON_SIZE]; /* Cut short if it was longer. */
} gk_invalidation;

/* Copy the next of the last GK_CACHE_INVALIDATIONS_KEPT invalidations, oldest first. False at the
 * end. */
GK_API bool gk_cache_next_invalidation(gk_cache *cache, uint64_t *cursor, gk_invalidation *out);

/* The caller sets `size`. */
typedef struct gk_cache_stats {
    size_t size;
    uint64_t entries; /* Now. The rest are since the cache was made. */
    uint64_t hits;
    uint64_t misses; /* A lookup that fails is neither. */
    uint64_t compilations;
    uint64_t refusals; /* Calls that met a limit. */
    uint64_t evictions;
    uint64_t invalidations;
} gk_cache_stats;

GK_API void gk_cache_get_stats(gk_cache *cache, gk_cache_stats *stats);

GK_END_DECLS

#endif

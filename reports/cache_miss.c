/* The entries of a compile cache, as those of a miss. */
#include "base/runtime.h"

#include <guardkit/report.h>

#include <stdlib.h>

typedef struct snapshot {
    size_t count;
    gk_miss_entry entries[GK_CACHE_MAX_ENTRIES + GK_CACHE_INVALIDATIONS_KEPT];
    gk_cache_entry *live[GK_CACHE_MAX_ENTRIES];
    gk_invalidation invalidations[GK_CACHE_INVALIDATIONS_KEPT];
    gk_finding reasons[GK_CACHE_INVALIDATIONS_KEPT];
} snapshot;

static int by_age(const void *left, const void *right) {
    int64_t a = ((const gk_miss_entry *)left)->id.frame_compile_id;
    int64_t b = ((const gk_miss_entry *)right)->id.frame_compile_id;
    return (a > b) - (a < b);
}

/* Other threads may keep adding to the cache, so each loop has its bound. */
static void take(snapshot *taken, gk_cache *cache) {
    uint64_t cursor = 0;
    for (size_t i = 0;
         i < GK_CACHE_MAX_ENTRIES && (taken->live[i] = gk_cache_next_entry(cache, &cursor)); i++) {
        taken->entries[taken->count++] =
            (gk_miss_entry){sizeof(gk_miss_entry), gk_cache_entry_id(taken->live[i]),
                            gk_cache_entry_checks(taken->live[i]), NULL};
    }
    cursor = 0;
    for (size_t i = 0; i < GK_CACHE_INVALIDATIONS_KEPT &&
                       gk_cache_next_invalidation(cache, &cursor, &taken->invalidations[i]);
         i++) {
        const char *reason = taken->invalidations[i].reason;
        taken->reasons[i] = (gk_finding){.size = sizeof(gk_finding),
                                         .aspect = "invalidated",
                                         .actual = reason[0] ? reason : "no reason was given"};
        taken->entries[taken->count++] = (gk_miss_entry){
            sizeof(gk_miss_entry), taken->invalidations[i].id, NULL, &taken->reasons[i]};
    }
    qsort(taken->entries, taken->count, sizeof *taken->entries, by_age);
}

gk_status gk_miss_from_cache(gk_runtime *runtime, const gk_miss_spec *spec, gk_cache *cache,
                             gk_miss **out, gk_error *err) {
    snapshot *taken = gk_allocate(runtime, 1, sizeof *taken, err);
    if (!taken) {
        return GK_ERR_NO_MEMORY;
    }
    take(taken, cache);
    gk_status status = gk_miss_create(runtime, spec, taken->entries, taken->count, out, err);
    for (size_t i = 0; i < GK_CACHE_MAX_ENTRIES && taken->live[i]; i++) {
        gk_cache_entry_release(taken->live[i]);
    }
    gk_free(runtime, taken);
    return status;
}

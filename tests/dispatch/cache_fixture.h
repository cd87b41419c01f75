/* A cache over a struct of plain fields, for the tests of caches and dispatchers. */
#ifndef GK_TESTS_DISPATCH_CACHE_FIXTURE_H
#define GK_TESTS_DISPATCH_CACHE_FIXTURE_H

#include "tests/support/test_host.h"

#include <guardkit/guardkit.h>

enum { FIELD_COUNT = 8 };

typedef struct cache_fixture {
    test_host host;
    gk_cache *cache;
    gk_source *scope;
    gk_source *fields[FIELD_COUNT]; /* Of an array of int64_t. */
    gk_guard_set *pending;          /* The guards of the next entry. */
} cache_fixture;

/* `options` needs no size. */
static inline void cache_fixture_open(cache_fixture *f, gk_cache_options options) {
    test_host_open(&f->host);
    options.size = sizeof options;
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "state"};
    ASSERT_OK(gk_source_create(f->host.runtime, &spec, &f->scope, NULL));
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        ASSERT_OK(gk_source_field(f->scope, "{}.n", i * 8, GK_FIELD_I64, 0, &f->fields[i], NULL));
    }
    ASSERT_OK(gk_guard_set_create(f->host.runtime, &f->pending, NULL));
    ASSERT_OK(gk_cache_create(f->host.runtime, &options, &f->cache, NULL));
}

static inline void cache_fixture_close(cache_fixture *f) {
    gk_cache_destroy(f->cache);
    gk_guard_set_destroy(f->pending);
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        gk_source_release(f->fields[i]);
    }
    gk_source_release(f->scope);
    test_host_close(&f->host);
}

static inline void pend(cache_fixture *f, gk_guard *guard) {
    ASSERT_OK(gk_guard_set_add(f->pending, guard, NULL));
    gk_guard_release(guard);
}

static inline void pend_identical(cache_fixture *f, gk_source *source, gk_value value) {
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_identical(source, value, &guard, NULL));
    pend(f, guard);
}

static inline void pend_predicate(cache_fixture *f, gk_source *source,
                                  const gk_predicate *predicate, gk_value arg) {
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_predicate(predicate, &source, 1, &arg, 1, &guard, NULL));
    pend(f, guard);
}

/* Add an entry with the pending guards. `spec` needs no size or checks. */
static inline gk_status add_pending(cache_fixture *f, gk_cache_entry_spec spec,
                                    gk_cache_entry **out, gk_error *err) {
    spec.size = sizeof spec;
    ASSERT_OK(gk_checks_create(f->pending, &spec.checks, NULL));
    gk_guard_set_clear(f->pending);
    gk_status status = gk_cache_add(f->cache, &spec, out, err);
    gk_checks_release(spec.checks);
    return status;
}

enum { NO_HIT = -1, LOOKUP_FAILED = -2 };

/* The number of the compilation that hits. */
static inline int64_t hit_number(cache_fixture *f, const void *state) {
    gk_cache_entry *entry = NULL;
    gk_verdict verdict = gk_cache_lookup(f->cache, gk_value_pointer(state), &entry, NULL);
    if (verdict != GK_PASS) {
        return verdict == GK_MISS ? NO_HIT : LOOKUP_FAILED;
    }
    int64_t number = gk_cache_entry_id(entry).frame_compile_id;
    gk_cache_entry_release(entry);
    return number;
}

static inline gk_cache_stats stats_of(gk_cache *cache) {
    gk_cache_stats stats = {.size = sizeof stats};
    gk_cache_get_stats(cache, &stats);
    return stats;
}

#endif

/* For tests that compare the library with plain C, which shares no code with any evaluator. Their
 * data lies on pages whose neighbours cannot be read, so a stray read is a crash. */
#ifndef GK_TESTS_DISPATCH_ORACLE_H
#define GK_TESTS_DISPATCH_ORACLE_H

#include "tests/support/guard_rig.h"

#include <guardkit/guardkit.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static inline size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static inline void set_readable(char *page, bool is_readable) {
    if (mprotect(page, page_size(), is_readable ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        cr_assert_fail("mprotect failed");
    }
}

/* It lasts as long as the test's process. */
static inline char *fenced_page(void) {
    char *pages = mmap(NULL, 3 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(pages, MAP_FAILED);
    set_readable(pages + page_size(), true);
    return pages + page_size();
}

enum { TIER_COUNT = GK_TIER_VERIFY_PLAN + 1, MOST_ENTRIES = 16, NO_ENTRY = -1 };

/* The same entries in a cache of each tier. */
typedef struct tiers {
    gk_cache *caches[TIER_COUNT];
} tiers;

static inline tiers tiers_open(void) {
    tiers all;
    for (size_t i = 0; i < TIER_COUNT; i++) {
        gk_cache_options options = {
            .size = sizeof options, .recompile_limit = MOST_ENTRIES, .tier = (gk_tier)i};
        ASSERT_OK(gk_cache_create(rig.host.runtime, &options, &all.caches[i], NULL));
    }
    return all;
}

static inline void tiers_close(const tiers *all) {
    for (size_t i = 0; i < TIER_COUNT; i++) {
        gk_cache_destroy(all->caches[i]);
    }
}

/* Add an entry with `guards`, and release them. */
static inline void tiers_add(const tiers *all, gk_guard *const *guards, size_t count) {
    gk_guard_set_clear(rig.set);
    for (size_t i = 0; i < count; i++) {
        ASSERT_OK(gk_guard_set_add(rig.set, guards[i], NULL));
        gk_guard_release(guards[i]);
    }
    gk_cache_entry_spec entry = {.size = sizeof entry};
    ASSERT_OK(gk_checks_create(rig.set, &entry.checks, NULL));
    for (size_t i = 0; i < TIER_COUNT; i++) {
        ASSERT_OK(gk_cache_add(all->caches[i], &entry, NULL, NULL));
    }
    gk_checks_release(entry.checks);
}

/* Whether every tier picks `expected`, also once it has recorded witnesses. A miss is explained. */
static inline bool tiers_pick(const tiers *all, const void *scope, int64_t expected) {
    enum { REPEATS = 3 };
    bool agree = true;
    for (size_t i = 0; i < (size_t)TIER_COUNT * REPEATS; i++) {
        gk_cache_entry *entry = NULL;
        gk_verdict verdict =
            gk_cache_lookup(all->caches[i / REPEATS], gk_value_pointer(scope), &entry, &rig.err);
        int64_t picked = verdict == GK_PASS ? gk_cache_entry_id(entry).frame_compile_id : NO_ENTRY;
        agree &= verdict != GK_FAILED && picked == expected;
        gk_cache_entry_release(entry);
    }
    if (expected == NO_ENTRY) {
        gk_miss_spec spec = {
            .size = sizeof spec, .function = "f", .scope = gk_value_pointer(scope)};
        gk_miss *miss = NULL;
        agree &=
            gk_miss_from_cache(rig.host.runtime, &spec, all->caches[0], &miss, NULL) == GK_OK &&
            gk_miss_cause(miss, 0)->first->expected;
        gk_miss_destroy(miss);
    }
    return agree;
}

static inline gk_guard *new_identical(gk_source *source, gk_value value) {
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_identical(source, value, &guard, NULL));
    return guard;
}

static inline gk_guard *new_expr(gk_source *const *sources, size_t source_count,
                                 const gk_expr_node *nodes, size_t node_count) {
    gk_expr_spec spec = {sizeof spec, nodes, node_count, sources, source_count, NULL, NULL, 0};
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_expr(&spec, &guard, NULL));
    return guard;
}

#endif

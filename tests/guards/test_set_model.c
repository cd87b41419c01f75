/* Sets and checkpoints against a plain list, with allocations failing at random; and at scale. */
#include "tests/support/guard_rig.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { GROUPS = 4, SOURCES = 12, GUARDS = 60, SETS = 2, CHECKPOINTS = 4 };

/* Guard i is on source i % SOURCES. Source j is chained on source j % GROUPS. */
typedef struct list {
    size_t count;
    uint8_t items[GUARDS];
} list;

static gk_source *sources[SOURCES];
static gk_guard_set *sets[SETS];
static list set_lists[SETS];
static gk_checkpoint *checkpoints[CHECKPOINTS];
static list checkpoint_lists[CHECKPOINTS];
static unsigned short seed[3] = {1, 2, 3};

static size_t below(size_t bound) {
    return (size_t)nrand48(seed) % bound;
}

static bool has(const list *from, uint8_t item) {
    return memchr(from->items, item, from->count) != NULL;
}

static void append(list *to, uint8_t item) {
    if (!has(to, item)) {
        to->items[to->count++] = item;
    }
}

static list minus(const list *a, const list *b) {
    list result = {0};
    for (size_t i = 0; i < a->count; i++) {
        if (!has(b, a->items[i])) {
            append(&result, a->items[i]);
        }
    }
    return result;
}

static bool have_same_items(const list *a, const list *b) {
    return a->count == b->count && minus(a, b).count == 0;
}

static bool matches(const gk_guard_set *set, const list *expected) {
    size_t cursor = 0;
    for (size_t i = 0; i < expected->count; i++) {
        const gk_guard *guard = gk_guard_set_next(set, &cursor);
        if (!guard || gk_guard_args(guard, NULL)->as.integer != expected->items[i] ||
            gk_guard_set_find(set, guard) != guard) {
            return false;
        }
    }
    return !gk_guard_set_next(set, &cursor) && gk_guard_set_size(set) == expected->count;
}

static void add_some(size_t s) {
    for (size_t count = below(6); count > 0; count--) {
        uint8_t item = (uint8_t)below(GUARDS);
        gk_guard *guard = NULL;
        if (gk_guard_identical(sources[item % SOURCES], gk_value_int(item), &guard, NULL) ==
                GK_OK &&
            gk_guard_set_add(sets[s], guard, NULL) == GK_OK) {
            append(&set_lists[s], item);
        }
        gk_guard_release(guard);
    }
}

static void add_other_set(size_t s) {
    const gk_guard_set *other = sets[1 - s];
    if (gk_guard_set_add_all(sets[s], &other, 1, NULL) == GK_OK) {
        for (size_t i = 0; i < set_lists[1 - s].count; i++) {
            append(&set_lists[s], set_lists[1 - s].items[i]);
        }
    }
}

static void remove_source(size_t s) {
    size_t source = below(SOURCES);
    list doomed = {0};
    for (size_t item = source; item < GUARDS; item += source < GROUPS ? GROUPS : SOURCES) {
        append(&doomed, (uint8_t)item);
    }
    if (gk_guard_set_remove_source(sets[s], sources[source], NULL) == GK_OK) {
        set_lists[s] = minus(&set_lists[s], &doomed);
    }
}

static void take_checkpoint(size_t s) {
    size_t c = below(CHECKPOINTS);
    gk_checkpoint *taken = NULL;
    if (gk_guard_set_checkpoint(sets[s], &taken, NULL) == GK_OK) {
        gk_checkpoint_release(checkpoints[c]);
        checkpoints[c] = taken;
        checkpoint_lists[c] = set_lists[s];
    }
}

static void restore(size_t s) {
    size_t c = below(CHECKPOINTS);
    if (gk_guard_set_restore(sets[s], checkpoints[c], NULL) == GK_OK) {
        set_lists[s] = checkpoint_lists[c];
    }
}

static void clear_sometimes(size_t s) {
    if (below(4) == 0) {
        gk_guard_set_clear(sets[s]);
        set_lists[s].count = 0;
    }
}

static bool checkpoints_agree(size_t a, size_t b) {
    list expected = minus(&checkpoint_lists[a], &checkpoint_lists[b]);
    gk_guard_set *diff = NULL;
    bool equal = false;
    bool agree = gk_checkpoint_diff_guards(checkpoints[a], checkpoints[b], &diff, NULL) == GK_OK &&
                 (expected.count ? diff && matches(diff, &expected) : !diff) &&
                 gk_checkpoint_equal(checkpoints[a], checkpoints[b], &equal, NULL) == GK_OK &&
                 equal == have_same_items(&checkpoint_lists[a], &checkpoint_lists[b]);
    gk_guard_set_destroy(diff);
    return agree;
}

static bool sets_agree(void) {
    bool equal = have_same_items(&set_lists[0], &set_lists[1]);
    return matches(sets[0], &set_lists[0]) && matches(sets[1], &set_lists[1]) &&
           gk_guard_set_equal(sets[0], sets[1]) == equal &&
           (gk_guard_set_fingerprint(sets[0]) == gk_guard_set_fingerprint(sets[1])) == equal;
}

Test(set_model, random_changes_match_a_list_and_failed_ones_change_nothing, .init = rig_open) {
    static void (*const changes[])(size_t) = {add_some,        add_some,       add_other_set,
                                              remove_source,   remove_source,  restore,
                                              take_checkpoint, clear_sometimes};
    for (size_t i = 0; i < SOURCES; i++) {
        sources[i] = rig_item_of(i < GROUPS ? rig.scope : sources[i % GROUPS], i, 0);
    }
    sets[0] = rig.set;
    ASSERT_OK(gk_guard_set_create(rig.host.runtime, &sets[1], NULL));
    for (size_t c = 0; c < CHECKPOINTS; c++) {
        ASSERT_OK(gk_guard_set_checkpoint(rig.set, &checkpoints[c], NULL));
    }
    for (int step = 0; step < 20000; step++) {
        test_host_fail(&rig.host, below(4) ? 0 : 1 + below(8), false);
        size_t s = below(SETS);
        changes[below(COUNT_OF(changes))](s);
        test_host_fail(&rig.host, 0, false);
        size_t a = below(CHECKPOINTS);
        if (!sets_agree() || !checkpoints_agree(a, below(CHECKPOINTS))) {
            cr_assert_fail("they differ after step %d", step);
        }
    }
    cr_assert_gt(rig.host.faults, 100);
    for (size_t c = 0; c < CHECKPOINTS; c++) {
        gk_checkpoint_release(checkpoints[c]);
    }
    gk_guard_set_destroy(sets[1]);
    rig_close();
}

enum { MILLION = 1000000 };

static void add_range(gk_source *source, int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i++) {
        gk_guard *guard = NULL;
        if (gk_guard_identical(source, gk_value_int(i), &guard, NULL) != GK_OK ||
            gk_guard_set_add(rig.set, guard, NULL) != GK_OK) {
            cr_assert_fail("guard %lld was not added", (long long)i);
        }
        gk_guard_release(guard);
    }
}

static void *use_a_million_guards(void *unused) {
    gk_source *source = rig_item(0);
    gk_checkpoint *empty = rig_checkpoint(rig.set);
    add_range(source, 0, MILLION);
    gk_checkpoint *full = rig_checkpoint(rig.set);
    add_range(source, MILLION - 5, MILLION + 10);
    gk_guard_set **diff = rig_new_set();
    ASSERT_OK(gk_checkpoint_diff_guards(rig_checkpoint(rig.set), full, diff, NULL));
    cr_assert_eq(gk_guard_set_size(*diff), 10);
    ASSERT_OK(gk_guard_set_restore(rig.set, empty, NULL));
    ASSERT_OK(gk_guard_set_restore(rig.set, full, NULL));
    cr_assert_eq(gk_guard_set_size(rig.set), MILLION);

    const gk_guard *failed = NULL;
    gk_value zero = gk_value_int(0);
    cr_assert_eq(gk_checks_evaluate(rig_checks(), gk_value_pointer(&zero), &failed, NULL), GK_MISS);
    cr_assert_eq(gk_guard_args(failed, NULL)->as.integer, 1);
    rig_close();
    return unused;
}

Test(set_model, a_million_guards_need_no_deep_stack, .init = rig_open) {
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert_eq(pthread_attr_init(&attributes), 0);
    cr_assert_eq(pthread_attr_setstacksize(&attributes, 256 << 10), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, use_a_million_guards, NULL), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}

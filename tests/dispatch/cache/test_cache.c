#include "tests/dispatch/cache_fixture.h"

static cache_fixture f;
static int destroyed;

static void open_default(void) {
    cache_fixture_open(&f, (gk_cache_options){.frame_id = 3});
}

static void close_fixture(void) {
    cache_fixture_close(&f);
}

static void count_destruction(void *payload) {
    (void)payload;
    destroyed++;
}

static const gk_cache_entry_spec counted = {.payload = &destroyed, .destroy = count_destruction};

/* An entry for the states whose first field is `value`. */
static gk_status add_for(int64_t value, gk_cache_entry **out, gk_error *err) {
    pend_identical(&f, f.fields[0], gk_value_int(value));
    return add_pending(&f, counted, out, err);
}

static int64_t hit_for(int64_t value) {
    int64_t state[FIELD_COUNT] = {value};
    return hit_number(&f, state);
}

TestSuite(cache, .init = open_default, .fini = close_fixture);
TestSuite(cache_limits, .fini = close_fixture);

Test(cache, hits_misses_and_counts_both) {
    cr_assert_eq(hit_for(1), NO_HIT);
    gk_cache_entry *entry = NULL;
    ASSERT_OK(add_for(1, NULL, NULL));
    ASSERT_OK(add_for(2, &entry, NULL));
    cr_assert(hit_for(1) == 0 && hit_for(2) == 1 && hit_for(2) == 1 && hit_for(3) == NO_HIT);
    char id[GK_ID_TEXT_SIZE];
    gk_compile_id_format(gk_cache_entry_id(entry), id, sizeof id);
    cr_assert_str_eq(id, "3/1");
    cr_assert_eq(gk_cache_entry_payload(entry), &destroyed);
    cr_assert_eq(gk_cache_entry_hits(entry), 2);
    cr_assert_eq(gk_cache_evict(f.cache, entry), 1);
    gk_cache_entry_release(entry);
    gk_cache_stats stats = stats_of(f.cache);
    cr_assert(stats.hits == 3 && stats.misses == 2 && stats.entries == 1);
    cr_assert(stats.compilations == 2 && stats.evictions == 1 && stats.invalidations == 0);
}

Test(cache, fills_only_the_statistics_that_the_host_knows) {
    ASSERT_OK(add_for(1, NULL, NULL));
    gk_cache_stats stats = {.size = offsetof(gk_cache_stats, hits), .hits = 77};
    gk_cache_get_stats(f.cache, &stats);
    cr_assert(stats.entries == 1 && stats.hits == 77);
}

Test(cache, prefers_the_oldest_entry_that_holds) {
    ASSERT_OK(add_for(1, NULL, NULL));
    ASSERT_OK(add_pending(&f, counted, NULL, NULL));
    ASSERT_OK(add_for(2, NULL, NULL));
    cr_assert(hit_for(1) == 0 && hit_for(2) == 1 && hit_for(9) == 1);
}

Test(cache_limits, can_start_from_the_entry_that_hit_last) {
    cache_fixture_open(&f, (gk_cache_options){.repeats_last_hit = true});
    cr_assert_eq(hit_for(1), NO_HIT);
    ASSERT_OK(add_for(1, NULL, NULL));
    ASSERT_OK(add_for(2, NULL, NULL));
    cr_assert(hit_for(2) == 1 && hit_for(1) == 0 && hit_for(2) == 1 && hit_for(3) == NO_HIT);
    ASSERT_OK(add_pending(&f, counted, NULL, NULL));
    cr_assert(hit_for(9) == 2 && hit_for(1) == 2);
    gk_cache_clear(f.cache);
    ASSERT_OK(add_for(1, NULL, NULL));
    cr_assert(hit_for(1) == 3 && hit_for(2) == NO_HIT);
}

Test(cache, keeps_the_id_of_a_compilation_that_was_begun_earlier) {
    gk_compile_id abandoned;
    gk_compile_id id;
    ASSERT_OK(gk_cache_begin_compile(f.cache, &abandoned, NULL));
    ASSERT_OK(gk_cache_begin_compile(f.cache, &id, NULL));
    ASSERT_OK(add_for(1, NULL, NULL));
    ASSERT_OK(add_pending(&f, (gk_cache_entry_spec){.id = &id}, NULL, NULL));
    cr_assert(hit_for(1) == 2 && hit_for(5) == 1);
}

Test(cache, refuses_entries_past_the_recompile_limit) {
    gk_error err = GK_ERROR_INIT;
    gk_compile_id id;
    for (int i = 0; i < GK_CACHE_DEFAULT_LIMIT; i++) {
        ASSERT_OK(add_for(i, NULL, NULL));
    }
    cr_assert_eq(gk_cache_begin_compile(f.cache, &id, NULL), GK_ERR_LIMIT);
    cr_assert_eq(add_for(99, NULL, &err), GK_ERR_LIMIT);
    cr_assert_str_eq(err.message, "frame 3 has reached its recompile limit of 8");
    cr_assert(destroyed == 0 && hit_for(99) == NO_HIT && stats_of(f.cache).refusals == 2);
}

Test(cache_limits, end_a_cycle_of_invalidation_until_the_cache_is_cleared) {
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = 1, .accumulated_limit = 3});
    gk_error err = GK_ERROR_INIT;
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(add_for(1, NULL, NULL));
        cr_assert_eq(gk_cache_invalidate(f.cache, NULL, NULL), 1);
    }
    cr_assert_eq(add_for(1, NULL, &err), GK_ERR_LIMIT);
    cr_assert_str_eq(err.message, "frame 0 has reached its accumulated limit of 3");
    gk_cache_clear(f.cache);
    ASSERT_OK(add_for(1, NULL, NULL));
    cr_assert_eq(hit_for(1), 3);
    cr_assert_not(gk_cache_next_invalidation(f.cache, &(uint64_t){0}, &(gk_invalidation){0}));
}

Test(cache, refuses_bad_options_and_entries) {
    gk_cache *other = NULL;
    gk_cache_options options = {.size = sizeof options, .frame_id = -1};
    cr_assert_eq(gk_cache_create(f.host.runtime, &options, &other, NULL), GK_ERR_ARGUMENT);
    options = (gk_cache_options){.size = sizeof options, .tier = GK_TIER_VERIFY_PLAN + 1};
    cr_assert_eq(gk_cache_create(f.host.runtime, &options, &other, NULL), GK_ERR_ARGUMENT);
    options.tier = GK_TIER_PLAN;
    options.recompile_limit = GK_CACHE_MAX_ENTRIES + 1;
    cr_assert_eq(gk_cache_create(f.host.runtime, &options, &other, NULL), GK_ERR_LIMIT);
    cr_assert_eq(gk_cache_add(f.cache, NULL, NULL, NULL), GK_ERR_ARGUMENT);
}

Test(cache, keeps_a_running_entry_alive_past_eviction_and_the_cache) {
    int64_t state[FIELD_COUNT] = {1};
    gk_cache_entry *entry = NULL;
    ASSERT_OK(add_for(1, NULL, NULL));
    cr_assert_eq(gk_cache_lookup(f.cache, gk_value_pointer(state), &entry, NULL), GK_PASS);
    cr_assert(gk_cache_entry_is_live(entry));
    cr_assert_eq(gk_cache_evict(f.cache, entry), 1);
    cr_assert_eq(gk_cache_evict(f.cache, entry), 0);
    cr_assert(!gk_cache_entry_is_live(entry) && hit_for(1) == NO_HIT);
    gk_cache_destroy(f.cache);
    f.cache = NULL;
    cr_assert_eq(destroyed, 0);
    cr_assert_eq(
        gk_checks_evaluate(gk_cache_entry_checks(entry), gk_value_pointer(state), NULL, NULL),
        GK_PASS);
    gk_cache_entry_release(entry);
    cr_assert_eq(destroyed, 1);
}

Test(cache, invalidates_the_entries_that_depend_on_a_source) {
    ASSERT_OK(add_for(1, NULL, NULL));
    pend_identical(&f, f.fields[1], gk_value_int(0));
    ASSERT_OK(add_pending(&f, counted, NULL, NULL));
    cr_assert_eq(gk_cache_invalidate_source(f.cache, f.fields[2], "unused"), 0);
    cr_assert_eq(gk_cache_invalidate_source(f.cache, f.fields[0], "the first changed"), 1);
    cr_assert(hit_for(1) == 1 && destroyed == 1);
    cr_assert_eq(gk_cache_invalidate_source(f.cache, f.scope, "all changed"), 1);

    uint64_t cursor = 0;
    gk_invalidation record;
    cr_assert(gk_cache_next_invalidation(f.cache, &cursor, &record));
    cr_assert_str_eq(record.reason, "the first changed");
    cr_assert(gk_cache_next_invalidation(f.cache, &cursor, &record));
    cr_assert(record.id.frame_compile_id == 1 && strcmp(record.reason, "all changed") == 0);
    cr_assert_not(gk_cache_next_invalidation(f.cache, &cursor, &record));
}

Test(cache, never_serves_a_compilation_that_an_invalidation_overtook) {
    for (int by_source = 0; by_source <= 1; by_source++) {
        gk_compile_id id;
        gk_cache_entry *entry = NULL;
        gk_cache_entry_spec spec = counted;
        spec.id = &id;
        ASSERT_OK(gk_cache_begin_compile(f.cache, &id, NULL));
        pend_identical(&f, f.fields[0], gk_value_int(1));
        cr_assert_eq(by_source ? gk_cache_invalidate_source(f.cache, f.fields[0], NULL)
                               : gk_cache_invalidate(f.cache, NULL, NULL),
                     0);
        ASSERT_OK(add_pending(&f, spec, &entry, NULL));
        cr_assert(hit_for(1) == NO_HIT && !gk_cache_entry_is_live(entry) && destroyed == by_source);
        gk_cache_entry_release(entry);
    }
    gk_cache_stats stats = stats_of(f.cache);
    cr_assert(destroyed == 2 && stats.entries == 0 && stats.invalidations == 2);
    gk_invalidation record;
    cr_assert(gk_cache_next_invalidation(f.cache, &(uint64_t){0}, &record));
    cr_assert_str_eq(record.reason, "state changed while it was being compiled");
}

Test(cache, keeps_a_compilation_that_began_after_the_change_or_outlived_another_entry) {
    gk_compile_id id;
    gk_cache_entry *other = NULL;
    gk_cache_invalidate(f.cache, NULL, NULL);
    ASSERT_OK(gk_cache_begin_compile(f.cache, &id, NULL));
    ASSERT_OK(add_for(2, &other, NULL));
    cr_assert_eq(gk_cache_invalidate(f.cache, other, NULL), 1);
    gk_cache_entry_release(other);
    ASSERT_OK(add_pending(&f, (gk_cache_entry_spec){.id = &id}, NULL, NULL));
    cr_assert_eq(hit_for(1), 0);
}

static gk_status lower_to_nothing(gk_builder *builder, gk_guard *guard, gk_error *err) {
    (void)builder, (void)guard, (void)err;
    return GK_OK;
}

Test(cache, invalidates_the_entries_that_mention_an_object) {
    static const gk_guard_type dependency = {
        .size = sizeof dependency, .name = "DEPENDS", .create = lower_to_nothing};
    test_object object = {0};
    gk_value value = gk_value_object(&object);
    gk_guard *guard = NULL;
    gk_source *constant = NULL;

    pend_identical(&f, f.scope, value);
    ASSERT_OK(add_pending(&f, counted, NULL, NULL));
    gk_guard_spec bare = {.size = sizeof bare,
                          .source = f.scope,
                          .type = &dependency,
                          .args = &value,
                          .arg_count = 1};
    ASSERT_OK(gk_guard_create(&bare, &guard, NULL));
    pend(&f, guard);
    ASSERT_OK(add_pending(&f, counted, NULL, NULL));
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &gk_source_type_constant,
                           .name = "module",
                           .operand = gk_value_pointer(&object)};
    ASSERT_OK(gk_source_create(f.host.runtime, &spec, &constant, NULL));
    pend_identical(&f, constant, gk_value_none());
    gk_source_release(constant);
    ASSERT_OK(add_pending(&f, counted, NULL, NULL));
    ASSERT_OK(add_for((int64_t)(uintptr_t)&object, NULL, NULL));

    cr_assert_eq(gk_cache_invalidate_object(f.cache, &object, "it was freed"), 3);
    cr_assert(object.references == 0 && stats_of(f.cache).entries == 1);
}

Test(cache, remembers_the_last_invalidations_and_cuts_long_reasons_between_characters) {
    char reason[GK_CACHE_REASON_SIZE * 2 + 1] = "";
    for (size_t i = 0; i + 1 < sizeof reason; i++) {
        reason[i] = "\xC3\xA9"[i % 2];
    }
    for (int i = 0; i < GK_CACHE_INVALIDATIONS_KEPT + 5; i++) {
        gk_cache_entry *entry = NULL;
        ASSERT_OK(add_for(i, &entry, NULL));
        cr_assert_eq(gk_cache_invalidate(f.cache, entry, reason), 1);
        gk_cache_entry_release(entry);
    }
    int64_t expected = 5;
    gk_invalidation record;
    for (uint64_t cursor = 0; gk_cache_next_invalidation(f.cache, &cursor, &record); expected++) {
        cr_assert_eq(record.id.frame_compile_id, expected);
        cr_assert_eq(strlen(record.reason), GK_CACHE_REASON_SIZE - 2);
    }
    cr_assert_eq(expected, GK_CACHE_INVALIDATIONS_KEPT + 5);
}

Test(cache, lists_entries_while_they_are_evicted) {
    for (int i = 0; i < 4; i++) {
        ASSERT_OK(add_for(i, NULL, NULL));
    }
    int64_t expected = 0;
    uint64_t cursor = 0;
    for (gk_cache_entry *entry; (entry = gk_cache_next_entry(f.cache, &cursor)); expected++) {
        cr_assert_eq(gk_cache_entry_id(entry).frame_compile_id, expected);
        gk_cache_evict(f.cache, entry);
        gk_cache_entry_release(entry);
    }
    cr_assert(expected == 4 && destroyed == 4);
}

Test(cache, removes_entries_without_memory) {
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(add_for(i, NULL, NULL));
    }
    cr_assert_eq(hit_for(1), 1);
    gk_cache_entry *first = gk_cache_next_entry(f.cache, &(uint64_t){0});
    test_host_fail(&f.host, 1, true);
    cr_assert_eq(gk_cache_invalidate(f.cache, first, "no memory"), 1);
    gk_cache_entry_release(first);
    cr_assert(hit_for(0) == NO_HIT && hit_for(2) == 2 && stats_of(f.cache).entries == 2);
    test_host_fail(&f.host, 0, false);
    ASSERT_OK(add_for(0, NULL, NULL));
    cr_assert(destroyed == 1 && hit_for(0) == 3 && stats_of(f.cache).hits == 3);
}

/* Re-entry */

static void (*during_check)(void);

static gk_verdict run_hook_once(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values, (void)err;
    void (*hook)(void) = during_check;
    during_check = NULL;
    if (hook) {
        hook();
    }
    return GK_PASS;
}

static void add_hooked_entry(void (*hook)(void)) {
    static const gk_predicate hooked = {
        .size = sizeof hooked, .name = "hook", .test = run_hook_once};
    pend_predicate(&f, f.fields[0], &hooked, gk_value_none());
    ASSERT_OK(add_for(1, NULL, NULL));
    during_check = hook;
}

static void invalidate_everything(void) {
    cr_assert_eq(gk_cache_invalidate(f.cache, NULL, "from a predicate"), 1);
    cr_assert_eq(destroyed, 0);
}

Test(cache, misses_an_entry_that_its_own_check_invalidates) {
    add_hooked_entry(invalidate_everything);
    cr_assert(hit_for(1) == NO_HIT && destroyed == 1);
}

static void compile_and_call(void) {
    ASSERT_OK(add_for(2, NULL, NULL));
    cr_assert(hit_for(2) == 1 && hit_for(1) == 0);
}

Test(cache, lets_a_check_compile_and_look_up) {
    add_hooked_entry(compile_and_call);
    cr_assert(hit_for(1) == 0 && stats_of(f.cache).hits == 3);
}

static void call_cache(void *payload) {
    (void)payload;
    destroyed += hit_for(1) == NO_HIT;
    gk_cache_clear(f.cache);
}

Test(cache, lets_a_destructor_call_the_cache_even_as_it_is_destroyed) {
    ASSERT_OK(add_pending(&f, (gk_cache_entry_spec){.destroy = call_cache}, NULL, NULL));
    gk_cache_clear(f.cache);
    ASSERT_OK(add_pending(&f, (gk_cache_entry_spec){.destroy = call_cache}, NULL, NULL));
    gk_cache_destroy(f.cache);
    f.cache = NULL;
    cr_assert_eq(destroyed, 2);
}

Test(cache, is_unchanged_by_an_addition_that_runs_out_of_memory) {
    for (int64_t value = 0; value < GK_CACHE_DEFAULT_LIMIT; value++) {
        gk_cache_entry_spec spec = counted;
        spec.size = sizeof spec;
        pend_identical(&f, f.fields[0], gk_value_int(value));
        ASSERT_OK(gk_checks_create(f.pending, &spec.checks, NULL));
        gk_guard_set_clear(f.pending);
        for (size_t nth = 1;; nth++) {
            gk_error err = GK_ERROR_INIT;
            test_host_fail(&f.host, nth, value % 2);
            gk_status status = gk_cache_add(f.cache, &spec, NULL, &err);
            test_host_fail(&f.host, 0, false);
            if (status == GK_OK) {
                break;
            }
            cr_assert(status == GK_ERR_NO_MEMORY && err.status == status && destroyed == 0);
            cr_assert(hit_for(value) == NO_HIT && hit_for(value - 1) == value - 1);
        }
        gk_checks_release(spec.checks);
        cr_assert_eq(hit_for(value), value);
    }
}

#include "tests/dispatch/fixture.h"

#include <stdlib.h>

static toy_host toy;
static toy_host *const host = &toy;

static const gk_tier tiers[] = {GK_TIER_WITNESS, GK_TIER_PLAN, GK_TIER_REFERENCE, GK_TIER_VERIFY};
enum { TIER_COUNT = sizeof tiers / sizeof *tiers };

static void open_host(void) {
    toy_open(host, true);
}

TestSuite(plan, .init = open_host);

Test(plan, no_guards_always_pass) {
    for (size_t i = 0; i < TIER_COUNT; i++) {
        gk_plan *plan = toy_plan(host, tiers[i]);
        cr_assert_eq(gk_plan_check(plan, gk_value_none(), NULL, NULL), GK_PASS);
        gk_plan_destroy(plan);
    }
    toy_close(host);
}

Test(plan, each_source_is_loaded_once) {
    toy_object *model = new_tree(host, 2);
    guard_tree(host, host->scope, 2);
    gk_plan *plan = toy_plan(host, GK_TIER_PLAN);
    size_t allocations = host->memory.allocations;
    cr_assert_eq(warm(host, plan, model, 3).callbacks, 20 + 21);
    cr_assert_eq(host->memory.allocations, allocations);
    finish(host, plan, model);
}

Test(plan, an_error_of_the_host_reaches_the_caller) {
    toy_object *model = new_tree(host, 2);
    guard_tree(host, host->scope, 2);
    toy_require(host, toy_source(host, host->scope, &toy_entry, 1), &toy_raises, 2);
    for (size_t i = 0; i < TIER_COUNT; i++) {
        gk_plan *plan = toy_plan(host, tiers[i]);
        gk_error err = GK_ERROR_INIT;
        warm(host, plan, model, 3);
        model->entries[1]->number = 1; /* Aims the probe at the gate that is about to fail. */
        cr_assert_eq(check(host, plan, model).verdict, GK_MISS);
        model->entries[1]->number = 2;
        cr_assert_eq(gk_plan_check(plan, gk_value_object(model), NULL, &err), GK_FAILED);
        cr_assert_str_eq(err.message, "the toy raised");
        model->entries[1]->number = 0;
        gk_plan_destroy(plan);
    }
    finish(host, NULL, model);
}

Test(plan, a_miss_that_repeats_is_found_without_a_walk_of_the_model) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_plan *plan = toy_plan(host, GK_TIER_PLAN);
    model->entries[3]->entries[3]->entries[3]->number = 1;
    effort first = check(host, plan, model);
    effort second = check(host, plan, model);
    cr_assert(first.verdict == GK_MISS && second.outcome.failed == first.outcome.failed);
    cr_assert_eq(second.callbacks, 3 + 4);
    model->entries[3]->entries[3]->entries[3]->number = 0;
    cr_assert_eq(warm(host, plan, model, 100).callbacks, first.callbacks, "the probe is dropped");
    finish(host, plan, model);
}

Test(plan, misses_that_take_turns_are_each_found_without_a_walk_of_the_model) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_plan *plan = toy_plan(host, GK_TIER_PLAN);
    for (size_t i = 0; i < 12; i++) {
        toy_object *odd = model->entries[3]->entries[3]->entries[i % 3];
        odd->number = 1;
        effort spent = check(host, plan, model);
        odd->number = 0;
        cr_assert_eq(spent.verdict, GK_MISS);
        cr_assert(i < 3 || spent.callbacks <= (size_t)3 * (3 + 4), "call %zu", i);
    }
    warm(host, plan, model, 100);
    finish(host, plan, model);
}

Test(plan, a_relation_that_keeps_missing_is_found_without_a_walk_of_the_model) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_guard *alias = toy_require_same(host, toy_source(host, host->scope, &toy_entry, 0),
                                       toy_source(host, host->scope, &toy_entry, 1));
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    cr_assert_eq(check(host, plan, model).outcome.failed, alias);
    effort second = check(host, plan, model);
    cr_assert(second.outcome.failed == alias && second.callbacks <= 6);
    toy_set_entry(host, model, 1, toy_retain(model->entries[0]));
    warm(host, plan, model, 1);
    finish(host, plan, model);
}

static void check_an_odd_model(toy_host *hooked) {
    toy_object *odd = new_tree(hooked, 4);
    odd->entries[3]->number = 1;
    cr_assert_eq(gk_plan_check(hooked->hook_context, gk_value_object(odd), NULL, NULL), GK_MISS);
    toy_release(hooked, odd);
}

Test(plan, a_callback_may_check_the_same_plan) {
    toy_object *model = new_tree(host, 4);
    guard_tree(host, host->scope, 4);
    toy_require(host, toy_source(host, host->scope, &toy_entry, 1), &toy_hooked, 0);
    gk_plan *plan = host->hook_context = toy_plan(host, GK_TIER_WITNESS);
    for (size_t i = 0; i < 3; i++) {
        host->hook = check_an_odd_model;
        warm(host, plan, model, 1);
        cr_assert_null(host->hook);
    }
    finish(host, plan, model);
}

Test(plan, bad_arguments_are_refused) {
    gk_plan *valid = toy_plan(host, GK_TIER_PLAN);
    gk_plan *plan = NULL;
    gk_error err = GK_ERROR_INIT;
    gk_plan_options options = {.size = sizeof options, .tier = (gk_tier)9};
    cr_assert_eq(gk_plan_create(NULL, NULL, &plan, NULL), GK_ERR_ARGUMENT);
    cr_assert_eq(gk_plan_create(gk_plan_checks(valid), &options, &plan, &err), GK_ERR_ARGUMENT);
    cr_assert_str_eq(err.message, "9 is not a tier");
    cr_assert_null(plan);
    finish(host, valid, NULL);
}

/* Returns whether a fault was met. */
static bool live_with_fault(gk_checks *checks, toy_object *const models[2], size_t nth,
                            bool persist) {
    gk_plan_options options = {.size = sizeof options, .watches = host->watches};
    gk_plan *plan = NULL;
    size_t faults = host->memory.faults;
    size_t blocks = host->memory.live_blocks;
    test_host_fail(&host->memory, nth, persist);
    gk_status status = gk_plan_create(checks, &options, &plan, NULL);
    cr_assert(status == GK_OK || status == GK_ERR_NO_MEMORY);
    for (size_t i = 0; plan && i < 8; i++) {
        toy_object *model = models[i / 4];
        model->entries[2]->entries[i % TOY_WIDTH]->number = 1;
        cr_assert_eq(check(host, plan, model).verdict, GK_MISS);
        model->entries[2]->entries[i % TOY_WIDTH]->number = 0;
        toy_set_entry(host, model->entries[0], 0, toy_new(host));
        warm(host, plan, model, 1);
    }
    test_host_fail(&host->memory, 0, false);
    gk_plan_destroy(plan);
    cr_assert(host->memory.live_blocks == blocks && host->armed_objects == 0);
    return host->memory.faults > faults;
}

Test(plan, a_failed_allocation_costs_at_most_a_witness) {
    toy_object *models[] = {new_tree(host, 2), new_tree(host, 2)};
    gk_source *layer = toy_source(host, host->scope, &toy_entry, 1);
    guard_tree(host, host->scope, 2);
    toy_require(host, layer, &toy_unprovable_parity, 0);
    toy_require(host, toy_source(host, layer, &toy_wrapper, 0), &toy_color, 0);
    toy_require_colors(host, layer, toy_source(host, host->scope, &toy_entry, 3), 0);
    gk_plan *model_plan = toy_plan(host, GK_TIER_PLAN);
    for (int persist = 0; persist <= 1; persist++) {
        size_t nth = 1;
        while (live_with_fault(gk_plan_checks(model_plan), models, nth, persist)) {
            nth++;
        }
        cr_assert_gt(nth, 50);
    }
    toy_release(host, models[1]);
    finish(host, model_plan, models[0]);
}

/* Every tier passes, sees `*last` change, and then passes again. */
static void assert_watches_over(gk_value scope, int64_t *last, size_t tier_count) {
    for (size_t i = 0; i < tier_count; i++) {
        gk_plan *plan = toy_plan(host, tiers[i]);
        gk_outcome outcome;
        cr_assert_eq(gk_plan_check(plan, scope, NULL, NULL), GK_PASS);
        cr_assert_eq(gk_plan_check(plan, scope, &outcome, NULL), GK_PASS);
        cr_assert_eq(outcome.witnesses_held > 0, i == 0 || tiers[i] == GK_TIER_VERIFY);
        ++*last;
        cr_assert_eq(gk_plan_check(plan, scope, NULL, NULL), GK_MISS);
        --*last;
        gk_plan_destroy(plan);
    }
}

Test(plan, a_chain_may_be_a_thousand_deep) {
    enum { DEPTH = 1000 };
    toy_plain *links = calloc(DEPTH, sizeof *links);
    gk_source *source = host->scope;
    for (size_t i = 0; i < DEPTH; i++) {
        links[i].next = &links[i + 1];
        toy_expect(host, toy_field(host, source, offsetof(toy_plain, wide), GK_FIELD_I64, 0),
                   gk_value_int(0));
        source = toy_field(host, source, offsetof(toy_plain, next), GK_FIELD_POINTER, 0);
    }
    assert_watches_over(gk_value_pointer(links), &links[DEPTH - 1].wide, TIER_COUNT - 1);
    free(links);
    toy_close(host);
}

Test(plan, a_set_may_have_a_million_guards) {
    enum { SOURCES = 1000, GUARDS_EACH = 1000 };
    int64_t *numbers = calloc(SOURCES, sizeof *numbers);
    for (size_t i = 0; i < SOURCES; i++) {
        gk_source *source = toy_field(host, host->scope, i * sizeof *numbers, GK_FIELD_I64, 0);
        for (int64_t j = 0; j < GUARDS_EACH; j++) {
            toy_require(host, source, &toy_differs, j + 1);
        }
    }
    cr_assert_eq(gk_guard_set_size(host->guards), SOURCES * GUARDS_EACH);
    assert_watches_over(gk_value_pointer(numbers), &numbers[SOURCES - 1], 1);
    free(numbers);
    toy_close(host);
}

#include "tests/dispatch/fixture.h"

#include <stdlib.h>

static toy_host toy;
static toy_host *const host = &toy;

static void open_host(void) {
    toy_open(host, true);
}

TestSuite(witness, .init = open_host);

Test(witness, a_stable_model_needs_no_callback_from_its_second_check) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    effort second = warm(host, plan, model, 2);
    cr_assert_eq(second.outcome.witnesses_held, 1);
    cr_assert_eq(second.callbacks + second.proofs, 0);
    finish(host, plan, model);
}

Test(witness, guards_under_one_constant_need_no_callback_whatever_the_scope) {
    toy_object *model = new_tree(host, 3);
    toy_object *scopes[] = {toy_new(host), toy_new(host)};
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &gk_source_type_constant,
                           .name = "model",
                           .operand = gk_value_object(model)};
    gk_source *constant = NULL;
    ASSERT_OK(gk_source_create(host->runtime, &spec, &constant, NULL));
    guard_tree(host, constant, 3);
    gk_source_release(constant);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    warm(host, plan, scopes[0], 2);
    effort other = warm(host, plan, scopes[1], 1);
    cr_assert_eq(other.outcome.witnesses_held, 1);
    cr_assert_eq(other.callbacks + other.proofs, 0);
    model->entries[1]->number = 1;
    cr_assert_eq(check(host, plan, scopes[1]).verdict, GK_MISS);
    toy_release(host, scopes[0]);
    toy_release(host, scopes[1]);
    finish(host, plan, model);
}

static void rotate(size_t count, size_t rounds_to_settle) {
    toy_object **layers = calloc(count, sizeof *layers);
    for (size_t i = 0; i < count; i++) {
        layers[i] = new_tree(host, 2);
    }
    guard_tree(host, host->scope, 2);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    size_t work = 0;
    for (size_t i = 0; i < count * (rounds_to_settle + 5); i++) {
        effort spent = warm(host, plan, layers[i % count], 1);
        work += i >= count * rounds_to_settle ? spent.callbacks + spent.proofs : 0;
    }
    cr_assert_eq(work, 0);
    layers[count / 2]->entries[1]->number = 1;
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(check(host, plan, layers[i]).verdict, i == count / 2 ? GK_MISS : GK_PASS);
        toy_release(host, layers[i]);
    }
    free(layers);
    finish(host, plan, NULL);
}

Test(witness, a_rotation_of_32_roots_is_witnessed) {
    rotate(32, 3);
}

Test(witness, a_rotation_of_320_roots_is_witnessed) {
    rotate(320, 5);
}

/* The bytes that a plan takes on in recording its witness. */
static size_t bytes_to_witness(gk_plan *plan, toy_object *model) {
    size_t before = host->memory.live_bytes;
    cr_assert_eq(warm(host, plan, model, 2).callbacks, 0);
    return host->memory.live_bytes - before;
}

Test(witness, plans_that_rest_on_the_same_state_keep_one_copy_of_it) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_plan *plans[3];
    for (size_t i = 0; i < 3; i++) {
        plans[i] = toy_plan(host, GK_TIER_WITNESS);
    }
    size_t first = bytes_to_witness(plans[0], model);
    cr_assert_lt(bytes_to_witness(plans[1], model), first / 2, "the table of watches may grow");
    cr_assert_lt(bytes_to_witness(plans[2], model), first / 10);
    gk_plan_destroy(plans[0]);

    toy_object *odd = toy_new(host);
    odd->number = 1;
    toy_set_entry(host, model->entries[2]->entries[1], 0, odd);
    cr_assert_eq(check(host, plans[1], model).verdict, GK_MISS);
    cr_assert_eq(check(host, plans[2], model).verdict, GK_MISS);
    gk_plan_destroy(plans[1]);
    finish(host, plans[2], model);
}

Test(witness, equal_words_are_not_shared_between_plans_that_watch_different_keys) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, toy_source(host, host->scope, &toy_entry, 0), 2);
    gk_plan *narrow = toy_plan(host, GK_TIER_WITNESS);
    toy_require_present(host, toy_source(host, host->scope, &toy_entry, 1));
    gk_plan *wide = toy_plan(host, GK_TIER_WITNESS);
    warm(host, narrow, model, 2);
    warm(host, wide, model, 2);
    toy_set_entry(host, model, 1, toy_new(host));
    cr_assert_eq(check(host, wide, model).outcome.witnesses_broken, 1);
    cr_assert_eq(warm(host, narrow, model, 1).callbacks, 0);
    gk_plan_destroy(narrow);
    finish(host, wide, model);
}

Test(witness, state_that_has_changed_and_changed_back_is_witnessed_again) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_plan *idle = toy_plan(host, GK_TIER_WITNESS);
    gk_plan *busy = toy_plan(host, GK_TIER_WITNESS);
    warm(host, idle, model, 2);
    toy_set_entry(host, model, 1, toy_retain(model->entries[1]));
    cr_assert_eq(warm(host, busy, model, 2).callbacks, 0);
    gk_plan_destroy(idle);
    finish(host, busy, model);
}

Test(witness, a_key_that_no_guard_reads_breaks_nothing) {
    toy_object *model = new_tree(host, 1);
    guard_tree(host, toy_source(host, host->scope, &toy_entry, 0), 0);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    warm(host, plan, model, 1);
    toy_set_entry(host, model, 1, toy_new(host));
    cr_assert_eq(warm(host, plan, model, 1).callbacks, 0);
    finish(host, plan, model);
}

Test(witness, a_guarded_key_that_keeps_changing_costs_only_itself) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    for (size_t i = 0; i < 400; i++) {
        toy_set_entry(host, model->entries[1]->entries[2], 3, toy_new(host));
        effort spent = warm(host, plan, model, 1);
        cr_assert(i < 10 || (spent.callbacks <= 2 && spent.proofs <= 1), "call %zu", i);
    }
    finish(host, plan, model);
}

Test(witness, a_word_that_keeps_changing_costs_only_itself) {
    toy_object *model = new_tree(host, 3);
    guard_tree(host, host->scope, 3);
    toy_require(host, toy_source(host, host->scope, &toy_number, 0), &toy_parity, 0);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    for (size_t i = 0; i < 400; i++) {
        model->number += 2;
        effort spent = warm(host, plan, model, 1);
        cr_assert(i < 10 || (spent.callbacks <= 2 && spent.proofs <= 1), "call %zu", i);
    }
    finish(host, plan, model);
}

/* Each wrapper lives for `lifetime` checks after its own, so that addresses repeat or not. */
static void wrap_afresh(size_t lifetime) {
    toy_object *model = new_tree(host, 3);
    toy_object **wrappers = calloc(lifetime, sizeof *wrappers);
    toy_require(host, host->scope, &toy_color, 0);
    guard_tree(host, toy_source(host, host->scope, &toy_entry, 0), 3);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    size_t bytes_before = host->memory.live_bytes;
    size_t one_witness = 0;
    size_t slow_checks = 0;
    for (size_t i = 0; i < 3000; i++) {
        toy_object **wrapper = &wrappers[i % lifetime];
        toy_release(host, *wrapper);
        *wrapper = toy_new(host);
        toy_set_entry(host, *wrapper, 0, toy_retain(model));
        effort spent = warm(host, plan, *wrapper, 1);
        one_witness = i == 0 ? host->memory.live_bytes - bytes_before : one_witness;
        slow_checks += spent.callbacks + spent.proofs > 8;
    }
    cr_assert_leq(slow_checks, 4);
    cr_assert_lt(host->memory.live_bytes - bytes_before, one_witness * 3 / 2);
    for (size_t i = 0; i < lifetime; i++) {
        toy_release(host, wrappers[i]);
    }
    free(wrappers);
    finish(host, plan, model);
}

Test(witness, wrappers_at_one_address_leave_one_witness_of_the_model) {
    wrap_afresh(1);
}

Test(witness, wrappers_at_new_addresses_leave_one_witness_of_the_model) {
    wrap_afresh(3000);
}

/* Each model is checked `uses` times, in turn with another, and is never seen again. */
static void churn(size_t uses) {
    enum { MODELS = 2000 };
    toy_object **models = calloc(MODELS, sizeof *models);
    guard_tree(host, host->scope, 2);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    size_t peaks[2] = {0};
    size_t callbacks = 0;
    size_t proofs = 0;
    for (size_t i = 0; i < MODELS; i += 2) {
        models[i] = new_tree(host, 2);
        models[i + 1] = new_tree(host, 2);
        for (size_t use = 0; use < 2 * uses; use++) {
            effort spent = warm(host, plan, models[i + use % 2], 1);
            callbacks += spent.callbacks;
            proofs += spent.proofs;
        }
        size_t *peak = &peaks[i >= MODELS / 2];
        *peak = host->memory.live_bytes > *peak ? host->memory.live_bytes : *peak;
    }
    cr_assert_leq(peaks[1], peaks[0] * 3 / 2);
    cr_assert(uses > 16 || proofs < callbacks / 8, "%zu proofs, %zu callbacks", proofs, callbacks);
    for (size_t i = 0; i < MODELS; i++) {
        toy_release(host, models[i]);
    }
    free(models);
    finish(host, plan, NULL);
}

Test(witness, models_that_are_seen_once_are_seldom_recorded) {
    churn(1);
}

Test(witness, models_that_are_seen_twice_are_seldom_recorded) {
    churn(2);
}

Test(witness, memory_stays_bounded_while_models_come_and_go) {
    churn(40);
}

Test(witness, it_keeps_no_object_alive) {
    toy_object *model = new_tree(host, 2);
    guard_tree(host, host->scope, 2);
    gk_source *first = toy_source(host, host->scope, &toy_entry, 0);
    toy_require_colors(host, first, toy_source(host, first, &toy_unprovable_item, 0), 0);
    toy_set_item(host, model->entries[0], 0, toy_new(host));
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    cr_assert_gt(warm(host, plan, model, 3).outcome.witnesses_held, 0);
    toy_release(host, model);
    cr_assert_eq(host->live_objects, 0);
    finish(host, plan, NULL);
}

static void make_last_layer_odd(toy_host *hooked) {
    ((toy_object *)hooked->hook_context)->entries[3]->number = 1;
}

Test(witness, a_change_in_the_middle_of_a_check_is_seen) {
    toy_object *model = host->hook_context = new_tree(host, 1);
    guard_tree(host, host->scope, 1);
    toy_require(host, toy_source(host, host->scope, &toy_entry, 0), &toy_hooked, 0);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    cr_assert_eq(warm(host, plan, model, 3).callbacks, 1);
    host->hook = make_last_layer_odd;
    cr_assert_eq(check(host, plan, model).verdict, GK_MISS);
    finish(host, plan, model);
}

static void replace_last_layer(toy_host *hooked) {
    toy_set_entry(hooked, hooked->hook_context, 3, toy_new(hooked));
}

Test(witness, a_residual_may_point_into_an_object_that_a_callback_drops) {
    toy_object *model = host->hook_context = new_tree(host, 1);
    toy_require(host, toy_source(host, host->scope, &toy_entry, 0), &toy_hooked, 0);
    gk_source *plain =
        toy_source(host, toy_source(host, host->scope, &toy_entry, 3), &toy_inside, 0);
    toy_require(host, plain, &toy_hooked, 0);
    toy_expect(host, toy_field(host, plain, offsetof(toy_plain, wide), GK_FIELD_I64, 0),
               gk_value_int(0));
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    cr_assert_gt(warm(host, plan, model, 3).outcome.witnesses_held, 0);
    host->hook = replace_last_layer;
    cr_assert_eq(check(host, plan, model).verdict, GK_PASS);
    finish(host, plan, model);
}

static void move_last_layer_to_an_item(toy_host *hooked) {
    replace_last_layer(hooked);
    toy_set_item(hooked, hooked->hook_context, 0, toy_new(hooked));
}

Test(witness, a_new_object_at_a_witnessed_address_is_no_alias) {
    toy_object *model = host->hook_context = new_tree(host, 1);
    toy_set_item(host, model, 0, toy_new(host));
    toy_require(host, toy_source(host, host->scope, &toy_entry, 0), &toy_hooked, 0);
    gk_source *pair[] = {toy_source(host, host->scope, &toy_entry, 3),
                         toy_source(host, host->scope, &toy_unprovable_item, 0)};
    toy_require_distinct(host, pair, 2);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    warm(host, plan, model, 3);
    host->hook = move_last_layer_to_an_item;
    cr_assert_eq(check(host, plan, model).verdict, GK_PASS);
    finish(host, plan, model);
}

static size_t covered_relations(const gk_plan *plan) {
    char *text = NULL;
    ASSERT_OK(gk_plan_format(plan, &text, NULL));
    const char *note = strstr(strchr(text, '\n'), "relations: ");
    size_t count = note ? strtoul(note + strlen("relations: "), NULL, 10) : 0;
    gk_runtime_free(host->runtime, text);
    return count;
}

Test(witness, covers_a_relation_of_identity_only_while_it_knows_every_operand) {
    toy_object *model = new_tree(host, 1);
    toy_set_item(host, model, 0, toy_new(host));
    toy_set_item(host, model, 1, toy_retain(model->entries[0]));
    gk_source *first = toy_source(host, host->scope, &toy_entry, 0);
    gk_source *known[] = {first, toy_source(host, host->scope, &toy_entry, 1)};
    gk_source *mixed[] = {first, toy_source(host, host->scope, &toy_unprovable_item, 0)};
    gk_guard *known_differ = toy_require_distinct(host, known, 2);
    gk_guard *mixed_differ = toy_require_distinct(host, mixed, 2);
    gk_guard *same = toy_require_same(host, first, toy_source(host, host->scope, &toy_item, 1));
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    warm(host, plan, model, 3);
    cr_assert_eq(covered_relations(plan), 2);

    toy_set_item(host, model, 0, toy_retain(model->entries[0]));
    cr_assert_eq(check(host, plan, model).outcome.failed, mixed_differ);
    toy_set_item(host, model, 0, toy_new(host));
    warm(host, plan, model, 3);
    toy_set_entry(host, model, 1, toy_retain(model->entries[0]));
    cr_assert_eq(check(host, plan, model).outcome.failed, known_differ);
    toy_set_entry(host, model, 1, toy_new(host));
    warm(host, plan, model, 3);
    toy_set_item(host, model, 1, toy_new(host));
    cr_assert_eq(check(host, plan, model).outcome.failed, same);
    finish(host, plan, model);
}

static void alias_the_first_layers(toy_host *hooked) {
    toy_object *model = hooked->hook_context;
    toy_set_entry(hooked, model, 1, toy_retain(model->entries[0]));
}

Test(witness, does_not_cover_a_relation_that_broke_between_the_run_and_its_recording) {
    toy_object *model = host->hook_context = new_tree(host, 1);
    gk_source *pair[] = {toy_source(host, host->scope, &toy_entry, 0),
                         toy_source(host, host->scope, &toy_entry, 1)};
    gk_guard *differ = toy_require_distinct(host, pair, 2);
    toy_require(host, toy_source(host, host->scope, &toy_entry, 2), &toy_hooked, 0);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    host->hook = alias_the_first_layers;
    cr_assert_eq(check(host, plan, model).verdict, GK_PASS);
    host->hook = NULL;
    effort next = check(host, plan, model);
    cr_assert_eq(next.outcome.witnesses_held, 1);
    cr_assert_eq(next.outcome.failed, differ);
    finish(host, plan, model);
}

Test(witness, memory_behind_an_unprovable_tag_is_read_only_after_it) {
    toy_object *model = toy_new(host);
    toy_set_has_next(&model->plain, true);
    gk_source *plain = toy_source(host, host->scope, &toy_inside, 0);
    gk_source *tag = toy_field(host, plain, 0, GK_FIELD_U8, GK_SOURCE_IS_TAG);
    gk_source *next = toy_field(host, plain, offsetof(toy_plain, next), GK_FIELD_POINTER, 0);
    toy_expect(host, toy_field(host, next, 0, GK_FIELD_U8, 0), gk_value_int(0));
    gk_guard *guard = toy_require(host, tag, &toy_unprovable_parity, 1);
    gk_plan *plan = toy_plan(host, GK_TIER_WITNESS);
    /* The tag's own word is given up, as it keeps changing. */
    for (size_t i = 0; i < 10; i++) {
        model->plain.has_next += 2;
        warm(host, plan, model, 1);
    }
    toy_set_has_next(&model->plain, false);
    cr_assert_eq(check(host, plan, model).outcome.failed, guard);
    finish(host, plan, model);
}

Test(witness, verify_names_the_guard_that_a_flawed_proof_overlooks) {
    toy_object *model = new_tree(host, 1);
    guard_tree(host, host->scope, 1);
    host->flaw = TOY_OMITS_WORD;
    gk_plan *plan = toy_plan(host, GK_TIER_VERIFY);
    warm(host, plan, model, 2);
    model->entries[2]->number = 1;
    gk_error err = GK_ERROR_INIT;
    cr_assert_eq(gk_plan_check(plan, gk_value_object(model), NULL, &err), GK_FAILED);
    cr_assert_eq(err.status, GK_ERR_DISAGREEMENT);
    cr_assert_str_eq(err.message, "the evaluators disagree on the guard PREDICATE of "
                                  "root.entries[2]: the witness passes, the plan misses and the "
                                  "reference misses");
    finish(host, plan, model);
}

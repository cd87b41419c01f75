/* Mistakes that a host can make, each of which works or gets an error that names it. */
#include "tests/support/guard_rig.h"

#include <guardkit/guardkit.h>

#include <string.h>

TestSuite(mistakes, .init = rig_open);

static gk_source *field_of(gk_field_type type) {
    return rig_field(rig.scope, 0, type, 0);
}

/* Lower `guard` alone, where that must fail. */
static gk_status lower(gk_guard *guard) {
    gk_checks *checks = NULL;
    gk_guard_set_clear(rig.set);
    rig_add(guard);
    return gk_checks_create(rig.set, &checks, &rig.err);
}

Test(mistakes, a_value_that_a_field_cannot_hold_is_refused) {
    gk_value tagged = gk_value_int(1);
    tagged.tag = 3;
    const struct {
        gk_field_type type;
        gk_value expected;
        const char *reason;
    } cases[] = {
        {GK_FIELD_BOOL, gk_value_int(1), "GK_FIELD_BOOL, so compare it with a gk_value_bool()"},
        {GK_FIELD_U8, gk_value_bool(true), "gk_value_int()"},
        {GK_FIELD_I64, gk_value_float(1), "gk_value_int()"},
        {GK_FIELD_I64, gk_value_text("one"), "gk_value_int()"},
        {GK_FIELD_F64, gk_value_int(1), "gk_value_float()"},
        {GK_FIELD_POINTER, gk_value_int(0), "gk_value_pointer()"},
        {GK_FIELD_POINTER, gk_value_none(), "gk_value_pointer()"},
        {GK_FIELD_I64, tagged, "no tag"},
        {GK_FIELD_I8, gk_value_int(128), "cannot hold"},
        {GK_FIELD_U32, gk_value_int(-1), "cannot hold"},
        {GK_FIELD_F32, gk_value_float(0.1), "cannot hold"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gk_source *field = field_of(cases[i].type);
        rig_expect_error(gk_guard_identical(field, cases[i].expected, rig_new_guard(), &rig.err),
                         GK_ERR_ARGUMENT, cases[i].reason);
        gk_guard *by_spec = rig_guard((gk_guard_spec){.source = field,
                                                      .type = &gk_guard_type_identical,
                                                      .args = &cases[i].expected,
                                                      .arg_count = 1});
        rig_expect_error(lower(by_spec), GK_ERR_ARGUMENT, "can never pass: 's.field'");
    }
    rig_close();
}

Test(mistakes, other_guards_that_can_never_pass_are_refused) {
    gk_source *real = field_of(GK_FIELD_F64);
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_same(real, field_of(GK_FIELD_I64), guard, NULL));
    rig_expect_error(lower(*guard), GK_ERR_ARGUMENT, "another kind of value");

    gk_source *repeated[] = {real, rig.scope, real};
    ASSERT_OK(gk_guard_distinct(repeated, COUNT_OF(repeated), guard = rig_new_guard(), NULL));
    rig_expect_error(lower(*guard), GK_ERR_ARGUMENT, "'s.field' is to differ from itself");

    gk_tensor_desc scalar = {.size = sizeof scalar};
    gk_tensor_pattern pattern = {.size = sizeof pattern, .like = &scalar};
    ASSERT_OK(gk_guard_tensor(real, &pattern, guard = rig_new_guard(), NULL));
    rig_expect_error(lower(*guard), GK_ERR_ARGUMENT, "no tensor");

    gk_expr_node nodes[] = {gk_expr_operand(0), gk_expr_constant(gk_value_int(1)),
                            gk_expr_operator(GK_EXPR_BIT_AND)};
    gk_expr_spec spec = {sizeof spec, nodes, 3, &real, 1, NULL, NULL, 0};
    ASSERT_OK(gk_guard_expr(&spec, guard = rig_new_guard(), NULL));
    rig_expect_error(lower(*guard), GK_ERR_ARGUMENT, "no bits");

    gk_source *inner = NULL;
    rig_expect_error(
        gk_source_field(field_of(GK_FIELD_U64), "{}.x", 0, GK_FIELD_I8, 0, &inner, &rig.err),
        GK_ERR_ARGUMENT, "can never have a value");
    rig_close();
}

Test(mistakes, a_pointer_of_the_hosts_own_is_a_number_only_on_request) {
    gk_source *item = rig_item(0);
    gk_value aligned = gk_value_from_bits(GK_VALUE_POINTER, UINT64_MAX - 15);
    gk_value odd = gk_value_from_bits(GK_VALUE_POINTER, 17);
    gk_expr_node nodes[] = {gk_expr_operand(0), gk_expr_operator(GK_EXPR_UNSIGNED),
                            gk_expr_constant(gk_value_int(16)), gk_expr_operator(GK_EXPR_MOD),
                            gk_expr_operator(GK_EXPR_NOT)};
    gk_expr_spec spec = {sizeof spec, nodes, COUNT_OF(nodes), &item, 1, NULL, NULL, 0};
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_expr(&spec, guard, NULL));
    cr_assert_eq(rig_verdict(*guard, &aligned), GK_PASS);
    cr_assert_eq(rig_verdict(*guard, &odd), GK_MISS);
    nodes[1].op = GK_EXPR_ABS;
    ASSERT_OK(gk_guard_expr(&spec, guard = rig_new_guard(), NULL));
    cr_assert_eq(rig_verdict(*guard, &aligned), GK_MISS);
    rig_close();
}

static bool is_negative(int8_t number) {
    return number < 0;
}

static bool is_large(double number) {
    return number > 1e18;
}

static gk_verdict call_on_unsigned(const char *text, gk_function function, uint64_t number) {
    gk_signature *signature = NULL;
    gk_predicate *predicate = NULL;
    gk_source *field = field_of(GK_FIELD_U64);
    gk_guard *guard = NULL;
    gk_checks *checks = NULL;
    ASSERT_OK(gk_signature_create(rig.host.runtime, text, &signature, NULL));
    ASSERT_OK(gk_foreign_predicate_create(signature, "test", function, &predicate, NULL));
    ASSERT_OK(gk_guard_predicate(predicate, &field, 1, NULL, 0, &guard, NULL));
    rig_add(guard);
    ASSERT_OK(gk_checks_create(rig.set, &checks, NULL));
    gk_verdict verdict = gk_checks_evaluate(checks, gk_value_pointer(&number), NULL, NULL);
    gk_checks_release(checks);
    gk_guard_set_clear(rig.set);
    gk_guard_release(guard);
    gk_foreign_predicate_destroy(predicate);
    gk_signature_release(signature);
    return verdict;
}

Test(mistakes, a_c_predicate_is_not_given_a_large_unsigned_field_as_negative) {
    cr_assert_eq(call_on_unsigned("bool(i8)", (gk_function)is_negative, UINT64_MAX), GK_MISS);
    cr_assert_eq(call_on_unsigned("bool(f64)", (gk_function)is_large, UINT64_C(1) << 63), GK_PASS);
    rig_close();
}

static gk_verdict load_silently(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)step, (void)base, (void)out, (void)err;
    return GK_FAILED;
}

static gk_verdict test_silently(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values, (void)err;
    return GK_FAILED;
}

Test(mistakes, a_callback_that_fails_without_a_message_is_named_in_every_tier) {
    static const gk_source_type type = {.size = sizeof type, .name = "mute", .load = load_silently};
    static const gk_predicate predicate = {sizeof predicate, "mute", test_silently, NULL};
    gk_source *mute =
        rig_source((gk_source_spec){.type = &type, .base = rig.scope, .name = "{}.m"});
    gk_guard **guards[] = {rig_new_guard(), rig_new_guard(), rig_new_guard()};
    ASSERT_OK(gk_guard_present(mute, guards[0], NULL));
    ASSERT_OK(gk_guard_predicate(&predicate, &rig.scope, 1, NULL, 0, guards[1], NULL));
    ASSERT_OK(gk_guard_same(mute, rig_item_of(rig.scope, 0, GK_SOURCE_IS_TAG), guards[2], NULL));
    gk_value item = gk_value_int(1);
    for (size_t i = 0; i < COUNT_OF(guards) * 2 * (GK_TIER_VERIFY_PLAN + 1); i++) {
        gk_guard_set_clear(rig.set);
        rig_add(*guards[i % COUNT_OF(guards)]);
        gk_plan_options options = {sizeof options, (gk_tier)(i / COUNT_OF(guards) / 2), NULL};
        gk_plan *plan = NULL;
        ASSERT_OK(gk_plan_create(rig_checks(), &options, &plan, NULL));
        if (i % 2) {
            gk_error_set(&rig.err, GK_ERR_LIMIT, "an earlier failure");
        }
        cr_assert_eq(gk_plan_check(plan, gk_value_pointer(&item), NULL, &rig.err), GK_FAILED);
        cr_assert(strstr(rig.err.message, "'s"), "%s", rig.err.message);
        rig_expect_error(rig.err.status, GK_ERR_HOST, "failed without a message");
        gk_plan_destroy(plan);
    }
    gk_lookup *lookup = NULL;
    ASSERT_OK(gk_lookup_create(rig.host.runtime, item, &lookup, NULL));
    cr_assert_eq(gk_lookup_value(lookup, mute, &item, &rig.err), GK_FAILED);
    rig_expect_error(rig.err.status, GK_ERR_HOST, "the load mute failed without a message");
    gk_lookup_destroy(lookup);
    rig_close();
}

Test(mistakes, an_empty_diff_reads_as_an_empty_set) {
    gk_checkpoint *empty = rig_checkpoint(rig.set);
    gk_guard_set *none = rig.set;
    size_t cursor = 0;
    ASSERT_OK(gk_checkpoint_diff_guards(empty, empty, &none, NULL));
    cr_assert_null(none);
    cr_assert(gk_guard_set_equal(none, rig.set) && gk_guard_set_equal(rig.set, none));
    gk_guard *guard = rig_add(rig_equals(rig.scope, 1));
    cr_assert_not(gk_guard_set_equal(none, rig.set) || gk_guard_set_equal(rig.set, none));
    cr_assert_eq(gk_guard_set_size(none), 0);
    cr_assert_eq(gk_guard_set_fingerprint(none), 0);
    cr_assert_null(gk_guard_set_next(none, &cursor));
    cr_assert_null(gk_guard_set_next_of(none, rig.scope, &cursor));
    cr_assert_null(gk_guard_set_find(none, guard));
    ASSERT_OK(gk_guard_set_add_all(rig.set, (const gk_guard_set *[]){none}, 1, NULL));
    const gk_guard_set *sides[] = {none, rig.set};
    for (size_t i = 0; i < 4; i++) {
        gk_guard_set **difference = rig_new_set();
        ASSERT_OK(gk_guard_set_difference(sides[i / 2], sides[i % 2], difference, NULL));
        cr_assert_eq(gk_guard_set_size(*difference), i == 2);
    }
    gk_guard_set_clear(none);
    ASSERT_OK(gk_guard_set_remove_source(none, rig.scope, NULL));

    gk_checks *checks = NULL;
    rig_expect_error(gk_checks_create(none, &checks, &rig.err), GK_ERR_ARGUMENT, "NULL");
    rig_expect_error(gk_guard_set_add(none, guard, &rig.err), GK_ERR_ARGUMENT, "NULL");
    rig_expect_error(gk_guard_set_restore(none, empty, &rig.err), GK_ERR_ARGUMENT, "NULL");
    rig_expect_error(gk_guard_set_checkpoint(none, rig_new_checkpoint(), &rig.err), GK_ERR_ARGUMENT,
                     "NULL");
    rig_close();
}

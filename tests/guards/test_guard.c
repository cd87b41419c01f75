#include "guards/guard.h"
#include "tests/support/guard_rig.h"

#include <guardkit/guard_text.h>

#include <math.h>
#include <string.h>

TestSuite(guard, .init = rig_open);

static gk_status create_nothing(gk_builder *builder, gk_guard *guard, gk_error *err) {
    (void)builder, (void)guard, (void)err;
    return GK_OK;
}

static const gk_guard_type early = {sizeof early, "early", create_nothing, 0, 10};
static const gk_guard_type late = {sizeof late, "late", create_nothing, 0, 20};

static gk_guard *bound(gk_value arg) {
    return rig_guard(
        (gk_guard_spec){.source = rig.scope, .type = &early, .args = &arg, .arg_count = 1});
}

static gk_guard *typed(gk_source *source, const gk_guard_type *type) {
    return rig_guard((gk_guard_spec){.source = source, .type = type});
}

Test(guard, keeps_its_source_type_arguments_and_others) {
    test_object object = {0};
    char text[] = "name";
    gk_value args[] = {gk_value_object(&object), gk_value_text(text)};
    gk_source *other = rig_item(1);
    gk_guard *guard = rig_guard((gk_guard_spec){.source = rig.scope,
                                                .type = &early,
                                                .args = args,
                                                .arg_count = 2,
                                                .others = &other,
                                                .other_count = 1});
    text[0] = 'g';
    size_t count = 0;
    cr_assert_eq(gk_guard_source(guard), rig.scope);
    cr_assert_eq(gk_guard_get_type(guard), &early);
    cr_assert_str_eq(gk_guard_args(guard, &count)[1].as.text, "name");
    cr_assert_eq(count, 2);
    cr_assert_eq(gk_guard_others(guard, &count)[0], other);
    cr_assert_eq(count, 1);
    cr_assert_eq(object.references, 1);
    cr_assert_not(gk_guard_is_volatile(guard));
    rig_close();
}

static void expect_refused(gk_guard_spec spec, gk_status status, const char *message) {
    spec.size = sizeof spec;
    rig_expect_error(gk_guard_create(&spec, rig_new_guard(), &rig.err), status, message);
}

Test(guard, refuses_a_constant_source) {
    expect_refused((gk_guard_spec){.source = rig_root("pi", GK_SOURCE_CONSTANT), .type = &early},
                   GK_ERR_ARGUMENT, "constant cannot be guarded: 'pi'");
    rig_close();
}

Test(guard, refuses_an_incomplete_or_oversized_spec) {
    gk_guard_type unnamed = {.size = sizeof unnamed, .create = create_nothing};
    gk_source *null_source = NULL;
    test_object object = {0};
    gk_value args[] = {gk_value_object(&object), gk_value_text(NULL)};
    gk_guard_spec spec = {.type = &early};
    expect_refused(spec, GK_ERR_ARGUMENT, "needs a source");
    expect_refused((gk_guard_spec){.source = rig.scope}, GK_ERR_ARGUMENT, "needs a type");
    expect_refused((gk_guard_spec){.source = rig.scope, .type = &unnamed}, GK_ERR_ARGUMENT, "name");
    spec.source = rig.scope;
    spec.arg_count = 2;
    expect_refused(spec, GK_ERR_ARGUMENT, "2 arguments is null");
    spec.args = args;
    expect_refused(spec, GK_ERR_ARGUMENT, "text");
    spec.others = &null_source;
    spec.other_count = 1;
    expect_refused(spec, GK_ERR_ARGUMENT, "source 0 is null");
    spec.other_count = SIZE_MAX;
    expect_refused(spec, GK_ERR_LIMIT, "too many");
    rig_close();
}

Test(guard, equal_bindings_made_twice_are_equal) {
    char copy[] = "text";
    gk_value tagged = gk_value_int(1);
    tagged.tag = 7;
    cr_assert(gk_guard_equal(bound(gk_value_text("text")), bound(gk_value_text(copy))));
    cr_assert(gk_guard_equal(bound(gk_value_float(NAN)), bound(gk_value_float(NAN))));
    cr_assert_not(gk_guard_equal(bound(gk_value_float(0.0)), bound(gk_value_float(-0.0))));
    cr_assert_not(gk_guard_equal(bound(gk_value_int(1)), bound(gk_value_bool(true))));
    cr_assert_not(gk_guard_equal(bound(gk_value_int(1)), bound(tagged)));
    rig_close();
}

Test(guard, equality_counts_source_type_others_and_the_volatile_flag) {
    gk_source *others[] = {rig_item(0), rig_item(1), rig_item(0)};
    gk_guard *guards[] = {
        typed(rig.scope, &early),
        typed(others[0], &early),
        typed(rig.scope, &late),
        rig_guard((gk_guard_spec){.source = rig.scope, .type = &early, .is_volatile = true}),
        rig_guard((gk_guard_spec){
            .source = rig.scope, .type = &early, .others = others, .other_count = 2}),
        rig_guard((gk_guard_spec){
            .source = rig.scope, .type = &early, .others = others + 1, .other_count = 2}),
    };
    cr_assert(gk_guard_is_volatile(guards[3]));
    for (size_t i = 0; i < COUNT_OF(guards); i++) {
        for (size_t j = 0; j < COUNT_OF(guards); j++) {
            cr_assert_eq(gk_guard_equal(guards[i], guards[j]), i == j);
            /* A collision of digests must not make them equal. */
            gk_guard *collided = guards[j];
            uint64_t digest = collided->digest;
            collided->digest = guards[i]->digest;
            cr_assert_eq(gk_guard_equal(guards[i], collided), i == j);
            collided->digest = digest;
        }
    }
    rig_close();
}

Test(guard, equality_ignores_stacks_and_export_info) {
    gk_guard *plain = typed(rig.scope, &early);
    gk_guard *marked = rig_guard(
        (gk_guard_spec){.source = rig.scope, .type = &early, .user_stack = rig_stack(NULL, 3)});
    gk_export_update update = {.size = sizeof update, .guard_type = "TYPE_MATCH"};
    ASSERT_OK(gk_guard_update_export_info(marked, &update, NULL));
    cr_assert(gk_guard_equal(plain, marked));
    rig_close();
}

Test(guard, hash_goes_by_name_kind_and_type) {
    uint64_t hash = gk_guard_hash(typed(rig.scope, &early));
    cr_assert_eq(gk_guard_hash(bound(gk_value_int(1))), hash);
    cr_assert_neq(gk_guard_hash(typed(rig.scope, &late)), hash);
    cr_assert_neq(gk_guard_hash(typed(rig_root("t", GK_SOURCE_LOCAL), &early)), hash);
    cr_assert_neq(gk_guard_hash(typed(rig_root("s", GK_SOURCE_GLOBAL), &early)), hash);
    rig_close();
}

Test(guard, stacks_are_filled_only_where_unset) {
    gk_traceback *own = rig_stack(NULL, 1);
    gk_native_stack *native = NULL;
    ASSERT_OK(gk_native_stack_capture(rig.host.runtime, 0, &native, NULL));
    gk_guard *guard =
        rig_guard((gk_guard_spec){.source = rig.scope, .type = &early, .user_stack = own});
    cr_assert_null(gk_guard_native_stack(guard));
    gk_guard_fill_stacks(guard, rig_stack(NULL, 2), native);
    gk_native_stack_release(native);
    cr_assert_eq(gk_guard_user_stack(guard), own);
    cr_assert_eq(gk_guard_native_stack(guard), native);
    rig_close();
}

Test(guard, sorts_by_kind_name_length_name_and_line_with_duplicate_inputs_last) {
    gk_guard **duplicate = rig_new_guard();
    ASSERT_OK(gk_guard_same(rig_root("a", GK_SOURCE_LOCAL), rig.scope, duplicate, NULL));
    gk_guard *sorted[] = {
        typed(rig_root("", GK_SOURCE_LOCAL), &late),
        typed(rig_root("b", GK_SOURCE_LOCAL), &late),
        typed(rig.scope, &early),
        typed(rig.scope, &late),
        typed(rig_root("\xc3\xa9", GK_SOURCE_LOCAL), &early), /* One character. */
        typed(rig_root("aa", GK_SOURCE_LOCAL), &early),
        typed(rig_root("a", GK_SOURCE_GLOBAL), &early),
        typed(rig_root("a", GK_SOURCE_TEMP_LOCAL), &early),
        *duplicate,
    };
    gk_guard *guards[COUNT_OF(sorted)];
    for (size_t i = 0; i < COUNT_OF(sorted); i++) {
        guards[i] = sorted[COUNT_OF(sorted) - 1 - i];
    }
    ASSERT_OK(gk_guards_sort(guards, COUNT_OF(guards), NULL));
    cr_assert_arr_eq(guards, sorted, sizeof sorted);
    rig_close();
}

Test(guard, sorting_keeps_the_order_of_ties) {
    gk_guard *given[] = {bound(gk_value_int(2)), bound(gk_value_int(3)), bound(gk_value_int(1))};
    gk_guard *guards[] = {given[0], given[1], given[2]};
    ASSERT_OK(gk_guards_sort(guards, COUNT_OF(guards), NULL));
    cr_assert_arr_eq(guards, given, sizeof given);
    rig_close();
}

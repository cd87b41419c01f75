#include "guards/reference.h"
#include "tests/support/guard_rig.h"

#include <stdio.h>
#include <string.h>

TestSuite(checks, .init = rig_open);

static gk_verdict test_is_pointer(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)err;
    return values[0].kind == GK_VALUE_POINTER ? GK_PASS : GK_MISS;
}

/* The values add up to the argument. */
static gk_verdict test_sum(const gk_test *test, const gk_value *values, gk_error *err) {
    int64_t sum = 0;
    for (size_t i = 0; i < test->value_count; i++) {
        if (values[i].kind != GK_VALUE_INT || test->host != &rig.host) {
            gk_error_set(err, GK_ERR_HOST, "cannot add");
            return GK_FAILED;
        }
        sum += values[i].as.integer;
    }
    return sum == test->args[0].as.integer ? GK_PASS : GK_MISS;
}

static const gk_predicate is_pointer = {sizeof is_pointer, "is pointer", test_is_pointer, NULL};
static const gk_predicate sum_is = {sizeof sum_is, "sum", test_sum, NULL};

static gk_guard *predicated(const gk_predicate *predicate, gk_source *const *sources, size_t count,
                            int64_t arg) {
    gk_guard **guard = rig_new_guard();
    gk_value value = gk_value_int(arg);
    ASSERT_OK(gk_guard_predicate(predicate, sources, count, &value, 1, guard, NULL));
    return *guard;
}

static gk_guard *typed(gk_source *source, const gk_guard_type *type) {
    return rig_guard((gk_guard_spec){.source = source, .type = type});
}

static gk_guard *over(const gk_guard_type *type, gk_source *const *sources, size_t count) {
    return rig_guard((gk_guard_spec){
        .source = sources[0], .type = type, .others = sources + 1, .other_count = count - 1});
}

static const gk_guard *first_failure(const gk_value *items) {
    const gk_guard *failed = NULL;
    gk_verdict verdict = gk_checks_evaluate(rig_checks(), gk_value_pointer(items), &failed, NULL);
    cr_assert_eq(verdict, failed ? GK_MISS : GK_PASS);
    return failed;
}

Test(checks, a_load_passes_misses_or_fails) {
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_present(rig_item(0), guard, NULL));
    gk_value items[] = {gk_value_bool(false), gk_value_none(), gk_value_text("fail")};
    cr_assert_eq(rig_verdict(*guard, &items[0]), GK_PASS);
    cr_assert_eq(rig_verdict(*guard, &items[1]), GK_MISS);
    cr_assert_eq(rig.err.status, GK_OK);
    cr_assert_eq(rig_verdict(*guard, &items[2]), GK_FAILED);
    cr_assert_str_eq(rig.err.message, "the load failed");
    rig_close();
}

Test(checks, identical_compares_kind_and_bits_and_text_by_its_characters) {
    test_object objects[2] = {0};
    gk_value values[] = {gk_value_int(1),          gk_value_bool(true),         gk_value_float(0.0),
                         gk_value_float(-0.0),     gk_value_text("a"),          gk_value_text("b"),
                         gk_value_object(objects), gk_value_object(objects + 1)};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        gk_guard **guard = rig_new_guard();
        ASSERT_OK(gk_guard_identical(rig_item(0), values[i], guard, NULL));
        for (size_t j = 0; j < COUNT_OF(values); j++) {
            cr_assert_eq(rig_verdict(*guard, &values[j]), i == j ? GK_PASS : GK_MISS);
        }
    }
    rig_close();
}

Test(checks, a_predicate_sees_its_values_arguments_and_host) {
    gk_source *sources[] = {rig_item(0), rig_item(1)};
    gk_guard *guard = predicated(&sum_is, sources, 2, 5);
    gk_value items[] = {gk_value_int(2), gk_value_int(3), gk_value_int(3), gk_value_bool(true)};
    cr_assert_eq(rig_verdict(guard, items), GK_PASS);
    cr_assert_eq(rig_verdict(guard, items + 1), GK_MISS);
    cr_assert_eq(rig_verdict(guard, items + 2), GK_FAILED);
    cr_assert(gk_guard_equal(guard, predicated(&sum_is, sources, 2, 5)));
    cr_assert_not(gk_guard_equal(guard, predicated(&is_pointer, sources, 2, 5)));
    rig_expect_error(gk_guard_predicate(NULL, sources, 2, NULL, 0, rig_new_guard(), &rig.err),
                     GK_ERR_ARGUMENT, "a predicate needs");
    rig_close();
}

Test(checks, same_holds_for_every_source_in_any_order) {
    gk_source *sources[] = {rig_item(0), rig_item(1), rig_item(2), rig_item(0)};
    gk_guard *guard = over(&gk_guard_type_same, sources, 3);
    gk_guard *rotated = over(&gk_guard_type_same, sources + 1, 3);
    cr_assert(gk_guard_equal(guard, rotated) && gk_guard_hash(guard) == gk_guard_hash(rotated));
    cr_assert_eq(gk_guard_source(rotated), sources[1]);
    gk_value items[] = {gk_value_int(7), gk_value_int(7), gk_value_int(7), gk_value_int(8)};
    cr_assert_eq(rig_verdict(guard, items), GK_PASS);
    cr_assert_eq(rig_verdict(guard, items + 1), GK_MISS);
    rig_close();
}

Test(checks, distinct_finds_one_repeat_among_few_or_many) {
    enum { MANY = 1500 };
    static gk_source *sources[MANY];
    static gk_value items[MANY];
    for (size_t i = 0; i < MANY; i++) {
        sources[i] = rig_item(i);
        items[i] = i % 2 ? gk_value_int((int64_t)i / 2) : gk_value_from_bits(GK_VALUE_FLOAT, i / 2);
    }
    const size_t counts[] = {MANY, 1024, 2};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        gk_guard **guard = rig_new_guard();
        ASSERT_OK(gk_guard_distinct(sources, counts[i], guard, NULL));
        cr_assert_eq(rig_verdict(*guard, items), GK_PASS);
        items[counts[i] - 1] = items[0];
        cr_assert_eq(rig_verdict(*guard, items), GK_MISS);
    }
    gk_guard **many = rig_new_guard();
    ASSERT_OK(gk_guard_distinct(sources, MANY, many, NULL));
    gk_guard_set_clear(rig.set);
    rig_add(*many);
    gk_checks *checks = rig_checks();
    size_t count = 0;
    const gk_check *check = gk_checks_items(checks, &count);
    test_host_fail(&rig.host, 1, false);
    cr_assert_eq(gk_check_apply(rig.host.runtime, check, items, NULL), GK_FAILED);
    rig_close();
}

Test(checks, a_built_in_type_refuses_operands_that_it_would_ignore) {
    gk_checks *checks = NULL;
    gk_source *sources[] = {rig_item(0), rig_item(1)};
    rig_add(typed(sources[0], &gk_guard_type_identical));
    rig_expect_error(gk_checks_create(rig.set, &checks, &rig.err), GK_ERR_ARGUMENT, "takes 1");
    gk_guard_set_clear(rig.set);
    rig_add(over(&gk_guard_type_present, sources, 2));
    rig_expect_error(gk_checks_create(rig.set, &checks, &rig.err), GK_ERR_ARGUMENT, "no other");
    rig_close();
}

Test(checks, they_list_their_guards_in_order_after_the_set_has_changed) {
    gk_guard *first = rig_add(rig_equals(rig_item(1), 1));
    gk_guard *second = rig_add(rig_equals(rig_item(0), 1));
    gk_checks *checks = NULL;
    ASSERT_OK(gk_checks_create(rig.set, &checks, NULL));
    gk_guard_set_clear(rig.set);
    size_t count = 0;
    gk_guard *const *guards = gk_checks_guards(checks, &count);
    cr_assert(count == 2 && guards[0] == first && guards[1] == second);
    gk_checks_release(checks);
    rig_close();
}

Test(checks, bases_come_first_then_tags_then_children_then_relations) {
    gk_source *base = rig_item(0);
    gk_source *pair[] = {rig_item(1), rig_item(2)};
    gk_guard *relation = rig_add(over(&gk_guard_type_same, pair, 2));
    gk_guard *child = rig_add(rig_equals(rig_item_of(base, 0, 0), 1));
    gk_guard *tag = rig_add(rig_equals(rig_item_of(base, 1, GK_SOURCE_IS_TAG), 1));
    gk_guard *of_base = rig_add(predicated(&is_pointer, &base, 1, 0));
    gk_value inner[] = {gk_value_int(0), gk_value_int(0)};
    gk_value items[] = {gk_value_int(0), gk_value_int(1), gk_value_int(2)};
    cr_assert_eq(first_failure(items), of_base);
    items[0] = gk_value_pointer(inner);
    cr_assert_eq(first_failure(items), tag);
    inner[1] = gk_value_int(1);
    cr_assert_eq(first_failure(items), child);
    inner[0] = gk_value_int(1);
    cr_assert_eq(first_failure(items), relation);
    items[2] = items[1];
    cr_assert_null(first_failure(items));
    rig_close();
}

Test(checks, a_chain_of_five_thousand_links_is_loaded) {
    gk_source *source = rig.scope;
    for (int i = 0; i < 5000; i++) {
        source = rig_item_of(source, 0, 0);
    }
    gk_value cycle[] = {gk_value_none(), gk_value_int(4)};
    cycle[0] = gk_value_pointer(cycle);
    cr_assert_eq(rig_verdict(rig_equals(rig_item_of(source, 1, 0), 4), cycle), GK_PASS);
    rig_close();
}

Test(checks, a_guard_and_its_check_take_under_200_bytes) {
    enum { GUARDS = 4000 };
    gk_source *source = rig_item(0);
    size_t before = rig.host.live_bytes;
    for (int i = 0; i < GUARDS; i++) {
        rig_add(rig_equals(source, i));
    }
    rig_checks();
    gk_guard_set_clear(rig.set);
    size_t each = (rig.host.live_bytes - before) / GUARDS;
    cr_assert_lt(each, 200, "%zu bytes", each);
    rig_close();
}

/* Builders */

static gk_status create_counted(gk_builder *builder, gk_guard *guard, gk_error *err) {
    (void)guard, (void)err;
    ++*(int *)gk_builder_context(builder);
    return GK_OK;
}

Test(checks, each_guard_gets_the_builder_of_its_namespace) {
    static const gk_guard_type counted = {.size = sizeof counted, "counted", create_counted};
    const gk_source_kind kinds[] = {GK_SOURCE_LOCAL, GK_SOURCE_SHAPE_ENV, GK_SOURCE_RANDOM_VALUE,
                                    GK_SOURCE_GLOBAL, GK_SOURCE_GLOBAL_FSDP_MODULE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        rig_add(typed(rig_root("x", kinds[i]), &counted));
    }
    int local = 0;
    int global = 0;
    gk_checks_options options = {sizeof options, &local, &global};
    gk_checks *checks = NULL;
    ASSERT_OK(gk_checks_create_with(rig.set, &options, &checks, NULL));
    cr_assert(local == 3 && global == 2);
    gk_checks_release(checks);
    rig_close();
}

static gk_status create_failing(gk_builder *builder, gk_guard *guard, gk_error *err) {
    (void)builder, (void)guard;
    return gk_error_set(err, GK_ERR_HOST, "no such attribute");
}

static const gk_guard_type failing = {.size = sizeof failing, "failing", create_failing};

Test(checks, a_failed_create_shows_the_native_stack_if_there_is_one) {
    gk_guard_spec spec = {.source = rig.scope, .type = &failing};
    ASSERT_OK(gk_native_stack_capture(rig.host.runtime, 0, &spec.native_stack, NULL));
    rig_add(rig_guard(spec));
    gk_native_stack_release(spec.native_stack);
    gk_checks *checks = NULL;
    rig_expect_error(gk_checks_create(rig.set, &checks, &rig.err), GK_ERR_HOST, "\nmade by:\n  ");
    rig_close();
}

Test(checks, a_failed_create_names_the_guard_and_its_last_four_frames) {
    gk_traceback *stack = NULL;
    for (uint32_t line = 1; line <= 5; line++) {
        stack = rig_stack(stack, line);
    }
    rig_add(rig_equals(rig_item(0), 1));
    rig_add(rig_guard((gk_guard_spec){.source = rig.scope, .type = &failing, .user_stack = stack}));
    gk_checks *checks = NULL;
    cr_assert_eq(gk_checks_create(rig.set, &checks, NULL), GK_ERR_HOST);
    cr_assert_eq(gk_checks_create(rig.set, &checks, &rig.err), GK_ERR_HOST);
    cr_assert_str_eq(rig.err.message,
                     "no such attribute\nwhile lowering the guard 's' local failing {guard types: "
                     "none, code: none, object: none, class: none}\nmade for:\n"
                     "  user.lua:2 in f\n  user.lua:3 in f\n  user.lua:4 in f\n  user.lua:5 in f");
    cr_assert(rig.err.origin == GK_ORIGIN_KNOWN && rig.err.user_stack == stack);
    cr_assert_null(checks);
    rig_close();
}

static test_object lowered_object;

static gk_status create_on_another_source(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_source *field = NULL;
    ASSERT_OK(gk_source_field(gk_guard_source(guard), "{}.kind", 0, GK_FIELD_U32, 0, &field, err));
    ASSERT_OK(gk_builder_require_identical(builder, field, gk_value_int(GK_VALUE_OBJECT), err));
    gk_source_release(field);
    cr_assert_eq(gk_builder_require_distinct(builder, NULL, 0, NULL), GK_ERR_ARGUMENT);
    return gk_builder_require_identical(builder, rig_item(0), gk_value_object(&lowered_object),
                                        err);
}

Test(checks, checks_keep_their_own_operands_and_outlive_the_set) {
    static const gk_guard_type type = {.size = sizeof type, "other", create_on_another_source};
    rig_add(typed(rig.scope, &type));
    gk_checks *checks = rig_checks();
    gk_guard_set_clear(rig.set);
    cr_assert_eq(lowered_object.references, 1);
    gk_value item = gk_value_object(&lowered_object);
    cr_assert_eq(gk_checks_evaluate(checks, gk_value_pointer(&item), NULL, NULL), GK_PASS);
    item = gk_value_int(0);
    cr_assert_eq(gk_checks_evaluate(checks, gk_value_pointer(&item), NULL, NULL), GK_MISS);
    rig_close();
}

/* The walk over all failures */

enum { LOG_SIZE = 256 };

static gk_status log_failure(void *context, const gk_failure *failure, gk_error *err) {
    (void)err;
    char *log = context;
    char name[32];
    gk_source_name(failure->missing ? failure->missing : failure->check->sources[0], name,
                   sizeof name);
    size_t length = strlen(log);
    if (failure->missing) {
        (void)snprintf(log + length, LOG_SIZE - length, "no %s;", name);
    } else {
        (void)snprintf(log + length, LOG_SIZE - length, "%s=%d;", name,
                       (int)failure->values[0].as.integer);
    }
    return GK_OK;
}

static void expect_failures(const gk_value *items, const char *expected) {
    char log[LOG_SIZE] = "";
    gk_verdict verdict = gk_checks_walk_failures(rig_checks(), gk_value_pointer(items), log_failure,
                                                 log, NULL, NULL);
    cr_assert_str_eq(log, expected);
    cr_assert_eq(verdict, *expected ? GK_MISS : GK_PASS);
}

Test(checks, the_walk_visits_every_failure_with_its_values) {
    gk_source *pair[] = {rig_item(2), rig_item(0)};
    rig_add(over(&gk_guard_type_same, pair, 2));
    for (size_t i = 0; i < 3; i++) {
        rig_add(rig_equals(rig_item(i), 1));
    }
    gk_value items[] = {gk_value_int(1), gk_value_int(1), gk_value_int(1), gk_value_none(),
                        gk_value_int(5)};
    expect_failures(items, "");
    expect_failures(items + 2, "no s[1];s[2]=5;s[2]=5;");
    rig_close();
}

Test(checks, in_the_walk_a_failed_base_or_tag_hides_its_children) {
    gk_source *base = rig_item(0);
    rig_add(rig_equals(rig_item_of(base, 0, 0), 1));
    rig_add(rig_equals(rig_item_of(base, 2, 0), 1));
    rig_add(rig_equals(rig_item_of(base, 1, GK_SOURCE_IS_TAG), 1));
    rig_add(rig_equals(rig_item(1), 1));
    gk_value inner[] = {gk_value_int(7), gk_value_int(8), gk_value_int(9)};
    gk_value items[] = {gk_value_pointer(inner), gk_value_int(2)};
    expect_failures(items, "s[1]=2;s[0][1]=8;");
    inner[1] = gk_value_int(1);
    expect_failures(items, "s[1]=2;s[0][0]=7;s[0][2]=9;");
    items[0] = gk_value_none();
    expect_failures(items, "s[1]=2;no s[0];");
    rig_add(predicated(&is_pointer, &base, 1, 0));
    items[0] = gk_value_int(3);
    expect_failures(items, "s[1]=2;s[0]=3;");
    rig_close();
}

Test(checks, in_the_walk_no_predicate_sees_a_value_that_failed) {
    gk_source *source = rig_item(0);
    rig_add(rig_equals(source, 5));
    rig_add(predicated(&sum_is, &source, 1, 5));
    gk_value item = gk_value_bool(true);
    expect_failures(&item, "s[0]=1;");
    rig_close();
}

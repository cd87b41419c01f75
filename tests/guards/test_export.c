#include "tests/support/guard_rig.h"

#include <guardkit/export.h>
#include <guardkit/guard_text.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct target {
    test_object object;
    bool dead;
    bool refuses;
    int handles;
} target;

static gk_status create_weak(void *host, gk_value value, void **handle, gk_error *err) {
    (void)host;
    target *object = value.as.pointer;
    if (object->refuses) {
        return gk_error_set(err, GK_ERR_HOST, "no weak references");
    }
    object->handles++;
    *handle = object;
    return GK_OK;
}

static bool peek_weak(void *host, void *handle, gk_value *value, const char **type_name) {
    (void)host;
    *value = gk_value_object(handle);
    *type_name = "Config";
    return !((target *)handle)->dead;
}

static void release_weak(void *host, void *handle) {
    (void)host;
    ((target *)handle)->handles--;
}

static gk_guard *guard;
static target class_a, class_b, object_a, object_b;

static void set_up(void) {
    rig_open();
    guard = rig_equals(rig_root("L['x']", GK_SOURCE_GLOBAL), 1);
}

static void tear_down(void) {
    rig_close();
    cr_assert(!class_a.handles && !class_b.handles && !object_a.handles && !object_b.handles);
}

TestSuite(export, .init = set_up);

static gk_status update(const char *type, const char *code, target *class, target *object) {
    static const gk_weak_type weak = {sizeof weak, create_weak, peek_weak, release_weak};
    gk_export_update given = {.size = sizeof given,
                              .guard_type = type,
                              .code = &code,
                              .code_count = 1,
                              .weak_type = &weak,
                              .guarded_class = class ? gk_value_object(class) : gk_value_none(),
                              .object = object ? gk_value_object(object) : gk_value_none()};
    return gk_guard_update_export_info(guard, &given, &rig.err);
}

static void expect_text(gk_guard_form form, const char *expected) {
    char *text = NULL;
    ASSERT_OK(gk_guard_format(guard, form, &text, NULL));
    cr_assert_str_eq(text, expected);
    gk_runtime_free(rig.host.runtime, text);
}

Test(export, starts_unset_and_appends_copies_in_order_with_repeats) {
    cr_assert_null(gk_guard_export_info(guard));
    char code[] = "x == 1";
    ASSERT_OK(update("EQUALS", code, NULL, NULL));
    code[5] = '2';
    ASSERT_OK(update("EQUALS", code, NULL, NULL));
    ASSERT_OK(update("TYPE", code, NULL, NULL));
    expect_text(GK_GUARD_SHORT, "\"L['x']\" global identical {guard types: ['EQUALS', 'EQUALS', "
                                "'TYPE'], code: ['x == 1', 'x == 2', 'x == 2'], object: none, "
                                "class: none}");
    tear_down();
}

Test(export, refers_weakly_to_class_and_object) {
    ASSERT_OK(update("ID", "a", NULL, NULL));
    ASSERT_OK(update("ID", "b", &class_a, &object_a));
    ASSERT_OK(update("ID", "c", &class_a, &object_a));
    cr_assert_eq(gk_guard_export_info(guard)->guarded_class.handle, &class_a);
    cr_assert_eq(gk_guard_export_info(guard)->object.handle, &object_a);
    cr_assert(class_a.handles == 1 && object_a.handles == 1);
    cr_assert_eq(rig.host.object_references, 0);
    tear_down();
}

Test(export, a_set_class_or_object_must_be_given_again_and_failure_appends_nothing) {
    ASSERT_OK(update("ID", "a", &class_a, &object_a));
    rig_expect_error(update("ID", "b", &class_b, &object_a), GK_ERR_STATE, "class");
    rig_expect_error(update("ID", "b", NULL, &object_a), GK_ERR_STATE, "class");
    rig_expect_error(update("ID", "b", &class_a, &object_b), GK_ERR_STATE, "object");
    rig_expect_error(update("ID", "b", &class_a, NULL), GK_ERR_STATE, "object");
    rig_expect_error(update("ID", NULL, &class_a, &object_a), GK_ERR_ARGUMENT, "null");
    cr_assert_eq(gk_guard_export_info(guard)->guard_type_count, 1);
    cr_assert_eq(gk_guard_export_info(guard)->code_count, 1);
    tear_down();
}

Test(export, a_failed_first_update_leaves_it_unset) {
    object_a.refuses = true;
    rig_expect_error(update("ID", "a", &class_a, &object_a), GK_ERR_HOST, "no weak references");
    gk_export_update untyped = {
        .size = sizeof untyped, .guard_type = "ID", .object = gk_value_object(&object_b)};
    rig_expect_error(gk_guard_update_export_info(guard, &untyped, &rig.err), GK_ERR_ARGUMENT,
                     "needs a weak type");
    cr_assert_null(gk_guard_export_info(guard));
    tear_down();
}

Test(export, a_dead_object_may_be_replaced_but_not_a_dead_class) {
    ASSERT_OK(update("ID", "a", &class_a, &object_a));
    object_a.dead = true;
    ASSERT_OK(update("ID", "b", &class_a, &object_b));
    cr_assert(object_a.handles == 0 && object_b.handles == 1);
    class_a.dead = true;
    rig_expect_error(update("ID", "c", &class_b, &object_b), GK_ERR_STATE, "class");
    tear_down();
}

Test(export, a_dead_object_may_be_replaced_by_one_whose_handle_is_the_same) {
    ASSERT_OK(update("ID", "a", NULL, &object_a));
    object_a.dead = true;
    ASSERT_OK(update("ID", "b", NULL, &object_a));
    cr_assert_eq(object_a.handles, 1);
    tear_down();
}

Test(export, text_forms_show_name_kind_type_and_the_four_fields) {
    expect_text(GK_GUARD_SHORT, "\"L['x']\" global identical {guard types: none, code: none, "
                                "object: none, class: none}");
    ASSERT_OK(update("ID", "a\n\x1b\\'\"", &class_a, &object_a));
    class_a.dead = true;
    char expected[256];
    (void)snprintf(expected, sizeof expected,
                   "Name: \"L['x']\"\n"
                   "    Source: global\n"
                   "    Create function: identical\n"
                   "    Guard types: ['ID']\n"
                   "    Code: ['a\\x0a\\x1b\\\\\\'\"']\n"
                   "    Object: <weakref to 'Config' at 0x%" PRIxPTR ">\n"
                   "    Class: <weakref, dead>\n",
                   (uintptr_t)&object_a);
    expect_text(GK_GUARD_LONG, expected);
    tear_down();
}

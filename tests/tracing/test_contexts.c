#include <guardkit/compile_context.h>

#include "tests/tracing/fixture.h"

#include <pthread.h>

TestSuite(compile_context, .init = open_fixture, .fini = close_fixture);
TestSuite(tracing_context, .init = open_fixture, .fini = close_fixture);
TestSuite(output_strides, .init = open_fixture, .fini = close_fixture);

static const gk_compile_id frame_3_1 = {GK_ID_ABSENT, 3, 1};

static void assert_current_trace_id(const char *expected) {
    char text[GK_ID_TEXT_SIZE];
    gk_trace_id_format(gk_compile_context_trace_id(gk_compile_context_current()), text,
                       sizeof text);
    cr_assert_str_eq(text, expected);
}

Test(compile_context, gives_the_current_id_and_attempt_in_nested_scopes) {
    gk_compile_context *named = NULL;
    gk_compile_context *anonymous = NULL;
    ASSERT_OK(gk_compile_context_create(host.runtime, frame_3_1, &named, NULL));
    ASSERT_OK(gk_compile_context_create(host.runtime, gk_compile_id_none(), &anonymous, NULL));
    assert_current_trace_id("");
    gk_scope outer;
    gk_compile_context_enter(&outer, named);
    assert_current_trace_id("3/1");
    gk_compile_context_set_attempt(named, 2);

    gk_compile_context *hiding[] = {anonymous, NULL};
    for (size_t i = 0; i < 2; i++) {
        gk_scope inner;
        gk_compile_context *required = NULL;
        gk_compile_context_enter(&inner, hiding[i]);
        assert_current_trace_id("");
        cr_assert_eq(gk_compile_context_require(&required, NULL), hiding[i] ? GK_OK : GK_ERR_STATE);
        cr_assert_eq(required, hiding[i]);
        cr_assert_eq(gk_scope_exit(&inner, GK_ERR_HOST, NULL), GK_ERR_HOST);
        assert_current_trace_id("3/1_2");
    }
    gk_scope_exit(&outer, GK_OK, NULL);
    cr_assert_null(gk_compile_context_current());
    gk_compile_context_destroy(named);
    gk_compile_context_destroy(anonymous);
}

Test(compile_context, refuses_a_malformed_id) {
    gk_compile_context *made = NULL;
    gk_compile_id half = {GK_ID_ABSENT, 3, GK_ID_ABSENT};
    cr_assert_eq(gk_compile_context_create(host.runtime, half, &made, NULL), GK_ERR_ARGUMENT);
}

static gk_status log_shape_guards(test_host *faulty, void *unused, gk_error *err) {
    (void)unused;
    gk_compile_context *made = NULL;
    RETURN_IF_FAILED(gk_compile_context_create(faulty->runtime, frame_3_1, &made, err));
    char text[] = "s0 > 0";
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && i < 6; i++, text[1]++) {
        status = gk_compile_context_add_shape_guard(made, text, err);
        cr_assert_eq(gk_compile_context_shape_guard(made, i) != NULL, status == GK_OK);
    }
    if (status == GK_OK) {
        cr_assert_str_eq(gk_compile_context_shape_guard(made, 4), "s4 > 0");
    }
    gk_compile_context_destroy(made);
    return status;
}

Test(compile_context, copies_shape_guard_texts_and_survives_failed_allocations) {
    test_each_allocation_failing(log_shape_guards, NULL);
}

Test(tracing_context, starts_empty) {
    const gk_tracing_fields *fields = gk_tracing_context_fields(context);
    cr_assert_null(fields->fake_mode);
    cr_assert_eq(fields->forward_metadata.kind, GK_VALUE_NONE);
    cr_assert_eq(fields->flat_parameters.kind, GK_VALUE_NONE);
    cr_assert_not(fields->captures_native_stacks);
    cr_assert_eq(gk_guard_set_size(gk_tracing_context_guard_set(context)), 0);
    cr_assert_null(gk_guards_context_relation(gk_tracing_context_guards(context), 0));
    cr_assert_null(gk_module_context_next(gk_tracing_context_modules(context), NULL));
    cr_assert_null(gk_global_context_get(gk_tracing_context_globals(context), GK_GLOBAL_GRAD));
    cr_assert_null(gk_tracing_user_stack());
    cr_assert_null(gk_tracing_output_strides());
}

Test(tracing_context, is_hidden_by_a_null_scope_until_any_exit) {
    gk_tracing_context *required = NULL;
    gk_scope scope;
    gk_tracing_context_enter(&scope, NULL);
    cr_assert_null(gk_tracing_context_current());
    cr_assert_eq(gk_scope_exit(&scope, gk_tracing_context_require(&required, NULL), NULL),
                 GK_ERR_STATE);
    ASSERT_OK(gk_tracing_context_require(&required, NULL));
    cr_assert_eq(required, context);
}

/* Leaves its scopes entered, which no other thread may notice. */
static void *look_and_enter(void *saw_a_context) {
    *(bool *)saw_a_context = gk_tracing_context_current() || gk_compile_context_current();
    gk_scope scopes[2];
    gk_tracing_context_enter(&scopes[0], NULL);
    gk_compile_context_enter(&scopes[1], NULL);
    return NULL;
}

Test(tracing_context, each_thread_has_its_own_current_contexts) {
    gk_compile_context *compile = NULL;
    ASSERT_OK(gk_compile_context_create(host.runtime, frame_3_1, &compile, NULL));
    gk_scope scope;
    gk_compile_context_enter(&scope, compile);
    bool saw_a_context = true;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, look_and_enter, &saw_a_context), 0);
    pthread_join(thread, NULL);
    cr_assert_not(saw_a_context);
    cr_assert_eq(gk_tracing_context_current(), context);
    cr_assert_eq(gk_compile_context_current(), compile);
    gk_scope_exit(&scope, GK_OK, NULL);
    gk_compile_context_destroy(compile);
}

static size_t cleanup_count;

/* Fails if the mode's object is true. */
static gk_status count_cleanup(void *owner, gk_value fails, gk_error *err) {
    (void)owner;
    cleanup_count++;
    return fails.as.integer ? gk_error_set(err, GK_ERR_HOST, "cleanup failed") : GK_OK;
}

/* Enters and exits a context that has a shape environment. */
static gk_status trace_with_cleanup(bool cleanup_fails, gk_status outcome) {
    gk_fake_mode_options options = {.size = sizeof options,
                                    .object = gk_value_bool(cleanup_fails),
                                    .cleanup_shape_env = count_cleanup};
    gk_tracing_fields fields = {.size = sizeof fields};
    gk_tracing_context *inner = NULL;
    ASSERT_OK(gk_fake_mode_create(host.runtime, &options, &fields.fake_mode, NULL));
    ASSERT_OK(gk_tracing_context_create(host.runtime, &fields, &inner, NULL));
    gk_fake_mode_release(fields.fake_mode);
    gk_scope scope;
    gk_tracing_context_enter(&scope, inner);
    gk_status status = gk_scope_exit(&scope, outcome, &error);
    cr_assert_eq(gk_tracing_context_current(), context);
    gk_tracing_context_destroy(inner);
    return status;
}

Test(tracing_context, every_exit_cleans_up_the_shape_environment) {
    ASSERT_OK(trace_with_cleanup(false, GK_OK));
    cr_assert_eq(trace_with_cleanup(false, GK_ERR_LIMIT), GK_ERR_LIMIT);
    cr_assert_eq(cleanup_count, 2);
}

Test(tracing_context, a_failed_cleanup_still_restores_and_hides_no_earlier_error) {
    cr_assert_eq(trace_with_cleanup(true, GK_OK), GK_ERR_HOST);
    cr_assert_str_eq(error.message, "cleanup failed");
    cr_assert_eq(trace_with_cleanup(true, gk_error_set(&error, GK_ERR_LIMIT, "first")),
                 GK_ERR_LIMIT);
    cr_assert_str_eq(error.message, "first");
}

Test(tracing_context, a_patch_overrides_the_chosen_fields_until_exit) {
    static test_object before;
    static test_object during;
    const gk_tracing_fields *now = gk_tracing_context_fields(context);
    gk_tracing_fields fields = {.size = sizeof fields,
                                .forward_metadata = gk_value_object(&before),
                                .flat_parameters = gk_value_int(1)};
    ASSERT_OK(gk_tracing_context_update(context, GK_TRACING_FORWARD_METADATA, &fields, NULL));

    gk_scope scope;
    fields.forward_metadata = gk_value_object(&during);
    ASSERT_OK(gk_tracing_enter_patch(&scope, GK_TRACING_FORWARD_METADATA, &fields, NULL));
    cr_assert_eq(now->forward_metadata.as.pointer, &during);
    cr_assert_eq(now->flat_parameters.kind, GK_VALUE_NONE);
    ASSERT_OK(gk_tracing_context_update(context, GK_TRACING_FLAT_PARAMETERS, &fields, NULL));
    gk_scope_exit(&scope, GK_ERR_HOST, NULL);

    cr_assert_eq(now->forward_metadata.as.pointer, &before);
    cr_assert_eq(now->flat_parameters.as.integer, 1, "what was not patched is not restored");
    cr_assert(before.references == 1 && during.references == 0);
    cr_assert_eq(gk_tracing_enter_patch(&scope, 1 << 9, &fields, NULL), GK_ERR_ARGUMENT);
}

static gk_status patch_with_text(test_host *faulty, void *fresh, gk_error *err) {
    (void)faulty;
    gk_tracing_fields fields = {.size = sizeof fields,
                                .forward_metadata = gk_value_text("a"),
                                .flat_parameters = gk_value_text("b")};
    GK_SCOPE(patch, err);
    gk_status status = gk_tracing_enter_patch(
        patch, GK_TRACING_FORWARD_METADATA | GK_TRACING_FLAT_PARAMETERS, &fields, err);
    cr_assert_eq(gk_tracing_context_fields(fresh)->forward_metadata.kind,
                 status == GK_OK ? GK_VALUE_TEXT : GK_VALUE_NONE);
    return status;
}

Test(tracing_context, is_unchanged_by_a_patch_that_cannot_allocate) {
    trace_with_each_allocation_failing(patch_with_text);
}

Test(output_strides, a_scope_installs_a_fresh_list_and_restores_the_old) {
    GK_SCOPE(outer, NULL);
    gk_output_strides *first = NULL;
    ASSERT_OK(gk_tracing_enter_output_strides(outer, &first, NULL));
    ASSERT_OK(gk_output_strides_append_unknown(first, NULL));
    gk_scope inner;
    gk_output_strides *second = NULL;
    ASSERT_OK(gk_tracing_enter_output_strides(&inner, &second, NULL));
    cr_assert_eq(gk_tracing_output_strides(), second);
    cr_assert_eq(gk_output_strides_count(second), 0);
    gk_scope_exit(&inner, GK_ERR_HOST, NULL);
    cr_assert_eq(gk_tracing_output_strides(), first);
    cr_assert_eq(gk_output_strides_count(first), 1);
}

Test(output_strides, are_none_without_a_context) {
    GK_SCOPE(none, NULL);
    GK_SCOPE(scope, NULL);
    gk_tracing_context_enter(none, NULL);
    gk_output_strides *list = (gk_output_strides *)&host;
    ASSERT_OK(gk_tracing_enter_output_strides(scope, &list, NULL));
    cr_assert_null(list);
}

static gk_status report_strides(test_host *faulty, void *fresh, gk_error *err) {
    (void)faulty;
    (void)fresh;
    GK_SCOPE(scope, err);
    gk_output_strides *list = NULL;
    RETURN_IF_FAILED(gk_tracing_enter_output_strides(scope, &list, err));
    RETURN_IF_FAILED(gk_output_strides_append(list, (const int64_t[]){12, 1}, 2, err));
    RETURN_IF_FAILED(gk_output_strides_append_unknown(list, err));
    RETURN_IF_FAILED(gk_output_strides_append(list, NULL, 0, err));
    size_t rank = 0;
    cr_assert(gk_output_strides_get(list, 0, &rank)[0] == 12 && rank == 2);
    cr_assert_null(gk_output_strides_get(list, 1, &rank));
    cr_assert(gk_output_strides_get(list, 2, &rank) && rank == 0);
    cr_assert_null(gk_output_strides_get(list, 3, &rank));
    return GK_OK;
}

Test(output_strides, tell_a_scalar_from_unknown_and_survive_failed_allocations) {
    trace_with_each_allocation_failing(report_strides);
}

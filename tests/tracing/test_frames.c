#include "tests/tracing/fixture.h"

TestSuite(user_stack, .init = open_fixture, .fini = close_fixture);

static gk_status fail(void) {
    return gk_error_set(&error, GK_ERR_HOST, "tracing failed");
}

static void assert_error_at(gk_error_origin origin, uint32_t lines) {
    cr_assert_eq(error.origin, origin);
    cr_assert_eq(lines_of(error.user_stack), lines);
}

Test(user_stack, is_the_frames_and_then_the_location_at_that_moment) {
    GK_SCOPE(outer, NULL);
    GK_SCOPE(inner, NULL);
    enter_line(outer, 1);
    enter_line(inner, 2);
    cr_assert_eq(current_lines(), 12);
    set_line(3);
    gk_traceback *earlier = gk_tracing_user_stack();
    set_line(4);
    cr_assert_eq(current_lines(), 124);
    cr_assert_eq(lines_of(earlier), 123);
    gk_traceback_release(earlier);
    ASSERT_OK(gk_tracing_set_location(NULL, NULL));
    cr_assert_eq(current_lines(), 12);
}

Test(user_stack, keeps_a_locations_columns) {
    gk_frame location = {sizeof location, "a.lua", "f", 5, 8, 20};
    ASSERT_OK(gk_tracing_set_location(&location, NULL));
    gk_traceback *stack = gk_tracing_user_stack();
    cr_assert_eq(gk_traceback_frame(stack)->column_begin, 8);
    cr_assert_eq(gk_traceback_frame(stack)->column_end, 20);
    gk_traceback_release(stack);
}

Test(user_stack, is_empty_and_cannot_change_without_a_context) {
    set_line(1);
    GK_SCOPE(none, NULL);
    gk_tracing_context_enter(none, NULL);
    cr_assert_null(gk_tracing_user_stack());
    gk_frame frame = gk_frame_at("a", 1, "f");
    cr_assert_eq(gk_tracing_set_location(&frame, NULL), GK_ERR_STATE);
    gk_scope scope;
    cr_assert_eq(gk_tracing_enter_clear_frames(&scope, NULL), GK_ERR_STATE);
    cr_assert_eq(gk_scope_exit(&scope, gk_tracing_enter_frame(&scope, &frame, &error), &error),
                 GK_ERR_STATE);
    cr_assert(strstr(error.message, "no tracing context"));
}

Test(user_stack, a_frame_scope_clears_the_location_and_restores_it) {
    set_line(1);
    gk_scope scope;
    enter_line(&scope, 2);
    cr_assert_eq(current_lines(), 2);
    set_line(3);
    ASSERT_OK(gk_scope_exit(&scope, GK_OK, &error));
    cr_assert_eq(current_lines(), 1);
    cr_assert_eq(error.origin, GK_ORIGIN_UNSET);

    ASSERT_OK(gk_tracing_enter_frame(&scope, NULL, NULL));
    cr_assert_eq(current_lines(), 0);
    cr_assert_eq(gk_scope_exit(&scope, GK_ERR_HOST, NULL), GK_ERR_HOST);
    cr_assert_eq(current_lines(), 1);
    set_line(4);
    gk_scope_exit(&scope, GK_OK, NULL);
    cr_assert_eq(current_lines(), 4, "a second exit does nothing");
}

Test(user_stack, a_clear_scope_hides_frames_and_location) {
    GK_SCOPE(frame, NULL);
    enter_line(frame, 1);
    set_line(2);
    gk_scope clear;
    ASSERT_OK(gk_tracing_enter_clear_frames(&clear, NULL));
    cr_assert_eq(current_lines(), 0);
    set_line(3);
    cr_assert_eq(current_lines(), 3);
    gk_scope_exit(&clear, GK_OK, NULL);
    cr_assert_eq(current_lines(), 12);
    set_line(4);
    cr_assert_eq(current_lines(), 14);
}

Test(user_stack, an_error_gets_the_stack_of_the_innermost_scope_that_it_leaves) {
    gk_scope outer;
    gk_scope inner;
    enter_line(&outer, 1);
    enter_line(&inner, 2);
    set_line(3);
    cr_assert_eq(gk_scope_exit(&outer, gk_scope_exit(&inner, fail(), &error), &error), GK_ERR_HOST);
    assert_error_at(GK_ORIGIN_KNOWN, 123);
    cr_assert_eq(current_lines(), 0);
}

Test(user_stack, an_error_gets_it_from_a_tracing_scope_unless_that_is_null) {
    gk_scope scope;
    set_line(5);
    gk_tracing_context_enter(&scope, NULL);
    gk_scope_exit(&scope, fail(), &error);
    assert_error_at(GK_ORIGIN_UNSET, 0);
    gk_tracing_context_enter(&scope, context);
    gk_scope_exit(&scope, fail(), &error);
    assert_error_at(GK_ORIGIN_KNOWN, 5);
}

Test(user_stack, an_error_keeps_an_empty_one) {
    gk_scope scope;
    ASSERT_OK(gk_tracing_enter_frame(&scope, NULL, NULL));
    gk_status status = gk_scope_exit(&scope, fail(), &error);
    enter_line(&scope, 1);
    gk_scope_exit(&scope, status, &error);
    assert_error_at(GK_ORIGIN_KNOWN, 0);
}

Test(user_stack, an_error_that_leaves_a_clear_scope_has_none_for_good) {
    gk_scope frame;
    gk_scope clear;
    enter_line(&frame, 1);
    ASSERT_OK(gk_tracing_enter_clear_frames(&clear, NULL));
    gk_scope_exit(&frame, gk_scope_exit(&clear, fail(), &error), &error);
    assert_error_at(GK_ORIGIN_HIDDEN, 0);
}

Test(user_stack, an_error_keeps_one_that_it_got_inside_a_clear_scope) {
    gk_scope clear;
    gk_scope frame;
    ASSERT_OK(gk_tracing_enter_clear_frames(&clear, NULL));
    enter_line(&frame, 2);
    gk_scope_exit(&clear, gk_scope_exit(&frame, fail(), &error), &error);
    assert_error_at(GK_ORIGIN_KNOWN, 2);
}

static gk_status return_early(void) {
    GK_SCOPE(frame, &error);
    enter_line(frame, 7);
    return fail();
}

Test(user_stack, a_block_scope_is_exited_by_a_return) {
    cr_assert_eq(return_early(), GK_ERR_HOST);
    assert_error_at(GK_ORIGIN_KNOWN, 7);
    cr_assert_eq(current_lines(), 0);
}

static gk_status move_about(test_host *faulty, void *fresh, gk_error *err) {
    (void)faulty;
    (void)fresh;
    gk_frame call = gk_frame_at("a.lua", 1, "f");
    gk_frame location = gk_frame_at("b.lua", 2, "g");
    GK_SCOPE(frame, err);
    gk_status status = gk_tracing_enter_frame(frame, &call, err);
    cr_assert_eq(current_lines(), status == GK_OK ? 1 : 0);
    RETURN_IF_FAILED(status);
    status = gk_tracing_set_location(&location, err);
    cr_assert_eq(current_lines(), status == GK_OK ? 12 : 1);
    return status;
}

Test(user_stack, is_unchanged_by_a_failed_allocation) {
    trace_with_each_allocation_failing(move_about);
}

#include <guardkit/traceback.h>

#include "tests/support/test_host.h"

static test_host host;

static void open_host(void) {
    test_host_open(&host);
}

static void close_host(void) {
    test_host_close(&host);
}

TestSuite(traceback, .init = open_host, .fini = close_host);
TestSuite(native_stack, .init = open_host, .fini = close_host);

/* Takes over `parent`. */
static gk_traceback *push(gk_traceback *parent, const char *file, uint32_t line,
                          const char *function) {
    gk_frame frame = gk_frame_at(file, line, function);
    gk_traceback *traceback = NULL;
    ASSERT_OK(gk_traceback_push(host.runtime, parent, &frame, &traceback, NULL));
    gk_traceback_release(parent);
    return traceback;
}

static void assert_formats(const gk_traceback *traceback, size_t limit, const char *expected) {
    size_t length = strlen(expected);
    for (size_t capacity = 1; capacity <= length + 2; capacity++) {
        char text[128];
        memset(text, '#', sizeof text);
        cr_assert_eq(gk_traceback_format(traceback, limit, text, capacity), length);
        cr_assert_eq(strlen(text), capacity > length ? length : capacity - 1);
        cr_assert_eq(strncmp(text, expected, capacity - 1), 0, "%s", text);
        cr_assert_eq(text[capacity], '#');
    }
}

Test(traceback, null_is_empty) {
    cr_assert_eq(gk_traceback_depth(NULL), 0);
    cr_assert_null(gk_traceback_frame(NULL));
    cr_assert_null(gk_traceback_parent(NULL));
    cr_assert_null(gk_traceback_retain(NULL));
    assert_formats(NULL, SIZE_MAX, "");
}

Test(traceback, equal_frames_are_one_pointer_and_text_is_copied) {
    char file[] = "a.lua";
    gk_traceback *first = push(push(NULL, file, 1, "f"), "b.lua", 2, "g");
    file[0] = 'z';
    gk_traceback *second = push(push(NULL, "a.lua", 1, "f"), "b.lua", 2, "g");
    gk_traceback *other = push(push(NULL, "a.lua", 9, "f"), "b.lua", 2, "g");
    cr_assert_eq(first, second);
    cr_assert_neq(first, other);
    cr_assert_eq(gk_traceback_depth(first), 2);
    cr_assert_str_eq(gk_traceback_frame(gk_traceback_parent(first))->file, "a.lua");
    gk_traceback_release(first);
    gk_traceback_release(second);
    gk_traceback_release(other);
}

Test(traceback, prints_the_innermost_frames_outermost_first_into_any_buffer) {
    gk_traceback *stack =
        push(push(push(NULL, "a.lua", 1, NULL), "b.lua", 22, "f"), "c.lua", 3, "g");
    assert_formats(stack, SIZE_MAX, "  a.lua:1\n  b.lua:22 in f\n  c.lua:3 in g\n");
    assert_formats(stack, 2, "  b.lua:22 in f\n  c.lua:3 in g\n");
    assert_formats(stack, 0, "");
    gk_traceback_release(stack);
}

Test(traceback, prints_no_control_characters) {
    gk_traceback *stack = push(NULL, "a\n\x1b[2J", 1, "f\r");
    assert_formats(stack, SIZE_MAX, "  a??[2J:1 in f?\n");
    gk_traceback_release(stack);
}

Test(traceback, a_deep_one_is_printed_and_released) {
    enum { DEPTH = 200000 };
    gk_traceback *stack = NULL;
    gk_frame frame = gk_frame_at("a", 1, NULL);
    for (size_t i = 0; i < DEPTH; i++) {
        gk_traceback *parent = stack;
        if (gk_traceback_push(host.runtime, parent, &frame, &stack, NULL) == GK_OK) {
            gk_traceback_release(parent);
        }
    }
    cr_assert_eq(gk_traceback_format(stack, SIZE_MAX, NULL, 0), DEPTH * strlen("  a:1\n"));
    gk_traceback_release(stack);
    cr_assert_eq(host.live_blocks, 1);
}

Test(traceback, refuses_a_parent_of_another_runtime) {
    test_host other;
    test_host_open(&other);
    gk_traceback *parent = push(NULL, "a", 1, "f");
    gk_traceback *stack = NULL;
    cr_assert_eq(gk_traceback_push(other.runtime, parent, gk_traceback_frame(parent), &stack, NULL),
                 GK_ERR_ARGUMENT);
    gk_traceback_release(parent);
    test_host_close(&other);
}

Test(traceback, is_released_with_the_error_that_holds_it) {
    gk_error err = {GK_ERR_HOST, GK_ORIGIN_KNOWN, push(NULL, "a", 1, "f"), "first"};
    gk_error_set(&err, GK_ERR_STATE, "after %s", err.message);
    cr_assert_str_eq(err.message, "after first");
    cr_assert_eq(err.origin, GK_ORIGIN_UNSET);
    cr_assert_eq(host.live_blocks, 1);
}

/* Returns the address that it returns to. */
__attribute__((noinline)) static void *capture_here(size_t skip, gk_native_stack **out) {
    ASSERT_OK(gk_native_stack_capture(host.runtime, skip, out, NULL));
    return __builtin_return_address(0);
}

Test(native_stack, starts_at_the_caller_less_the_skipped_frames) {
    for (size_t skip = 0; skip <= 1; skip++) {
        gk_native_stack *stack = NULL;
        void *caller = capture_here(skip, &stack);
        size_t count = 0;
        void *const *addresses = gk_native_stack_addresses(stack, &count);
        cr_assert_gt(count, 1);
        cr_assert_eq(addresses[1 - skip], caller);
        gk_native_stack_release(stack);
    }
}

Test(native_stack, skipping_everything_leaves_it_empty) {
    gk_native_stack *stack = NULL;
    capture_here(SIZE_MAX, &stack);
    gk_traceback *frames = NULL;
    ASSERT_OK(gk_native_stack_symbolize(stack, &frames, NULL));
    cr_assert_null(frames);
    gk_native_stack_release(stack);
}

Test(native_stack, that_was_never_captured_is_empty) {
    size_t count = 1;
    cr_assert_null(gk_native_stack_addresses(NULL, &count));
    cr_assert_eq(count, 0);
    gk_traceback *frames = (gk_traceback *)&host;
    ASSERT_OK(gk_native_stack_symbolize(NULL, &frames, NULL));
    cr_assert_null(frames);
}

Test(native_stack, is_symbolized_on_demand) {
    gk_native_stack *stack = NULL;
    capture_here(0, &stack);
    gk_traceback *frames = NULL;
    ASSERT_OK(gk_native_stack_symbolize(stack, &frames, NULL));
    const gk_frame *innermost = gk_traceback_frame(frames);
    if (innermost->line == 0) { /* A build without debug information or libbacktrace. */
        cr_assert(strstr(innermost->file, "test_base"), "%s", innermost->file);
    } else {
        cr_assert(strstr(innermost->file, "test_traceback.c"), "%s", innermost->file);
        cr_assert_str_eq(innermost->function, "capture_here");
    }
    gk_traceback_release(frames);
    gk_native_stack_release(stack);
}

static gk_status capture_and_symbolize(test_host *faulty, void *context, gk_error *err) {
    (void)context;
    gk_native_stack *stack = NULL;
    gk_traceback *frames = NULL;
    gk_status status = gk_native_stack_capture(faulty->runtime, 0, &stack, err);
    if (status == GK_OK) {
        status = gk_native_stack_symbolize(stack, &frames, err);
    }
    cr_assert_eq(frames != NULL, status == GK_OK);
    gk_traceback_release(frames);
    gk_native_stack_release(stack);
    return status;
}

Test(native_stack, survives_every_failed_allocation) {
    test_each_allocation_failing(capture_and_symbolize, NULL);
}

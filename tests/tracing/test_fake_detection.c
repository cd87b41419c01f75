#include <guardkit/fake_detection.h>

#include "tests/tracing/fixture.h"

static gk_fake_mode *mode_a;
static gk_fake_mode *mode_b;

/* Its allocation stack is far longer than a message. */
static gk_fake_mode *make_mode(const char *innermost_function) {
    gk_fake_mode_options options = {.size = sizeof options};
    for (uint32_t line = 100; line > 0; line--) {
        gk_frame frame = gk_frame_at("modes.lua", line, line == 1 ? innermost_function : "outer");
        gk_traceback *parent = options.allocated_at;
        ASSERT_OK(gk_traceback_push(host.runtime, parent, &frame, &options.allocated_at, NULL));
        gk_traceback_release(parent);
    }
    gk_fake_mode *mode = NULL;
    ASSERT_OK(gk_fake_mode_create(host.runtime, &options, &mode, NULL));
    gk_traceback_release(options.allocated_at);
    return mode;
}

static void open_modes(void) {
    open_fixture();
    mode_a = make_mode("make_a");
    mode_b = make_mode("make_b");
}

static void close_modes(void) {
    gk_fake_mode_release(mode_a);
    gk_fake_mode_release(mode_b);
    close_fixture();
}

TestSuite(fake_detection, .init = open_modes, .fini = close_modes);

/* Inputs are text: a and b are fake, - is real, brackets nest, braces wrap, and ! fails. */
static gk_status flatten_text(void *inputs, gk_leaves *leaves, gk_error *err) {
    bool is_wrapped = false;
    for (const char *c = inputs; *c; c++) {
        if (*c == '!') {
            return gk_error_set(err, GK_ERR_HOST, "cannot flatten");
        }
        if (strchr("ab-{", *c)) {
            gk_fake_mode *mode = *c == 'a' ? mode_a : *c == 'b' ? mode_b : NULL;
            (is_wrapped ? gk_leaves_add_wrapped : gk_leaves_add)(leaves, mode);
        }
        is_wrapped = *c == '{' || (is_wrapped && *c != '}');
    }
    return GK_OK;
}

static gk_status detect(char *inputs, bool is_strict, const gk_fake_mode *expected) {
    gk_fake_search search = {sizeof search, flatten_text, inputs, is_strict};
    gk_fake_mode *found = NULL;
    gk_status status = gk_fake_mode_detect(&search, &found, &error);
    cr_assert_eq(found, expected);
    gk_fake_mode_release(found);
    return status;
}

static void assert_conflict(char *inputs, const char *origins) {
    cr_assert_eq(detect(inputs, true, NULL), GK_ERR_STATE);
    cr_assert(strstr(error.message, origins), "%s", error.message);
}

static void set_context_mode(gk_fake_mode *mode) {
    gk_tracing_fields fields = {.size = sizeof fields, .fake_mode = mode};
    ASSERT_OK(gk_tracing_context_update(context, GK_TRACING_FAKE_MODE, &fields, NULL));
}

Test(fake_detection, finds_none_among_real_inputs) {
    ASSERT_OK(detect("-[-]{--}", false, NULL));
    gk_fake_mode *found = mode_a;
    ASSERT_OK(gk_fake_mode_detect(NULL, &found, NULL));
    cr_assert_null(found);
}

Test(fake_detection, finds_the_mode_of_nested_and_wrapped_inputs) {
    ASSERT_OK(detect("-[[-a]a]", false, mode_a));
    ASSERT_OK(detect("-{-b}", false, mode_b));
}

Test(fake_detection, finds_a_mode_on_the_stack_until_its_scope_is_exited) {
    gk_scope scope;
    gk_mode_stack_enter(&scope, mode_a);
    ASSERT_OK(detect("", false, mode_a));
    gk_scope_exit(&scope, GK_OK, NULL);
    ASSERT_OK(detect("", false, NULL));
}

Test(fake_detection, a_conflict_gives_leaf_positions_and_both_allocation_stacks) {
    assert_conflict("-[a-][[b]]b",
                    "fake tensor input 1 doesn't match the one from fake tensor input 3");
    const char *first = strstr(error.message, "modes.lua:1 in make_a");
    cr_assert(first && strstr(first, "modes.lua:1 in make_b"), "%s", error.message);
    assert_conflict("{aa}{-ab}",
                    "subclass input 0 0 doesn't match the one from subclass input 1 1");
}

Test(fake_detection, a_conflict_counts_depth_among_all_modes_from_the_innermost) {
    gk_fake_mode *stack[] = {mode_b, NULL, mode_a, NULL};
    gk_scope scopes[4];
    for (size_t i = 0; i < 4; i++) {
        gk_mode_stack_enter(&scopes[i], stack[i]);
    }
    assert_conflict("b", "active fake mode 1 doesn't match the one from active fake mode 3");
    const gk_fake_mode *active_after_exit[] = {NULL, mode_b, mode_b, mode_a};
    for (size_t i = 4; i-- > 0;) {
        gk_scope_exit(&scopes[i], GK_OK, NULL);
        cr_assert_eq(gk_fake_mode_active(), active_after_exit[i]);
    }
}

Test(fake_detection, the_contexts_mode_wins_unchecked_unless_strict) {
    set_context_mode(mode_a);
    ASSERT_OK(detect("b!", false, mode_a));
    ASSERT_OK(detect("a", true, mode_a));
    assert_conflict("b", "tracing context 0 doesn't match the one from fake tensor input 0");
}

Test(fake_detection, the_active_mode_is_only_ever_the_stacks) {
    set_context_mode(mode_a);
    cr_assert_null(gk_fake_mode_active());
}

Test(fake_detection, a_failure_to_flatten_reaches_the_caller) {
    cr_assert_eq(detect("a!", false, NULL), GK_ERR_HOST);
    cr_assert_str_eq(error.message, "cannot flatten");
}

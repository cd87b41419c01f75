#include <guardkit/builder.h>

#include "tests/tracing/fixture.h"

static gk_source *source;

static gk_status require_present(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require_present(builder, gk_guard_source(guard), err);
}

static const gk_guard_type present = {
    .size = sizeof present, .name = "PRESENT", .create = require_present};
static const gk_source_spec scope_spec = {
    .size = sizeof scope_spec, .type = &gk_source_type_scope, .name = "x"};

static void open_with_source(void) {
    open_fixture();
    ASSERT_OK(gk_source_create(host.runtime, &scope_spec, &source, NULL));
}

static void close_with_source(void) {
    gk_source_release(source);
    close_fixture();
}

TestSuite(add_guard, .init = open_with_source, .fini = close_with_source);

static void add_numbered(int64_t number) {
    gk_value argument = gk_value_int(number);
    ASSERT_OK(gk_tracing_guard(source, &present, &argument, 1, NULL));
}

static gk_guard *make_numbered(int64_t number, gk_traceback *user_stack) {
    gk_value argument = gk_value_int(number);
    gk_guard_spec spec = {.size = sizeof spec,
                          .source = source,
                          .type = &present,
                          .args = &argument,
                          .arg_count = 1,
                          .user_stack = user_stack};
    gk_guard *guard = NULL;
    ASSERT_OK(gk_guard_create(&spec, &guard, NULL));
    return guard;
}

static size_t member_count(void) {
    return gk_guard_set_size(gk_tracing_context_guard_set(context));
}

static gk_guard *member(size_t index) {
    size_t cursor = 0;
    gk_guard *guard = NULL;
    for (size_t i = 0; i <= index; i++) {
        guard = gk_guard_set_next(gk_tracing_context_guard_set(context), &cursor);
    }
    return guard;
}

static uint32_t member_lines(size_t index) {
    return lines_of(gk_guard_user_stack(member(index)));
}

static void capture_native_stacks(gk_tracing_context *target) {
    gk_tracing_fields fields = {.size = sizeof fields, .captures_native_stacks = true};
    ASSERT_OK(gk_tracing_context_update(target, GK_TRACING_CAPTURES_NATIVE_STACKS, &fields, NULL));
}

Test(add_guard, gives_it_the_user_stack_and_by_default_no_native_one) {
    GK_SCOPE(frame, NULL);
    enter_line(frame, 1);
    set_line(2);
    add_numbered(0);
    cr_assert_eq(member_lines(0), 12);
    cr_assert_null(gk_guard_native_stack(member(0)));
}

Test(add_guard, does_nothing_for_an_equal_one) {
    add_numbered(0);
    set_line(2);
    gk_guard *repeat = make_numbered(0, NULL);
    ASSERT_OK(gk_tracing_add_guard(repeat, 0, NULL));
    cr_assert_eq(member_count(), 1);
    cr_assert_eq(member_lines(0), 0);
    cr_assert_null(gk_guard_user_stack(repeat));
    gk_guard_release(repeat);
}

Test(add_guard, in_bulk_fills_only_the_stacks_that_are_unset) {
    set_line(1);
    add_numbered(0);
    gk_guard_set *sets[2];
    for (int64_t i = 0; i < 2; i++) {
        gk_guard *guard = make_numbered(i + 1, i == 0 ? gk_guard_user_stack(member(0)) : NULL);
        ASSERT_OK(gk_guard_set_create(host.runtime, &sets[i], NULL));
        ASSERT_OK(gk_guard_set_add(sets[i], guard, NULL));
        gk_guard_release(guard);
    }
    set_line(2);
    ASSERT_OK(gk_tracing_add_guards((const gk_guard_set *const *)sets, 2, 0, NULL));
    cr_assert_eq(member_count(), 3);
    cr_assert_eq(member_lines(1), 1);
    cr_assert_eq(member_lines(2), 2);
    gk_guard_set_destroy(sets[0]);
    gk_guard_set_destroy(sets[1]);
}

/* Returns the address that it returns to. */
__attribute__((noinline)) static void *add_here(size_t skip) {
    gk_guard *guard = make_numbered((int64_t)skip, NULL);
    ASSERT_OK(gk_tracing_add_guard(guard, skip, NULL));
    gk_guard_release(guard);
    return __builtin_return_address(0);
}

Test(add_guard, captures_a_native_stack_without_library_or_skipped_frames) {
    capture_native_stacks(context);
    for (size_t skip = 0; skip <= 1; skip++) {
        void *caller = add_here(skip);
        size_t count = 0;
        void *const *addresses =
            gk_native_stack_addresses(gk_guard_native_stack(member(skip)), &count);
        cr_assert_gt(count, 1);
        cr_assert_eq(addresses[1 - skip], caller);
    }
}

Test(add_guard, is_skipped_until_the_outermost_skip_scope_is_exited) {
    gk_scope scopes[2];
    ASSERT_OK(gk_tracing_enter_skip_install(&scopes[0], NULL));
    ASSERT_OK(gk_tracing_enter_skip_install(&scopes[1], NULL));
    for (size_t depth = 2; depth > 0; depth--) {
        add_numbered(0);
        cr_assert_eq(member_count(), 0);
        gk_scope_exit(&scopes[depth - 1], GK_OK, NULL);
    }
    add_numbered(0);
    cr_assert_eq(member_count(), 1);
}

Test(add_guard, fails_without_a_context) {
    GK_SCOPE(none, NULL);
    gk_tracing_context_enter(none, NULL);
    cr_assert_eq(gk_tracing_guard(source, &present, NULL, 0, NULL), GK_ERR_STATE);
}

static gk_status add_some(test_host *faulty, void *fresh, gk_error *err) {
    capture_native_stacks(fresh);
    gk_source *guarded = NULL;
    gk_status status = gk_source_create(faulty->runtime, &scope_spec, &guarded, err);
    for (size_t i = 0; status == GK_OK && i < 3; i++) {
        gk_value argument = gk_value_int((int64_t)i);
        status = gk_tracing_guard(guarded, &present, &argument, 1, err);
        cr_assert_eq(gk_guard_set_size(gk_tracing_context_guard_set(fresh)), i + (status == GK_OK));
    }
    gk_source_release(guarded);
    return status;
}

Test(add_guard, adds_nothing_when_an_allocation_fails) {
    trace_with_each_allocation_failing(add_some);
}

#include "tests/tracing/fixture.h"

test_host host;
gk_tracing_context *context;
gk_error error;

static gk_scope context_scope;

void open_fixture(void) {
    test_host_open(&host);
    ASSERT_OK(gk_tracing_context_create(host.runtime, NULL, &context, NULL));
    gk_tracing_context_enter(&context_scope, context);
}

void close_fixture(void) {
    gk_error_clear(&error);
    ASSERT_OK(gk_scope_exit(&context_scope, GK_OK, NULL));
    gk_tracing_context_destroy(context);
    test_host_close(&host);
}

void enter_line(gk_scope *scope, uint32_t line) {
    gk_frame frame = gk_frame_at("user.lua", line, "f");
    ASSERT_OK(gk_tracing_enter_frame(scope, &frame, NULL));
}

void set_line(uint32_t line) {
    gk_frame frame = gk_frame_at("user.lua", line, "f");
    ASSERT_OK(gk_tracing_set_location(&frame, NULL));
}

uint32_t lines_of(const gk_traceback *stack) {
    uint32_t lines = 0;
    for (uint32_t place = 1; stack; stack = gk_traceback_parent(stack), place *= 10) {
        lines += place * gk_traceback_frame(stack)->line;
    }
    return lines;
}

uint32_t current_lines(void) {
    gk_traceback *stack = gk_tracing_user_stack();
    uint32_t lines = lines_of(stack);
    gk_traceback_release(stack);
    return lines;
}

static gk_status trace(test_host *faulty, void *scenario, gk_error *err) {
    gk_tracing_context *fresh = NULL;
    RETURN_IF_FAILED(gk_tracing_context_create(faulty->runtime, NULL, &fresh, err));
    gk_scope scope;
    gk_tracing_context_enter(&scope, fresh);
    gk_status status = gk_scope_exit(&scope, (*(test_scenario *)scenario)(faulty, fresh, err), err);
    gk_tracing_context_destroy(fresh);
    return status;
}

void trace_with_each_allocation_failing(test_scenario scenario) {
    test_each_allocation_failing(trace, &scenario);
}

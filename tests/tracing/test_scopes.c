/* Scopes that are exited in the wrong order, or on the wrong thread. */
#include "tests/tracing/fixture.h"

#include <guardkit/guardkit.h>

#include <pthread.h>
#include <string.h>

TestSuite(scopes, .init = open_fixture, .fini = close_fixture);

enum { KIND_COUNT = 7 };

static void enter(gk_scope *scope, size_t kind) {
    gk_output_strides *strides = NULL;
    switch (kind) {
    case 0:
        gk_tracing_context_enter(scope, context);
        break;
    case 1:
        gk_compile_context_enter(scope, NULL);
        break;
    case 2:
        enter_line(scope, 1);
        break;
    case 3:
        ASSERT_OK(gk_tracing_enter_patch(scope, GK_TRACING_FAKE_MODE, NULL, NULL));
        break;
    case 4:
        ASSERT_OK(gk_tracing_enter_skip_install(scope, NULL));
        break;
    case 5:
        ASSERT_OK(gk_tracing_enter_output_strides(scope, &strides, NULL));
        break;
    default:
        gk_mode_stack_enter(scope, NULL);
    }
}

Test(scopes, an_outer_scope_waits_for_an_inner_one_of_its_kind) {
    for (size_t i = 0; i < (size_t)KIND_COUNT * KIND_COUNT; i++) {
        gk_scope outer, inner;
        enter(&outer, i / KIND_COUNT);
        enter(&inner, i % KIND_COUNT);
        bool is_refused = i / KIND_COUNT == i % KIND_COUNT;
        cr_assert_eq(gk_scope_exit(&outer, GK_OK, &error), is_refused ? GK_ERR_STATE : GK_OK);
        cr_assert_eq(strstr(error.message, "out of order") != NULL, is_refused);
        gk_error_clear(&error);
        ASSERT_OK(gk_scope_exit(&inner, GK_OK, NULL));
        ASSERT_OK(gk_scope_exit(&outer, GK_OK, NULL));
        cr_assert_eq(gk_tracing_context_current(), context);
        cr_assert_eq(current_lines(), 0);
        cr_assert_null(gk_tracing_output_strides());
        cr_assert_not(gk_guards_context_skips_install(gk_tracing_context_guards(context)));
    }
}

static void *exit_scope(void *scope) {
    gk_scope_exit(scope, GK_OK, &error);
    return NULL;
}

Test(scopes, another_thread_cannot_exit_a_scope) {
    gk_scope scope;
    pthread_t thread;
    enter_line(&scope, 3);
    cr_assert_eq(pthread_create(&thread, NULL, exit_scope, &scope), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    cr_assert(error.status == GK_ERR_STATE && strstr(error.message, "thread"));
    cr_assert_eq(current_lines(), 3);
    ASSERT_OK(gk_scope_exit(&scope, GK_OK, NULL));
}

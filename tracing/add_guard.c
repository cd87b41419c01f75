/* Adding guards to the current context. A guard gets its stacks only once it is a member, so a
 * repeat or a failure leaves it as it was. */
#include "base/native_stack.h"
#include "guards/guard.h"
#include "guards/guard_set.h"
#include "tracing/context.h"

/* The host's call: where it returns to, how many of its frames to skip, and what it adds. */
typedef struct addition {
    const void *return_address;
    size_t skip;
    gk_guard *guard; /* NULL to add `sets`. */
    const gk_guard_set *const *sets;
    size_t set_count;
} addition;

static gk_status add(addition call, gk_error *err) {
    gk_tracing_context *context = gk_tracing_find_context(err);
    if (!context) {
        return GK_ERR_STATE;
    }
    if (gk_guards_context_skips_install(context->guards)) {
        return GK_OK;
    }
    gk_guard_set *set = gk_guards_context_set(context->guards);
    gk_native_stack *native_stack = NULL;
    gk_status status = GK_OK;
    if (context->fields.captures_native_stacks &&
        !(call.guard && gk_guard_set_find(set, call.guard))) {
        status = gk_native_stack_capture_from(context->runtime, call.return_address, call.skip,
                                              &native_stack, err);
    }
    size_t first_added = set->length;
    if (status == GK_OK) {
        status = call.guard ? gk_guard_set_add(set, call.guard, err)
                            : gk_guard_set_add_all(set, call.sets, call.set_count, err);
    }
    for (size_t cursor = first_added; cursor < set->length;) {
        gk_guard_fill_stacks(gk_guard_set_next(set, &cursor), context->user_stack, native_stack);
    }
    gk_native_stack_release(native_stack);
    return status;
}

/* The entry points are never inlined, so that their return addresses are the host's. */

__attribute__((noinline)) gk_status gk_tracing_guard(gk_source *source, const gk_guard_type *type,
                                                     const gk_value *args, size_t arg_count,
                                                     gk_error *err) {
    gk_guard_spec spec = {
        .size = sizeof spec, .source = source, .type = type, .args = args, .arg_count = arg_count};
    addition call = {.return_address = __builtin_return_address(0)};
    gk_status status = gk_guard_create(&spec, &call.guard, err);
    if (status == GK_OK) {
        status = add(call, err);
        gk_guard_release(call.guard);
    }
    return status;
}

__attribute__((noinline)) gk_status gk_tracing_add_guard(gk_guard *guard, size_t skip,
                                                         gk_error *err) {
    if (!guard) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the guard is NULL");
    }
    return add((addition){__builtin_return_address(0), skip, guard, NULL, 0}, err);
}

__attribute__((noinline)) gk_status
gk_tracing_add_guards(const gk_guard_set *const *sets, size_t count, size_t skip, gk_error *err) {
    return add((addition){__builtin_return_address(0), skip, NULL, sets, count}, err);
}

static gk_status leave_skip_install(const gk_scope *scope, gk_status status, gk_error *err) {
    (void)err;
    gk_guards_context_skip_install(scope->context, scope->saved[0] != NULL);
    return status;
}

gk_status gk_tracing_enter_skip_install(gk_scope *scope, gk_error *err) {
    scope->leave = NULL;
    gk_tracing_context *context = gk_tracing_find_context(err);
    if (!context) {
        return GK_ERR_STATE;
    }
    bool was_skipping = gk_guards_context_skip_install(context->guards, true);
    gk_scope_enter(scope, GK_SCOPE_KIND_SKIP_INSTALL,
                   (gk_scope){leave_skip_install, context->guards, {was_skipping ? scope : NULL}});
    return GK_OK;
}

#include <guardkit/compile_context.h>

#include "base/intern.h"
#include "tracing/scope.h"

struct gk_compile_context {
    gk_runtime *runtime;
    gk_trace_id trace_id;
    const char **shape_guards;
    size_t shape_guard_count;
    size_t shape_guard_capacity;
};

static _Thread_local gk_compile_context *current;

gk_status gk_compile_context_create(gk_runtime *runtime, gk_compile_id id, gk_compile_context **out,
                                    gk_error *err) {
    if (!gk_compile_id_is_none(id)) {
        gk_status status =
            gk_compile_id_make(id.autograd_id, id.frame_id, id.frame_compile_id, &id, err);
        if (status != GK_OK) {
            return status;
        }
    }
    gk_compile_context *context = gk_allocate(runtime, 1, sizeof *context, err);
    if (!context) {
        return GK_ERR_NO_MEMORY;
    }
    context->runtime = runtime;
    context->trace_id.compile_id = id;
    *out = context;
    return GK_OK;
}

void gk_compile_context_destroy(gk_compile_context *context) {
    if (context) {
        for (size_t i = 0; i < context->shape_guard_count; i++) {
            gk_text_release(context->runtime, context->shape_guards[i]);
        }
        gk_free(context->runtime, context->shape_guards);
        gk_free(context->runtime, context);
    }
}

static gk_status leave(const gk_scope *scope, gk_status status, gk_error *err) {
    (void)err;
    current = scope->saved[0];
    return status;
}

void gk_compile_context_enter(gk_scope *scope, gk_compile_context *context) {
    gk_scope_enter(scope, GK_SCOPE_KIND_COMPILE_CONTEXT,
                   (gk_scope){.leave = leave, .saved = {current}});
    current = context;
}

gk_compile_context *gk_compile_context_current(void) {
    return current;
}

gk_status gk_compile_context_require(gk_compile_context **out, gk_error *err) {
    if (!current) {
        return gk_error_set(err, GK_ERR_STATE, "this thread has entered no compile context");
    }
    *out = current;
    return GK_OK;
}

gk_trace_id gk_compile_context_trace_id(const gk_compile_context *context) {
    return context ? context->trace_id : (gk_trace_id){gk_compile_id_none(), 0};
}

void gk_compile_context_set_attempt(gk_compile_context *context, uint32_t attempt) {
    context->trace_id.attempt = attempt;
}

gk_status gk_compile_context_add_shape_guard(gk_compile_context *context, const char *text,
                                             gk_error *err) {
    gk_value kept;
    gk_status status =
        gk_reserve(context->runtime, &context->shape_guards, &context->shape_guard_capacity,
                   context->shape_guard_count + 1, sizeof *context->shape_guards, err);
    if (status == GK_OK) {
        status = gk_value_keep(context->runtime, gk_value_text(text), &kept, err);
    }
    if (status == GK_OK) {
        context->shape_guards[context->shape_guard_count++] = kept.as.text;
    }
    return status;
}

const char *gk_compile_context_shape_guard(const gk_compile_context *context, size_t index) {
    return index < context->shape_guard_count ? context->shape_guards[index] : NULL;
}

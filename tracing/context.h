/* The layout of a tracing context. */
#ifndef GK_TRACING_CONTEXT_H
#define GK_TRACING_CONTEXT_H

#include <guardkit/tracing.h>

#include "tracing/bindings.h"
#include "tracing/scope.h"

struct gk_tracing_context {
    gk_runtime *runtime;
    gk_guards_context *guards;
    gk_module_context modules;
    gk_global_context globals;
    gk_tracing_fields fields;
    gk_traceback *user_stack; /* The frames, and the location if it is set. */
    gk_traceback *frames;     /* Borrowed: `user_stack` or its parent. */
    gk_output_strides *output_strides;
};

/* Give a failure that does not know its origin the context's user stack. */
void gk_tracing_locate_error(const gk_tracing_context *context, gk_status status, gk_error *err);

/* The current context, or NULL with GK_ERR_STATE in `err`. */
gk_tracing_context *gk_tracing_find_context(gk_error *err);

#endif

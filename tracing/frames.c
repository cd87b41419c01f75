/* The user's stack. The context keeps it ready as a traceback, so taking it is one increment. */
#include "tracing/context.h"

gk_traceback *gk_tracing_user_stack(void) {
    const gk_tracing_context *context = gk_tracing_context_current();
    return context ? gk_traceback_retain(context->user_stack) : NULL;
}

static bool needs_origin(gk_status status, const gk_error *err) {
    return status != GK_OK && err && err->origin == GK_ORIGIN_UNSET;
}

void gk_tracing_locate_error(const gk_tracing_context *context, gk_status status, gk_error *err) {
    if (needs_origin(status, err)) {
        err->origin = GK_ORIGIN_KNOWN;
        err->user_stack = gk_traceback_retain(context->user_stack);
    }
}

/* The context's frames, and then `frame` unless it is NULL. */
static gk_status extend_frames(const gk_tracing_context *context, const gk_frame *frame,
                               gk_traceback **out, gk_error *err) {
    if (frame) {
        return gk_traceback_push(context->runtime, context->frames, frame, out, err);
    }
    *out = gk_traceback_retain(context->frames);
    return GK_OK;
}

gk_status gk_tracing_set_location(const gk_frame *location, gk_error *err) {
    gk_tracing_context *context = gk_tracing_find_context(err);
    if (!context) {
        return GK_ERR_STATE;
    }
    gk_traceback *user_stack = NULL;
    gk_status status = extend_frames(context, location, &user_stack, err);
    if (status == GK_OK) {
        gk_traceback_release(context->user_stack);
        context->user_stack = user_stack;
    }
    return status;
}

/* Takes over `frames`. The scope takes over the old stack. */
static void replace_frames(gk_scope *scope, gk_tracing_context *context, gk_traceback *frames) {
    gk_scope_enter(scope, GK_SCOPE_KIND_FRAME,
                   (gk_scope){.context = context, .saved = {context->user_stack, context->frames}});
    context->user_stack = frames;
    context->frames = frames;
}

static void restore_frames(const gk_scope *scope) {
    gk_tracing_context *context = scope->context;
    gk_traceback_release(context->user_stack);
    context->user_stack = scope->saved[0];
    context->frames = scope->saved[1];
}

static gk_status leave_frame(const gk_scope *scope, gk_status status, gk_error *err) {
    gk_tracing_locate_error(scope->context, status, err);
    restore_frames(scope);
    return status;
}

gk_status gk_tracing_enter_frame(gk_scope *scope, const gk_frame *call_site, gk_error *err) {
    scope->leave = NULL;
    gk_tracing_context *context = gk_tracing_find_context(err);
    gk_traceback *frames = NULL;
    gk_status status = context ? extend_frames(context, call_site, &frames, err) : GK_ERR_STATE;
    if (status == GK_OK) {
        replace_frames(scope, context, frames);
        scope->leave = leave_frame;
    }
    return status;
}

static gk_status leave_clear_frames(const gk_scope *scope, gk_status status, gk_error *err) {
    if (needs_origin(status, err)) {
        err->origin = GK_ORIGIN_HIDDEN;
    }
    restore_frames(scope);
    return status;
}

gk_status gk_tracing_enter_clear_frames(gk_scope *scope, gk_error *err) {
    scope->leave = NULL;
    gk_tracing_context *context = gk_tracing_find_context(err);
    if (!context) {
        return GK_ERR_STATE;
    }
    replace_frames(scope, context, NULL);
    scope->leave = leave_clear_frames;
    return GK_OK;
}

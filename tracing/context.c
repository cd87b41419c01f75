/* A tracing context's life, its fields, and which one is current. */
#include "tracing/context.h"

#include "base/intern.h"

enum {
    ALL_FIELDS = GK_TRACING_FAKE_MODE | GK_TRACING_FORWARD_METADATA | GK_TRACING_FLAT_PARAMETERS |
                 GK_TRACING_CAPTURES_NATIVE_STACKS
};

static _Thread_local gk_tracing_context *current;

/* Fields */

/* Some fields on their way into a context, or out of one. It owns those that `which` chooses, and
 * the others are unset. */
typedef struct field_patch {
    uint32_t which;
    gk_tracing_fields fields;
} field_patch;

static void copy_chosen(gk_tracing_fields *to, const gk_tracing_fields *from, uint32_t which) {
    if (which & GK_TRACING_FAKE_MODE) {
        to->fake_mode = from->fake_mode;
    }
    if (which & GK_TRACING_FORWARD_METADATA) {
        to->forward_metadata = from->forward_metadata;
    }
    if (which & GK_TRACING_FLAT_PARAMETERS) {
        to->flat_parameters = from->flat_parameters;
    }
    if (which & GK_TRACING_CAPTURES_NATIVE_STACKS) {
        to->captures_native_stacks = from->captures_native_stacks;
    }
}

static void release_fields(gk_runtime *runtime, const gk_tracing_fields *fields) {
    gk_fake_mode_release(fields->fake_mode);
    gk_value_drop(runtime, fields->forward_metadata);
    gk_value_drop(runtime, fields->flat_parameters);
}

static gk_status make_patch(gk_runtime *runtime, uint32_t which, const gk_tracing_fields *fields,
                            field_patch *patch, gk_error *err) {
    *patch = (field_patch){.which = which};
    if (which & ~(uint32_t)ALL_FIELDS) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a tracing context has no field %#x",
                            which & ~(uint32_t)ALL_FIELDS);
    }
    gk_tracing_fields given;
    gk_status status = gk_read_sized(&given, sizeof given, fields, "gk_tracing_fields", err);
    if (status != GK_OK) {
        return status;
    }
    gk_tracing_fields *kept = &patch->fields;
    copy_chosen(kept, &given, which);
    status = gk_value_keep(runtime, kept->forward_metadata, &kept->forward_metadata, err);
    if (status != GK_OK) {
        return status;
    }
    status = gk_value_keep(runtime, kept->flat_parameters, &kept->flat_parameters, err);
    if (status != GK_OK) {
        gk_value_drop(runtime, kept->forward_metadata);
    } else if (kept->fake_mode) {
        gk_fake_mode_retain(kept->fake_mode);
    }
    return status;
}

/* Afterwards `patch` holds what undoes it. */
static void apply_patch(gk_tracing_context *context, field_patch *patch) {
    gk_tracing_fields old = context->fields;
    copy_chosen(&context->fields, &patch->fields, patch->which);
    copy_chosen(&patch->fields, &old, patch->which);
}

gk_status gk_tracing_context_update(gk_tracing_context *context, uint32_t which,
                                    const gk_tracing_fields *fields, gk_error *err) {
    field_patch patch;
    gk_status status = make_patch(context->runtime, which, fields, &patch, err);
    if (status == GK_OK) {
        apply_patch(context, &patch);
        release_fields(context->runtime, &patch.fields);
    }
    return status;
}

static gk_status leave_patch(const gk_scope *scope, gk_status status, gk_error *err) {
    (void)err;
    gk_tracing_context *context = scope->context;
    field_patch *patch = scope->saved[0];
    apply_patch(context, patch);
    release_fields(context->runtime, &patch->fields);
    gk_free(context->runtime, patch);
    return status;
}

gk_status gk_tracing_enter_patch(gk_scope *scope, uint32_t which, const gk_tracing_fields *fields,
                                 gk_error *err) {
    scope->leave = NULL;
    gk_tracing_context *context = gk_tracing_find_context(err);
    if (!context) {
        return GK_ERR_STATE;
    }
    field_patch *patch = gk_allocate(context->runtime, 1, sizeof *patch, err);
    gk_status status =
        patch ? make_patch(context->runtime, which, fields, patch, err) : GK_ERR_NO_MEMORY;
    if (status != GK_OK) {
        gk_free(context->runtime, patch);
        return status;
    }
    apply_patch(context, patch);
    gk_scope_enter(scope, GK_SCOPE_KIND_PATCH, (gk_scope){leave_patch, context, {patch}});
    return GK_OK;
}

/* Life and parts */

gk_status gk_tracing_context_create(gk_runtime *runtime, const gk_tracing_fields *fields,
                                    gk_tracing_context **out, gk_error *err) {
    gk_tracing_context *context = gk_allocate(runtime, 1, sizeof *context, err);
    if (!context) {
        return GK_ERR_NO_MEMORY;
    }
    context->runtime = runtime;
    context->modules.bindings.runtime = runtime;
    context->globals.bindings.runtime = runtime;
    context->fields.size = sizeof context->fields;
    gk_status status = gk_guards_context_create(runtime, &context->guards, err);
    if (status == GK_OK) {
        status = gk_tracing_context_update(context, ALL_FIELDS, fields, err);
    }
    if (status == GK_OK) {
        *out = context;
    } else {
        gk_tracing_context_destroy(context);
    }
    return status;
}

void gk_tracing_context_destroy(gk_tracing_context *context) {
    if (context) {
        gk_guards_context_destroy(context->guards);
        gk_bindings_replace(&context->modules.bindings, NULL);
        gk_bindings_replace(&context->globals.bindings, NULL);
        release_fields(context->runtime, &context->fields);
        gk_traceback_release(context->user_stack);
        gk_free(context->runtime, context);
    }
}

gk_guard_set *gk_tracing_context_guard_set(gk_tracing_context *context) {
    return gk_guards_context_set(context->guards);
}

gk_guards_context *gk_tracing_context_guards(gk_tracing_context *context) {
    return context->guards;
}

gk_module_context *gk_tracing_context_modules(gk_tracing_context *context) {
    return &context->modules;
}

gk_global_context *gk_tracing_context_globals(gk_tracing_context *context) {
    return &context->globals;
}

const gk_tracing_fields *gk_tracing_context_fields(const gk_tracing_context *context) {
    return &context->fields;
}

/* The current context */

static gk_status leave_context(const gk_scope *scope, gk_status status, gk_error *err) {
    const gk_tracing_context *context = scope->context;
    if (context && context->fields.fake_mode) {
        /* The cleanup may replace the context's mode, and its failure must not hide an earlier one.
         */
        gk_fake_mode *mode = gk_fake_mode_retain(context->fields.fake_mode);
        gk_error later = GK_ERROR_INIT;
        gk_status cleaned = gk_fake_mode_cleanup(mode, status == GK_OK ? err : &later);
        status = status == GK_OK ? cleaned : status;
        gk_error_clear(&later);
        gk_fake_mode_release(mode);
    }
    if (context) {
        gk_tracing_locate_error(context, status, err);
    }
    current = scope->saved[0];
    return status;
}

void gk_tracing_context_enter(gk_scope *scope, gk_tracing_context *context) {
    gk_scope_enter(scope, GK_SCOPE_KIND_TRACING_CONTEXT,
                   (gk_scope){leave_context, context, {current}});
    current = context;
}

gk_tracing_context *gk_tracing_context_current(void) {
    return current;
}

gk_tracing_context *gk_tracing_find_context(gk_error *err) {
    if (!current) {
        gk_error_set(err, GK_ERR_STATE, "this thread has entered no tracing context");
    }
    return current;
}

gk_status gk_tracing_context_require(gk_tracing_context **out, gk_error *err) {
    if (!gk_tracing_find_context(err)) {
        return GK_ERR_STATE;
    }
    *out = current;
    return GK_OK;
}

/* Detection keeps only the first mode and the first that differs from it, so it allocates nothing.
 * The mode stack is a list through the callers' scopes. */
#include <guardkit/fake_detection.h>
#include <guardkit/tracing.h>

#include "base/callback.h"
#include "base/runtime.h"
#include "tracing/scope.h"

#include <stdio.h>

enum { SAVED_OUTER, SAVED_MODE };

static _Thread_local gk_scope *innermost_mode;

static gk_status leave_mode(const gk_scope *scope, gk_status status, gk_error *err) {
    (void)err;
    innermost_mode = scope->saved[SAVED_OUTER];
    gk_fake_mode_release(scope->saved[SAVED_MODE]);
    return status;
}

void gk_mode_stack_enter(gk_scope *scope, gk_fake_mode *mode) {
    gk_scope_enter(scope, GK_SCOPE_KIND_MODE, (gk_scope){.leave = leave_mode});
    scope->saved[SAVED_OUTER] = innermost_mode;
    scope->saved[SAVED_MODE] = mode ? gk_fake_mode_retain(mode) : NULL;
    innermost_mode = scope;
}

gk_fake_mode *gk_fake_mode_active(void) {
    const gk_scope *scope = innermost_mode;
    while (scope && !scope->saved[SAVED_MODE]) {
        scope = scope->saved[SAVED_OUTER];
    }
    return scope ? scope->saved[SAVED_MODE] : NULL;
}

/* Two origins and two stacks of these sizes fit an error's message. */
enum { ORIGIN_SIZE = 80, STACK_SIZE = 384 };

typedef struct sighting {
    gk_fake_mode *mode;
    char origin[ORIGIN_SIZE];
} sighting;

struct gk_leaves {
    sighting first;
    sighting conflict;
    size_t count;
    size_t wrapped_fakes; /* In the last leaf. */
};

/* Returns the sighting that `mode` fills, for the caller to describe, or NULL if it is no news. */
static sighting *note(gk_leaves *found, gk_fake_mode *mode) {
    if (!mode || mode == found->first.mode || found->conflict.mode) {
        return NULL;
    }
    sighting *slot = found->first.mode ? &found->conflict : &found->first;
    slot->mode = gk_fake_mode_retain(mode);
    return slot;
}

static void note_at(gk_leaves *found, gk_fake_mode *mode, const char *place, size_t index) {
    sighting *slot = note(found, mode);
    if (slot) {
        (void)snprintf(slot->origin, ORIGIN_SIZE, "%s %zu", place, index);
    }
}

void gk_leaves_add(gk_leaves *leaves, gk_fake_mode *mode) {
    note_at(leaves, mode, "fake tensor input", leaves->count++);
    leaves->wrapped_fakes = 0;
}

void gk_leaves_add_wrapped(gk_leaves *leaves, gk_fake_mode *mode) {
    sighting *slot = note(leaves, mode);
    if (slot) {
        (void)snprintf(slot->origin, ORIGIN_SIZE, "subclass input %zu %zu", leaves->count - 1,
                       leaves->wrapped_fakes);
    }
    leaves->wrapped_fakes += mode != NULL;
}

/* As many of the innermost frames as fit. */
static void format_allocation(const gk_fake_mode *mode, char text[STACK_SIZE]) {
    const gk_traceback *stack = gk_fake_mode_allocated_at(mode);
    size_t limit = 1;
    while (limit < gk_traceback_depth(stack) &&
           gk_traceback_format(stack, limit + 1, NULL, 0) < STACK_SIZE) {
        limit++;
    }
    if (gk_traceback_format(stack, limit, text, STACK_SIZE) == 0) {
        (void)snprintf(text, STACK_SIZE, "  an unknown place\n");
    }
}

static gk_status report_conflict(const gk_leaves *found, gk_error *err) {
    char first[STACK_SIZE];
    char second[STACK_SIZE];
    format_allocation(found->first.mode, first);
    format_allocation(found->conflict.mode, second);
    return gk_error_set(err, GK_ERR_STATE,
                        "the fake mode from %s doesn't match the one from %s\n"
                        "the first was allocated at:\n%sthe second was allocated at:\n%s",
                        found->first.origin, found->conflict.origin, first, second);
}

static gk_status gather(const gk_fake_search *search, gk_leaves *found, gk_error *err) {
    const gk_tracing_context *context = gk_tracing_context_current();
    if (context) {
        note_at(found, gk_tracing_context_fields(context)->fake_mode, "tracing context", 0);
    }
    if (found->first.mode && !search->is_strict) {
        return GK_OK;
    }
    size_t depth = 0;
    for (const gk_scope *scope = innermost_mode; scope; scope = scope->saved[SAVED_OUTER]) {
        note_at(found, scope->saved[SAVED_MODE], "active fake mode", depth++);
    }
    gk_error spare;
    gk_error *lent = gk_error_lend(err, &spare);
    gk_status status = search->flatten ? search->flatten(search->inputs, found, lent) : GK_OK;
    return gk_callback_result(status, "flattening the inputs", err, lent);
}

gk_status gk_fake_mode_detect(const gk_fake_search *given, gk_fake_mode **out, gk_error *err) {
    gk_fake_search search;
    gk_leaves found = {0};
    gk_status status = gk_read_sized(&search, sizeof search, given, "gk_fake_search", err);
    if (status == GK_OK) {
        status = gather(&search, &found, err);
    }
    if (status == GK_OK && found.conflict.mode) {
        status = report_conflict(&found, err);
    }
    if (status == GK_OK) {
        *out = found.first.mode;
    } else {
        gk_fake_mode_release(found.first.mode);
    }
    gk_fake_mode_release(found.conflict.mode);
    return status;
}

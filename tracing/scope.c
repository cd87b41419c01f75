#include "tracing/scope.h"

enum { SAVED_COUNTER = 2, SAVED_DEPTH = 3 };

static const char *const names[] = {
#define GK_ROW(name, text) text,
    GK_SCOPE_KINDS(GK_ROW)
#undef GK_ROW
};

enum { KIND_COUNT = sizeof names / sizeof *names };

static _Thread_local uintptr_t open_counts[KIND_COUNT];

void gk_scope_enter(gk_scope *scope, gk_scope_kind kind, gk_scope filled) {
    filled.saved[SAVED_COUNTER] = &open_counts[kind];
    filled.saved[SAVED_DEPTH] = (void *)++open_counts[kind];
    *scope = filled;
}

gk_status gk_scope_exit(gk_scope *scope, gk_status status, gk_error *err) {
    if (!scope->leave) {
        return status;
    }
    size_t kind =
        ((uintptr_t)scope->saved[SAVED_COUNTER] - (uintptr_t)open_counts) / sizeof *open_counts;
    if (kind >= KIND_COUNT) {
        return gk_error_set(err, GK_ERR_STATE,
                            "a scope must be exited on the thread that entered it");
    }
    if ((uintptr_t)scope->saved[SAVED_DEPTH] != open_counts[kind]) {
        return gk_error_set(err, GK_ERR_STATE,
                            "scopes are exited out of order: a %s scope that was entered after "
                            "this one is still open, and must be exited first",
                            names[kind]);
    }
    open_counts[kind]--;
    gk_scope entered = *scope;
    scope->leave = NULL;
    return entered.leave(&entered, status, err);
}

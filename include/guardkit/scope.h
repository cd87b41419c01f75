/* A gk_scope changes some state of the calling thread until it is exited, as a `with` block does in
 * Python. (It has nothing to do with the scope of a check, which is the value that it starts from.)
 *
 * One function exits all kinds, and restores the state whether or not the work inside succeeded:
 *
 *     gk_scope scope;
 *     gk_status status = gk_tracing_enter_frame(&scope, &frame, err);
 *     if (status == GK_OK) {
 *         status = trace_call(err);
 *     }
 *     return gk_scope_exit(&scope, status, err);
 *
 * Scopes are exited on the thread that entered them, innermost first, so do not longjmp() over
 * one. An entered scope must not be moved, and the context that it changed must outlive it. */
#ifndef GUARDKIT_SCOPE_H
#define GUARDKIT_SCOPE_H

#include <guardkit/error.h>

GK_BEGIN_DECLS

/* Owned by the caller; the members are the library's. Entering overwrites them, and a failed
 * entry leaves a scope whose exit does nothing. */
typedef struct gk_scope gk_scope;
struct gk_scope {
    gk_status (*leave)(const gk_scope *scope, gk_status status, gk_error *err);
    void *context;
    void *saved[4];
};

/* Restore what `scope` changed. `status` and `err` are the outcome of the work inside. Returns
 * `status`, or if that is GK_OK, the failure of a cleanup. A second exit does nothing.
 *
 * GK_ERR_STATE, with the scope still open, on another thread or while a later scope of the same
 * kind is open.
 *
 * Host code: see gk_tracing_context_enter(). */
GK_API gk_status gk_scope_exit(gk_scope *scope, gk_status status, gk_error *err);

typedef struct gk_scope_cleanup {
    gk_scope scope;
    gk_error *err;
} gk_scope_cleanup;

static inline void gk_scope_cleanup_run(gk_scope_cleanup *cleanup) {
    gk_scope_exit(&cleanup->scope, cleanup->err ? cleanup->err->status : GK_OK, cleanup->err);
}

/* Declare `gk_scope *name`, which is exited when the block ends, however it ends. The outcome is
 * then the status in `err`, so clear an error that has been handled. */
#define GK_SCOPE(name, err)                                                             \
    gk_scope_cleanup name##_cleanup                                                     \
        __attribute__((cleanup(gk_scope_cleanup_run))) = {{NULL, NULL, {NULL}}, (err)}; \
    gk_scope *const name = &name##_cleanup.scope

GK_END_DECLS

#endif

/* Entering a scope. Each thread counts its open scopes of each kind, and a scope remembers its own
 * place in that count, so an exit can tell whether it is the innermost. Scopes of different kinds
 * change different state, and so may be exited in any order. */
#ifndef GK_TRACING_SCOPE_H
#define GK_TRACING_SCOPE_H

#include <guardkit/scope.h>

#define GK_SCOPE_KINDS(X)                 \
    X(TRACING_CONTEXT, "tracing context") \
    X(COMPILE_CONTEXT, "compile context") \
    X(FRAME, "frame")                     \
    X(PATCH, "patch")                     \
    X(SKIP_INSTALL, "skip-install")       \
    X(OUTPUT_STRIDES, "output strides")   \
    X(MODE, "mode")

typedef enum gk_scope_kind {
#define GK_ROW(name, text) GK_SCOPE_KIND_##name,
    GK_SCOPE_KINDS(GK_ROW)
#undef GK_ROW
} gk_scope_kind;

/* Make `*scope` the thread's innermost of `kind`. `filled` has `leave`, and may use `context` and
 * the first two of `saved`. */
void gk_scope_enter(gk_scope *scope, gk_scope_kind kind, gk_scope filled);

#endif

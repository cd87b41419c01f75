/* A tracing context holds all that one trace accumulates: its guards, its place in the user's
 * program, and its named state. Each thread has its own current context, at first none, and a
 * context is current on one thread at a time. The functions of tracing.h act on it. */
#ifndef GUARDKIT_TRACING_CONTEXT_H
#define GUARDKIT_TRACING_CONTEXT_H

#include <guardkit/fake_mode.h>
#include <guardkit/guards_context.h>
#include <guardkit/named_state.h>
#include <guardkit/scope.h>

GK_BEGIN_DECLS

typedef struct gk_tracing_context gk_tracing_context;

/* What the host may set. A context retains the mode and objects, and copies text. */
typedef struct gk_tracing_fields {
    size_t size;
    gk_fake_mode *fake_mode;
    /* These two are only kept, for later stages of the host's compiler. */
    gk_value forward_metadata;
    gk_value flat_parameters;
    bool captures_native_stacks; /* For each guard that is added, at some microseconds a guard. */
} gk_tracing_fields;

/* Bits that choose among those members. */
enum {
    GK_TRACING_FAKE_MODE = 1 << 0,
    GK_TRACING_FORWARD_METADATA = 1 << 1,
    GK_TRACING_FLAT_PARAMETERS = 1 << 2,
    GK_TRACING_CAPTURES_NATIVE_STACKS = 1 << 3,
};

/* `fields` may be NULL, which leaves them all unset. */
GK_API GK_NODISCARD gk_status gk_tracing_context_create(gk_runtime *runtime,
                                                        const gk_tracing_fields *fields,
                                                        gk_tracing_context **out, gk_error *err);
GK_API void gk_tracing_context_destroy(gk_tracing_context *context);

/* Make `context`, which may be NULL, the thread's current one. If the scope is exited with an
 * error that has no origin yet, the error gets the context's user stack.
 *
 * Host code: every exit cleans up the shape environment of the context's fake mode. */
GK_API void gk_tracing_context_enter(gk_scope *scope, gk_tracing_context *context);

/* Borrow the current context. Without one, the first gives NULL and the second GK_ERR_STATE. */
GK_API gk_tracing_context *gk_tracing_context_current(void);
GK_API GK_NODISCARD gk_status gk_tracing_context_require(gk_tracing_context **out, gk_error *err);

/* All borrowed from the context. The guard set is that of its guards context. */
GK_API gk_guard_set *gk_tracing_context_guard_set(gk_tracing_context *context);
GK_API gk_guards_context *gk_tracing_context_guards(gk_tracing_context *context);
GK_API gk_module_context *gk_tracing_context_modules(gk_tracing_context *context);
GK_API gk_global_context *gk_tracing_context_globals(gk_tracing_context *context);
GK_API const gk_tracing_fields *gk_tracing_context_fields(const gk_tracing_context *context);

/* Set the members that `which` chooses from `fields`. */
GK_API GK_NODISCARD gk_status gk_tracing_context_update(gk_tracing_context *context, uint32_t which,
                                                        const gk_tracing_fields *fields,
                                                        gk_error *err);

GK_END_DECLS

#endif

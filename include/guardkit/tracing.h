/* What a front-end calls while it traces. These act on the thread's current tracing context, and
 * unless they say otherwise fail with GK_ERR_STATE when there is none. */
#ifndef GUARDKIT_TRACING_H
#define GUARDKIT_TRACING_H

#include <guardkit/traceback.h>
#include <guardkit/tracing_context.h>

GK_BEGIN_DECLS

/* Guards */

/* Add a guard on `source` with the current user stack. Nothing happens if the context has an equal
 * guard, or while gk_tracing_enter_skip_install() is in force. `args` are as in gk_guard_spec. */
GK_API GK_NODISCARD gk_status gk_tracing_guard(gk_source *source, const gk_guard_type *type,
                                               const gk_value *args, size_t arg_count,
                                               gk_error *err);

/* Likewise for a guard from gk_guard_create(), which keeps any stack that it has. A native stack,
 * if the context captures them, leaves out the caller's `skip` innermost frames. */
GK_API GK_NODISCARD gk_status gk_tracing_add_guard(gk_guard *guard, size_t skip, gk_error *err);

/* Likewise for every guard of `count` sets. */
GK_API GK_NODISCARD gk_status gk_tracing_add_guards(const gk_guard_set *const *sets, size_t count,
                                                    size_t skip, gk_error *err);

/* Add no guards until the scope is exited. */
GK_API GK_NODISCARD gk_status gk_tracing_enter_skip_install(gk_scope *scope, gk_error *err);

/* The user's stack: where the tracer is in the program that it traces. It is the *frames*, which
 * are the call sites that it has traced into, and then the *location* in the innermost function. */

/* A new reference to the whole stack, in constant time. Empty without a context. */
GK_API gk_traceback *gk_tracing_user_stack(void);

/* Say where the tracer is in the innermost function. NULL unsets it. */
GK_API GK_NODISCARD gk_status gk_tracing_set_location(const gk_frame *location, gk_error *err);

/* Trace into a call: push `call_site`, unless it is NULL, and unset the location. If the scope is
 * exited with an error that has no origin yet, the error gets the user stack of that moment. */
GK_API GK_NODISCARD gk_status gk_tracing_enter_frame(gk_scope *scope, const gk_frame *call_site,
                                                     gk_error *err);

/* Hide the frames and the location, for work that is not the user's. If the scope is exited with
 * an error that has no origin yet, that becomes GK_ORIGIN_HIDDEN. */
GK_API GK_NODISCARD gk_status gk_tracing_enter_clear_frames(gk_scope *scope, gk_error *err);

/* Fields */

/* gk_tracing_context_update(), until the scope is exited. */
GK_API GK_NODISCARD gk_status gk_tracing_enter_patch(gk_scope *scope, uint32_t which,
                                                     const gk_tracing_fields *fields,
                                                     gk_error *err);

/* Output strides: how a back end tells its caller the layout that it chose for each output. */

typedef struct gk_output_strides gk_output_strides;

/* Install an empty list, which `out` borrows until the scope is exited. Without a context this
 * succeeds, and gives NULL. */
GK_API GK_NODISCARD gk_status gk_tracing_enter_output_strides(gk_scope *scope,
                                                              gk_output_strides **out,
                                                              gk_error *err);

/* Borrow the innermost list, or NULL if nobody is asking. */
GK_API gk_output_strides *gk_tracing_output_strides(void);

/* Report the next output: a copy of its strides, or that they are unknown. Here and below, `list`
 * must not be NULL. */
GK_API GK_NODISCARD gk_status gk_output_strides_append(gk_output_strides *list,
                                                       const int64_t *strides, size_t rank,
                                                       gk_error *err);
GK_API GK_NODISCARD gk_status gk_output_strides_append_unknown(gk_output_strides *list,
                                                               gk_error *err);

GK_API size_t gk_output_strides_count(const gk_output_strides *list);

/* Borrow the strides of output `index`. NULL if they are unknown, or there is no such output. */
GK_API const int64_t *gk_output_strides_get(const gk_output_strides *list, size_t index,
                                            size_t *rank);

GK_END_DECLS

#endif

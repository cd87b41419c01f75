/* Which compilation a thread is working on. Each thread has its own current context, at first
 * none. */
#ifndef GUARDKIT_COMPILE_CONTEXT_H
#define GUARDKIT_COMPILE_CONTEXT_H

#include <guardkit/compile_id.h>
#include <guardkit/runtime.h>
#include <guardkit/scope.h>

GK_BEGIN_DECLS

typedef struct gk_compile_context gk_compile_context;

/* `id` may be none. The attempt starts at zero. */
GK_API GK_NODISCARD gk_status gk_compile_context_create(gk_runtime *runtime, gk_compile_id id,
                                                        gk_compile_context **out, gk_error *err);
GK_API void gk_compile_context_destroy(gk_compile_context *context);

/* Make `context`, which may be NULL, the thread's current one. */
GK_API void gk_compile_context_enter(gk_scope *scope, gk_compile_context *context);

/* Borrow the current context. Without one, the first gives NULL and the second GK_ERR_STATE. */
GK_API gk_compile_context *gk_compile_context_current(void);
GK_API GK_NODISCARD gk_status gk_compile_context_require(gk_compile_context **out, gk_error *err);

/* Its compile id and attempt. `context` may be NULL, and the compile id is then none. */
GK_API gk_trace_id gk_compile_context_trace_id(const gk_compile_context *context);
GK_API void gk_compile_context_set_attempt(gk_compile_context *context, uint32_t attempt);

/* Append a copy of a shape guard's text, for logs. */
GK_API GK_NODISCARD gk_status gk_compile_context_add_shape_guard(gk_compile_context *context,
                                                                 const char *text, gk_error *err);

/* Borrow the text that was added at `index`, from zero, or NULL past the last. */
GK_API const char *gk_compile_context_shape_guard(const gk_compile_context *context, size_t index);

GK_END_DECLS

#endif

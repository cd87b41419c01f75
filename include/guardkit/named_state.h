/* Two tables from names to values that a tracing context keeps. The module context holds whatever
 * the host wants to find again by name, such as the modules that a trace has met. The global
 * context holds settings that tracing may change, each with a function that puts it back.
 *
 * Both copy names and text, and retain objects. A checkpoint of either is a shallow copy. */
#ifndef GUARDKIT_NAMED_STATE_H
#define GUARDKIT_NAMED_STATE_H

#include <guardkit/checkpoint.h>
#include <guardkit/value.h>

GK_BEGIN_DECLS

typedef struct gk_module_context gk_module_context;
typedef struct gk_global_context gk_global_context;

/* Set `name` to `module`. Names are kept in the order in which they were first put. */
GK_API GK_NODISCARD gk_status gk_module_context_put(gk_module_context *context, const char *name,
                                                    gk_value module, gk_error *err);

/* Borrowed until the context changes; NULL if there is no such name. */
GK_API const gk_value *gk_module_context_get(const gk_module_context *context, const char *name);

/* Borrow the name that was put after `name`, or the first if that is NULL. NULL at the end. */
GK_API const char *gk_module_context_next(const gk_module_context *context, const char *name);

GK_API GK_NODISCARD gk_status gk_module_context_checkpoint(const gk_module_context *context,
                                                           gk_checkpoint **out, gk_error *err);

/* Make the context hold what it did at `checkpoint`, which must be that of a module context. */
GK_API GK_NODISCARD gk_status gk_module_context_restore(gk_module_context *context,
                                                        const gk_checkpoint *checkpoint,
                                                        gk_error *err);

/* PyTorch's names for its global settings. To be restored, a checkpoint of a global context must
 * have all of the first six keys. It may also have GK_GLOBAL_TORCH_FUNCTION, and no other. */
#define GK_GLOBAL_GRAD "grad_enabled"
#define GK_GLOBAL_AUTOCAST "autocast_enabled"
#define GK_GLOBAL_AUTOCAST_CPU "autocast_cpu_enabled"
#define GK_GLOBAL_AUTOCAST_GPU_DTYPE "autocast_gpu_dtype"
#define GK_GLOBAL_AUTOCAST_CPU_DTYPE "autocast_cpu_dtype"
#define GK_GLOBAL_AUTOCAST_CACHE "autocast_cache_enabled"
#define GK_GLOBAL_TORCH_FUNCTION "torch_function_enabled"

/* Put the host's state `key` back to `value`, which is borrowed. */
typedef gk_status (*gk_global_setter_fn)(void *host, const char *key, gk_value value,
                                         gk_error *err);

/* These three are like those of a module context. `setter` is kept for a restore to call. */
GK_API GK_NODISCARD gk_status gk_global_context_put(gk_global_context *context, const char *key,
                                                    gk_global_setter_fn setter, gk_value value,
                                                    gk_error *err);
GK_API const gk_value *gk_global_context_get(const gk_global_context *context, const char *key);
GK_API GK_NODISCARD gk_status gk_global_context_checkpoint(const gk_global_context *context,
                                                           gk_checkpoint **out, gk_error *err);

/* Put each setting back to its value at `checkpoint`. A checkpoint of another type, or with the
 * wrong keys, is refused before any setter runs.
 *
 * Host code: each setter, in the order in which the keys were put. If one fails, the rest do not
 *            run and the context stays as it was. */
GK_API GK_NODISCARD gk_status gk_global_context_restore(gk_global_context *context,
                                                        const gk_checkpoint *checkpoint,
                                                        gk_error *err);

/* The keys that `a` has and `b` lacks, in the order of `a`, or NULL if there are none. Both are
 * checkpoints of module contexts, or both of global contexts. Values are not compared.
 *
 * Ownership: free the array with gk_runtime_free(). The keys are borrowed from `a`. */
GK_API GK_NODISCARD gk_status gk_checkpoint_diff_keys(const gk_checkpoint *a,
                                                      const gk_checkpoint *b, const char ***keys,
                                                      size_t *count, gk_error *err);

GK_END_DECLS

#endif

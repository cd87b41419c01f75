/* A *fake tensor* stands in for a real one during a trace: it has the real one's descriptor, device
 * included, and no memory. Each belongs to one *fake mode*, which is the set of the fakes of one
 * compilation. A mode may have a *shape environment*, the host's record of symbolic sizes.
 *
 * Modes are compared by address, and any thread may use one. */
#ifndef GUARDKIT_FAKE_MODE_H
#define GUARDKIT_FAKE_MODE_H

#include <guardkit/tensor.h>

GK_BEGIN_DECLS

typedef struct gk_fake_mode gk_fake_mode;

typedef struct gk_fake_mode_options {
    size_t size;
    gk_value object; /* The host's own form of the mode, or none. Retained. */
    /* Cleans up the mode's shape environment. NULL if it has none. */
    gk_status (*cleanup_shape_env)(void *host, gk_value object, gk_error *err);
    gk_traceback *allocated_at; /* For errors that name the mode. Retained; may be NULL. */
} gk_fake_mode_options;

/* `options` may be NULL. */
GK_API GK_NODISCARD gk_status gk_fake_mode_create(gk_runtime *runtime,
                                                  const gk_fake_mode_options *options,
                                                  gk_fake_mode **out, gk_error *err);

/* Returns `mode`. */
GK_API gk_fake_mode *gk_fake_mode_retain(gk_fake_mode *mode);
GK_API void gk_fake_mode_release(gk_fake_mode *mode);

/* Both are borrowed from the mode. */
GK_API gk_value gk_fake_mode_object(const gk_fake_mode *mode);
GK_API gk_traceback *gk_fake_mode_allocated_at(const gk_fake_mode *mode);

/* Host code: runs `cleanup_shape_env`, if there is one, and returns its status. */
GK_API GK_NODISCARD gk_status gk_fake_mode_cleanup(gk_fake_mode *mode, gk_error *err);

/* A fake of `tensor`, which keeps the mode alive and not the real memory. The fakes of views of
 * one storage are views of one meta storage. A fake of this mode is returned as it is, and one of
 * another mode is refused. */
GK_API GK_NODISCARD gk_status gk_tensor_make_fake(gk_tensor *tensor, gk_fake_mode *mode,
                                                  gk_tensor **out, gk_error *err);

/* Borrowed from the tensor. NULL unless it is fake. */
GK_API gk_fake_mode *gk_tensor_fake_mode(const gk_tensor *tensor);

GK_END_DECLS

#endif

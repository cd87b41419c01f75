/* Finding the fake mode that a computation runs under. */
#ifndef GUARDKIT_FAKE_DETECTION_H
#define GUARDKIT_FAKE_DETECTION_H

#include <guardkit/fake_mode.h>
#include <guardkit/scope.h>

GK_BEGIN_DECLS

/* Push a mode on the thread's stack of modes, which mirrors PyTorch's dispatch modes. NULL stands
 * for one that is not fake. The scope retains `mode`. */
GK_API void gk_mode_stack_enter(gk_scope *scope, gk_fake_mode *mode);

/* Borrow the innermost fake mode of that stack, or NULL. */
GK_API gk_fake_mode *gk_fake_mode_active(void);

/* Receives the *leaves* of a host's inputs in order: the values inside all of their containers. */
typedef struct gk_leaves gk_leaves;

/* Report the next leaf: its mode if it is a fake tensor, else NULL. */
GK_API void gk_leaves_add(gk_leaves *leaves, gk_fake_mode *mode);

/* Report a tensor inside the last leaf, which wraps others: its mode if it is fake, else NULL. */
GK_API void gk_leaves_add_wrapped(gk_leaves *leaves, gk_fake_mode *mode);

typedef struct gk_fake_search {
    size_t size;
    /* Report each leaf of `inputs`, however they nest. NULL if there are no inputs. */
    gk_status (*flatten)(void *inputs, gk_leaves *leaves, gk_error *err);
    void *inputs;
    /* Check the tracing context's mode against the others. Otherwise it wins unchecked. */
    bool is_strict;
} gk_fake_search;

/* Gather the modes of the current tracing context, of the mode stack from the innermost out, and
 * of the inputs, and give the first, or NULL. If another differs from it, GK_ERR_STATE says where
 * each was found and allocated. `search` may be NULL.
 *
 * Host code: `flatten`. */
GK_API GK_NODISCARD gk_status gk_fake_mode_detect(const gk_fake_search *search, gk_fake_mode **out,
                                                  gk_error *err);

GK_END_DECLS

#endif

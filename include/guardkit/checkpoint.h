/* A checkpoint is the state of a guard set, or of a context, at one moment. It is immutable, may be
 * restored any number of times and in any order, and may outlive what it was taken from. */
#ifndef GUARDKIT_CHECKPOINT_H
#define GUARDKIT_CHECKPOINT_H

#include <guardkit/error.h>

GK_BEGIN_DECLS

typedef struct gk_checkpoint gk_checkpoint;

GK_API gk_checkpoint *gk_checkpoint_retain(gk_checkpoint *checkpoint);
GK_API void gk_checkpoint_release(gk_checkpoint *checkpoint);

/* Whether neither has anything that the other lacks. Checkpoints of two types are unequal. */
GK_API GK_NODISCARD gk_status gk_checkpoint_equal(const gk_checkpoint *a, const gk_checkpoint *b,
                                                  bool *equal, gk_error *err);

GK_END_DECLS

#endif

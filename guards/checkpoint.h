/* What every type of checkpoint begins with. A type is a struct whose first member is this one. */
#ifndef GK_GUARDS_CHECKPOINT_H
#define GK_GUARDS_CHECKPOINT_H

#include <guardkit/checkpoint.h>
#include <guardkit/runtime.h>

#include <stdatomic.h>

typedef struct gk_checkpoint_type {
    const char *name; /* Of what it was taken from, such as "guard set". */
    size_t bytes;     /* Of the type's struct. */
    /* Release what the checkpoint holds, but not the checkpoint. */
    void (*finalize)(gk_checkpoint *checkpoint);
    /* Both are of this type and of one runtime. */
    gk_status (*equal)(const gk_checkpoint *a, const gk_checkpoint *b, bool *equal, gk_error *err);
} gk_checkpoint_type;

struct gk_checkpoint {
    atomic_size_t references;
    const gk_checkpoint_type *type;
    gk_runtime *runtime;
};

/* The type's struct, with one reference and its own members zero; or NULL when out of memory. */
void *gk_checkpoint_allocate(gk_runtime *runtime, const gk_checkpoint_type *type, gk_error *err);

/* Refuse a checkpoint of another type or runtime. */
GK_NODISCARD gk_status gk_checkpoint_expect(const gk_checkpoint *checkpoint,
                                            const gk_checkpoint_type *type,
                                            const gk_runtime *runtime, gk_error *err);

#endif

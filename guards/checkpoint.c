#include "guards/checkpoint.h"

#include "base/runtime.h"

void *gk_checkpoint_allocate(gk_runtime *runtime, const gk_checkpoint_type *type, gk_error *err) {
    gk_checkpoint *checkpoint = gk_allocate(runtime, 1, type->bytes, err);
    if (checkpoint) {
        atomic_init(&checkpoint->references, 1);
        checkpoint->type = type;
        checkpoint->runtime = runtime;
    }
    return checkpoint;
}

gk_status gk_checkpoint_expect(const gk_checkpoint *checkpoint, const gk_checkpoint_type *type,
                               const gk_runtime *runtime, gk_error *err) {
    if (checkpoint->type != type) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "expected the checkpoint of a %s, not of a %s",
                            type->name, checkpoint->type->name);
    }
    if (checkpoint->runtime != runtime) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the checkpoint belongs to another runtime");
    }
    return GK_OK;
}

gk_checkpoint *gk_checkpoint_retain(gk_checkpoint *checkpoint) {
    atomic_fetch_add_explicit(&checkpoint->references, 1, memory_order_relaxed);
    return checkpoint;
}

void gk_checkpoint_release(gk_checkpoint *checkpoint) {
    if (checkpoint && atomic_fetch_sub(&checkpoint->references, 1) == 1) {
        checkpoint->type->finalize(checkpoint);
        gk_free(checkpoint->runtime, checkpoint);
    }
}

gk_status gk_checkpoint_equal(const gk_checkpoint *a, const gk_checkpoint *b, bool *equal,
                              gk_error *err) {
    if (a->type != b->type || a->runtime != b->runtime) {
        *equal = false;
        return GK_OK;
    }
    return a->type->equal(a, b, equal, err);
}

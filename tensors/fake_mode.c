#include <guardkit/fake_mode.h>
#include <guardkit/traceback.h>

#include "base/callback.h"
#include "base/runtime.h"
#include "tensors/storage.h"
#include "tensors/tensor.h"
#include "tensors/weak_table.h"

#include <pthread.h>

struct gk_fake_mode {
    gk_runtime *runtime;
    atomic_size_t references;
    gk_fake_mode_options options;
    pthread_mutex_t lock;
    gk_weak_table stand_ins; /* From a real storage's serial number to its meta storage. */
};

gk_status gk_fake_mode_create(gk_runtime *runtime, const gk_fake_mode_options *options,
                              gk_fake_mode **out, gk_error *err) {
    gk_fake_mode_options given;
    gk_status status = gk_read_sized(&given, sizeof given, options, "gk_fake_mode_options", err);
    if (status != GK_OK) {
        return status;
    }
    if (given.object.kind == GK_VALUE_TEXT) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a fake mode's object cannot be text");
    }
    gk_fake_mode *mode = gk_allocate(runtime, 1, sizeof *mode, err);
    if (!mode) {
        return GK_ERR_NO_MEMORY;
    }
    *mode =
        (gk_fake_mode){runtime, 1, given, PTHREAD_MUTEX_INITIALIZER, gk_weak_table_empty(runtime)};
    gk_value_retain(runtime, given.object);
    if (given.allocated_at) {
        gk_traceback_retain(given.allocated_at);
    }
    *out = mode;
    return GK_OK;
}

gk_fake_mode *gk_fake_mode_retain(gk_fake_mode *mode) {
    atomic_fetch_add(&mode->references, 1);
    return mode;
}

void gk_fake_mode_release(gk_fake_mode *mode) {
    if (mode && atomic_fetch_sub(&mode->references, 1) == 1) {
        gk_weak_table_clear(&mode->stand_ins);
        pthread_mutex_destroy(&mode->lock);
        gk_traceback_release(mode->options.allocated_at);
        gk_value_release(mode->runtime, mode->options.object);
        gk_free(mode->runtime, mode);
    }
}

gk_value gk_fake_mode_object(const gk_fake_mode *mode) {
    return mode->options.object;
}

gk_traceback *gk_fake_mode_allocated_at(const gk_fake_mode *mode) {
    return mode->options.allocated_at;
}

gk_status gk_fake_mode_cleanup(gk_fake_mode *mode, gk_error *err) {
    if (!mode->options.cleanup_shape_env) {
        return GK_OK;
    }
    gk_error spare;
    gk_error *lent = gk_error_lend(err, &spare);
    gk_status status =
        mode->options.cleanup_shape_env(mode->runtime->options.host, mode->options.object, lent);
    return gk_callback_result(status, "cleaning up the shape environment", err, lent);
}

/* The caller releases `*meta`, even after a failure. */
static gk_status find_stand_in(gk_fake_mode *mode, const gk_storage *real, gk_storage **meta,
                               gk_error *err) {
    *meta = gk_weak_table_get(&mode->stand_ins, &real->serial, sizeof real->serial);
    if (*meta) {
        return gk_storage_grow(*meta, real->bytes, err);
    }
    gk_status status = gk_storage_create_meta(mode->runtime, real->bytes, meta, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_weak_table_put(&mode->stand_ins, &real->serial, sizeof real->serial, *meta, err);
}

gk_status gk_tensor_make_fake(gk_tensor *tensor, gk_fake_mode *mode, gk_tensor **out,
                              gk_error *err) {
    if (tensor->fake_mode == mode) {
        *out = gk_tensor_retain(tensor);
        return GK_OK;
    }
    if (tensor->fake_mode) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the tensor belongs to another fake mode");
    }
    gk_storage *meta = NULL;
    pthread_mutex_lock(&mode->lock);
    gk_status status = find_stand_in(mode, tensor->storage, &meta, err);
    pthread_mutex_unlock(&mode->lock);
    if (status == GK_OK) {
        status = gk_tensor_assemble(meta, &tensor->desc, mode, out, err);
    }
    gk_storage_release(meta);
    return status;
}

gk_fake_mode *gk_tensor_fake_mode(const gk_tensor *tensor) {
    return tensor->fake_mode;
}

/* A tensor's layout. */
#ifndef GK_TENSORS_TENSOR_H
#define GK_TENSORS_TENSOR_H

#include <guardkit/fake_mode.h>

#include <stdatomic.h>

struct gk_tensor {
    atomic_size_t references;
    gk_storage *storage;
    gk_fake_mode *fake_mode;
    gk_tensor_desc desc;
    int64_t numbers[]; /* The sizes, then the strides. */
};

/* A descriptor that was checked, with its strides filled in. It points into itself. */
typedef struct gk_layout {
    gk_tensor_desc desc;
    size_t extent; /* As gk_tensor_desc_extent() gives it. At most INT64_MAX. */
    int64_t row_major[GK_MAX_RANK];
} gk_layout;

GK_NODISCARD gk_status gk_layout_read(gk_layout *layout, const gk_tensor_desc *desc, gk_error *err);

/* Checks nothing. Retains the storage, and the mode if there is one. */
GK_NODISCARD gk_status gk_tensor_assemble(gk_storage *storage, const gk_tensor_desc *desc,
                                          gk_fake_mode *mode, gk_tensor **out, gk_error *err);

#endif

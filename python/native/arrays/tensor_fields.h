/* A tensor's metadata, read straight from its TensorImpl. */
#ifndef GKPY_TENSOR_FIELDS_H
#define GKPY_TENSOR_FIELDS_H

#include "cpython/proofs/proof.h"
#include "torch.h"

/* A TensorImpl, as bytes. */
typedef const char *gkpy_impl;

static inline const uint64_t *gkpy_field_at(const char *base, uint64_t offset) {
    return (const uint64_t *)(base + offset);
}

#define GKPY_IMPL_FIELD(impl, name) gkpy_field_at(impl, gkpy_torch.layout.name)

/* The TensorImpl of an instance of TensorBase, or NULL where a subclass or Python code may
 * override what its fields say. */
static inline gkpy_impl gkpy_plain_impl(PyObject *tensor) {
    gkpy_impl impl = *(const gkpy_impl *)((const char *)tensor + gkpy_torch.layout.impl);
    bool is_plain = impl && !(*GKPY_IMPL_FIELD(impl, traits) & gkpy_torch.layout.custom_mask) &&
                    !(*GKPY_IMPL_FIELD(impl, keys) & gkpy_torch.layout.python_keys);
    return is_plain ? impl : NULL;
}

typedef struct gkpy_shape {
    uint64_t rank;
    const int64_t *sizes;
    const int64_t *strides;
} gkpy_shape;

static inline gkpy_shape gkpy_shape_of(gkpy_impl impl) {
    uint64_t rank = *GKPY_IMPL_FIELD(impl, rank);
    const char *field = impl + gkpy_torch.layout.sizes;
    if (rank <= gkpy_torch.layout.inline_rank) {
        const int64_t *sizes = (const int64_t *)field;
        return (gkpy_shape){rank, sizes, sizes + gkpy_torch.layout.inline_rank};
    }
    const int64_t *sizes = *(const int64_t *const *)field;
    return (gkpy_shape){rank, sizes, sizes + rank};
}

/* The tensor keeps its class and its TensorImpl, and nothing overrides its fields; or NULL. */
gkpy_impl gkpy_prove_plain_impl(gk_recorder *recorder, PyObject *tensor);

/* The rank stays, and the sizes and strides stay where they are. */
gkpy_shape gkpy_prove_shape(gk_recorder *recorder, gkpy_impl impl);

/* Whether the tensor requires grad stays `expected`. */
bool gkpy_prove_requires_grad(gk_recorder *recorder, gkpy_impl impl, bool expected);

/* tensor_fields(tensor): what is read from it, or None. For the self-test. */
PyObject *gkpy_tensor_fields(PyObject *module, PyObject *tensor);

#endif

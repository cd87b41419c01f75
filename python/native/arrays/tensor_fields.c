#include "tensor_fields.h"

static uint64_t prove_bits(gk_recorder *recorder, const uint64_t *field, uint64_t mask) {
    gk_recorder_word(recorder, field, mask, *field);
    return *field & mask;
}

gkpy_impl gkpy_prove_plain_impl(gk_recorder *recorder, PyObject *tensor) {
    gkpy_impl impl =
        PyObject_TypeCheck(tensor, gkpy_torch.tensor_base) ? gkpy_plain_impl(tensor) : NULL;
    if (!impl || !gkpy_prove_behaviour(recorder, tensor)) {
        return NULL;
    }
    prove_bits(recorder, gkpy_field_at((const char *)tensor, gkpy_torch.layout.impl), UINT64_MAX);
    prove_bits(recorder, GKPY_IMPL_FIELD(impl, traits), gkpy_torch.layout.custom_mask);
    prove_bits(recorder, GKPY_IMPL_FIELD(impl, keys), gkpy_torch.layout.python_keys);
    return impl;
}

gkpy_shape gkpy_prove_shape(gk_recorder *recorder, gkpy_impl impl) {
    if (prove_bits(recorder, GKPY_IMPL_FIELD(impl, rank), UINT64_MAX) >
        gkpy_torch.layout.inline_rank) {
        prove_bits(recorder, GKPY_IMPL_FIELD(impl, sizes), UINT64_MAX);
    }
    return gkpy_shape_of(impl);
}

bool gkpy_prove_requires_grad(gk_recorder *recorder, gkpy_impl impl, bool expected) {
    const gkpy_torch_layout *layout = &gkpy_torch.layout;
    if (!prove_bits(recorder, GKPY_IMPL_FIELD(impl, autograd), UINT64_MAX)) {
        return !expected;
    }
    const char *meta = *(const char *const *)(impl + layout->autograd);
    const char *flag = meta + layout->requires_grad;
    gk_recorder_memory(recorder, flag, flag, 1);
    if (*flag || prove_bits(recorder, gkpy_field_at(meta, layout->grad_fn), UINT64_MAX)) {
        return expected;
    }
    /* A view also requires grad if its base does, so only other tensors are proved not to. */
    return prove_bits(recorder, gkpy_field_at(meta, 0), UINT64_MAX) == layout->plain_autograd &&
           !expected;
}

static PyObject *as_tuple(const int64_t *numbers, uint64_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (uint64_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number) {
            Py_DECREF(tuple);
            return NULL;
        }
        PyTuple_SET_ITEM(tuple, i, number);
    }
    return tuple;
}

PyObject *gkpy_tensor_fields(PyObject *module, PyObject *tensor) {
    (void)module;
    bool is_tensor = gkpy_torch.tensor_base && PyObject_TypeCheck(tensor, gkpy_torch.tensor_base);
    gkpy_impl impl = is_tensor ? gkpy_plain_impl(tensor) : NULL;
    if (!impl) {
        Py_RETURN_NONE;
    }
    gkpy_shape shape = gkpy_shape_of(impl);
    return Py_BuildValue("NNKKN", as_tuple(shape.sizes, shape.rank),
                         as_tuple(shape.strides, shape.rank),
                         (unsigned long long)*GKPY_IMPL_FIELD(impl, storage_offset),
                         (unsigned long long)*GKPY_IMPL_FIELD(impl, keys),
                         PyBool_FromLong(gkpy_torch.requires_grad(impl)));
}

/* Sources that read a PyTorch tensor. Those that give the operands of shape expressions never miss:
 * where they cannot vouch for a number they give none, which leaves the expression to Python. */
#include "tensor_accessors.h"

#include "cpython/proofs/attributes.h"
#include "tensor_fields.h"

/* The operand is TensorBase's descriptor, so that no override is consulted. */
GKPY_LOAD(load_grad) {
    PyObject *descriptor = gkpy_object(step->operand);
    int suspended = gkpy_torch_suspend_functions();
    PyObject *grad = Py_TYPE(descriptor)->tp_descr_get(descriptor, gkpy_object(base), NULL);
    gkpy_torch_resume_functions(suspended);
    return gkpy_loaded(grad, out);
}

/* The accessor "impl" comes before "size", "stride" and "storage_offset". Its operand is a dict of
 * TensorBase's methods of those names. It gives a pointer to the tensor unless they are overridden.
 * It does not give the TensorImpl, which Python code may swap before a dimension is read. */

static bool class_keeps_methods(PyTypeObject *type, PyObject *methods) {
    static unsigned int approved_tag;
    if (approved_tag && type->tp_version_tag == approved_tag) {
        return true;
    }
    PyObject *name = NULL;
    PyObject *method = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(methods, &at, &name, &method);) {
        if (_PyType_Lookup(type, name) != method) {
            return false;
        }
    }
    if (type->tp_getattro != PyObject_GenericGetAttr ||
        !PyType_IsSubtype(type, gkpy_torch.tensor_base)) {
        return false;
    }
    approved_tag = type->tp_version_tag;
    return true;
}

static bool instance_keeps_methods(PyObject *tensor, PyObject *methods) {
    PyObject **dict = _PyObject_GetDictPtr(tensor);
    PyObject *name = NULL;
    for (Py_ssize_t at = 0; dict && *dict && PyDict_Next(methods, &at, &name, NULL);) {
        if (PyDict_GetItem(*dict, name)) {
            return false;
        }
    }
    return true;
}

GKPY_LOAD(load_impl) {
    PyObject *tensor = gkpy_object(base);
    PyObject *methods = gkpy_object(step->operand);
    bool is_ordinary =
        class_keeps_methods(Py_TYPE(tensor), methods) && instance_keeps_methods(tensor, methods);
    *out = gk_value_pointer(is_ordinary ? tensor : NULL);
    return GK_PASS;
}

GKPY_PROVE_LOAD(prove_impl) {
    PyObject *name = NULL;
    PyObject *method = NULL;
    if (!gkpy_prove_plain_impl(recorder, gkpy_object(base))) {
        return false;
    }
    /* These lookups note what the load rests on, and make sure that its own run no code. */
    for (Py_ssize_t at = 0; PyDict_Next(gkpy_object(step->operand), &at, &name, NULL);) {
        if (gkpy_prove_attribute(recorder, gkpy_object(base), name, &method) != GKPY_FOUND) {
            return false;
        }
    }
    load_impl(step, base, out, NULL);
    return out->as.pointer;
}

static gk_verdict load_dimension(const int64_t *field, gk_value *out) {
    *out = field ? gk_value_int(*field) : gk_value_none();
    return GK_PASS;
}

static gkpy_impl impl_of(gk_value tensor) {
    return tensor.as.pointer ? gkpy_plain_impl(tensor.as.pointer) : NULL;
}

static bool prove_dimension(gk_recorder *recorder, PyObject *tensor, const int64_t *field,
                            gk_value *out) {
    gkpy_impl impl = field ? gkpy_prove_plain_impl(recorder, tensor) : NULL;
    if (!impl) {
        return false;
    }
    gkpy_prove_shape(recorder, impl);
    gk_recorder_memory(recorder, field, field, sizeof *field);
    *out = gk_value_int(*field);
    return true;
}

static const int64_t *size_field(gkpy_impl impl, uint64_t dim) {
    return impl && dim < gkpy_shape_of(impl).rank ? gkpy_shape_of(impl).sizes + dim : NULL;
}

static const int64_t *stride_field(gkpy_impl impl, uint64_t dim) {
    return impl && dim < gkpy_shape_of(impl).rank ? gkpy_shape_of(impl).strides + dim : NULL;
}

static const int64_t *storage_offset_field(gkpy_impl impl, uint64_t unused) {
    (void)unused;
    return impl ? (const int64_t *)GKPY_IMPL_FIELD(impl, storage_offset) : NULL;
}

#define DIMENSION(name)                                                                  \
    GKPY_LOAD(load_##name) {                                                             \
        return load_dimension(name##_field(impl_of(base), step->operand.as.bits), out);  \
    }                                                                                    \
    GKPY_PROVE_LOAD(prove_##name) {                                                      \
        return prove_dimension(recorder, base.as.pointer,                                \
                               name##_field(impl_of(base), step->operand.as.bits), out); \
    }
DIMENSION(size)
DIMENSION(stride)
DIMENSION(storage_offset)

const gkpy_accessor gkpy_tensor_accessors[] = {
    GKPY_ACCESSOR("grad", "d", load_grad, NULL),
    GKPY_ACCESSOR("impl", "m", load_impl, prove_impl),
    GKPY_ACCESSOR("size", "i", load_size, prove_size),
    GKPY_ACCESSOR("stride", "i", load_stride, prove_stride),
    GKPY_ACCESSOR("storage_offset", "", load_storage_offset, prove_storage_offset),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

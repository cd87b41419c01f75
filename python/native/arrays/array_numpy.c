#include "array.h"

/* The start of PyArrayObject_fields, which NumPy 1 and 2 both keep as part of their ABI. */
typedef struct ndarray {
    PyObject base;
    char *data;
    int rank;
    const int64_t *sizes;
    const int64_t *strides;
    PyObject *viewed;
    PyObject *dtype;
} ndarray;

_Static_assert(sizeof(Py_intptr_t) == sizeof(int64_t), "NumPy's sizes have 64 bits");

static PyTypeObject *ndarray_type;

PyObject *gkpy_bind_numpy(PyObject *module, PyObject *type) {
    (void)module;
    if (!PyType_Check(type) || strcmp(((PyTypeObject *)type)->tp_name, "numpy.ndarray") != 0 ||
        ((PyTypeObject *)type)->tp_basicsize < (Py_ssize_t)sizeof(ndarray)) {
        return PyErr_Format(PyExc_TypeError, "%R is not numpy.ndarray", type);
    }
    Py_XSETREF(ndarray_type, (PyTypeObject *)Py_NewRef(type));
    Py_RETURN_NONE;
}

bool gkpy_read_ndarray(PyObject *value, gkpy_array *out) {
    if (!ndarray_type || !PyObject_TypeCheck(value, ndarray_type)) {
        return false;
    }
    const ndarray *array = (const ndarray *)value;
    out->code[0] = out->code[1] = 0;
    out->dtype = array->dtype;
    out->rank = (uint64_t)array->rank;
    out->sizes = array->sizes;
    out->strides = array->strides;
    out->address = (uintptr_t)array->data;
    out->owner = NULL;
    return true;
}

bool gkpy_prove_ndarray(gk_recorder *recorder, PyObject *value, bool with_address) {
    if (!gkpy_prove_behaviour(recorder, value)) {
        return false;
    }
    const ndarray *array = (const ndarray *)value;
#define PROVE(field) gk_recorder_memory(recorder, &array->field, &array->field, sizeof(void *))
    gk_recorder_memory(recorder, &array->rank, &array->rank, sizeof array->rank);
    PROVE(sizes);
    PROVE(strides);
    PROVE(dtype);
    if (with_address) {
        PROVE(data);
    }
#undef PROVE
    return true;
}

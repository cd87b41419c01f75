/* An overflow as a Python object. It is closed with its last reference. */
#include "native.h"

typedef struct overflow_object {
    PyObject_HEAD gk_overflow *overflow;
} overflow_object;

static gk_overflow *overflow_of(PyObject *object) {
    return ((overflow_object *)object)->overflow;
}

int gk_py_overflow_read(PyObject *object, void *out) {
    if (object != Py_None && !Py_IS_TYPE(object, &gk_py_overflow_type)) {
        PyErr_SetString(PyExc_TypeError, "expected an Overflow or None");
        return 0;
    }
    *(gk_overflow **)out = object == Py_None ? NULL : overflow_of(object);
    return 1;
}

static PyObject *adopt(gk_status status, gk_overflow *overflow, gk_error *err) {
    if (!overflow) {
        return status == GK_OK ? Py_NewRef(Py_None) : gk_py_raise(err);
    }
    overflow_object *self = PyObject_New(overflow_object, &gk_py_overflow_type);
    if (self) {
        self->overflow = overflow;
    } else {
        gk_overflow_destroy(overflow);
    }
    return (PyObject *)self;
}

static PyObject *create_overflow(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_ssize_t lanes = 0;
    if (!PyArg_ParseTuple(args, "n", &lanes)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_overflow *overflow = NULL;
    gk_status status = gk_overflow_create(gk_py_sharing, (size_t)lanes, &overflow, &err);
    return adopt(status, overflow, &err);
}

static PyObject *open_overflow(PyObject *Py_UNUSED(module), PyObject *args) {
    int descriptor = -1;
    if (!PyArg_ParseTuple(args, "i", &descriptor)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_overflow *overflow = NULL;
    gk_status status = gk_overflow_open(gk_py_sharing, descriptor, &overflow, &err);
    return adopt(status, overflow, &err);
}

static void overflow_dealloc(PyObject *self) {
    gk_overflow_destroy(overflow_of(self));
    PyObject_Free(self);
}

static PyObject *get_descriptor(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(gk_overflow_descriptor(overflow_of(self)));
}

static PyObject *get_lanes(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromSize_t(gk_overflow_lanes(overflow_of(self)));
}

PyTypeObject gk_py_overflow_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._sharing.Overflow",
    .tp_basicsize = sizeof(overflow_object),
    .tp_dealloc = overflow_dealloc,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_getset = (PyGetSetDef[]){{.name = "descriptor", .get = get_descriptor},
                                 {.name = "lanes", .get = get_lanes},
                                 {0}},
};

PyMethodDef gk_py_overflow_functions[] = {
    {"create_overflow", create_overflow, METH_VARARGS, NULL},
    {"open_overflow", open_overflow, METH_VARARGS, NULL},
    {0},
};

/* Python.h, with the newer functions that older versions lack. */
#ifndef GKPY_CPYTHON_H
#define GKPY_CPYTHON_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

#include <stdbool.h>

#define GKPY_HAS_WATCHERS (PY_VERSION_HEX >= 0x030C0000)

#if PY_VERSION_HEX < 0x030D0000
#define PyObject_GetOptionalAttr _PyObject_LookupAttr
#define Py_IsFinalizing _Py_IsFinalizing

static inline int PyWeakref_GetRef(PyObject *reference, PyObject **out) {
    PyObject *target = PyWeakref_GET_OBJECT(reference);
    *out = target == Py_None ? NULL : Py_NewRef(target);
    return *out != NULL;
}
#endif

#if PY_VERSION_HEX < 0x030C0000
static inline PyObject *PyType_GetDict(PyTypeObject *type) {
    return Py_XNewRef(type->tp_dict);
}

/* A lookup assigns the tag. */
static inline int PyUnstable_Type_AssignVersionTag(PyTypeObject *type) {
    PyObject *name = PyUnicode_New(0, 0);
    _PyType_Lookup(type, name);
    Py_DECREF(name);
    return PyType_HasFeature(type, Py_TPFLAGS_VALID_VERSION_TAG);
}
#endif

#endif

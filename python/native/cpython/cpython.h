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
#define PyUnstable_Code_GetExtra _PyCode_GetExtra

/* On 3.11, call sites that are already specialized ignore this. So direct calls need 3.12. */
static inline void PyFunction_SetVectorcall(PyFunctionObject *function, vectorcallfunc call) {
    function->vectorcall = call;
}

static inline PyObject *PyErr_GetRaisedException(void) {
    PyObject *type = NULL;
    PyObject *raised = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &raised, &traceback);
    PyErr_NormalizeException(&type, &raised, &traceback);
    if (traceback) {
        PyException_SetTraceback(raised, traceback);
    }
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return raised;
}

static inline void PyErr_SetRaisedException(PyObject *raised) {
    PyErr_Restore(Py_NewRef(Py_TYPE(raised)), raised, PyException_GetTraceback(raised));
}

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

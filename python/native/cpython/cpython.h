/* Everything that differs between versions of CPython, apart from bytecode. */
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

/* A number that no other code object has, or NULL. */
static inline const uint32_t *gkpy_code_version(const PyCodeObject *code) {
#if PY_VERSION_HEX >= 0x030C0000
    return code->co_version ? &code->co_version : NULL;
#else
    (void)code;
    return NULL;
#endif
}

#if PY_VERSION_HEX < 0x030C0000
static inline PyObject *PyType_GetDict(PyTypeObject *type) {
    return Py_XNewRef(type->tp_dict);
}

static inline int PyUnstable_Type_AssignVersionTag(PyTypeObject *type) {
    (void)type;
    return 0;
}
#endif

#endif

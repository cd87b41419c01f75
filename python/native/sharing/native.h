/* What the files of guardkit._sharing have in common. _sharing.pyi describes the module. */
#ifndef GK_PYTHON_SHARING_NATIVE_H
#define GK_PYTHON_SHARING_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <guardkit/message.h>

/* They last as long as the process, because other libraries may free storages at exit. */
extern gk_runtime *gk_py_runtime;
extern gk_sharing *gk_py_sharing;

typedef struct gk_py_storage {
    PyObject_HEAD gk_storage *storage;
    PyObject *key;
    PyObject *host; /* A weak reference, filed under the key. Both are NULL before bind(). */
} gk_py_storage;

extern PyObject *gk_py_hosts; /* The dict in which storages file their hosts. */
extern PyTypeObject gk_py_storage_type;
extern PyTypeObject gk_py_message_type;
extern PyMethodDef gk_py_storage_functions[];
extern PyMethodDef gk_py_message_functions[];

/* Raise the exception that suits `err`, unless one is pending, and return NULL. */
PyObject *gk_py_raise(gk_error *err);

/* Takes over the reference to `storage`. */
PyObject *gk_py_storage_new(gk_storage *storage);

/* Between tensors and the tuples that _sharing.pyi calls Part. */
gk_tensor *gk_py_part_read(PyObject *part);
PyObject *gk_py_part_new(const gk_tensor *tensor);

/* Read a tuple of at most `capacity` integers. Returns their count, or -1 with an exception. */
Py_ssize_t gk_py_numbers_read(PyObject *tuple, int64_t *numbers, Py_ssize_t capacity);
PyObject *gk_py_numbers_new(const int64_t *numbers, size_t count);

#endif

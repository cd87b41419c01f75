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
    /* Its entry in gk_py_hosts. Both are NULL before bind(). */
    PyObject *key;
    PyObject *host;
} gk_py_storage;

/* A dict from a storage's key to a weak reference to its host: PyTorch's storage over that memory.
 */
extern PyObject *gk_py_hosts;

extern PyTypeObject gk_py_storage_type;
extern PyTypeObject gk_py_message_type;
extern PyTypeObject gk_py_overflow_type;
extern PyMethodDef gk_py_storage_functions[];
extern PyMethodDef gk_py_message_functions[];
extern PyMethodDef gk_py_overflow_functions[];

/* Around a call that may take long, such as a wait for the GPU. Handing over the GIL can cost a
 * whole switch interval, so the usual quick calls keep it. */
static inline PyThreadState *gk_py_release_gil_if(bool slow) {
    return slow ? PyEval_SaveThread() : NULL;
}

static inline void gk_py_retake_gil(PyThreadState *thread) {
    if (thread) {
        PyEval_RestoreThread(thread);
    }
}

/* A converter for PyArg_ParseTuple(), from an Overflow or None to a gk_overflow pointer. */
int gk_py_overflow_read(PyObject *object, void *out);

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

/* An attachment is data that guardkit keeps for an object of Python's or PyTorch's. It is a weak
 * reference with more fields, so it is found through the object's own list of weak references,
 * adds no attribute to the object, and does not keep it alive. */
#ifndef GKPY_ATTACHMENT_H
#define GKPY_ATTACHMENT_H

#include "cpython/host.h"

/* The members that the type of every attachment has. Its struct begins with a PyWeakReference. */
#define GKPY_ATTACHMENT_TYPE(name, structure, dealloc)                            \
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards." name, \
    .tp_basicsize = sizeof(structure), .tp_base = &_PyWeakref_RefType,            \
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, .tp_dealloc = (dealloc)

/* A new attachment with zeroed fields, or NULL with an exception. One that `is_kept` lives as long
 * as `target`, so its fields must not own anything that owns `target`. */
void *gkpy_attach(PyTypeObject *type, PyObject *target, bool is_kept);

/* Borrow the attachment of that type, or return NULL. */
static inline void *gkpy_attachment_of(PyObject *target, const PyTypeObject *type) {
    Py_ssize_t offset = Py_TYPE(target)->tp_weaklistoffset;
    PyWeakReference *reference = offset ? *(PyWeakReference **)((char *)target + offset) : NULL;
    while (reference && Py_TYPE(reference) != type) {
        reference = reference->wr_next;
    }
    return reference;
}

/* Free an attachment, and then release the `count` objects that it owned, which may be NULL. In
 * that order, the code that their release runs cannot find it. */
void gkpy_free_attachment(PyObject *attachment, PyObject *const *owned, size_t count);

#endif

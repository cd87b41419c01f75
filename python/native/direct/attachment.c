#include "attachment.h"

/* The set that owns the kept attachments. Its method discard() is their callback, so each leaves
 * the set when its target dies. */
static PyObject *kept;
static PyObject *discard;

void *gkpy_attach(PyTypeObject *type, PyObject *target, bool is_kept) {
    if (!discard &&
        !((kept = PySet_New(NULL)) && (discard = PyObject_GetAttrString(kept, "discard")))) {
        return NULL;
    }
    PyObject *args = PyTuple_Pack(2, target, is_kept ? discard : Py_None);
    PyObject *attachment = args ? _PyWeakref_RefType.tp_new(type, args, NULL) : NULL;
    Py_XDECREF(args);
    if (attachment && is_kept && PySet_Add(kept, attachment) < 0) {
        Py_CLEAR(attachment);
    }
    return attachment;
}

void gkpy_free_attachment(PyObject *attachment, PyObject *const *owned, size_t count) {
    _PyWeakref_RefType.tp_dealloc(attachment);
    for (size_t i = 0; i < count; i++) {
        Py_XDECREF(owned[i]);
    }
}

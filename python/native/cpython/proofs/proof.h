/* The steps of which proofs about Python objects are made. A step reads something, and notes with
 * the recorder what has to stay unchanged for the answer to hold. Its comment says what stays so.
 * None of them runs Python code.
 *
 * An object is "pinned" once the notes so far prove that a later check finds this very object. Of
 * any other, only the address is known, and another object may come to lie there. So a proof calls
 * gkpy_prove_type() before it notes any other part of an object's memory. A "temporary" is an
 * object that the proof itself has made. Results are borrowed, and stay alive until the recording
 * ends.
 */
#ifndef GKPY_PROOF_H
#define GKPY_PROOF_H

#include "cpython/host.h"

typedef enum gkpy_proof_status {
    GKPY_UNKNOWN, /* It cannot be proved. */
    GKPY_FOUND,
    GKPY_ABSENT, /* For an attribute or a call: it raises AttributeError. */
} gkpy_proof_status;

static inline bool gkpy_is_temporary(const gk_recorder *recorder, const void *object) {
    return gk_recorder_standing(recorder, object) == GK_STANDING_TEMPORARY;
}

/* The object's pointer to its type stays as it is. */
void gkpy_prove_type(gk_recorder *recorder, PyObject *object);

/* `type` keeps its slots and its bases, and lookups in it keep finding the same objects. */
bool gkpy_prove_class(gk_recorder *recorder, PyTypeObject *type);

/* Both of the above, for an object and its type. */
bool gkpy_prove_behaviour(gk_recorder *recorder, PyObject *object);

/* The object is an instance of `base`, and gets the special method `name` from it. */
bool gkpy_prove_inherits(gk_recorder *recorder, PyObject *object, PyTypeObject *base,
                         const char *name);

/* The code object, which never changes, stays the same one. Its type has been proved. */
bool gkpy_prove_code(gk_recorder *recorder, PyCodeObject *code);

/* The pointer at `field`, inside `owner`, stays as it is. It may be NULL. */
PyObject *gkpy_prove_field(gk_recorder *recorder, PyObject *owner, PyObject *const *field);

/* Likewise for a field that never changes while `owner` lives. */
PyObject *gkpy_prove_fixed_field(gk_recorder *recorder, PyObject *owner, PyObject *const *field);

/* The length of a list or a tuple, whatever its class says; -1 for anything else. */
Py_ssize_t gkpy_prove_size(gk_recorder *recorder, PyObject *sequence);

/* Likewise its item, or NULL. */
PyObject *gkpy_prove_element(gk_recorder *recorder, PyObject *sequence, Py_ssize_t index);

/* len(object), or -1. */
Py_ssize_t gkpy_prove_length(gk_recorder *recorder, PyObject *object);

/* object[key], or NULL. The caller has pinned `key`. */
PyObject *gkpy_prove_subscript(gk_recorder *recorder, PyObject *object, PyObject *key);

/* An exact None, bool, int, float or str. Comparing these runs no Python code. */
static inline bool gkpy_is_scalar(PyObject *object) {
    return PyLong_CheckExact(object) || PyUnicode_CheckExact(object) ||
           PyFloat_CheckExact(object) || PyBool_Check(object) || object == Py_None;
}

/* The object is a scalar, and keeps its value. */
bool gkpy_prove_scalar(gk_recorder *recorder, PyObject *object);

/* callable(*args). A lookup may call a property, whose code makes lookups in turn. So this points
 * up to the interpreter in purity/, which sets it when the module is loaded. */
extern gkpy_proof_status (*gkpy_prove_call)(gk_recorder *recorder, PyObject *callable,
                                            PyObject *const *args, size_t count, PyObject **out);

/* Take over a new reference to an immutable object that a proof made. NULL if that is NULL. */
PyObject *gkpy_adopt(gk_recorder *recorder, PyObject *reference);

#endif

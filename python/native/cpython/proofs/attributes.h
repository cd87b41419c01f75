/* Proofs of attribute lookups. They follow CPython's own rules, and only for the tp_getattro
 * slots and the descriptors whose code is known. The caller has pinned `name`, an exact str. */
#ifndef GKPY_ATTRIBUTES_H
#define GKPY_ATTRIBUTES_H

#include "proof.h"

int gkpy_attributes_init(void);

/* getattr(object, name) */
gkpy_proof_status gkpy_prove_attribute(gk_recorder *recorder, PyObject *object, PyObject *name,
                                       PyObject **out);

/* What `lookup`, a tp_getattro slot, gives. */
gkpy_proof_status gkpy_prove_lookup(gk_recorder *recorder, getattrofunc lookup, PyObject *object,
                                    PyObject *name, PyObject **out);

/* What `descriptor`, found in `owner` or a base, gives for `object`, which may be NULL. */
gkpy_proof_status gkpy_prove_binding(gk_recorder *recorder, PyObject *descriptor, PyObject *object,
                                     PyTypeObject *owner, PyObject **out);

/* PyObject_GenericGetDict(object), or NULL. */
PyObject *gkpy_prove_instance_dict(gk_recorder *recorder, PyObject *object);

/* The tp_getattro slot that `method` wraps, such as object.__getattribute__; or NULL. */
getattrofunc gkpy_wrapped_lookup(PyObject *method);

/* Whether `lookup(object, name)` surely runs no Python code, and so needs no
 * gkpy_enter_user_code(). */
bool gkpy_lookup_is_quiet(getattrofunc lookup, PyObject *object, PyObject *name);

#endif

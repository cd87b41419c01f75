/* Proofs about dicts. All of this reads the dict itself, whatever a subclass overrides. */
#ifndef GKPY_DICTS_H
#define GKPY_DICTS_H

#include "proof.h"

/* Borrow entry number `index`. Asking in ascending order takes constant time for each. */
bool gkpy_dict_entry(PyObject *dict, Py_ssize_t index, PyObject **key, PyObject **value);

/* `dict` is a dict, and keeps its keys in their order. */
bool gkpy_prove_dict_keys(gk_recorder *recorder, PyObject *dict);

/* dict[key]. The caller has pinned `key`. */
gkpy_proof_status gkpy_prove_dict_item(gk_recorder *recorder, PyObject *dict, PyObject *key,
                                       PyObject **out);

/* The value of entry number `index`, or NULL. */
PyObject *gkpy_prove_dict_value(gk_recorder *recorder, PyObject *dict, Py_ssize_t index);

/* Whether `key`, which the caller has pinned, is in a frozen set, where lookups go as in a dict. */
gkpy_proof_status gkpy_prove_frozen_member(gk_recorder *recorder, PyObject *set, PyObject *key);

#endif

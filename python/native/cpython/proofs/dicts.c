#include "dicts.h"

#include "dict_changes.h"

/* What is known about a dict since Python code last ran. */
typedef struct memo {
    PyObject *dict;
    uint64_t effects;
    Py_ssize_t next_index;
    Py_ssize_t position;      /* Of PyDict_Next(), to give entry `next_index`. */
    Py_ssize_t last_position; /* To give the entry before it again. */
    bool has_plain_keys;
} memo;

static memo *memo_of(PyObject *dict) {
    static memo memos[61];
    memo *found = &memos[(uintptr_t)dict % Py_ARRAY_LENGTH(memos)];
    if (found->dict != dict || found->effects != gkpy_host.effects) {
        *found = (memo){.dict = dict, .effects = gkpy_host.effects};
    }
    return found;
}

bool gkpy_dict_entry(PyObject *dict, Py_ssize_t index, PyObject **key, PyObject **value) {
    if (!PyDict_Check(dict) || index < 0 || index >= PyDict_GET_SIZE(dict)) {
        return false;
    }
    memo *cursor = memo_of(dict);
    if (index < cursor->next_index) {
        bool is_repeat = index == cursor->next_index - 1;
        cursor->position = is_repeat ? cursor->last_position : 0;
        cursor->next_index = is_repeat ? index : 0;
    }
    for (; cursor->next_index <= index; cursor->next_index++) {
        cursor->last_position = cursor->position;
        if (!PyDict_Next(dict, &cursor->position, key, value)) {
            return false;
        }
    }
    return true;
}

/* A stored key is "plain" if a lookup that compares it runs no Python code. What is looked up is a
 * scalar, or an object that compares by identity. */
static bool compares_plainly(PyObject *key) {
    richcmpfunc compare = Py_TYPE(key)->tp_richcompare;
    return PyUnicode_CheckExact(key) || !compare || compare == PyBaseObject_Type.tp_richcompare ||
           compare == Py_TYPE(Py_None)->tp_richcompare || compare == PyLong_Type.tp_richcompare ||
           compare == PyUnicode_Type.tp_richcompare || compare == PyFloat_Type.tp_richcompare ||
           compare == PyTuple_Type.tp_richcompare ||
           (compare == PyBytes_Type.tp_richcompare && !gkpy_host.warns_of_bytes);
}

/* Whether `key` could come to equal a name: it has a hash of its own, and its class can still be
 * given an __eq__. */
static bool may_turn_equal(PyObject *key) {
    return !PyType_HasFeature(Py_TYPE(key), Py_TPFLAGS_IMMUTABLETYPE) &&
           Py_TYPE(key)->tp_hash != PyBaseObject_Type.tp_hash;
}

static bool prove_plain_key(gk_recorder *recorder, PyObject *dict, PyObject *key) {
    return compares_plainly(key) &&
           (!may_turn_equal(key) ||
            (gkpy_prove_dict_keys(recorder, dict) && gkpy_prove_behaviour(recorder, key)));
}

/* Storing a key that is not plain later on counts as a change to every lookup. */
static bool prove_plain_keys(gk_recorder *recorder, PyObject *dict) {
    memo *known = memo_of(dict);
    PyObject *key = NULL;
    bool needs_no_notes = true;
    for (Py_ssize_t at = 0; !known->has_plain_keys && PyDict_Next(dict, &at, &key, NULL);) {
        if (!prove_plain_key(recorder, dict, key)) {
            return false;
        }
        needs_no_notes &= !may_turn_equal(key);
    }
    known->has_plain_keys = needs_no_notes;
    return true;
}

static bool prove_plain_lookup(gk_recorder *recorder, PyObject *key) {
    const PyTypeObject *type = Py_TYPE(key);
    if (PyBytes_CheckExact(key)) { /* As the names of environment variables are. */
        gk_recorder_hold(recorder, gk_value_object(key));
        return !gkpy_host.warns_of_bytes;
    }
    return gkpy_is_scalar(key) ||
           (!gkpy_is_temporary(recorder, key) && type->tp_hash == PyBaseObject_Type.tp_hash &&
            type->tp_richcompare == PyBaseObject_Type.tp_richcompare &&
            gkpy_prove_behaviour(recorder, key));
}

bool gkpy_prove_dict_keys(gk_recorder *recorder, PyObject *dict) {
    return PyDict_Check(dict) && gkpy_note_keys(recorder, dict);
}

gkpy_proof_status gkpy_prove_dict_item(gk_recorder *recorder, PyObject *dict, PyObject *key,
                                       PyObject **out) {
    if (!PyDict_Check(dict) || !prove_plain_lookup(recorder, key) ||
        !prove_plain_keys(recorder, dict)) {
        return GKPY_UNKNOWN;
    }
    *out = PyDict_GetItem(dict, key);
    if (!gkpy_note_lookup(recorder, dict, key, *out)) {
        return GKPY_UNKNOWN;
    }
    return *out ? GKPY_FOUND : GKPY_ABSENT;
}

PyObject *gkpy_prove_dict_value(gk_recorder *recorder, PyObject *dict, Py_ssize_t index) {
    PyObject *key = NULL;
    PyObject *value = NULL;
    if (!gkpy_prove_dict_keys(recorder, dict) || !gkpy_dict_entry(dict, index, &key, &value) ||
        !gkpy_note_value(recorder, dict, key, memo_of(dict)->position)) {
        return NULL;
    }
    gk_recorder_pin(recorder, value);
    return value;
}

gkpy_proof_status gkpy_prove_frozen_member(gk_recorder *recorder, PyObject *set, PyObject *key) {
    if (!PyFrozenSet_CheckExact(set) || gk_recorder_standing(recorder, set) != GK_STANDING_PINNED ||
        !prove_plain_lookup(recorder, key)) {
        return GKPY_UNKNOWN;
    }
    PyObject *members = PyObject_GetIter(set);
    bool are_plain = members;
    for (PyObject *member = NULL; are_plain && (member = PyIter_Next(members)); Py_DECREF(member)) {
        are_plain = compares_plainly(member) && !may_turn_equal(member);
    }
    Py_XDECREF(members);
    PyErr_Clear();
    return !are_plain ? GKPY_UNKNOWN : PySet_Contains(set, key) ? GKPY_FOUND : GKPY_ABSENT;
}

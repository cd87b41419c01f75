/* A watcher is given the caller's key, not the stored one. So a write is filed under the hash of
 * its key only where that is an exact str, and any other write counts as one to the whole dict. */
#include "dicts.h"

#define WATCH_KEYS UINT64_C(1)   /* Some key is added or deleted. */
#define WATCH_VALUES UINT64_C(4) /* Any value is replaced. */

/* Few dicts are watched for WATCH_VALUES, so the writes to the others need not look for that. A
 * flag is never cleared, and stands for every dict that shares it. */
static bool *may_have_watched_values(const PyObject *dict) {
    static bool flags[1024];
    return &flags[(uintptr_t)dict / sizeof(PyDictObject) % Py_ARRAY_LENGTH(flags)];
}

static uint64_t watch_of(PyObject *text) {
    return (uint64_t)PyUnicode_Type.tp_hash(text) | 2;
}

#if GKPY_HAS_WATCHERS

static int watcher = -1;

/* CPython 3.12 calls it a modification when a dict gains a key that it shares with other dicts. */
static bool gains_shared_key(PyObject *dict, PyObject *text) {
    return ((PyDictObject *)dict)->ma_values && !PyDict_Contains(dict, text);
}

static int on_event(PyDict_WatchEvent event, PyObject *dict, PyObject *key, PyObject *value) {
    (void)value;
    bool changes_keys = event == PyDict_EVENT_ADDED || event == PyDict_EVENT_DELETED;
    if ((changes_keys || event == PyDict_EVENT_MODIFIED) && PyUnicode_CheckExact(key)) {
        gk_watches_notify(gkpy_host.watches, dict, watch_of(key));
        if (changes_keys || gains_shared_key(dict, key)) {
            gk_watches_notify(gkpy_host.watches, dict, WATCH_KEYS);
        } else if (*may_have_watched_values(dict)) {
            gk_watches_notify(gkpy_host.watches, dict, WATCH_VALUES);
        }
    } else if (event == PyDict_EVENT_DEALLOCATED) {
        gk_watches_forget(gkpy_host.watches, dict);
    } else {
        gk_watches_notify(gkpy_host.watches, dict, GK_WATCH_WHOLE);
    }
    return 0;
}

/* Late in finalization the watchers are gone, and deaths go unreported. */
static bool arm(void *host, const void *dict) {
    (void)host;
    return !Py_IsFinalizing() && PyDict_Watch(watcher, (PyObject *)dict) == 0;
}

static void disarm(void *host, const void *dict) {
    (void)host;
    if (!Py_IsFinalizing()) {
        PyDict_Unwatch(watcher, (PyObject *)dict);
    }
}

PyObject *gkpy_watch_dicts(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    gk_error err = GK_ERROR_INIT;
    gk_watches_options options = {sizeof options, arm, disarm, &gkpy_host.effects, true};
    if (watcher < 0 && (watcher = PyDict_AddWatcher(on_event)) < 0) {
        return NULL;
    }
    if (!gkpy_host.watches &&
        gk_watches_create(gkpy_host.runtime, &options, &gkpy_host.watches, &err) != GK_OK) {
        return gkpy_raise(&err);
    }
    Py_RETURN_NONE;
}

#else

PyObject *gkpy_watch_dicts(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyErr_Format(PyExc_RuntimeError, "this version of Python has no dict watchers");
}

#endif

/* What has been learnt about a dict since Python code last ran. */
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

/* Whether comparing `key` with a scalar or with an object that is only itself runs no code. */
static bool compares_plainly(PyObject *key) {
    richcmpfunc compare = Py_TYPE(key)->tp_richcompare;
    return PyUnicode_CheckExact(key) || !compare || compare == PyBaseObject_Type.tp_richcompare ||
           compare == Py_TYPE(Py_None)->tp_richcompare || compare == PyLong_Type.tp_richcompare ||
           compare == PyUnicode_Type.tp_richcompare || compare == PyFloat_Type.tp_richcompare ||
           compare == PyTuple_Type.tp_richcompare || compare == PyBytes_Type.tp_richcompare;
}

/* Whether `key` may hash as a name does, and its class may yet be given an __eq__. */
static bool may_turn_equal(PyObject *key) {
    return !PyType_HasFeature(Py_TYPE(key), Py_TPFLAGS_IMMUTABLETYPE) &&
           Py_TYPE(key)->tp_hash != PyBaseObject_Type.tp_hash;
}

static bool prove_plain_key(gk_recorder *recorder, PyObject *dict, PyObject *key) {
    return compares_plainly(key) &&
           (!may_turn_equal(key) ||
            (gkpy_prove_dict_keys(recorder, dict) && gkpy_prove_behaviour(recorder, key)));
}

/* A key that is stored later and is not plain fires the watch on the whole dict. */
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
        return true;
    }
    return gkpy_is_scalar(key) ||
           (!gkpy_is_temporary(recorder, key) && type->tp_hash == PyBaseObject_Type.tp_hash &&
            type->tp_richcompare == PyBaseObject_Type.tp_richcompare &&
            gkpy_prove_behaviour(recorder, key));
}

static bool watch(gk_recorder *recorder, PyObject *dict, uint64_t part) {
    return PyDict_Check(dict) && gk_recorder_watch(recorder, dict, part);
}

bool gkpy_prove_dict_keys(gk_recorder *recorder, PyObject *dict) {
    return watch(recorder, dict, WATCH_KEYS);
}

gkpy_finding gkpy_prove_dict_item(gk_recorder *recorder, PyObject *dict, PyObject *key,
                                  PyObject **out) {
    if (!prove_plain_lookup(recorder, key) ||
        !watch(recorder, dict, PyUnicode_CheckExact(key) ? watch_of(key) : GK_WATCH_WHOLE) ||
        !prove_plain_keys(recorder, dict)) {
        return GKPY_UNKNOWN;
    }
    *out = PyDict_GetItem(dict, key);
    gk_recorder_pin(recorder, *out);
    return *out ? GKPY_FOUND : GKPY_ABSENT;
}

PyObject *gkpy_prove_dict_value(gk_recorder *recorder, PyObject *dict, Py_ssize_t index) {
    PyObject *key = NULL;
    PyObject *value = NULL;
    if (!gkpy_prove_dict_keys(recorder, dict) || !gkpy_dict_entry(dict, index, &key, &value)) {
        return NULL;
    }
    /* An exact str may be used to write under a key of another type that claims to equal it. */
    *may_have_watched_values(dict) |= !PyUnicode_CheckExact(key);
    if (!watch(recorder, dict, PyUnicode_CheckExact(key) ? watch_of(key) : WATCH_VALUES)) {
        return NULL;
    }
    gk_recorder_pin(recorder, value);
    return value;
}

gkpy_finding gkpy_prove_frozen_member(gk_recorder *recorder, PyObject *set, PyObject *key) {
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

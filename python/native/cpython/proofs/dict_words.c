/* Changes to dicts on CPython 3.11, which has no watchers: the witness compares words instead.
 *
 * Each change gives a dict a version tag that no dict has had. So one word covers all its lookups,
 * and pins what they find. But any write breaks it, a counter's too. So in a busy dict, one that
 * has changed since the last trace, a lookup notes the slots of the hash table that it reads. */
#include "dict_changes.h"

#if !GKPY_HAS_WATCHERS

#define Py_BUILD_CORE
#include <internal/pycore_dict.h>

/* The tags come from one counter. This was its value when the last trace ended. */
static uint64_t version_after_trace;

void gkpy_note_end_of_trace(void) {
    PyObject *fresh = PyDict_New();
    if (fresh) {
        version_after_trace = ((PyDictObject *)fresh)->ma_version_tag;
        Py_DECREF(fresh);
    }
    PyErr_Clear();
}

int gkpy_dict_changes_init(gk_watches_options *options) {
    (void)options;
    return 0;
}

#define NOTE(recorder, field) gk_recorder_memory(recorder, &(field), &(field), sizeof(field))

/* The object at this address is a dict. The address of a class may pass to one of another sort. */
static bool note_layout(gk_recorder *recorder, PyObject *dict) {
    if (gk_recorder_standing(recorder, dict) != GK_STANDING_ADDRESS) {
        return !gkpy_is_temporary(recorder, dict);
    }
    NOTE(recorder, dict->ob_type);
    return !PyType_HasFeature(Py_TYPE(dict), Py_TPFLAGS_HEAPTYPE) ||
           gkpy_prove_class(recorder, Py_TYPE(dict));
}

bool gkpy_note_keys(gk_recorder *recorder, PyObject *dict) {
    if (!note_layout(recorder, dict)) {
        return false;
    }
    NOTE(recorder, ((PyDictObject *)dict)->ma_version_tag);
    gk_recorder_pin(recorder, dict);
    return true;
}

/* The hash table keeps its address, size and kind, so its slots stay where they are. The tag does
 * not vouch for that, as a table can be rebuilt with no change to its contents. */
static void note_table(gk_recorder *recorder, PyDictObject *dict) {
    NOTE(recorder, dict->ma_keys);
    NOTE(recorder, dict->ma_keys->dk_log2_size);
    NOTE(recorder, dict->ma_keys->dk_kind);
}

static PyObject **value_slot(PyDictObject *dict, Py_ssize_t entry) {
    PyDictKeysObject *keys = dict->ma_keys;
    if (dict->ma_values) {
        return dict->ma_values->values + entry;
    }
    return DK_IS_UNICODE(keys) ? &DK_UNICODE_ENTRIES(keys)[entry].me_value
                               : &DK_ENTRIES(keys)[entry].me_value;
}

/* A specialized store into a dict that is not split moves the tag only after it has dropped the old
 * value, whose finalizer may check guards. So a value's slot is noted beside the tag. */
bool gkpy_note_value(gk_recorder *recorder, PyObject *dict, PyObject *key, Py_ssize_t position) {
    (void)key;
    PyDictObject *table = (PyDictObject *)dict;
    if (!table->ma_values) {
        note_table(recorder, table);
        NOTE(recorder, *value_slot(table, position - 1));
    }
    return true;
}

/* The buckets that CPython tries for a hash, in its order. Each has the index of an entry. */
typedef struct probe {
    const PyDictKeysObject *keys;
    size_t bucket;
    size_t perturbation;
} probe;

static probe first_probe(const PyDictKeysObject *keys, PyObject *key) {
    size_t hash = (size_t)PyObject_Hash(key);
    return (probe){keys, hash & (size_t)(DK_SIZE(keys) - 1), hash};
}

static void next_probe(probe *at) {
    at->perturbation >>= 5;
    at->bucket = (at->bucket * 5 + at->perturbation + 1) & (size_t)(DK_SIZE(at->keys) - 1);
}

static size_t bucket_size(const probe *at) {
    return (size_t)1 << (at->keys->dk_log2_index_bytes - at->keys->dk_log2_size);
}

static const void *bucket_address(const probe *at) {
    return at->keys->dk_indices + at->bucket * bucket_size(at);
}

/* The index of an entry, or DKIX_EMPTY, or DKIX_DUMMY for one that was deleted. */
static Py_ssize_t entry_at(const probe *at) {
    switch (bucket_size(at)) {
    case sizeof(int8_t):
        return (Py_ssize_t) * (const int8_t *)bucket_address(at);
    case sizeof(int16_t):
        return *(const int16_t *)bucket_address(at);
    case sizeof(int32_t):
        return *(const int32_t *)bucket_address(at);
    default:
        return *(const int64_t *)bucket_address(at);
    }
}

static bool note_lookup_by_tag(gk_recorder *recorder, PyObject *dict, PyObject *key,
                               PyObject *found) {
    PyDictObject *table = (PyDictObject *)dict;
    if (!gkpy_note_keys(recorder, dict)) {
        return false;
    }
    for (probe at = first_probe(table->ma_keys, key); found && entry_at(&at) != DKIX_EMPTY;
         next_probe(&at)) {
        if (entry_at(&at) >= 0 && *value_slot(table, entry_at(&at)) == found) {
            gkpy_note_value(recorder, dict, key, entry_at(&at) + 1);
        }
    }
    gk_recorder_pin(recorder, found);
    return true;
}

/* The entry keeps its key, an exact str, which is held so that its address stands for its text. */
static PyObject *note_name(gk_recorder *recorder, PyDictKeysObject *keys, Py_ssize_t entry) {
    PyObject **name = &DK_UNICODE_ENTRIES(keys)[entry].me_key;
    NOTE(recorder, *name);
    gk_recorder_hold(recorder, gk_value_object(*name));
    return *name;
}

static Py_ssize_t find_name(PyDictKeysObject *keys, PyObject *name) {
    probe at = first_probe(keys, name);
    while (entry_at(&at) == DKIX_DUMMY ||
           (entry_at(&at) >= 0 &&
            PyUnicode_Compare(DK_UNICODE_ENTRIES(keys)[entry_at(&at)].me_key, name) != 0)) {
        next_probe(&at);
    }
    return entry_at(&at);
}

/* The search for `name` goes on passing other names, and ending at an empty bucket. */
static void note_absence(gk_recorder *recorder, PyDictKeysObject *keys, PyObject *name) {
    for (probe at = first_probe(keys, name);; next_probe(&at)) {
        gk_recorder_memory(recorder, bucket_address(&at), bucket_address(&at), bucket_size(&at));
        if (entry_at(&at) == DKIX_EMPTY) {
            return;
        }
        if (entry_at(&at) >= 0) {
            note_name(recorder, keys, entry_at(&at));
        }
    }
}

/* The table has exact strs for keys. Only the address of the value is known afterwards. */
static void note_lookup_by_slots(gk_recorder *recorder, PyDictObject *dict, PyObject *name) {
    note_table(recorder, dict);
    Py_ssize_t entry = find_name(dict->ma_keys, name);
    if (entry == DKIX_EMPTY) {
        note_absence(recorder, dict->ma_keys, name);
        return;
    }
    note_name(recorder, dict->ma_keys, entry);
    if (dict->ma_values) {
        NOTE(recorder, dict->ma_values);
    }
    NOTE(recorder, *value_slot(dict, entry));
}

bool gkpy_note_lookup(gk_recorder *recorder, PyObject *dict, PyObject *key, PyObject *found) {
    PyDictObject *table = (PyDictObject *)dict;
    bool is_busy = table->ma_version_tag > version_after_trace;
    if (!is_busy || !DK_IS_UNICODE(table->ma_keys) || !PyUnicode_CheckExact(key)) {
        return note_lookup_by_tag(recorder, dict, key, found);
    }
    if (!note_layout(recorder, dict)) {
        return false;
    }
    note_lookup_by_slots(recorder, table, key);
    return true;
}

bool gkpy_note_life(gk_recorder *recorder, PyObject *dict) {
    (void)recorder, (void)dict;
    return false;
}

#endif

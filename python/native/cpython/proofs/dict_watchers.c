/* Changes to dicts, as CPython reports them to a watcher.
 *
 * A watcher is given the caller's key, not the stored one. So a write is filed under the hash of
 * its key only where that is an exact str, and any other write counts as one to the whole dict.
 *
 * CPython reports a change before it makes it. If a finalizer or another thread runs in between,
 * a witness that it records will never hear of that change. This can happen in two places, which
 * is_half_cleared() and note_watcher_bit() describe. Every other write is complete before it
 * releases the old key or value. */
#include "dict_changes.h"

#if GKPY_HAS_WATCHERS

#define WATCH_KEYS UINT64_C(1)   /* Some key is added or deleted. */
#define WATCH_VALUES UINT64_C(4) /* Any value is replaced. */

static int watcher = -1;

/* Few dicts are watched for WATCH_VALUES, so the writes to the others need not look for that. A
 * flag is never cleared, and stands for every dict that shares it. */
static bool *may_have_watched_values(const PyObject *dict) {
    static bool flags[1024];
    return &flags[(uintptr_t)dict / sizeof(PyDictObject) % Py_ARRAY_LENGTH(flags)];
}

static uint64_t watch_of(PyObject *text) {
    return (uint64_t)PyUnicode_Type.tp_hash(text) | 2;
}

/* The values of a dict that shares its keys with others, as those of instances do; or NULL. */
static const void *split_values(const PyObject *dict) {
    return ((const PyDictObject *)dict)->ma_values;
}

/* CPython 3.12 calls it a modification when a dict gains a key that it shares with other dicts. */
static bool gains_shared_key(PyObject *dict, PyObject *text) {
    return split_values(dict) && !PyDict_Contains(dict, text);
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

/* In early releases of 3.13 and 3.14, clear() of a split dict sets its size to 0 and then drops the
 * values one by one, silently (CPython's gh-130555). The values have a count of their own, in
 * their second byte, which is reset last. So the two differ meanwhile, whatever is added. */
static bool is_half_cleared(PyObject *dict) {
    const uint8_t *values = split_values(dict);
    return PY_VERSION_HEX >= 0x030D0000 && values && values[1] != PyDict_GET_SIZE(dict);
}

static bool can_lose_watches(void) {
    return PY_VERSION_HEX < 0x030D0000 && Py_Version < 0x030C0600;
}

/* Before 3.12.6, a specialized store into a dict that is not split reads the dict's watcher bits,
 * drops the old value, and then writes them back (CPython's gh-123083). That wipes a watch which
 * was armed in between, so the witness compares the bit too. */
static void note_watcher_bit(gk_recorder *recorder, PyObject *dict) {
    const uint64_t *tag = (const uint64_t *)(&((PyDictObject *)dict)->ma_used + 1);
    uint64_t bit = UINT64_C(1) << watcher;
    if (!(*tag & bit)) {
        /* Witnesses that lost their watch are dropped, so that the dict can be armed anew. */
        gk_watches_forget(gkpy_host.watches, dict);
    }
    if (!split_values(dict)) {
        /* Nor is the death of the dict reported then, so its address may pass to any object. */
        gk_recorder_memory(recorder, &dict->ob_type, &dict->ob_type, sizeof dict->ob_type);
        gk_recorder_word(recorder, tag, bit, bit);
    }
}

static bool can_watch(void) {
    return !Py_IsFinalizing(); /* Late in finalization the watchers are gone. */
}

static bool arm(void *host, const void *dict) {
    (void)host;
    return can_watch() && PyDict_Watch(watcher, (PyObject *)dict) == 0;
}

/* A dict whose watch was lost may have been freed. One that stays armed only sends idle events. */
static void disarm(void *host, const void *dict) {
    (void)host;
    if (can_watch() && !can_lose_watches()) {
        PyDict_Unwatch(watcher, (PyObject *)dict);
    }
}

int gkpy_dict_changes_init(gk_watches_options *options) {
    options->arm = arm;
    options->disarm = disarm;
    watcher = watcher < 0 ? PyDict_AddWatcher(on_event) : watcher;
    return watcher < 0 ? -1 : 0;
}

static bool watch(gk_recorder *recorder, PyObject *dict, uint64_t part) {
    if (watcher < 0 || is_half_cleared(dict)) {
        return false;
    }
    if (can_lose_watches()) {
        note_watcher_bit(recorder, dict);
    }
    return gk_recorder_watch(recorder, dict, part);
}

bool gkpy_note_keys(gk_recorder *recorder, PyObject *dict) {
    return watch(recorder, dict, WATCH_KEYS);
}

bool gkpy_note_lookup(gk_recorder *recorder, PyObject *dict, PyObject *key, PyObject *found) {
    if (!watch(recorder, dict, PyUnicode_CheckExact(key) ? watch_of(key) : GK_WATCH_WHOLE)) {
        return false;
    }
    gk_recorder_pin(recorder, found);
    return true;
}

bool gkpy_note_value(gk_recorder *recorder, PyObject *dict, PyObject *key, Py_ssize_t position) {
    (void)position;
    /* An exact str may be used to write under a key of another type that claims to equal it. */
    *may_have_watched_values(dict) |= !PyUnicode_CheckExact(key);
    return watch(recorder, dict, PyUnicode_CheckExact(key) ? watch_of(key) : WATCH_VALUES);
}

bool gkpy_note_life(gk_recorder *recorder, PyObject *dict) {
    return watch(recorder, dict, GK_WATCH_WHOLE);
}

void gkpy_note_end_of_trace(void) {
}

#endif

/* Cache: a gk_cache whose payloads are Python objects, of the type Entry. */
#ifndef GKPY_CACHE_H
#define GKPY_CACHE_H

#include "cpython/host.h"

typedef struct gkpy_cache gkpy_cache;

/* The library's entry owns a reference to it. Once that is gone, only `hits` and `dead` remain. */
typedef struct gkpy_jit_entry {
    PyObject base;
    PyObject *target;
    PyObject *kept; /* Keeps alive what the checks know by its address. */
    PyObject *dead; /* The weak reference whose object's death removed it, or NULL. */
    bool watches;   /* It is the callback of some weak reference. */
    gkpy_cache *cache;
    gk_cache_entry *listed;
    uint64_t hits;
    struct gkpy_jit_entry *prev;
    struct gkpy_jit_entry *next;
} gkpy_jit_entry;

struct gkpy_cache {
    PyObject base;
    gk_cache *cache;
    Py_ssize_t additions;
    gkpy_jit_entry *entries; /* Those that the library owns, for the cycle collector to see. */
};

/* The reference evaluator on each entry in turn. */
gk_verdict gkpy_cache_search(gkpy_cache *self, gk_value scope, gk_cache_entry **out, gk_error *err);

/* As gk_cache_lookup(), with an exception for GK_FAILED. */
static inline gk_verdict gkpy_cache_lookup(gkpy_cache *self, PyObject *const *values,
                                           gk_cache_entry **out) {
    gk_error err; /* Not zeroed whole, since its message is large. */
    err.status = GK_OK;
    err.user_stack = NULL;
    gk_value scope = gk_value_pointer(values);
    gkpy_note_effects();
    /* Late in finalization, changes to dicts are no longer reported. */
    gk_verdict verdict = Py_IsFinalizing() ? gkpy_cache_search(self, scope, out, &err)
                                           : gk_cache_lookup(self->cache, scope, out, &err);
    if (verdict == GK_FAILED) {
        gkpy_raise(&err);
    }
    return verdict;
}

static inline PyObject *gkpy_jit_entry_target(const gk_cache_entry *entry) {
    return ((gkpy_jit_entry *)gk_cache_entry_payload(entry))->target;
}

#endif

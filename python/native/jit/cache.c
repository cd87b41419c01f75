#include "cache.h"

#include "cpython/proofs/dict_changes.h"
#include "jit.h"
#include "reports/report.h"

#include <utlist.h>

/* ---- Entry ---- */

static void destroy_payload(void *payload) {
    gkpy_jit_entry *self = payload;
    DL_DELETE(self->cache->entries, self);
    self->hits = gk_cache_entry_hits(self->listed);
    self->cache = NULL;
    self->listed = NULL;
    Py_CLEAR(self->target);
    Py_CLEAR(self->kept);
    Py_DECREF(self);
    gkpy_note_effects();
}

/* An entry is the callback of its weak references. That it is C keeps a signal or a full stack from
 * interrupting it, which would let another object take the dead one's address and its entry. */
static PyObject *entry_call(PyObject *object, PyObject *args, PyObject *keywords) {
    (void)keywords;
    gkpy_jit_entry *self = (gkpy_jit_entry *)object;
    if (!self->dead && PyTuple_GET_SIZE(args) == 1) {
        self->dead = Py_NewRef(PyTuple_GET_ITEM(args, 0));
    }
    /* The entry's target may hold the last reference to the cache, unless that is going already. */
    PyObject *cache = self->cache && Py_REFCNT(self->cache) ? Py_NewRef(self->cache) : NULL;
    if (cache) {
        gk_cache_evict(self->cache->cache, self->listed);
        Py_DECREF(cache);
    }
    Py_RETURN_NONE;
}

static PyObject *entry_hits(PyObject *object, void *unused) {
    (void)unused;
    const gkpy_jit_entry *self = (gkpy_jit_entry *)object;
    return PyLong_FromUnsignedLongLong(self->listed ? gk_cache_entry_hits(self->listed)
                                                    : self->hits);
}

static PyObject *entry_kept(PyObject *object, void *unused) {
    (void)unused;
    const gkpy_jit_entry *self = (gkpy_jit_entry *)object;
    return Py_NewRef(self->listed && gk_cache_entry_is_live(self->listed) ? self->kept : Py_None);
}

static int entry_traverse(PyObject *object, visitproc visit, void *arg) {
    gkpy_jit_entry *self = (gkpy_jit_entry *)object;
    Py_VISIT(self->target);
    Py_VISIT(self->kept);
    Py_VISIT(self->dead);
    return 0;
}

static void entry_dealloc(PyObject *object) {
    gkpy_jit_entry *self = (gkpy_jit_entry *)object;
    PyObject_GC_UnTrack(object);
    Py_XDECREF(self->target);
    Py_XDECREF(self->kept);
    Py_XDECREF(self->dead);
    Py_TYPE(object)->tp_free(object);
}

static PyGetSetDef entry_getters[] = {
    {"hits", entry_hits, NULL, NULL, NULL},
    {"kept", entry_kept, NULL, NULL, NULL},
    {NULL, NULL, NULL, NULL, NULL},
};

static PyMemberDef entry_members[] = {
    {"dead", T_OBJECT, offsetof(gkpy_jit_entry, dead), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

PyTypeObject gkpy_jit_entry_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Entry",
    .tp_basicsize = sizeof(gkpy_jit_entry),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_call = entry_call,
    .tp_traverse = entry_traverse,
    .tp_dealloc = entry_dealloc,
    .tp_getset = entry_getters,
    .tp_members = entry_members,
};

/* ---- Cache ---- */

static PyObject *cache_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    static const gk_tier tiers[2][2] = {{GK_TIER_PLAN, GK_TIER_VERIFY_PLAN},
                                        {GK_TIER_WITNESS, GK_TIER_VERIFY}};
    /* The limit is on the entries at one time: one that dies with its object frees a place. */
    gk_cache_options options = {
        .size = sizeof options, .accumulated_limit = SIZE_MAX, .watches = gkpy_host.watches};
    int witnessed = 0;
    int verified = 0;
    int repeats_last_hit = 0;
    if (!PyArg_ParseTuple(args, "lkppp", &options.frame_id, &options.recompile_limit, &witnessed,
                          &verified, &repeats_last_hit)) {
        return NULL;
    }
    options.repeats_last_hit = repeats_last_hit;
    options.tier = tiers[witnessed][verified];
    gk_error err = GK_ERROR_INIT;
    gkpy_cache *self = (gkpy_cache *)type->tp_alloc(type, 0);
    if (self && gk_cache_create(gkpy_host.runtime, &options, &self->cache, &err) != GK_OK) {
        Py_DECREF(self);
        return gkpy_raise(&err);
    }
    return (PyObject *)self;
}

gk_verdict gkpy_cache_search(gkpy_cache *self, gk_value scope, gk_cache_entry **out,
                             gk_error *err) {
    gk_verdict verdict = GK_MISS;
    for (uint64_t cursor = 0;
         verdict == GK_MISS && (*out = gk_cache_next_entry(self->cache, &cursor));) {
        verdict = gk_checks_evaluate(gk_cache_entry_checks(*out), scope, NULL, err);
        if (verdict != GK_PASS) {
            gk_cache_entry_release(*out);
            *out = NULL;
        }
    }
    return verdict;
}

static PyObject *cache_find(PyObject *self, PyObject *values) {
    if (!PyTuple_Check(values)) {
        return PyErr_Format(PyExc_TypeError, "a tuple is needed");
    }
    gk_cache_entry *entry = NULL;
    gk_verdict verdict =
        gkpy_cache_lookup((gkpy_cache *)self, &PyTuple_GET_ITEM(values, 0), &entry);
    if (verdict != GK_PASS) {
        return verdict == GK_MISS ? Py_NewRef(Py_None) : NULL;
    }
    PyObject *target = Py_NewRef(gkpy_jit_entry_target(entry));
    gk_cache_entry_release(entry);
    return target;
}

/* Being full is an answer, and not an error. */
static PyObject *refuse(gk_error *err) {
    if (err->status != GK_ERR_LIMIT) {
        return gkpy_raise(err);
    }
    gk_error_clear(err);
    Py_RETURN_NONE;
}

static PyObject *cache_begin(PyObject *self, PyObject *unused) {
    (void)unused;
    gk_error err = GK_ERROR_INIT;
    gk_compile_id id;
    char text[GK_ID_TEXT_SIZE];
    if (gk_cache_begin_compile(((gkpy_cache *)self)->cache, &id, &err) != GK_OK) {
        return refuse(&err);
    }
    gk_compile_id_format(id, text, sizeof text);
    return PyUnicode_FromString(text);
}

static PyObject *cache_add(PyObject *object, PyObject *args) {
    gkpy_cache *self = (gkpy_cache *)object;
    const char *text = NULL;
    PyObject *checks = NULL;
    PyObject *target = NULL;
    PyObject *kept = NULL;
    gk_compile_id id;
    gk_cache_entry_spec spec = {.size = sizeof spec, .id = &id, .destroy = destroy_payload};
    int watches = 0;
    if (!PyArg_ParseTuple(args, "sOOOp", &text, &checks, &target, &kept, &watches) ||
        !(spec.checks = PyCapsule_GetPointer(checks, GKPY_CHECKS_CAPSULE)) ||
        !(spec.payload = gkpy_jit_entry_type.tp_alloc(&gkpy_jit_entry_type, 0))) {
        return NULL;
    }
    gkpy_jit_entry *entry = spec.payload;
    entry->target = Py_NewRef(target);
    entry->kept = Py_NewRef(kept);
    entry->watches = watches;
    gk_error err = GK_ERROR_INIT;
    if (gk_compile_id_parse(text, &id, &err) ||
        gk_cache_add(self->cache, &spec, &entry->listed, &err)) {
        Py_DECREF(entry);
        return refuse(&err);
    }
    entry->cache = self;
    DL_APPEND(self->entries, entry);
    self->additions++;
    gkpy_note_end_of_trace();
    Py_INCREF(entry);
    gk_cache_entry_release(entry->listed);
    return (PyObject *)entry;
}

static int cache_clear(PyObject *self) {
    if (((gkpy_cache *)self)->cache) {
        gk_cache_invalidate(((gkpy_cache *)self)->cache, NULL, NULL);
    }
    return 0;
}

/* The collector clears the weak references in garbage without calling them. The entries that rely
 * on those must go too, since a finalizer may yet use the cache, or bring it back. */
static void cache_finalize(PyObject *self) {
    gk_cache *cache = ((gkpy_cache *)self)->cache;
    gk_cache_entry *listed = NULL;
    for (uint64_t cursor = 0; cache && (listed = gk_cache_next_entry(cache, &cursor));) {
        if (((gkpy_jit_entry *)gk_cache_entry_payload(listed))->watches) {
            gk_cache_evict(cache, listed);
        }
        gk_cache_entry_release(listed);
    }
}

static PyObject *cache_clear_method(PyObject *self, PyObject *unused) {
    (void)unused;
    cache_clear(self);
    Py_RETURN_NONE;
}

static int cache_traverse(PyObject *self, visitproc visit, void *arg) {
    for (gkpy_jit_entry *entry = ((gkpy_cache *)self)->entries; entry; entry = entry->next) {
        Py_VISIT(entry);
    }
    return 0;
}

static void cache_dealloc(PyObject *self) {
    PyObject_GC_UnTrack(self);
    gk_cache_destroy(((gkpy_cache *)self)->cache);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef cache_methods[] = {
    {"find", cache_find, METH_O, NULL},
    {"begin", cache_begin, METH_NOARGS, NULL},
    {"add", cache_add, METH_VARARGS, NULL},
    {"clear", cache_clear_method, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyMemberDef cache_members[] = {
    {"additions", T_PYSSIZET, offsetof(gkpy_cache, additions), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

PyTypeObject gkpy_cache_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Cache",
    .tp_basicsize = sizeof(gkpy_cache),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = cache_new,
    .tp_traverse = cache_traverse,
    .tp_clear = cache_clear,
    .tp_finalize = cache_finalize,
    .tp_dealloc = cache_dealloc,
    .tp_methods = cache_methods,
    .tp_members = cache_members,
};

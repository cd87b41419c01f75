/* Dispatcher: a callable that binds its arguments, looks them up in a Cache, and calls the target
 * of the entry. Everything about a miss is left to a Python function. */
#include "cache.h"
#include "cpython/arguments.h"
#include "jit.h"
#include "uncompiled.h"

enum { STACK_VALUES = 64 };

typedef struct dispatcher {
    PyObject base;
    vectorcallfunc call;
    gkpy_cache *cache;   /* NULL until it is initialized, as are the others. */
    PyObject *signature; /* The function to whose parameters the arguments bind. */
    PyCodeObject *code;  /* The code of `signature` for which the entries were made. */
    Py_ssize_t skipped;
    PyObject *on_miss;
} dispatcher;

/* A vectorcall. */
typedef struct call {
    PyObject *const *args;
    Py_ssize_t count;
    PyObject *kwnames;
} call;

/* What is to be called. `target` is borrowed from `entry`, or owned if there is no entry. */
typedef struct choice {
    PyObject *target; /* NULL with an exception. */
    gk_cache_entry *entry;
} choice;

static PyObject *pack(PyObject *const *items, Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(items[i]));
    }
    return tuple;
}

static PyObject *pack_keywords(PyObject *kwnames, PyObject *const *values) {
    PyObject *dict = PyDict_New();
    for (Py_ssize_t i = 0; dict && kwnames && i < PyTuple_GET_SIZE(kwnames); i++) {
        if (PyDict_SetItem(dict, PyTuple_GET_ITEM(kwnames, i), values[i]) < 0) {
            Py_CLEAR(dict);
        }
    }
    return dict;
}

/* Takes over `values`: a tuple, None if the call does not bind, or NULL after a failure. */
__attribute__((cold)) static choice miss(dispatcher *self, const call *given, PyObject *code,
                                         PyObject *values, Py_ssize_t additions) {
    PyObject *args = values ? pack(given->args, given->count) : NULL;
    PyObject *keywords = args ? pack_keywords(given->kwnames, given->args + given->count) : NULL;
    PyObject *all =
        keywords ? Py_BuildValue("OOOOn", args, keywords, code, values, additions) : NULL;
    PyObject *target = all ? gkpy_call_uncompiled(self->on_miss, all) : NULL;
    Py_XDECREF(all);
    Py_XDECREF(keywords);
    Py_XDECREF(args);
    Py_XDECREF(values);
    return (choice){target, NULL};
}

static inline choice look_up(dispatcher *self, const call *given, PyObject *const *values,
                             Py_ssize_t count) {
    PyObject *code = Py_NewRef(self->code);
    Py_ssize_t additions = self->cache->additions;
    choice chosen = {NULL, NULL};
    gk_verdict verdict = gkpy_cache_lookup(self->cache, values, &chosen.entry);
    if (verdict == GK_PASS) {
        chosen.target = gkpy_jit_entry_target(chosen.entry);
    } else if (verdict == GK_MISS) {
        chosen = miss(self, given, code, pack(values, count), additions);
    }
    Py_DECREF(code);
    return chosen;
}

/* The next two are out of line, so that their large frames are gone when the target runs, which
 * may recurse deeply. */

/* Witnesses are found by the address of the values. That of a copy on the C stack is the same in
 * far more calls than that of the caller's array. */
__attribute__((noinline)) static choice copy_and_look_up(dispatcher *self, const call *given) {
    PyObject *values[STACK_VALUES];
    for (Py_ssize_t i = 0; i < given->count; i++) {
        values[i] = ((PyObject *const volatile *)given->args)[i]; /* Quicker than memcpy(). */
    }
    return look_up(self, given, values, given->count);
}

__attribute__((noinline)) static choice bind_and_look_up(dispatcher *self, const call *given) {
    PyObject *local[STACK_VALUES];
    Py_ssize_t count = gkpy_parameter_count(self->code) - self->skipped;
    PyObject **values = count <= STACK_VALUES ? local : PyMem_New(PyObject *, count);
    if (!values) {
        return (choice){PyErr_NoMemory(), NULL};
    }
    choice chosen;
    if (gkpy_bind_arguments(self->signature, self->skipped, given->args, given->count,
                            given->kwnames, values)) {
        chosen = look_up(self, given, values, count);
        gkpy_release_arguments(values, count);
    } else {
        chosen = miss(self, given, Py_None, Py_NewRef(Py_None), 0);
    }
    if (values != local) {
        PyMem_Free(values);
    }
    return chosen;
}

/* Entries know arguments by their position, so none outlives the code, which a reloader replaces.
 */
__attribute__((cold)) static void follow_code(dispatcher *self) {
    while ((PyObject *)self->code != PyFunction_GET_CODE(self->signature)) {
        PyCodeObject *old = self->code;
        self->code = (PyCodeObject *)Py_NewRef(PyFunction_GET_CODE(self->signature));
        gk_cache_invalidate(self->cache->cache, NULL, NULL);
        Py_DECREF(old);
    }
}

static PyObject *dispatcher_call(PyObject *object, PyObject *const *args, size_t count_and_flag,
                                 PyObject *kwnames) {
    dispatcher *self = (dispatcher *)object;
    if (!self->cache) {
        return PyErr_Format(PyExc_RuntimeError, "the dispatcher has not been initialized");
    }
    if ((PyObject *)self->code != PyFunction_GET_CODE(self->signature)) {
        follow_code(self);
    }
    call given = {args, PyVectorcall_NARGS(count_and_flag), kwnames};
    bool is_plain = given.count <= STACK_VALUES &&
                    gkpy_binds_as_given(self->code, self->skipped, given.count, kwnames);
    choice chosen = is_plain ? copy_and_look_up(self, &given) : bind_and_look_up(self, &given);
    PyObject *result = NULL;
    /* A target may be a dispatcher, and then no Python frame counts toward the recursion limit. */
    if (chosen.target && !Py_EnterRecursiveCall(" in a dispatcher's target")) {
        result = PyObject_Vectorcall(chosen.target, args, count_and_flag, kwnames);
        Py_LeaveRecursiveCall();
    }
    if (chosen.entry) {
        gk_cache_entry_release(chosen.entry);
    } else {
        Py_XDECREF(chosen.target);
    }
    return result;
}

static PyObject *dispatcher_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)args, (void)keywords;
    dispatcher *self = (dispatcher *)type->tp_alloc(type, 0);
    if (self) {
        self->call = dispatcher_call;
    }
#if PY_VERSION_HEX < 0x030C0000
    /* From 3.12 on, a class that does not override __call__ inherits this by itself. */
    if (type->tp_call == PyVectorcall_Call) {
        type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
#endif
    return (PyObject *)self;
}

static int dispatcher_init(PyObject *object, PyObject *args, PyObject *keywords) {
    (void)keywords;
    dispatcher *self = (dispatcher *)object;
    PyObject *cache = NULL;
    PyObject *signature = NULL;
    PyObject *on_miss = NULL;
    if (self->cache) {
        PyErr_SetString(PyExc_RuntimeError, "the dispatcher has been initialized already");
        return -1;
    }
    if (!PyArg_ParseTuple(args, "O!O!nO", &gkpy_cache_type, &cache, &PyFunction_Type, &signature,
                          &self->skipped, &on_miss)) {
        return -1;
    }
    self->cache = (gkpy_cache *)Py_NewRef(cache);
    self->signature = Py_NewRef(signature);
    self->code = (PyCodeObject *)Py_NewRef(PyFunction_GET_CODE(signature));
    self->on_miss = Py_NewRef(on_miss);
    return 0;
}

static PyObject *dispatcher_get(PyObject *self, PyObject *instance, PyObject *owner) {
    (void)owner;
    return instance && instance != Py_None ? PyMethod_New(self, instance) : Py_NewRef(self);
}

/* It has no tp_clear: every cycle through it also passes a Cache, a function or a dict. */
static int dispatcher_traverse(PyObject *object, visitproc visit, void *arg) {
    dispatcher *self = (dispatcher *)object;
    Py_VISIT(self->cache);
    Py_VISIT(self->signature);
    Py_VISIT(self->on_miss);
    return 0;
}

static void dispatcher_dealloc(PyObject *object) {
    dispatcher *self = (dispatcher *)object;
    PyObject_GC_UnTrack(object);
    Py_XDECREF(self->cache);
    Py_XDECREF(self->signature);
    Py_XDECREF(self->code);
    Py_XDECREF(self->on_miss);
    Py_TYPE(object)->tp_free(object);
}

PyTypeObject gkpy_dispatcher_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Dispatcher",
    .tp_basicsize = sizeof(dispatcher),
    .tp_flags =
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(dispatcher, call),
    .tp_call = PyVectorcall_Call,
    .tp_new = dispatcher_new,
    .tp_init = dispatcher_init,
    .tp_descr_get = dispatcher_get,
    .tp_traverse = dispatcher_traverse,
    .tp_dealloc = dispatcher_dealloc,
};

/* The class, sizes and strides of a tensor are compared here. The rest of Dynamo's verdict depends
 * on the tensor's kind: its dtype, device, dispatch keys and requires_grad, and the thread's keys.
 * That rule differs between versions of PyTorch, so it is not copied. Dynamo's own leaf is asked
 * about each new kind, and the last one that passed is remembered. */
#include "tensor_match.h"

#include "arrays/tensor_fields.h"
#include "cpython/proofs/attributes.h"

#define ANY_EXTENT INT64_MIN

typedef struct tensor_kind {
    uint64_t traits; /* The dtype and the device. */
    uint64_t keys;
    uint64_t requires_grad;
    gkpy_thread_keys thread_keys;
} tensor_kind;

typedef struct tensor_match {
    PyVarObject base; /* Its size is the rank. */
    const void *type;
    tensor_kind passed; /* All zero, which no tensor is, until one has. */
    PyObject *ask;
    int64_t extents[][2]; /* The size and the stride of each dimension. */
} tensor_match;

static inline tensor_kind kind_of(gkpy_impl impl) {
    uint64_t mask = gkpy_torch.layout.dtype_mask | gkpy_torch.layout.device_mask;
    return (tensor_kind){*GKPY_IMPL_FIELD(impl, traits) & mask, *GKPY_IMPL_FIELD(impl, keys),
                         *GKPY_IMPL_FIELD(impl, autograd) && gkpy_torch.requires_grad(impl),
                         gkpy_torch.thread_keys};
}

static inline bool same_kind(const tensor_kind *a, const tensor_kind *b) {
    /* By fields, as one has just been made: wider loads would wait for its stores. */
    return a->traits == b->traits && a->keys == b->keys && a->requires_grad == b->requires_grad &&
           a->thread_keys.words[0] == b->thread_keys.words[0] &&
           a->thread_keys.words[1] == b->thread_keys.words[1];
}

static bool fits(int64_t extent, int64_t expected) {
    return extent == expected || expected == ANY_EXTENT;
}

static inline bool has_shape(const tensor_match *match, gkpy_shape shape) {
    bool matches = shape.rank == (uint64_t)Py_SIZE(match);
    for (uint64_t i = 0; matches && i < shape.rank; i++) {
        matches = fits(shape.sizes[i], match->extents[i][0]) &&
                  fits(shape.strides[i], match->extents[i][1]);
    }
    return matches;
}

__attribute__((cold)) static gk_verdict ask_dynamo(tensor_match *match, PyObject *tensor,
                                                   const tensor_kind *seen) {
    const tensor_kind *passed = &match->passed;
    if (passed->keys && (((seen->traits ^ passed->traits) & gkpy_torch.layout.dtype_mask) ||
                         seen->requires_grad != passed->requires_grad)) {
        return GK_MISS;
    }
    gk_verdict verdict = gkpy_ask(match->ask, tensor);
    /* Under a dispatch mode the verdict depends on more. And another thread may have run. */
    gkpy_impl impl = Py_TYPE(tensor) == match->type ? gkpy_plain_impl(tensor) : NULL;
    if (verdict == GK_PASS && impl &&
        !(seen->thread_keys.words[0] & gkpy_torch.layout.python_keys)) {
        tensor_kind now = kind_of(impl);
        if (same_kind(&now, seen)) {
            match->passed = now;
        }
    }
    return verdict;
}

GKPY_TEST(test_tensor) {
    tensor_match *match = test->args[0].as.pointer;
    PyObject *tensor = gkpy_object(values[0]);
    if (Py_TYPE(tensor) != match->type) {
        return GK_MISS;
    }
    gkpy_impl impl = gkpy_plain_impl(tensor);
    if (!impl) {
        return gkpy_ask(match->ask, tensor);
    }
    if (!has_shape(match, gkpy_shape_of(impl))) {
        return GK_MISS;
    }
    tensor_kind seen = kind_of(impl);
    return same_kind(&seen, &match->passed) ? GK_PASS : ask_dynamo(match, tensor, &seen);
}

static void prove_extent(gk_recorder *recorder, const int64_t *extent, int64_t expected) {
    if (expected != ANY_EXTENT) {
        gk_recorder_memory(recorder, extent, extent, sizeof *extent);
    }
}

GKPY_PROVE_TEST(prove_tensor) {
    const tensor_match *match = test->args[0].as.pointer;
    PyObject *tensor = gkpy_object(values[0]);
    gkpy_impl impl =
        Py_TYPE(tensor) == match->type ? gkpy_prove_plain_impl(recorder, tensor) : NULL;
    if (!impl) {
        return false;
    }
    gkpy_shape shape = gkpy_prove_shape(recorder, impl);
    tensor_kind seen = kind_of(impl);
    if (!has_shape(match, shape) || !same_kind(&seen, &match->passed)) {
        return false;
    }
    for (uint64_t i = 0; i < shape.rank; i++) {
        prove_extent(recorder, &shape.sizes[i], match->extents[i][0]);
        prove_extent(recorder, &shape.strides[i], match->extents[i][1]);
    }
    gk_recorder_word(recorder, GKPY_IMPL_FIELD(impl, traits),
                     gkpy_torch.layout.dtype_mask | gkpy_torch.layout.device_mask, seen.traits);
    gk_recorder_word(recorder, GKPY_IMPL_FIELD(impl, keys), UINT64_MAX, seen.keys);
    gk_recorder_memory(recorder, &gkpy_torch.thread_keys, &seen.thread_keys,
                       sizeof seen.thread_keys);
    return gkpy_prove_requires_grad(recorder, impl, seen.requires_grad);
}

static bool has_no_dict(PyObject *object) {
    PyObject **dict = _PyObject_GetDictPtr(object);
    return dict && !*dict;
}

/* (name, ask): a tensor without the attribute that marks its dimensions passes. */
GKPY_TEST(test_marking) {
    PyObject *tensor = gkpy_object(values[0]);
    PyObject *name = gkpy_object(test->args[0]);
    bool is_bare = Py_TYPE(tensor)->tp_getattro == PyObject_GenericGetAttr &&
                   !_PyType_Lookup(Py_TYPE(tensor), name) && has_no_dict(tensor);
    return is_bare || gkpy_lacks_attribute(tensor, name)
               ? GK_PASS
               : gkpy_ask(gkpy_object(test->args[1]), tensor);
}

GKPY_PROVE_TEST(prove_marking) {
    PyObject *value = NULL;
    return gkpy_prove_attribute(recorder, gkpy_object(values[0]), gkpy_object(test->args[0]),
                                &value) == GKPY_ABSENT;
}

const gkpy_leaf gkpy_tensor_leaves[] = {
    GKPY_LEAF("marking", "no", test_marking, prove_marking),
    GKPY_LEAF("tensor", "t", test_tensor, prove_tensor),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

static uint64_t hash_size(uint64_t hash, int64_t size) {
    return (hash ^ (uint64_t)size) * UINT64_C(0x9E3779B97F4A7C15) + 1;
}

bool gkpy_hash_guarded_sizes(const gk_guard *guard, uint64_t *hash) {
    if (strcmp(gk_guard_get_type(guard)->name, "tensor") != 0) {
        return false;
    }
    const tensor_match *match = gk_guard_args(guard, NULL)->as.pointer;
    bool is_fixed = true;
    *hash = 0;
    for (Py_ssize_t i = 0; i < Py_SIZE(match); i++) {
        is_fixed &= match->extents[i][0] != ANY_EXTENT;
        *hash = hash_size(*hash, match->extents[i][0]);
    }
    return is_fixed;
}

bool gkpy_hash_sizes(PyObject *value, uint64_t *hash) {
    gkpy_impl impl =
        PyObject_TypeCheck(value, gkpy_torch.tensor_base) ? gkpy_plain_impl(value) : NULL;
    gkpy_shape shape = impl ? gkpy_shape_of(impl) : (gkpy_shape){0};
    *hash = 0;
    for (uint64_t i = 0; i < shape.rank; i++) {
        *hash = hash_size(*hash, shape.sizes[i]);
    }
    return impl;
}

static PyObject *tensor_match_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *tensor_type = NULL;
    PyObject *lists[2] = {NULL, NULL};
    PyObject *ask = NULL;
    if (!PyArg_ParseTuple(args, "O!O!O!O", &PyType_Type, &tensor_type, &PyTuple_Type, &lists[0],
                          &PyTuple_Type, &lists[1], &ask)) {
        return NULL;
    }
    if (!gkpy_torch.tensor_base ||
        !PyType_IsSubtype((PyTypeObject *)tensor_type, gkpy_torch.tensor_base) ||
        Py_SIZE(lists[0]) != Py_SIZE(lists[1])) {
        return PyErr_Format(PyExc_ValueError,
                            "a tensor class and as many strides as sizes are needed");
    }
    tensor_match *match = (tensor_match *)type->tp_alloc(type, Py_SIZE(lists[0]));
    if (!match) {
        return NULL;
    }
    match->type = tensor_type;
    match->ask = Py_NewRef(ask);
    for (Py_ssize_t i = 0; i < 2 * Py_SIZE(match); i++) {
        PyObject *extent = PyTuple_GET_ITEM(lists[i % 2], i / 2);
        match->extents[i / 2][i % 2] = extent == Py_None ? ANY_EXTENT : PyLong_AsLongLong(extent);
        if (PyErr_Occurred()) {
            Py_DECREF(match);
            return NULL;
        }
    }
    return (PyObject *)match;
}

static void tensor_match_dealloc(PyObject *self) {
    Py_DECREF(((tensor_match *)self)->ask);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject gkpy_tensor_match_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.TensorMatch",
    .tp_basicsize = sizeof(tensor_match),
    .tp_itemsize = sizeof(int64_t[2]),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = tensor_match_new,
    .tp_dealloc = tensor_match_dealloc,
};

/* The guards that only strict mode needs. Where an argument is called `ask`, it is the same guard
 * in Python, which decides whatever is not plain. */
#include "strict.h"

#include "arrays/torch.h"
#include "cpython/proofs/dicts.h"
#include "cpython/trace.h"
#include "overlap.h"

#define SUBJECT gkpy_object(values[0])

/* ---- (a frozenset of names), none of which the dict has ---- */

GKPY_TEST(test_lacks_keys) {
    PyObject *key = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(SUBJECT, &at, &key, NULL);) {
        if (PyUnicode_CheckExact(key) && PySet_Contains(gkpy_object(test->args[0]), key)) {
            return GK_MISS;
        }
    }
    return gkpy_verdict(PyDict_Check(SUBJECT));
}

GKPY_PROVE_TEST(prove_lacks_keys) {
    return gkpy_prove_dict_keys(recorder, SUBJECT) &&
           test_lacks_keys(test, values, NULL) == GK_PASS;
}

/* ---- (the position in the underlying dict of each key of an OrderedDict, ask) ---- */

/* CPython counts the changes to the order, for its iterators, in a private field just before the
 * instance's dict. This is its offset, or zero if it did not behave so. */
static Py_ssize_t order_changes_offset;

static const size_t *order_changes(PyObject *table, Py_ssize_t offset) {
    return (const size_t *)((char *)table + offset);
}

static int find_order_changes(void) {
    Py_ssize_t offset = PyODict_Type.tp_dictoffset - (Py_ssize_t)sizeof(size_t);
    PyObject *probe = PyObject_CallFunction((PyObject *)&PyODict_Type, "{iiii}", 1, 0, 2, 0);
    bool counts = probe && offset >= (Py_ssize_t)sizeof(PyDictObject);
    for (int move = 0; counts && move < 4; move++) {
        size_t before = *order_changes(probe, offset);
        PyObject *done = PyObject_CallMethod(probe, "move_to_end", "ii", 1, move % 2 == 0);
        size_t after = *order_changes(probe, offset);
        counts = done && after > before && after - before <= 2;
        Py_XDECREF(done);
    }
    order_changes_offset = counts ? offset : 0;
    Py_XDECREF(probe);
    return PyErr_Occurred() ? -1 : 0;
}

/* Whether the order is surely as expected. Iterating hashes the keys, so they must be plain. */
static bool has_order(PyObject *table, PyObject *positions) {
    Py_ssize_t count = PyTuple_GET_SIZE(positions);
    if (!PyODict_Check(table) || PyDict_GET_SIZE(table) != count) {
        return false;
    }
    PyObject *key = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(table, &at, &key, NULL);) {
        if (!gkpy_is_scalar(key)) {
            return false;
        }
    }
    int collects = PyGC_Disable(); /* Making the iterator must not run finalizers. */
    PyObject *keys = PyODict_Type.tp_iter(table);
    bool matches = keys;
    for (Py_ssize_t i = 0; matches && i < count; i++) {
        PyObject *next = PyIter_Next(keys);
        Py_ssize_t position = PyLong_AsSsize_t(PyTuple_GET_ITEM(positions, i));
        matches = gkpy_dict_entry(table, position, &key, NULL) && key == next;
        Py_XDECREF(next);
    }
    Py_XDECREF(keys);
    PyErr_Clear();
    if (collects) {
        PyGC_Enable();
    }
    return matches;
}

GKPY_TEST(test_ordered) {
    return has_order(SUBJECT, gkpy_object(test->args[0]))
               ? GK_PASS
               : gkpy_ask(gkpy_object(test->args[1]), SUBJECT);
}

GKPY_PROVE_TEST(prove_ordered) {
    if (!order_changes_offset || !gkpy_prove_dict_keys(recorder, SUBJECT) ||
        !has_order(SUBJECT, gkpy_object(test->args[0]))) {
        return false;
    }
    const size_t *changes = order_changes(SUBJECT, order_changes_offset);
    gk_recorder_memory(recorder, changes, changes, sizeof *changes);
    return true;
}

/* ---- (a list of the abc.get_cache_token() at which `ask` last passed, ask) ---- */

typedef struct abc_state {
    PyTypeObject *data_type;
    unsigned long long token;
} abc_state;

/* The counter behind that token, in the state of a module that is kept for good; or NULL. */
static const unsigned long long *abc_token;

static int find_abc_token(void) {
    PyObject *module = PyImport_ImportModule("_abc");
    PyObject *token = module ? PyObject_CallMethod(module, "get_cache_token", NULL) : NULL;
    if (!token) {
        Py_XDECREF(module);
        return -1;
    }
    const abc_state *state = PyModule_GetState(module);
    if (PyModule_GetDef(module)->m_size == sizeof *state &&
        state->token == PyLong_AsUnsignedLongLong(token)) {
        abc_token = &state->token;
    }
    Py_DECREF(token);
    return 0;
}

static bool has_same_token(const gk_test *test) {
    PyObject *last_passed = PyList_GetItem(gkpy_object(test->args[0]), 0);
    return abc_token && *abc_token == PyLong_AsUnsignedLongLong(last_passed);
}

GKPY_TEST(test_unregistered) {
    return has_same_token(test) ? GK_PASS : gkpy_ask(gkpy_object(test->args[1]), SUBJECT);
}

GKPY_PROVE_TEST(prove_unregistered) {
    (void)values;
    if (!has_same_token(test)) {
        return false;
    }
    gk_recorder_memory(recorder, abc_token, abc_token, sizeof *abc_token);
    return true;
}

/* ---- (forward_ad's globals, the name of its level, ask), on a tensor and the scope ---- */

GKPY_TEST(test_no_tangents) {
    PyObject *level = PyDict_GetItem(gkpy_object(test->args[0]), gkpy_object(test->args[1]));
    int overflow = 0;
    bool is_off = level && PyLong_CheckExact(level) &&
                  PyLong_AsLongAndOverflow(level, &overflow) == -1 && !overflow;
    return is_off
               ? GK_PASS
               : gkpy_ask(gkpy_object(test->args[2]), gkpy_object(values[test->value_count - 1]));
}

/* ---- A source: what the operand, a weak reference, refers to ---- */

GKPY_LOAD(load_weak_constant) {
    PyObject *target = NULL;
    PyWeakref_GetRef(gkpy_object(step->operand), &target);
    return gkpy_loaded(target, out);
}

GKPY_PROVE_LOAD(prove_weak_constant) {
    (void)base;
    PyObject *reference = gkpy_object(step->operand);
    if (!PyWeakref_CheckRef(reference)) {
        return false;
    }
    PyObject *target =
        gkpy_prove_field(recorder, reference, &((PyWeakReference *)reference)->wr_object);
    if (target == Py_None || !Py_REFCNT(target)) {
        return false;
    }
    gk_recorder_pin(recorder, target); /* A reference never gets another target. */
    *out = gk_value_object(target);
    return true;
}

static const gkpy_accessor accessors[] = {
    GKPY_ACCESSOR("weak_constant", "o", load_weak_constant, prove_weak_constant),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

const gkpy_leaf gkpy_strict_leaves[] = {
    GKPY_LEAF("lacks_keys", "o", test_lacks_keys, prove_lacks_keys),
    GKPY_LEAF("ordered", "oo", test_ordered, prove_ordered),
    GKPY_LEAF("unregistered", "oo", test_unregistered, prove_unregistered),
    GKPY_LEAF_WITH("no_tangents", "ono", gkpy_create_relation, test_no_tangents, NULL),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

int gkpy_strict_init(void) {
    bool is_done = find_order_changes() == 0 && find_abc_token() == 0 &&
                   gkpy_add_accessors(accessors, NULL) == 0 &&
                   gkpy_add_accessors(gkpy_overlap_accessors, gkpy_require_torch) == 0 &&
                   gkpy_add_leaves(gkpy_overlap_leaves, gkpy_require_torch) == 0;
    return is_done ? 0 : -1;
}

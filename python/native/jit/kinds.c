/* The kinds of source and guard that guardkit.jit needs beyond those of cpython/. */
#include "cpython/proofs/attributes.h"
#include "cpython/proofs/dicts.h"
#include "jit.h"
#include "purity/operators.h"
#include "user_code.h"

#define SUBJECT gkpy_object(values[0])

static gk_verdict loaded_by_user_code(PyObject *result, gk_value *out) {
    gkpy_after_user_code();
    return gkpy_loaded(result, out);
}

/* ---- Sources ---- */

GKPY_LOAD(load_getattr) {
    PyObject *object = gkpy_object(base);
    PyObject *name = gkpy_object(step->operand);
    return gkpy_lookup_is_quiet(Py_TYPE(object)->tp_getattro, object, name)
               ? gkpy_loaded(PyObject_GetAttr(object, name), out)
               : loaded_by_user_code(PyObject_GetAttr(object, name), out);
}

GKPY_LOAD(load_getitem) {
    PyObject *object = gkpy_object(base);
    PyObject *key = gkpy_object(step->operand);
    bool is_quiet =
        gkpy_is_scalar(key) &&
        (PyDict_CheckExact(object) || PyTuple_CheckExact(object) || PyList_CheckExact(object));
    PyObject *item = PyObject_GetItem(object, key);
    return is_quiet ? gkpy_loaded(item, out) : loaded_by_user_code(item, out);
}

/* operand(base), where the operand is a function. */
GKPY_LOAD(load_result) {
    return loaded_by_user_code(PyObject_CallOneArg(gkpy_object(step->operand), gkpy_object(base)),
                               out);
}

/* The base, which is a C integer, as a Python int. */
GKPY_LOAD(load_boxed) {
    return gkpy_loaded(PyLong_FromLongLong(base.as.integer), out);
}

GKPY_PROVE_LOAD(prove_boxed) {
    *out = gk_value_object(gkpy_adopt(recorder, PyLong_FromLongLong(base.as.integer)));
    return gkpy_object(*out);
}

/* The address of the interned str that equals the base, or null. The operand is a dict that has
 * each guarded one under itself. The cache can tell entries apart by an address, and not by a text.
 */
GKPY_LOAD(load_interned) {
    PyObject *text = PyUnicode_CheckExact(gkpy_object(base)) ? gkpy_object(base) : NULL;
    bool needs_lookup = text && !PyUnicode_CHECK_INTERNED(text);
    *out = gk_value_pointer(needs_lookup ? PyDict_GetItem(gkpy_object(step->operand), text) : text);
    return GK_PASS;
}

GKPY_PROVE_LOAD(prove_interned) {
    load_interned(step, base, out, NULL);
    return out->as.pointer && gkpy_prove_scalar(recorder, gkpy_object(base));
}

#define PROVABLE_LOAD(name, operand) GKPY_ACCESSOR(#name, operand, load_##name, prove_##name)

const gkpy_accessor gkpy_jit_accessors[] = {
    GKPY_ACCESSOR("getattr", "n", load_getattr, gkpy_prove_attribute_load),
    GKPY_ACCESSOR("getitem", "p", load_getitem, gkpy_prove_subscript_load),
    GKPY_ACCESSOR("result", "p", load_result, gkpy_prove_applied_load),
    PROVABLE_LOAD(boxed, ""),
    PROVABLE_LOAD(interned, "m"),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

/* ---- Guards that the library tests itself, so that the cache can tell entries apart by them ----
 */

static gk_status create_identical(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require_identical(builder, gk_guard_source(guard),
                                        *gk_guard_args(guard, NULL), err);
}

/* (the float's bits) */
static gk_status create_is_float(gk_builder *builder, gk_guard *guard, gk_error *err) {
    gk_value expected = gk_value_from_bits(GK_VALUE_FLOAT, gk_guard_args(guard, NULL)->as.bits);
    return gk_builder_require_identical(builder, gk_guard_source(guard), expected, err);
}

/* ---- A NumPy number: (an instance of the same class, with the same bytes) ----
 *
 * Its == would confuse zeros, and NaNs. */

GKPY_TEST(test_same_number) {
    PyObject *expected = gkpy_object(test->args[0]);
    Py_buffer ours = {0};
    Py_buffer theirs = {0};
    bool is_same = Py_IS_TYPE(SUBJECT, Py_TYPE(expected)) &&
                   PyObject_GetBuffer(expected, &ours, PyBUF_SIMPLE) == 0 &&
                   PyObject_GetBuffer(SUBJECT, &theirs, PyBUF_SIMPLE) == 0 &&
                   memcmp(ours.buf, theirs.buf, (size_t)ours.len) == 0;
    PyBuffer_Release(&ours);
    PyBuffer_Release(&theirs);
    return gkpy_verdict(is_same);
}

GKPY_PROVE_TEST(prove_same_number) {
    gk_recorder_hold(recorder, gk_value_object(SUBJECT));
    return test_same_number(test, values, NULL) == GK_PASS;
}

/* ---- Truth: (0 or 1) ---- */

GKPY_TEST(test_truth) {
    int truth = PyObject_IsTrue(SUBJECT);
    if (!gkpy_is_scalar(SUBJECT)) {
        gkpy_after_user_code();
    }
    return gkpy_verdict(truth == test->args[0].as.integer);
}

GKPY_PROVE_TEST(prove_truth) {
    return gkpy_prove_truth(recorder, SUBJECT) == (test->args[0].as.integer ? Py_True : Py_False);
}

/* ---- A dict has no new key: (the set of known keys, a function that may allow another) ---- */

/* The first key that is not known, or NULL. */
static PyObject *find_new_key(PyObject *dict, PyObject *known) {
    PyObject *key = NULL;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, NULL);) {
        if (!gkpy_is_scalar(key) || PySet_Contains(known, key) != 1) {
            return key;
        }
    }
    return NULL;
}

/* A key that is allowed becomes known, so that the proof need not ask. */
GKPY_TEST(test_no_new_keys) {
    PyObject *known = gkpy_object(test->args[0]);
    bool passes = PyDict_Check(SUBJECT);
    for (PyObject *key = NULL; passes && (key = find_new_key(SUBJECT, known));) {
        Py_INCREF(key);
        passes = gkpy_is_scalar(key) &&
                 gkpy_truth_of(PyObject_CallOneArg(gkpy_object(test->args[1]), key)) == GK_PASS &&
                 PySet_Add(known, key) == 0;
        Py_DECREF(key);
        gkpy_after_user_code();
    }
    return gkpy_verdict(passes);
}

GKPY_PROVE_TEST(prove_no_new_keys) {
    return gkpy_prove_dict_keys(recorder, SUBJECT) &&
           !find_new_key(SUBJECT, gkpy_object(test->args[0]));
}

/* ---- Conditions: (its nodes as bytes, the same expression as a Python function) ----
 *
 * The sources are the operands as numbers, and then the same as objects. The function gets the
 * latter, and decides where an operand is no plain number, or 64 bits overflow. */

static gk_status create_condition(gk_builder *builder, gk_guard *guard, gk_error *err) {
    size_t count = 0;
    gk_source *const *sources = gk_guard_others(guard, &count);
    const gk_value *args = gk_guard_args(guard, NULL);
    PyObject *nodes = gkpy_object(args[0]);
    gk_expr_spec spec = {
        .size = sizeof spec,
        .nodes = (const gk_expr_node *)PyBytes_AS_STRING(nodes),
        .node_count = (size_t)PyBytes_GET_SIZE(nodes) / sizeof(gk_expr_node),
        .sources = sources,
        .source_count = count,
        .fallback = &((const gkpy_leaf *)gk_guard_get_type(guard))->predicate,
        .args = args + 1,
        .arg_count = 1,
    };
    return gk_builder_require_expr(builder, &spec, err);
}

GKPY_TEST(test_condition) {
    uint32_t count = test->value_count / 2;
    PyObject *operands = PyTuple_New(count);
    for (uint32_t i = 0; operands && i < count; i++) {
        gk_value value = values[count + i];
        PyObject *operand = value.kind == GK_VALUE_INT ? PyLong_FromLongLong(value.as.integer)
                                                       : Py_NewRef(gkpy_object(value));
        PyTuple_SET_ITEM(operands, i, operand);
        if (!operand) {
            Py_CLEAR(operands);
        }
    }
    PyObject *result = operands ? PyObject_CallOneArg(gkpy_object(test->args[0]), operands) : NULL;
    gk_verdict verdict = gkpy_verdict(result == Py_True);
    Py_XDECREF(result);
    Py_XDECREF(operands);
    gkpy_after_user_code();
    return verdict;
}

const gkpy_leaf gkpy_jit_leaves[] = {
    GKPY_LEAF_WITH("is_pointer", "p", create_identical, NULL, NULL),
    GKPY_LEAF_WITH("is_int", "i", create_identical, NULL, NULL),
    GKPY_LEAF_WITH("is_float", "i", create_is_float, NULL, NULL),
    GKPY_LEAF("same_number", "o", test_same_number, prove_same_number),
    GKPY_LEAF("truth", "i", test_truth, prove_truth),
    GKPY_LEAF("no_new_keys", "So", test_no_new_keys, prove_no_new_keys),
    GKPY_LEAF_WITH("condition", "oo", create_condition, test_condition, NULL),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

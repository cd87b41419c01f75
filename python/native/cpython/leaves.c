/* Guards on one Python object. Where an argument is called `ask`, it is the same guard as a Python
 * callable, which decides the cases that the C code does not know. A comment in parentheses lists
 * a guard's arguments. */
#include "leaves.h"

#include "proofs/attributes.h"
#include "proofs/dicts.h"

#include <math.h>

#define SUBJECT gkpy_object(values[0])

gk_status gkpy_create_predicate(gk_builder *builder, gk_guard *guard, gk_error *err) {
    const gkpy_leaf *leaf = (const gkpy_leaf *)gk_guard_get_type(guard);
    gk_source *source = gk_guard_source(guard);
    size_t count = 0;
    const gk_value *args = gk_guard_args(guard, &count);
    return gk_builder_require_predicate(builder, &leaf->predicate, &source, 1, args, count, err);
}

/* ---- Identity. An address is not kept alive: the front-end drops the entry when it dies. ---- */

static gk_status create_present(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require_present(builder, gk_guard_source(guard), err);
}

static gk_status create_singleton(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require_identical(builder, gk_guard_source(guard),
                                        *gk_guard_args(guard, NULL), err);
}

GKPY_TEST(test_type) {
    return gkpy_verdict(Py_TYPE(SUBJECT) == test->args[0].as.pointer);
}

GKPY_PROVE_TEST(prove_type) {
    gkpy_prove_type(recorder, SUBJECT);
    return Py_TYPE(SUBJECT) == test->args[0].as.pointer;
}

GKPY_TEST(test_id) {
    return gkpy_verdict(SUBJECT == test->args[0].as.pointer);
}

GKPY_PROVE_TEST(prove_id) {
    return SUBJECT == test->args[0].as.pointer && !gkpy_is_temporary(recorder, SUBJECT);
}

GKPY_TEST(test_not_none) {
    return gkpy_verdict(SUBJECT != Py_None);
}

GKPY_PROVE_TEST(prove_not_none) {
    return SUBJECT != Py_None;
}

/* ---- Equality: (expected, ask) ---- */

typedef enum likeness { UNSURE, ALIKE, UNLIKE } likeness;

/* Front-ends differ on the zeros and the NaNs of floats, so those are left to `ask`. */
static likeness compare_scalars(PyObject *value, PyObject *expected) {
    if (!Py_IS_TYPE(value, Py_TYPE(expected)) || !gkpy_is_scalar(value)) {
        return UNSURE;
    }
    if (PyFloat_CheckExact(value)) {
        double a = PyFloat_AS_DOUBLE(value);
        double b = PyFloat_AS_DOUBLE(expected);
        if (isnan(a) || isnan(b) || (a == b && !signbit(a) != !signbit(b))) {
            return UNSURE;
        }
    }
    return PyObject_RichCompareBool(value, expected, Py_EQ) > 0 ? ALIKE : UNLIKE;
}

/* Whether two items are surely equal. `recorder` may be NULL. `expected` is a part of the guard,
 * and only its outermost list, which the front-end has copied, may be taken to be unchanging. */
static bool are_alike(gk_recorder *recorder, PyObject *value, PyObject *expected, int depth) {
    enum { MAX_DEPTH = 8 };
    if (value == expected) {
        return true;
    }
    if (compare_scalars(value, expected) == ALIKE) {
        return !recorder || gkpy_prove_scalar(recorder, value);
    }
    PyTypeObject *type = Py_TYPE(value);
    bool is_tuple = PyTuple_Check(value) && type->tp_richcompare == PyTuple_Type.tp_richcompare;
    if (type != Py_TYPE(expected) || !(is_tuple || (type == &PyList_Type && depth == 0)) ||
        depth > MAX_DEPTH ||
        (recorder ? gkpy_prove_size(recorder, value) : Py_SIZE(value)) != Py_SIZE(expected)) {
        return false;
    }
    for (Py_ssize_t i = 0; i < Py_SIZE(value); i++) {
        PyObject *item =
            recorder ? gkpy_prove_element(recorder, value, i) : PySequence_Fast_GET_ITEM(value, i);
        if (!item || !are_alike(recorder, item, PySequence_Fast_GET_ITEM(expected, i), depth + 1)) {
            return false;
        }
    }
    return true;
}

GKPY_TEST(test_equals) {
    PyObject *expected = gkpy_object(test->args[0]);
    if (are_alike(NULL, SUBJECT, expected, 0)) {
        return GK_PASS;
    }
    if (!Py_IS_TYPE(SUBJECT, Py_TYPE(expected)) || compare_scalars(SUBJECT, expected) == UNLIKE) {
        return GK_MISS;
    }
    return gkpy_ask(gkpy_object(test->args[1]), SUBJECT);
}

GKPY_PROVE_TEST(prove_equals) {
    return are_alike(recorder, SUBJECT, gkpy_object(test->args[0]), 0);
}

GKPY_TEST(test_nan) {
    return gkpy_verdict(PyFloat_CheckExact(SUBJECT) && isnan(PyFloat_AS_DOUBLE(SUBJECT)));
}

GKPY_PROVE_TEST(prove_nan) {
    return test_nan(test, values, NULL) == GK_PASS && gkpy_prove_scalar(recorder, SUBJECT);
}

/* ---- Containers ---- */

GKPY_TEST(test_length) {
    PyObject *object = SUBJECT;
    if (PyTuple_CheckExact(object) || PyList_CheckExact(object) || PyAnySet_CheckExact(object)) {
        return gkpy_verdict(PySequence_Length(object) == test->args[0].as.integer);
    }
    int entered = gkpy_enter_user_code();
    Py_ssize_t length = PySequence_Length(object);
    gkpy_leave_user_code(entered);
    return gkpy_verdict(length == test->args[0].as.integer);
}

GKPY_PROVE_TEST(prove_length) {
    return gkpy_prove_length(recorder, SUBJECT) == test->args[0].as.integer;
}

GKPY_TEST(test_dict_length) {
    return gkpy_verdict(PyDict_Check(SUBJECT) &&
                        PyDict_GET_SIZE(SUBJECT) == test->args[0].as.integer);
}

GKPY_PROVE_TEST(prove_dict_length) {
    return gkpy_prove_dict_keys(recorder, SUBJECT) &&
           test_dict_length(test, values, NULL) == GK_PASS;
}

/* (key, whether it is to be there). An object of the wrong type counts as an empty container. */
static gk_verdict test_membership(const gk_test *test, objobjproc contains, PyObject *container) {
    PyObject *key = gkpy_object(test->args[0]);
    int found = 0;
    if (container && gkpy_is_scalar(key)) {
        found = contains(container, key);
        if (found < 0) {
            PyErr_Clear();
        }
    } else if (container) {
        int entered = gkpy_enter_user_code();
        found = contains(container, key);
        gkpy_leave_user_code(entered);
    }
    gkpy_resume_thread();
    return gkpy_verdict(found == test->args[1].as.integer);
}

GKPY_TEST(test_dict_contains) {
    return test_membership(test, PyDict_Contains, PyDict_Check(SUBJECT) ? SUBJECT : NULL);
}

GKPY_PROVE_TEST(prove_dict_contains) {
    PyObject *item = NULL;
    return gkpy_prove_dict_item(recorder, SUBJECT, gkpy_object(test->args[0]), &item) ==
           (test->args[1].as.integer ? GKPY_FOUND : GKPY_ABSENT);
}

GKPY_TEST(test_set_contains) {
    return test_membership(test, PySet_Contains, PyAnySet_Check(SUBJECT) ? SUBJECT : NULL);
}

GKPY_PROVE_TEST(prove_set_contains) {
    return gkpy_prove_frozen_member(recorder, SUBJECT, gkpy_object(test->args[0])) ==
           (test->args[1].as.integer ? GKPY_FOUND : GKPY_ABSENT);
}

/* ---- Attributes. A lookup that raises anything at all counts as absent. ---- */

bool gkpy_lacks_attribute(PyObject *object, PyObject *name) {
    PyObject *value = NULL;
    bool is_quiet = gkpy_lookup_is_quiet(Py_TYPE(object)->tp_getattro, object, name);
    int entered = is_quiet ? 0 : gkpy_enter_user_code();
    int found = PyObject_GetOptionalAttr(object, name, &value);
    Py_XDECREF(value);
    if (!is_quiet) {
        gkpy_leave_user_code(entered);
    } else if (found < 0) {
        PyErr_Clear();
    }
    gkpy_resume_thread();
    return found <= 0;
}

GKPY_TEST(test_no_attribute) {
    return gkpy_verdict(gkpy_lacks_attribute(SUBJECT, gkpy_object(test->args[0])));
}

GKPY_PROVE_TEST(prove_no_attribute) {
    PyObject *value = NULL;
    return gkpy_prove_attribute(recorder, SUBJECT, gkpy_object(test->args[0]), &value) ==
           GKPY_ABSENT;
}

/* ---- Python predicates ---- */

GKPY_TEST(test_lambda) {
    return gkpy_ask(gkpy_object(test->args[0]), SUBJECT);
}

GKPY_PROVE_TEST(prove_lambda) {
    PyObject *subject = SUBJECT;
    PyObject *result = NULL;
    gk_recorder_pin(recorder, gkpy_object(test->args[0]));
    return gkpy_prove_call(recorder, gkpy_object(test->args[0]), &subject, 1, &result) ==
               GKPY_FOUND &&
           result == Py_True;
}

#define PROVABLE(name, arguments) GKPY_LEAF(#name, arguments, test_##name, prove_##name)

const gkpy_leaf gkpy_value_leaves[] = {
    GKPY_LEAF_WITH("present", "", create_present, NULL, NULL),
    GKPY_LEAF_WITH("singleton", "o", create_singleton, NULL, NULL),
    PROVABLE(type, "p"),
    PROVABLE(id, "p"),
    PROVABLE(not_none, ""),
    PROVABLE(equals, "oo"),
    PROVABLE(nan, ""),
    PROVABLE(length, "i"),
    PROVABLE(dict_length, "i"),
    PROVABLE(dict_contains, "ki"),
    PROVABLE(set_contains, "ki"),
    PROVABLE(no_attribute, "n"),
    PROVABLE(lambda, "o"),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

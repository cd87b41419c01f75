#include "operators.h"

#include "cpython/proofs/dicts.h"
#include "sequences.h"

#include <float.h>

static PyObject *as_bool(bool truth) {
    return truth ? Py_True : Py_False;
}

PyObject *gkpy_prove_truth(gk_recorder *recorder, PyObject *object) {
    if (gkpy_prove_scalar(recorder, object)) {
        return as_bool(PyObject_IsTrue(object));
    }
    if (PyDict_CheckExact(object)) {
        return gkpy_prove_dict_keys(recorder, object) ? as_bool(PyDict_GET_SIZE(object)) : NULL;
    }
    const PyTypeObject *type = Py_TYPE(object);
    if (!gkpy_prove_behaviour(recorder, object) ||
        (type->tp_as_number && type->tp_as_number->nb_bool)) {
        return NULL;
    }
    if (!(type->tp_as_mapping && type->tp_as_mapping->mp_length) &&
        !(type->tp_as_sequence && type->tp_as_sequence->sq_length)) {
        return Py_True;
    }
    Py_ssize_t length = gkpy_prove_length(recorder, object);
    return length < 0 ? NULL : as_bool(length);
}

PyObject *gkpy_prove_identity(gk_recorder *recorder, PyObject *a, PyObject *b) {
    /* Where the proof made a new object, CPython may reuse one, so its identity is unknown. */
    bool is_incidental = gkpy_is_temporary(recorder, a) || gkpy_is_temporary(recorder, b);
    return is_incidental && b != Py_None ? NULL : as_bool(a == b);
}

PyObject *gkpy_prove_comparison(gk_recorder *recorder, PyObject *a, PyObject *b, int comparison) {
    return gkpy_prove_scalar(recorder, a) && gkpy_prove_scalar(recorder, b)
               ? gkpy_adopt(recorder, PyObject_RichCompare(a, b, comparison))
               : NULL;
}

PyObject *gkpy_prove_membership(gk_recorder *recorder, PyObject *item, PyObject *container) {
    bool is_scalar = gkpy_prove_scalar(recorder, item);
    if (gkpy_prove_inherits(recorder, container, &PyDict_Type, "__contains__")) {
        PyObject *value = NULL;
        gkpy_proof_status status = gkpy_prove_dict_item(recorder, container, item, &value);
        return status == GKPY_UNKNOWN ? NULL : as_bool(status == GKPY_FOUND);
    }
    if (PyFrozenSet_CheckExact(container)) {
        gkpy_proof_status status = gkpy_prove_frozen_member(recorder, container, item);
        return status == GKPY_UNKNOWN ? NULL : as_bool(status == GKPY_FOUND);
    }
    bool is_sequence = PyTuple_CheckExact(container) || PyList_CheckExact(container);
    Py_ssize_t size = is_scalar && is_sequence ? gkpy_prove_size(recorder, container) : -1;
    for (Py_ssize_t i = 0; i < size; i++) {
        PyObject *element = gkpy_prove_element(recorder, container, i);
        if (!element || !gkpy_prove_scalar(recorder, element)) {
            return NULL;
        }
        if (PyObject_RichCompareBool(element, item, Py_EQ) > 0) {
            return Py_True;
        }
    }
    return size < 0 ? NULL : Py_False;
}

static bool is_number(PyObject *object) {
    int overflow = 0;
    if (PyLong_CheckExact(object)) {
        PyLong_AsLongLongAndOverflow(object, &overflow);
        return !overflow;
    }
    return PyFloat_CheckExact(object) || PyBool_Check(object);
}

/* CPython checks for signals while it multiplies or divides large integers, which runs their
 * handlers and the collector. So that is done here. NULL where the result is out of reach. */
static PyObject *scale_integer(long long a, long long b, gkpy_operation operation) {
    const long long exact = 1LL << DBL_MANT_DIG; /* A double holds the integers up to this. */
    long long product = 0;
    if (operation == GKPY_MULTIPLY) {
        return __builtin_mul_overflow(a, b, &product) ? NULL : PyLong_FromLongLong(product);
    }
    if (b == 0 || (a == LLONG_MIN && b == -1)) {
        return NULL;
    }
    if (operation == GKPY_DIVIDE) {
        bool are_exact = -exact <= a && a <= exact && -exact <= b && b <= exact;
        return are_exact ? PyFloat_FromDouble((double)a / (double)b) : NULL;
    }
    /* C rounds a quotient towards zero, and Python downwards. */
    bool differs = a % b != 0 && (a < 0) != (b < 0);
    return PyLong_FromLongLong(operation == GKPY_FLOOR_DIVIDE ? a / b - differs
                                                              : a % b + (differs ? b : 0));
}

static PyObject *calculate(PyObject *a, PyObject *b, gkpy_operation operation) {
    static const binaryfunc functions[] = {
        [GKPY_ADD] = PyNumber_Add,
        [GKPY_SUBTRACT] = PyNumber_Subtract,
        [GKPY_MULTIPLY] = PyNumber_Multiply,
        [GKPY_DIVIDE] = PyNumber_TrueDivide,
        [GKPY_FLOOR_DIVIDE] = PyNumber_FloorDivide,
        [GKPY_REMAINDER] = PyNumber_Remainder,
    };
    if (PyLong_Check(a) && PyLong_Check(b) && operation != GKPY_ADD && operation != GKPY_SUBTRACT) {
        return scale_integer(PyLong_AsLongLong(a), PyLong_AsLongLong(b), operation);
    }
    return functions[operation](a, b);
}

PyObject *gkpy_prove_arithmetic(gk_recorder *recorder, PyObject *a, PyObject *b,
                                gkpy_operation operation) {
    if (operation && is_number(a) && is_number(b)) {
        return gkpy_prove_scalar(recorder, a) && gkpy_prove_scalar(recorder, b)
                   ? gkpy_adopt(recorder, calculate(a, b, operation))
                   : NULL;
    }
    if (operation == GKPY_ADD) {
        return PyUnicode_CheckExact(a) ? gkpy_prove_text(recorder, (PyObject *[]){a, b}, 2)
                                       : gkpy_prove_concatenation(recorder, a, b);
    }
    return operation == GKPY_MULTIPLY ? gkpy_prove_repetition(recorder, a, b) : NULL;
}

PyObject *gkpy_prove_text(gk_recorder *recorder, PyObject *const *parts, size_t count) {
    PyObject *text = PyUnicode_New(0, 0);
    for (size_t i = 0; text && i < count; i++) {
        if (PyUnicode_CheckExact(parts[i]) && gkpy_prove_scalar(recorder, parts[i])) {
            Py_SETREF(text, PyUnicode_Concat(text, parts[i]));
        } else {
            Py_CLEAR(text);
        }
    }
    return gkpy_adopt(recorder, text);
}

PyObject *gkpy_prove_inherited(gk_recorder *recorder, PyObject *owner, PyObject *object,
                               PyObject *name) {
    /* For a class, super() may search that class's own bases; and __class__ is super's. */
    if (!gkpy_prove_behaviour(recorder, object) || PyType_Check(object) ||
        PyUnicode_CompareWithASCIIString(name, "__class__") == 0) {
        return NULL;
    }
    PyObject *mro = Py_TYPE(object)->tp_mro;
    PyObject *attribute = NULL;
    bool is_past_owner = false;
    for (Py_ssize_t i = 0; !attribute && i < PyTuple_GET_SIZE(mro); i++) {
        PyObject *class = PyTuple_GET_ITEM(mro, i);
        if (is_past_owner) {
            /* The tag of the object's type covers the dicts of its bases too. */
            PyObject *dict = PyType_GetDict((PyTypeObject *)class);
            attribute = dict ? PyDict_GetItem(dict, name) : NULL;
            Py_XDECREF(dict);
        }
        is_past_owner |= class == owner;
    }
    gk_recorder_pin(recorder, attribute);
    return attribute;
}

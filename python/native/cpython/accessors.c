#include "accessors.h"

#include "proofs/attributes.h"
#include "proofs/dicts.h"

static gk_verdict lend(PyObject *borrowed, gk_value *out) {
    return gkpy_loaded(Py_XNewRef(borrowed), out);
}

static bool proved(PyObject *object, gk_value *out) {
    *out = gk_value_object(object);
    return object;
}

/* Load by a function that may run Python code. */
static gk_verdict load_by(binaryfunc function, PyObject *first, PyObject *second, gk_value *out) {
    int entered = gkpy_enter_user_code();
    PyObject *result = function(first, second);
    gkpy_leave_user_code(entered);
    return gkpy_loaded(result, out);
}

/* ---- Attributes ---- */

GKPY_LOAD(load_attribute) {
    PyObject *object = gkpy_object(base);
    PyObject *name = gkpy_object(step->operand);
    return gkpy_lookup_is_quiet(Py_TYPE(object)->tp_getattro, object, name)
               ? gkpy_loaded(PyObject_GetAttr(object, name), out)
               : load_by(PyObject_GetAttr, object, name, out);
}

bool gkpy_prove_attribute_load(const gk_step *step, gk_recorder *recorder, gk_value base,
                               gk_value *out) {
    PyObject *value = NULL;
    return gkpy_prove_attribute(recorder, gkpy_object(base), gkpy_object(step->operand), &value) ==
               GKPY_FOUND &&
           proved(value, out);
}

GKPY_LOAD(load_generic_attribute) {
    PyObject *object = gkpy_object(base);
    PyObject *name = gkpy_object(step->operand);
    return gkpy_lookup_is_quiet(PyObject_GenericGetAttr, object, name)
               ? gkpy_loaded(PyObject_GenericGetAttr(object, name), out)
               : load_by(PyObject_GenericGetAttr, object, name, out);
}

GKPY_PROVE_LOAD(prove_generic_attribute) {
    PyObject *value = NULL;
    return gkpy_prove_lookup(recorder, PyObject_GenericGetAttr, gkpy_object(base),
                             gkpy_object(step->operand), &value) == GKPY_FOUND &&
           proved(value, out);
}

GKPY_LOAD(load_instance_dict) {
    return gkpy_loaded(PyObject_GenericGetDict(gkpy_object(base), NULL), out);
}

GKPY_PROVE_LOAD(prove_instance_dict) {
    return proved(gkpy_prove_instance_dict(recorder, gkpy_object(base)), out);
}

/* ---- Containers ---- */

GKPY_LOAD(load_subscript) {
    PyObject *object = gkpy_object(base);
    PyObject *key = gkpy_object(step->operand);
    bool is_builtin =
        PyTuple_CheckExact(object) || PyList_CheckExact(object) || PyDict_CheckExact(object);
    return is_builtin && gkpy_is_scalar(key) ? gkpy_loaded(PyObject_GetItem(object, key), out)
                                             : load_by(PyObject_GetItem, object, key, out);
}

bool gkpy_prove_subscript_load(const gk_step *step, gk_recorder *recorder, gk_value base,
                               gk_value *out) {
    return proved(gkpy_prove_subscript(recorder, gkpy_object(base), gkpy_object(step->operand)),
                  out);
}

static PyObject *dict_item(PyObject *dict, PyObject *key) {
    return PyDict_Check(dict) ? Py_XNewRef(PyDict_GetItemWithError(dict, key)) : NULL;
}

GKPY_LOAD(load_dict_item) {
    PyObject *key = gkpy_object(step->operand);
    return gkpy_is_scalar(key) ? gkpy_loaded(dict_item(gkpy_object(base), key), out)
                               : load_by(dict_item, gkpy_object(base), key, out);
}

GKPY_PROVE_LOAD(prove_dict_item) {
    PyObject *value = NULL;
    return gkpy_prove_dict_item(recorder, gkpy_object(base), gkpy_object(step->operand), &value) ==
               GKPY_FOUND &&
           proved(value, out);
}

GKPY_LOAD(load_dict_key) {
    PyObject *key = NULL;
    return lend(
        gkpy_dict_entry(gkpy_object(base), step->operand.as.integer, &key, NULL) ? key : NULL, out);
}

GKPY_PROVE_LOAD(prove_dict_key) {
    PyObject *key = NULL;
    if (!gkpy_prove_dict_keys(recorder, gkpy_object(base)) ||
        !gkpy_dict_entry(gkpy_object(base), step->operand.as.integer, &key, NULL)) {
        return false;
    }
    gk_recorder_pin(recorder, key);
    return proved(key, out);
}

GKPY_LOAD(load_dict_value) {
    PyObject *value = NULL;
    return lend(gkpy_dict_entry(gkpy_object(base), step->operand.as.integer, NULL, &value) ? value
                                                                                           : NULL,
                out);
}

GKPY_PROVE_LOAD(prove_dict_value) {
    return proved(gkpy_prove_dict_value(recorder, gkpy_object(base), step->operand.as.integer),
                  out);
}

GKPY_LOAD(load_list_item) {
    return lend(PyList_GetItem(gkpy_object(base), step->operand.as.integer), out);
}

GKPY_PROVE_LOAD(prove_list_item) {
    return PyList_Check(gkpy_object(base)) &&
           proved(gkpy_prove_element(recorder, gkpy_object(base), step->operand.as.integer), out);
}

GKPY_LOAD(load_tuple_item) {
    return lend(PyTuple_GetItem(gkpy_object(base), step->operand.as.integer), out);
}

GKPY_PROVE_LOAD(prove_tuple_item) {
    return PyTuple_Check(gkpy_object(base)) &&
           proved(gkpy_prove_element(recorder, gkpy_object(base), step->operand.as.integer), out);
}

/* ---- Classes ---- */

GKPY_LOAD(load_type) {
    return lend((PyObject *)Py_TYPE(gkpy_object(base)), out);
}

GKPY_PROVE_LOAD(prove_type) {
    gkpy_prove_type(recorder, gkpy_object(base));
    return proved((PyObject *)Py_TYPE(gkpy_object(base)), out);
}

GKPY_LOAD(load_type_dict) {
    return gkpy_loaded(PyType_Check(gkpy_object(base)) ? PyType_GetDict(base.as.pointer) : NULL,
                       out);
}

static bool prove_is_type(gk_recorder *recorder, PyObject *object) {
    return PyType_Check(object) && (gk_recorder_standing(recorder, object) == GK_STANDING_PINNED ||
                                    gkpy_prove_behaviour(recorder, object));
}

GKPY_PROVE_LOAD(prove_type_dict) {
    PyTypeObject *type = base.as.pointer;
    if (!prove_is_type(recorder, gkpy_object(base))) {
        return false;
    }
    /* A built-in type may have no tp_dict, but then its dict is never replaced or freed. */
    gkpy_prove_fixed_field(recorder, gkpy_object(base), &type->tp_dict);
    PyObject *dict = PyType_GetDict(type);
    Py_XDECREF(dict);
    return proved(dict, out);
}

GKPY_LOAD(load_mro) {
    return lend(PyType_Check(gkpy_object(base)) ? ((PyTypeObject *)base.as.pointer)->tp_mro : NULL,
                out);
}

GKPY_PROVE_LOAD(prove_mro) {
    PyTypeObject *type = base.as.pointer;
    return prove_is_type(recorder, gkpy_object(base)) &&
           proved(gkpy_prove_field(recorder, gkpy_object(base), &type->tp_mro), out);
}

/* ---- Functions, also behind a method ---- */

static PyObject **wrapped_function(PyObject *object) {
    if (PyMethod_Check(object)) {
        return &((PyMethodObject *)object)->im_func;
    }
    return PyInstanceMethod_Check(object) ? &((PyInstanceMethodObject *)object)->func : NULL;
}

static gk_verdict load_function_field(PyObject *object, size_t offset, gk_value *out) {
    PyObject **wrapped = wrapped_function(object);
    PyObject *function = wrapped ? *wrapped : object;
    return lend(PyFunction_Check(function) ? *(PyObject **)((char *)function + offset) : NULL, out);
}

static bool prove_function_field(gk_recorder *recorder, PyObject *object, size_t offset,
                                 gk_value *out) {
    gkpy_prove_type(recorder, object);
    PyObject **wrapped = wrapped_function(object);
    PyObject *function = wrapped ? gkpy_prove_fixed_field(recorder, object, wrapped) : object;
    gkpy_prove_type(recorder, function);
    return PyFunction_Check(function) &&
           proved(gkpy_prove_field(recorder, function, (PyObject **)((char *)function + offset)),
                  out);
}

#define FUNCTION_FIELD(name)                                                                   \
    GKPY_LOAD(load_##name) {                                                                   \
        return load_function_field(gkpy_object(base), offsetof(PyFunctionObject, func_##name), \
                                   out);                                                       \
    }                                                                                          \
    GKPY_PROVE_LOAD(prove_##name) {                                                            \
        return prove_function_field(recorder, gkpy_object(base),                               \
                                    offsetof(PyFunctionObject, func_##name), out);             \
    }
FUNCTION_FIELD(code)
FUNCTION_FIELD(closure)
FUNCTION_FIELD(defaults)
FUNCTION_FIELD(kwdefaults)

/* ---- The rest ---- */

/* The target of a weak reference. It has no proof, because the reference counts as dead before its
 * pointer is cleared. */
GKPY_LOAD(load_referent) {
    PyObject *target = NULL;
    if (!PyWeakref_Check(gkpy_object(base)) || PyWeakref_GetRef(gkpy_object(base), &target) < 0) {
        return gkpy_loaded(NULL, out);
    }
    return gkpy_loaded(target ? target : Py_NewRef(Py_None), out);
}

GKPY_LOAD(load_applied) {
    return load_by(PyObject_CallOneArg, gkpy_object(step->operand), gkpy_object(base), out);
}

bool gkpy_prove_applied_load(const gk_step *step, gk_recorder *recorder, gk_value base,
                             gk_value *out) {
    PyObject *argument = gkpy_object(base);
    PyObject *value = NULL;
    gk_recorder_pin(recorder, gkpy_object(step->operand));
    return gkpy_prove_call(recorder, gkpy_object(step->operand), &argument, 1, &value) ==
               GKPY_FOUND &&
           proved(value, out);
}

GKPY_LOAD(load_called) {
    return load_by(PyObject_CallObject, gkpy_object(base), NULL, out);
}

GKPY_PROVE_LOAD(prove_called) {
    PyObject *value = NULL;
    return gkpy_prove_call(recorder, gkpy_object(base), NULL, 0, &value) == GKPY_FOUND &&
           proved(value, out);
}

/* The next load gives a number for an expression, and never misses. Where it cannot vouch for the
 * number it gives none, which leaves the expression to Python. */

static gk_value number_of(PyObject *object) {
    if (PyLong_CheckExact(object)) {
        int overflow = 0;
        long long integer = PyLong_AsLongLongAndOverflow(object, &overflow);
        return overflow ? gk_value_none() : gk_value_int(integer);
    }
    if (PyBool_Check(object)) {
        return gk_value_bool(object == Py_True);
    }
    return PyFloat_CheckExact(object) ? gk_value_float(PyFloat_AS_DOUBLE(object)) : gk_value_none();
}

GKPY_LOAD(load_number) {
    *out = number_of(gkpy_object(base));
    return GK_PASS;
}

GKPY_PROVE_LOAD(prove_number) {
    *out = number_of(gkpy_object(base));
    return gkpy_prove_scalar(recorder, gkpy_object(base));
}

#define PROVABLE(name, operand) GKPY_ACCESSOR(#name, operand, load_##name, prove_##name)

const gkpy_accessor gkpy_object_accessors[] = {
    GKPY_ACCESSOR("attribute", "n", load_attribute, gkpy_prove_attribute_load),
    PROVABLE(generic_attribute, "n"),
    PROVABLE(instance_dict, ""),
    GKPY_ACCESSOR("subscript", "k", load_subscript, gkpy_prove_subscript_load),
    PROVABLE(dict_item, "k"),
    PROVABLE(dict_key, "i"),
    PROVABLE(dict_value, "i"),
    PROVABLE(list_item, "i"),
    PROVABLE(tuple_item, "i"),
    PROVABLE(type, ""),
    PROVABLE(type_dict, ""),
    PROVABLE(mro, ""),
    PROVABLE(code, ""),
    PROVABLE(closure, ""),
    PROVABLE(defaults, ""),
    PROVABLE(kwdefaults, ""),
    GKPY_ACCESSOR("applied", "o", load_applied, gkpy_prove_applied_load),
    PROVABLE(called, ""),
    PROVABLE(number, ""),
    GKPY_ACCESSOR("referent", "", load_referent, NULL),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

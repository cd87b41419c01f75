#include "cpython/arguments.h"

/* Until the end, `values` borrows: no code runs that could free an argument or a default. */
typedef struct binding {
    PyFunctionObject *function;
    const PyCodeObject *code;
    Py_ssize_t skipped;
    PyObject **values;
    PyObject *extra_keywords; /* **kwargs, or NULL if there is no such parameter. */
} binding;

static PyObject *name_of(const PyCodeObject *code, Py_ssize_t parameter) {
    return PyTuple_GET_ITEM(code->co_localsplusnames, parameter);
}

static bool compares_as_str(PyObject *name) {
    return PyUnicode_Check(name) && Py_TYPE(name)->tp_hash == PyUnicode_Type.tp_hash &&
           Py_TYPE(name)->tp_richcompare == PyUnicode_Type.tp_richcompare;
}

/* The parameter that takes the keyword `name`, or -1. Names are nearly always interned. */
static Py_ssize_t find_parameter(const PyCodeObject *code, PyObject *name) {
    Py_ssize_t end = code->co_argcount + code->co_kwonlyargcount;
    for (Py_ssize_t i = code->co_posonlyargcount; i < end; i++) {
        if (name_of(code, i) == name) {
            return i;
        }
    }
    for (Py_ssize_t i = code->co_posonlyargcount; i < end; i++) {
        if (PyUnicode_Compare(name_of(code, i), name) == 0) {
            return i;
        }
    }
    return -1;
}

static bool bind_keyword(const binding *bound, PyObject *name, PyObject *value) {
    if (!compares_as_str(name)) {
        return false;
    }
    Py_ssize_t parameter = find_parameter(bound->code, name);
    if (parameter < 0) {
        return bound->extra_keywords && PyDict_SetItem(bound->extra_keywords, name, value) == 0;
    }
    if (parameter < bound->skipped || bound->values[parameter - bound->skipped]) {
        return false;
    }
    bound->values[parameter - bound->skipped] = value;
    return true;
}

static PyObject *default_of(const binding *bound, Py_ssize_t parameter) {
    PyObject *by_position = bound->function->func_defaults;
    PyObject *by_name = bound->function->func_kwdefaults;
    if (parameter >= bound->code->co_argcount) {
        return by_name ? PyDict_GetItemWithError(by_name, name_of(bound->code, parameter)) : NULL;
    }
    Py_ssize_t from_end = bound->code->co_argcount - parameter;
    return by_position && from_end <= PyTuple_GET_SIZE(by_position)
               ? PyTuple_GET_ITEM(by_position, PyTuple_GET_SIZE(by_position) - from_end)
               : NULL;
}

static PyObject *pack(PyObject *const *args, Py_ssize_t count) {
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++) {
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(args[i]));
    }
    return tuple;
}

static bool bind(binding *bound, PyObject *const *args, Py_ssize_t count, PyObject *kwnames) {
    const PyCodeObject *code = bound->code;
    Py_ssize_t positional = code->co_argcount - bound->skipped;
    Py_ssize_t named = positional + code->co_kwonlyargcount;
    Py_ssize_t placed = Py_MIN(count, positional);
    bool takes_rest = code->co_flags & CO_VARARGS;
    if (positional < 0 || (count > positional && !takes_rest)) {
        return false;
    }
    for (Py_ssize_t i = 0; i < named; i++) {
        bound->values[i] = i < placed ? args[i] : NULL;
    }
    bool binds = !(code->co_flags & CO_VARKEYWORDS) || (bound->extra_keywords = PyDict_New());
    for (Py_ssize_t i = 0; binds && kwnames && i < PyTuple_GET_SIZE(kwnames); i++) {
        binds = bind_keyword(bound, PyTuple_GET_ITEM(kwnames, i), args[count + i]);
    }
    for (Py_ssize_t i = 0; binds && i < named; i++) {
        binds = bound->values[i] || (bound->values[i] = default_of(bound, bound->skipped + i));
    }
    if (binds && takes_rest) {
        binds = (bound->values[named] = pack(args + placed, count - placed));
    }
    if (!binds) {
        Py_XDECREF(bound->extra_keywords);
        PyErr_Clear();
        return false;
    }
    if (bound->extra_keywords) {
        bound->values[named + takes_rest] = bound->extra_keywords;
    }
    for (Py_ssize_t i = 0; i < named; i++) {
        Py_INCREF(bound->values[i]);
    }
    return true;
}

bool gkpy_bind_arguments(PyObject *function, Py_ssize_t skipped, PyObject *const *args,
                         Py_ssize_t count, PyObject *kwnames, PyObject **out) {
    binding bound = {(PyFunctionObject *)function, (PyCodeObject *)PyFunction_GET_CODE(function),
                     skipped, out, NULL};
    /* Before 3.12, making a tuple or a dict may start a collection, which runs finalizers. */
    bool was_collecting = PY_VERSION_HEX < 0x030C0000 && PyGC_Disable();
    bool binds = bind(&bound, args, count, kwnames);
    if (was_collecting) {
        PyGC_Enable();
    }
    return binds;
}

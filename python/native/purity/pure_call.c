#include "pure_call.h"

#include "bytecode.h"
#include "cpython/proofs/attributes.h"
#include "cpython/proofs/dicts.h"
#include "operators.h"
#include "sequences.h"

enum { MAX_ARGS = 8 };

typedef struct call {
    gk_recorder *recorder;
    PyObject *const *args;
    size_t count;
    PyObject **out;
} call;

static gkpy_proof_status gives(const call *made, PyObject *result) {
    *made->out = result;
    return result ? GKPY_FOUND : GKPY_UNKNOWN;
}

static bool prove_name(const call *made) {
    return PyUnicode_CheckExact(made->args[1]) && gkpy_prove_scalar(made->recorder, made->args[1]);
}

static gkpy_proof_status call_getattr(const call *made) {
    if (made->count < 2 || made->count > 3 || !prove_name(made)) {
        return GKPY_UNKNOWN;
    }
    gkpy_proof_status status =
        gkpy_prove_attribute(made->recorder, made->args[0], made->args[1], made->out);
    return status == GKPY_ABSENT && made->count == 3 ? gives(made, made->args[2]) : status;
}

static gkpy_proof_status call_hasattr(const call *made) {
    gkpy_proof_status status = made->count == 2 ? call_getattr(made) : GKPY_UNKNOWN;
    return status == GKPY_UNKNOWN ? status : gives(made, status == GKPY_FOUND ? Py_True : Py_False);
}

static gkpy_proof_status call_len(const call *made) {
    Py_ssize_t length = made->count == 1 ? gkpy_prove_length(made->recorder, made->args[0]) : -1;
    return length < 0 ? GKPY_UNKNOWN
                      : gives(made, gkpy_adopt(made->recorder, PyLong_FromSsize_t(length)));
}

static PyObject *prove_only_iterable(const call *made) {
    return made->count == 1 ? gkpy_prove_items(made->recorder, made->args[0]) : NULL;
}

/* `decisive` if an item has that truth, and else `otherwise`. */
static gkpy_proof_status seek_truth(const call *made, PyObject *decisive, PyObject *otherwise) {
    PyObject *items = prove_only_iterable(made);
    PyObject *truth = items ? otherwise : NULL;
    for (Py_ssize_t i = 0; truth && truth != decisive && i < PyList_GET_SIZE(items); i++) {
        truth = gkpy_prove_truth(made->recorder, PyList_GET_ITEM(items, i));
    }
    return gives(made, truth);
}

static gkpy_proof_status call_all(const call *made) {
    return seek_truth(made, Py_False, Py_True);
}

static gkpy_proof_status call_any(const call *made) {
    return seek_truth(made, Py_True, Py_False);
}

/* Of integers only: a sum of floats is more exact than adding them in turn. */
static gkpy_proof_status call_sum(const call *made) {
    PyObject *items = prove_only_iterable(made);
    PyObject *sum = items ? gkpy_adopt(made->recorder, PyLong_FromLong(0)) : NULL;
    for (Py_ssize_t i = 0; sum && i < PyList_GET_SIZE(items); i++) {
        PyObject *item = PyList_GET_ITEM(items, i);
        sum =
            PyLong_Check(item) ? gkpy_prove_arithmetic(made->recorder, sum, item, GKPY_ADD) : NULL;
    }
    return gives(made, sum);
}

static PyObject *class_name;

/* Only for a class whose metaclass is type itself, and an object that does not pose as another. */
static gkpy_proof_status call_isinstance(const call *made) {
    if (made->count != 2 || !PyType_CheckExact(made->args[1]) ||
        !gkpy_prove_behaviour(made->recorder, made->args[0])) {
        return GKPY_UNKNOWN;
    }
    PyObject *claimed = NULL;
    gkpy_prove_type(made->recorder, made->args[1]);
    if (PyObject_TypeCheck(made->args[0], (PyTypeObject *)made->args[1])) {
        return gives(made, Py_True);
    }
    bool is_honest =
        gkpy_prove_attribute(made->recorder, made->args[0], class_name, &claimed) == GKPY_FOUND &&
        claimed == (PyObject *)Py_TYPE(made->args[0]);
    return gives(made, is_honest ? Py_False : NULL);
}

static gkpy_proof_status call_dict_get(const call *made) {
    if (made->count < 2 || made->count > 3) {
        return GKPY_UNKNOWN;
    }
    gkpy_prove_scalar(made->recorder, made->args[1]);
    gkpy_proof_status status =
        gkpy_prove_dict_item(made->recorder, made->args[0], made->args[1], made->out);
    return status == GKPY_ABSENT ? gives(made, made->count == 3 ? made->args[2] : Py_None) : status;
}

/* A function in C is known by its definition, wherever a program has put it. */
static struct {
    const char *name;
    gkpy_proof_status (*prove)(const call *made);
    bool only_takes_items;
    const PyMethodDef *definition;
} builtins[] = {
    {"all", call_all, true, NULL},
    {"any", call_any, true, NULL},
    {"getattr", call_getattr, false, NULL},
    {"hasattr", call_hasattr, false, NULL},
    {"isinstance", call_isinstance, false, NULL},
    {"len", call_len, false, NULL},
    {"sum", call_sum, true, NULL},
};
static const PyMethodDef *dict_get;

static const PyMethodDef *find_definition(const PyMethodDef *table, const char *name) {
    while (table && table->ml_name && strcmp(table->ml_name, name) != 0) {
        table++;
    }
    return table;
}

/* Make the call with `self` before its arguments. */
static gkpy_proof_status call_bound(const call *made, PyObject *self,
                                    gkpy_proof_status (*prove)(const call *), PyObject *function) {
    PyObject *args[MAX_ARGS + 1] = {self};
    if (made->count > MAX_ARGS) {
        return GKPY_UNKNOWN;
    }
    for (size_t i = 0; i < made->count; i++) {
        args[i + 1] = made->args[i];
    }
    call bound = {made->recorder, args, made->count + 1, made->out};
    return prove ? prove(&bound)
                 : gkpy_prove_bytecode(bound.recorder, function, args, bound.count, bound.out);
}

static gkpy_proof_status call_builtin(const call *made, PyCFunctionObject *function) {
    if (function->m_ml == dict_get) {
        return call_bound(made, function->m_self, call_dict_get, NULL);
    }
    for (size_t i = 0; i < Py_ARRAY_LENGTH(builtins); i++) {
        if (function->m_ml == builtins[i].definition) {
            return builtins[i].prove(made);
        }
    }
    return GKPY_UNKNOWN;
}

static bool is_sequence_class(const PyObject *class) {
    return class == (PyObject *)&PyList_Type || class == (PyObject *)&PyTuple_Type;
}

bool gkpy_only_takes_items(PyObject *callable) {
    for (size_t i = 0; PyCFunction_CheckExact(callable) && i < Py_ARRAY_LENGTH(builtins); i++) {
        if (((PyCFunctionObject *)callable)->m_ml == builtins[i].definition) {
            return builtins[i].only_takes_items;
        }
    }
    return is_sequence_class(callable);
}

static gkpy_proof_status call_class(const call *made, PyObject *class) {
    if (is_sequence_class(class)) {
        return gives(made, gkpy_as_sequence(made->recorder, (PyTypeObject *)class,
                                            prove_only_iterable(made)));
    }
    if (made->count == 1 && class == (PyObject *)&PyType_Type) {
        gkpy_prove_type(made->recorder, made->args[0]);
        return gives(made, (PyObject *)Py_TYPE(made->args[0]));
    }
    if (made->count == 1 && class == PyExc_AttributeError) {
        return gives(made, gkpy_adopt(made->recorder, PyObject_CallOneArg(class, made->args[0])));
    }
    return GKPY_UNKNOWN;
}

static gkpy_proof_status prove_call(gk_recorder *recorder, PyObject *callable,
                                    PyObject *const *args, size_t count, PyObject **out) {
    call made = {recorder, args, count, out};
    gkpy_prove_type(recorder, callable);
    if (PyFunction_Check(callable)) {
        return gkpy_prove_bytecode(recorder, callable, args, count, out);
    }
    if (PyMethod_Check(callable)) {
        PyMethodObject *method = (PyMethodObject *)callable;
        PyObject *function = gkpy_prove_fixed_field(recorder, callable, &method->im_func);
        PyObject *self = gkpy_prove_fixed_field(recorder, callable, &method->im_self);
        gkpy_prove_type(recorder, function);
        return PyFunction_Check(function) ? call_bound(&made, self, NULL, function) : GKPY_UNKNOWN;
    }
    if (PyType_Check(callable)) {
        return call_class(&made, callable);
    }
    /* What follows reads fields that never change, of an object that must therefore be the same. */
    if (gk_recorder_standing(recorder, callable) == GK_STANDING_ADDRESS) {
        return GKPY_UNKNOWN;
    }
    if (PyCFunction_CheckExact(callable)) {
        return call_builtin(&made, (PyCFunctionObject *)callable);
    }
    getattrofunc lookup = gkpy_wrapped_lookup(callable);
    if (lookup && count == 2 && prove_name(&made) &&
        PyObject_TypeCheck(args[0], PyDescr_TYPE(callable))) {
        return gkpy_prove_lookup(recorder, lookup, args[0], args[1], out);
    }
    return GKPY_UNKNOWN;
}

int gkpy_purity_init(void) {
    gkpy_prove_call = prove_call;
    PyObject *module = PyImport_ImportModule("builtins");
    const PyModuleDef *definition = module ? PyModule_GetDef(module) : NULL;
    for (size_t i = 0; definition && i < Py_ARRAY_LENGTH(builtins); i++) {
        builtins[i].definition = find_definition(definition->m_methods, builtins[i].name);
    }
    dict_get = find_definition(PyDict_Type.tp_methods, "get");
    Py_XDECREF(module);
    class_name = module ? PyUnicode_InternFromString("__class__") : NULL;
    return class_name ? 0 : -1;
}

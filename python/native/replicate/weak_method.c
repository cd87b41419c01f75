/* A function that is bound to a module weakly, so that the module can keep it among its attributes
 * and still be freed without the cycle collector. A replication makes a few for every module, and a
 * class written in Python would cost a quarter of the whole call. */
#include "host.h"

typedef struct weak_method {
    PyObject_HEAD PyObject *function;
    PyObject *reference;
} weak_method;

PyObject *gk_weak_method_new(PyObject *function, PyObject *module) {
    PyObject *reference = PyWeakref_NewRef(module, NULL);
    weak_method *self = reference ? PyObject_New(weak_method, &gk_weak_method_type) : NULL;
    if (!self) {
        Py_XDECREF(reference);
        return NULL;
    }
    self->function = Py_NewRef(function);
    self->reference = reference;
    return (PyObject *)self;
}

static void dealloc(PyObject *object) {
    weak_method *self = (weak_method *)object;
    Py_DECREF(self->function);
    Py_DECREF(self->reference);
    PyObject_Free(self);
}

static PyObject *module_of(const weak_method *self) {
    PyObject *module = PyObject_CallNoArgs(self->reference);
    if (module == Py_None) {
        Py_CLEAR(module);
        PyErr_SetString(PyExc_ReferenceError, "the replica of this method no longer exists");
    }
    return module;
}

static PyObject *call(PyObject *object, PyObject *args, PyObject *kwargs) {
    const weak_method *self = (weak_method *)object;
    PyObject *module = module_of(self);
    PyObject *bound = module ? PyMethod_New(self->function, module) : NULL;
    PyObject *result = bound ? PyObject_Call(bound, args, kwargs) : NULL;
    Py_XDECREF(bound);
    Py_XDECREF(module);
    return result;
}

/* It is pickled and copied as a partial. */
static PyObject *reduce(PyObject *object, PyObject *Py_UNUSED(args)) {
    const weak_method *self = (weak_method *)object;
    PyObject *functools = PyImport_ImportModule("functools");
    PyObject *partial = functools ? PyObject_GetAttrString(functools, "partial") : NULL;
    Py_XDECREF(functools);
    return partial ? Py_BuildValue("N(ON)", partial, self->function, module_of(self)) : NULL;
}

PyTypeObject gk_weak_method_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._replicate.WeakMethod",
    .tp_basicsize = sizeof(weak_method),
    .tp_dealloc = dealloc,
    .tp_call = call,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_methods = (PyMethodDef[]){{"__reduce__", reduce, METH_NOARGS, NULL}, {0}},
};

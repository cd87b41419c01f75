#include "uncompiled.h"

/* A new reference, or NULL, with no exception, while PyTorch has not been imported. */
static PyObject *find_hook_setter(void) {
    PyObject *name = PyUnicode_FromString("torch._C._dynamo.eval_frame");
    PyObject *module = name ? PyImport_GetModule(name) : NULL;
    PyObject *setter = module ? PyObject_GetAttrString(module, "set_eval_frame") : NULL;
    Py_XDECREF(module);
    Py_XDECREF(name);
    PyErr_Clear();
    return setter;
}

PyObject *gkpy_call_uncompiled(PyObject *function, PyObject *args) {
    PyObject *set_hook = find_hook_setter();
    if (!set_hook) {
        return PyObject_Call(function, args, NULL);
    }
    PyObject *hook = PyObject_CallOneArg(set_hook, Py_None);
    PyObject *result = hook ? PyObject_Call(function, args, NULL) : NULL;
    if (hook) {
        PyObject *error[3];
        PyErr_Fetch(&error[0], &error[1], &error[2]);
        Py_XDECREF(PyObject_CallOneArg(set_hook, hook)); /* It has given this hook itself. */
        PyErr_Restore(error[0], error[1], error[2]);
        Py_DECREF(hook);
    }
    Py_DECREF(set_hook);
    return result;
}

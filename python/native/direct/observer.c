#include "observer.h"

#include "attachment.h"
#include "bindings.h"

/* Takes over `result`, and passes it on. */
static PyObject *tell(PyObject *listener, PyObject *result) {
    if (!result) {
        return NULL;
    }
    PyObject *callback = PyCFunction_Check(listener) ? NULL : gkpy_swap_callback(Py_None);
    PyObject *answer = PyObject_CallOneArg(listener, result);
    if (callback) {
        gkpy_restore(gkpy_direct.set_callback, callback);
        Py_DECREF(callback);
    }
    if (!answer) {
        gkpy_drop_own_error();
    }
    Py_XDECREF(answer);
    if (!answer && PyErr_Occurred()) {
        Py_CLEAR(result);
    }
    return result;
}

/* ---- Python functions ---- */

typedef struct observer {
    PyWeakReference function;
    PyObject *listener;
} observer;

static void observer_dealloc(PyObject *self) {
    PyObject *listener = ((observer *)self)->listener;
    gkpy_free_attachment(self, &listener, 1);
}

PyTypeObject gkpy_observer_type = {GKPY_ATTACHMENT_TYPE("Observer", observer, observer_dealloc)};

static PyObject *call_function(PyObject *function, PyObject *const *args, size_t count,
                               PyObject *keywords) {
    PyObject *result = gkpy_direct.call_function(function, args, count, keywords);
    const observer *found = gkpy_attachment_of(function, &gkpy_observer_type);
    return found ? tell(found->listener, result) : result;
}

static bool observe_function(PyObject *function, PyObject *listener) {
    if (PyVectorcall_Function(function) != gkpy_direct.call_function) {
        return true;
    }
    observer *made = gkpy_attach(&gkpy_observer_type, function, true);
    if (!made) {
        return false;
    }
    made->listener = Py_NewRef(listener);
    Py_DECREF(made);
    PyFunction_SetVectorcall((PyFunctionObject *)function, call_function);
    return true;
}

/* ---- Built-in functions ---- */

/* `pair` holds a copy of the function as it was, and the listener. */
static PyObject *call_builtin(PyObject *pair, PyObject *const *args, Py_ssize_t count,
                              PyObject *keywords) {
    PyObject *result =
        PyObject_Vectorcall(PyTuple_GET_ITEM(pair, 0), args, (size_t)count, keywords);
    return tell(PyTuple_GET_ITEM(pair, 1), result);
}

/* Change `function` in place, so that it calls call_builtin(). Its new definition is never freed:
 * this is for the few functions of a module that last as long as the process. */
static bool observe_builtin(PyCFunctionObject *function, PyObject *listener) {
    PyMethodDef *definition = PyMem_RawMalloc(sizeof *definition);
    if (!definition) {
        PyErr_NoMemory();
        return false;
    }
    *definition = (PyMethodDef){function->m_ml->ml_name, _PyCFunction_CAST(call_builtin),
                                METH_FASTCALL | METH_KEYWORDS, function->m_ml->ml_doc};
    PyObject *pair = Py_BuildValue(
        "NO", PyCFunction_NewEx(function->m_ml, function->m_self, function->m_module), listener);
    PyObject *model = pair ? PyCFunction_New(definition, pair) : NULL;
    if (!model) {
        Py_XDECREF(pair);
        PyMem_RawFree(definition);
        return false;
    }
    function->m_ml = definition;
    function->vectorcall = PyVectorcall_Function(model);
    Py_XSETREF(function->m_self, pair);
    Py_DECREF(model);
    return true;
}

PyObject *gkpy_observe(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *function = NULL;
    PyObject *listener = NULL;
    if (!PyArg_ParseTuple(args, "OO", &function, &listener)) {
        return NULL;
    }
    if (!PyFunction_Check(function) && !PyCFunction_CheckExact(function)) {
        return PyErr_Format(PyExc_TypeError, "the calls of a %s cannot be observed",
                            Py_TYPE(function)->tp_name);
    }
    bool is_observed = PyFunction_Check(function)
                           ? observe_function(function, listener)
                           : observe_builtin((PyCFunctionObject *)function, listener);
    return is_observed ? Py_NewRef(Py_None) : NULL;
}

#include "host.h"

#include <malloc.h>

static void refresh_nothing(void) {
}

static int suspend_nothing(void) {
    return 0;
}

static void resume_nothing(int suspended) {
    (void)suspended;
}

gkpy_host_state gkpy_host = {.thread_hooks = {refresh_nothing, suspend_nothing, resume_nothing}};
static PyObject *disagreement_error;

static void retain(void *host, gk_value object) {
    (void)host;
    Py_INCREF(gkpy_object(object));
}

static void release(void *host, gk_value object) {
    (void)host;
    bool is_last = Py_REFCNT(gkpy_object(object)) == 1;
    Py_DECREF(gkpy_object(object));
    if (is_last) {
        gkpy_note_effects();
    }
}

static size_t allocated_bytes;

static void *reallocate(void *allocator, void *block, size_t size) {
    (void)allocator;
    size_t old_size = malloc_usable_size(block);
    void *resized = size ? realloc(block, size) : NULL;
    if (size == 0) {
        free(block);
    }
    if (resized || size == 0) {
        allocated_bytes += malloc_usable_size(resized) - old_size;
    }
    return resized;
}

static PyObject *get_allocated_bytes(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyLong_FromSize_t(allocated_bytes);
}

int gkpy_host_init(PyObject *module) {
    static PyMethodDef functions[] = {{"allocated_bytes", get_allocated_bytes, METH_NOARGS, NULL},
                                      {NULL, NULL, 0, NULL}};
    gk_error err = GK_ERROR_INIT;
    gk_runtime_options options = {
        .size = sizeof options, .reallocate = reallocate, .retain = retain, .release = release};
    if (gk_runtime_create(&options, &gkpy_host.runtime, &err) != GK_OK) {
        gkpy_raise(&err);
        return -1;
    }
    disagreement_error = PyErr_NewExceptionWithDoc(
        "guardkit.DisagreementError", "In verify mode, two evaluators gave different verdicts.",
        PyExc_RuntimeError, NULL);
    return PyModule_AddObjectRef(module, "DisagreementError", disagreement_error) < 0
               ? -1
               : PyModule_AddFunctions(module, functions);
}

#ifdef Py_GIL_DISABLED

static PyObject *refuse_call(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)self, (void)args, (void)keywords;
    return PyErr_Format(PyExc_RuntimeError,
                        "guardkit cannot check guards in a free-threaded Python");
}

static PyObject *refuse_instance(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    return refuse_call((PyObject *)type, args, keywords);
}

static bool reads_counters(PyObject *name) {
    return PyUnicode_EqualToUTF8(name, "totals") || PyUnicode_EqualToUTF8(name, "allocated_bytes");
}

int gkpy_keep_gil_off(PyObject *module) {
    static PyMethodDef definition = {"refuse", _PyCFunction_CAST(refuse_call),
                                     METH_VARARGS | METH_KEYWORDS, NULL};
    PyObject *refusal = PyCFunction_New(&definition, NULL);
    PyObject *names = PyModule_GetDict(module);
    PyObject *name = NULL;
    PyObject *value = NULL;
    int status = refusal ? 0 : -1;
    for (Py_ssize_t at = 0; status == 0 && PyDict_Next(names, &at, &name, &value);) {
        if (PyType_Check(value) && !PyExceptionClass_Check(value)) {
            ((PyTypeObject *)value)->tp_new = refuse_instance;
        } else if (PyCFunction_Check(value) && !reads_counters(name)) {
            status = PyDict_SetItem(names, name, refusal);
        }
    }
    Py_XDECREF(refusal);
    return status < 0 ? -1 : PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
}

#else

int gkpy_keep_gil_off(PyObject *module) {
    (void)module;
    return 0;
}

#endif

PyObject *gkpy_raise(gk_error *err) {
    PyObject *type = err->status == GK_ERR_NO_MEMORY      ? PyExc_MemoryError
                     : err->status == GK_ERR_DISAGREEMENT ? disagreement_error
                                                          : PyExc_ValueError;
    PyErr_Format(type, "%s", err->message);
    gk_error_clear(err);
    return NULL;
}

void gkpy_note_effects(void) {
    gkpy_host.effects++;
    gkpy_host.thread = pthread_self();
    gkpy_host.thread_hooks.refresh();
}

int gkpy_enter_user_code(void) {
    return gkpy_host.thread_hooks.suspend();
}

void gkpy_leave_user_code(int entered) {
    PyErr_Clear();
    gkpy_host.thread_hooks.resume(entered);
    gkpy_note_effects();
}

gk_verdict gkpy_truth_of(PyObject *result) {
    int truth = result ? PyObject_IsTrue(result) : -1;
    Py_XDECREF(result);
    if (truth < 0) {
        PyErr_Clear();
    }
    return gkpy_verdict(truth > 0);
}

gk_verdict gkpy_ask(PyObject *function, PyObject *argument) {
    int entered = gkpy_enter_user_code();
    gk_verdict verdict = gkpy_truth_of(PyObject_CallOneArg(function, argument));
    gkpy_leave_user_code(entered);
    return verdict;
}

#include "native.h"

#include <errno.h>

gk_runtime *gk_py_runtime;
gk_sharing *gk_py_sharing;

static void raise_os_error(int number, PyObject *text) {
    PyObject *error = PyObject_CallFunction(PyExc_OSError, "iO", number, text);
    if (error) {
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
        Py_DECREF(error);
    }
}

PyObject *gk_py_raise(gk_error *err) {
    PyObject *text = PyErr_Occurred() ? NULL : PyUnicode_DecodeFSDefault(err->message);
    if (!text) {
        return NULL;
    }
    switch (err->status) {
    case GK_ERR_NO_MEMORY:
        PyErr_SetObject(PyExc_MemoryError, text);
        break;
    case GK_ERR_LIMIT:
        raise_os_error(EMFILE, text);
        break;
    case GK_ERR_STATE:
        raise_os_error(EPIPE, text);
        break;
    case GK_ERR_FORMAT:
        raise_os_error(EBADMSG, text);
        break;
    case GK_ERR_SYSTEM:
        PyErr_SetObject(PyExc_OSError, text);
        break;
    default:
        PyErr_SetObject(PyExc_RuntimeError, text);
    }
    Py_DECREF(text);
    return NULL;
}

static PyObject *set_manager(PyObject *Py_UNUSED(module), PyObject *address) {
    gk_error err = GK_ERROR_INIT;
    const char *text = PyBytes_AsString(address);
    if (!text || gk_sharing_set_manager(gk_py_sharing, text, &err) != GK_OK) {
        return gk_py_raise(&err);
    }
    Py_RETURN_NONE;
}

static PyObject *trim(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(args)) {
    PyThreadState *thread = PyEval_SaveThread();
    gk_sharing_trim(gk_py_sharing);
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

static int add_names(PyObject *module) {
    int kind = 0;
    int failed = 0;
#define GK_ROW(name, parts) failed = failed || PyModule_AddIntConstant(module, #name, kind++) < 0;
    GK_ITEM_KINDS(GK_ROW)
#undef GK_ROW
#define ADD(prefix, name) (PyModule_AddIntConstant(module, #name, prefix##name) < 0)
    failed = failed || ADD(GK_TENSOR_, REQUIRES_GRAD) || ADD(GK_TENSOR_, CONJ) ||
             ADD(GK_TENSOR_, NEG) || ADD(GK_TENSOR_, PARAMETER) || ADD(GK_DEVICE_, CPU) ||
             ADD(GK_DEVICE_, CUDA) || ADD(GK_DEVICE_, META) || ADD(GK_, SHARE_POOLED) ||
             ADD(GK_, SHARE_NAME);
#undef ADD
#define GK_ROW(name, text, bytes) text " "
    failed = failed || PyModule_AddStringConstant(module, "DTYPE_NAMES", GK_DTYPES(GK_ROW)) < 0;
#undef GK_ROW
    return failed || PyModule_AddType(module, &gk_py_storage_type) < 0 ||
           PyModule_AddType(module, &gk_py_message_type) < 0 ||
           PyModule_AddType(module, &gk_py_overflow_type) < 0 ||
           PyModule_AddFunctions(module, gk_py_overflow_functions) < 0 ||
           PyModule_AddFunctions(module, gk_py_storage_functions) < 0 ||
           PyModule_AddFunctions(module, gk_py_message_functions) < 0;
}

PyMODINIT_FUNC PyInit__sharing(void) {
    static PyMethodDef functions[] = {
        {"set_manager", set_manager, METH_O, NULL}, {"trim", trim, METH_NOARGS, NULL}, {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "guardkit._sharing",
                                     .m_size = -1, .m_methods = functions};
    gk_error err = GK_ERROR_INIT;
    if (gk_runtime_create(NULL, &gk_py_runtime, &err) != GK_OK ||
        gk_sharing_create(gk_py_runtime, &gk_py_sharing, &err) != GK_OK) {
        return gk_py_raise(&err);
    }
    gk_py_hosts = PyDict_New();
    PyObject *module = gk_py_hosts ? PyModule_Create(&definition) : NULL;
    if (module && add_names(module)) {
        Py_CLEAR(module);
    }
    return module;
}

/* guardkit._replicate: one call, which keeps no state. */
#include "host.h"

gk_status gk_torch_fail(const gk_torch_host *host, gk_error *err) {
    PyObject *type = NULL;
    PyObject *value = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *refusal = PyObject_GetAttrString(host->helpers, "Refusal");
    PyObject *text = refusal && type == refusal ? PyObject_Str(value) : NULL;
    const char *cause = text ? PyUnicode_AsUTF8(text) : NULL;
    PyErr_Restore(type, value, traceback);
    if (cause) {
        PyErr_Clear();
    }
    gk_status status = gk_error_set(err, GK_ERR_HOST, "%s", cause ? cause : "Python raised");
    Py_XDECREF(text);
    Py_XDECREF(refusal);
    return status;
}

static void retain(void *host, gk_value object) {
    (void)host;
    Py_INCREF(object.as.pointer);
}

static void release(void *host, gk_value object) {
    (void)host;
    Py_DECREF(object.as.pointer);
}

static bool open_host(gk_torch_host *host) {
    static const char *const texts[] = {
#define GK_ROW(name, text) text,
        GK_PYTHON_NAMES(GK_ROW)
#undef GK_ROW
    };
    host->kinds = PyDict_New();
    bool ok = host->kinds != NULL;
    for (size_t i = 0; i < GK_NAME_COUNT && ok; i++) {
        host->names[i] = PyUnicode_InternFromString(texts[i]);
        ok = host->names[i] != NULL;
    }
    return ok;
}

static void close_host(gk_torch_host *host) {
    Py_XDECREF(host->kinds);
    for (size_t i = 0; i < GK_NAME_COUNT; i++) {
        Py_XDECREF(host->names[i]);
    }
}

/* The texts are borrowed from `names`. The caller frees the array with PyMem_Free(). */
static gk_value *read_devices(PyObject *names) {
    gk_value *devices = PyMem_Calloc((size_t)PyTuple_GET_SIZE(names), sizeof *devices);
    if (!devices) {
        PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; devices && i < PyTuple_GET_SIZE(names); i++) {
        const char *name = NULL;
        if (!PyArg_Parse(PyTuple_GET_ITEM(names, i), "s", &name)) {
            PyMem_Free(devices);
            return NULL;
        }
        devices[i] = gk_value_text(name);
    }
    return devices;
}

static PyObject *list_roots(const gk_replicas *replicas, Py_ssize_t count) {
    PyObject *roots = PyList_New(count);
    for (Py_ssize_t i = 0; roots && i < count; i++) {
        PyList_SET_ITEM(roots, i, Py_NewRef(gk_replicas_root(replicas, (size_t)i).as.pointer));
    }
    return roots;
}

static PyObject *run(const gk_module_host *callbacks, PyObject *network, const gk_value *devices,
                     Py_ssize_t device_count, bool detach) {
    gk_runtime_options counting = {.size = sizeof counting, .retain = retain, .release = release};
    gk_replicate_options options = {.size = sizeof options, .detach = detach};
    gk_error err = GK_ERROR_INIT;
    gk_runtime *runtime = NULL;
    gk_replicas *replicas = NULL;
    gk_status status = gk_runtime_create(&counting, &runtime, &err);
    if (status == GK_OK) {
        status = gk_replicate(runtime, callbacks, gk_value_object(network), devices,
                              (size_t)device_count, &options, &replicas, &err);
    }
    PyObject *roots = status == GK_OK ? list_roots(replicas, device_count) : NULL;
    if (!roots && !PyErr_Occurred()) {
        PyErr_Format(status == GK_ERR_NO_MEMORY ? PyExc_MemoryError : PyExc_RuntimeError,
                     "cannot replicate: %s", err.message);
    }
    gk_replicas_release(replicas);
    gk_runtime_destroy(runtime);
    gk_error_clear(&err);
    return roots;
}

static PyObject *replicate(PyObject *self, PyObject *arguments) {
    (void)self;
    gk_torch_host host = {0};
    PyObject *network = NULL;
    PyObject *names = NULL;
    int detach = 0;
    int check_scripts = 0;
    if (!PyArg_ParseTuple(arguments, "OOO!pp", &host.helpers, &network, &PyTuple_Type, &names,
                          &detach, &check_scripts)) {
        return NULL;
    }
    gk_module_host callbacks = {.size = sizeof callbacks, .context = &host};
    gk_torch_provide_modules(&callbacks, check_scripts);
    gk_torch_provide_tensors(&callbacks);
    gk_value *devices = read_devices(names);
    PyObject *roots = devices && open_host(&host)
                          ? run(&callbacks, network, devices, PyTuple_GET_SIZE(names), detach)
                          : NULL;
    close_host(&host);
    PyMem_Free(devices);
    return roots;
}

static PyMethodDef methods[] = {
    {"replicate", replicate, METH_VARARGS, "One replica of a network for each named device."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "guardkit._replicate",
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__replicate(void) {
    return PyModuleDef_Init(&definition);
}

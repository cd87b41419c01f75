#include "torch.h"

#include <dlfcn.h>

#define FUNCTION_TLS "_ZN2at4impl22PythonTorchFunctionTLS"

/* at::impl::TorchFunctionDisabledState. The self-test confirms it. */
enum { ALL_FUNCTIONS_DISABLED = 2 };

gkpy_torch_state gkpy_torch;

static void *library;
static int (*get_disabled_state)(void);
static void (*set_disabled_state)(int state);

/* dlsym() gives the calling thread's instance of a thread-local variable. */
static const char thread_keys_symbol[] = "_ZN3c104impl26raw_local_dispatch_key_setE";

/* The words of a std::deque that point at its first item and past its last. The self-test confirms
 * them. */
enum { DEQUE_BEGIN = 2, DEQUE_END = 6 };
static const uint64_t *(*get_hook_stack)(void);

static _Thread_local struct {
    gkpy_thread_keys *keys;
    const uint64_t *hook_stack;
} own;

gkpy_thread_keys *gkpy_torch_own_keys(void) {
    if (!own.keys) {
        own.keys = dlsym(library, thread_keys_symbol);
    }
    return own.keys;
}

static void read_thread_keys(void) {
    gkpy_torch.thread_keys = *gkpy_torch_own_keys();
}

bool gkpy_torch_has_saved_tensors_hooks(void) {
    if (!own.hook_stack) {
        own.hook_stack = get_hook_stack();
    }
    return own.hook_stack[DEQUE_BEGIN] != own.hook_stack[DEQUE_END];
}

int gkpy_torch_suspend_functions(void) {
    int state = get_disabled_state();
    set_disabled_state(ALL_FUNCTIONS_DISABLED);
    return state;
}

void gkpy_torch_resume_functions(int suspended) {
    set_disabled_state(suspended);
}

bool gkpy_require_torch(void) {
    if (!gkpy_torch.tensor_base) {
        PyErr_SetString(PyExc_RuntimeError, "bind_torch() must be called first");
    }
    return gkpy_torch.tensor_base;
}

bool gkpy_torch_resolve(const char *symbol, void *pointer) {
    void *address = dlsym(library, symbol);
    if (!address) {
        PyErr_Format(PyExc_RuntimeError, "PyTorch does not export %s", symbol);
    }
    memcpy(pointer, &address, sizeof address);
    return address;
}

bool gkpy_read_fact(PyObject *layout, const char *name, uint64_t *out) {
    PyObject *number = PyObject_GetAttrString(layout, name);
    *out = number ? PyLong_AsUnsignedLongLong(number) : 0;
    Py_XDECREF(number);
    return !PyErr_Occurred();
}

PyObject *gkpy_bind_torch(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *path = NULL;
    PyObject *tensor_base = NULL;
    PyObject *layout = NULL;
    if (!PyArg_ParseTuple(args, "O&O!O", PyUnicode_FSConverter, &path, &PyType_Type, &tensor_base,
                          &layout)) {
        return NULL;
    }
    library = dlopen(PyBytes_AS_STRING(path), RTLD_NOLOAD | RTLD_LAZY);
    Py_DECREF(path);
    if (!library) {
        return PyErr_Format(PyExc_RuntimeError, "PyTorch's extension module is not loaded");
    }
    void *keys = NULL;
    if (!gkpy_torch_resolve(thread_keys_symbol, &keys) ||
        !gkpy_torch_resolve(FUNCTION_TLS "18get_disabled_stateEv", &get_disabled_state) ||
        !gkpy_torch_resolve(FUNCTION_TLS "18set_disabled_stateENS0_26TorchFunctionDisabledStateE",
                            &set_disabled_state) ||
        !gkpy_torch_resolve(FUNCTION_TLS "9stack_lenEv", &gkpy_torch.function_mode_count) ||
        !gkpy_torch_resolve("_ZN2at23SavedTensorDefaultHooks13get_tls_stateEv", &get_hook_stack) ||
        !gkpy_torch_resolve("_ZNK3c1010TensorImpl13requires_gradEv", &gkpy_torch.requires_grad)) {
        return NULL;
    }
#define GKPY_ROW(name)                                             \
    if (!gkpy_read_fact(layout, #name, &gkpy_torch.layout.name)) { \
        return NULL;                                               \
    }
    GKPY_TORCH_LAYOUT(GKPY_ROW)
#undef GKPY_ROW
    gkpy_torch.tensor_base = (PyTypeObject *)Py_NewRef(tensor_base);
    gkpy_host.thread_hooks = (gkpy_thread_hooks){read_thread_keys, gkpy_torch_suspend_functions,
                                                 gkpy_torch_resume_functions};
    Py_RETURN_NONE;
}

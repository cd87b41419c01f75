#include "bindings.h"

#include "arrays/torch.h"

gkpy_direct_bindings gkpy_direct;

static bool bind_objects(PyObject *bindings) {
    bool is_bound = true;
#define GKPY_ROW(name) \
    is_bound = is_bound && (gkpy_direct.name = PyObject_GetAttrString(bindings, #name));
    GKPY_BOUND_OBJECTS(GKPY_ROW)
#undef GKPY_ROW
    return is_bound;
}

static bool bind_numbers(PyObject *bindings) {
    bool is_bound = true;
#define GKPY_ROW(name) is_bound = is_bound && gkpy_read_fact(bindings, #name, &gkpy_direct.name);
    GKPY_BOUND_NUMBERS(GKPY_ROW)
#undef GKPY_ROW
    return is_bound;
}

static bool intern_names(void) {
    bool is_bound = true;
#define GKPY_ROW(key) \
    is_bound = is_bound && (gkpy_direct.obstacle.key = PyUnicode_InternFromString(#key));
    GKPY_OBSTACLES(GKPY_ROW)
#undef GKPY_ROW
#define GKPY_ROW(key) \
    is_bound = is_bound && (gkpy_direct.name.key = PyUnicode_InternFromString(#key));
    GKPY_INTERNED_NAMES(GKPY_ROW)
#undef GKPY_ROW
    return is_bound;
}

static bool resolve_symbols(void) {
    return gkpy_torch_resolve("guard_complete_hook", &gkpy_direct.guard_complete_hook) &&
           gkpy_torch_resolve("_ZN2at12hasCallbacksEv", &gkpy_direct.has_profiler_callbacks) &&
           gkpy_torch_resolve("_ZN3c108GradMode10is_enabledEv", &gkpy_direct.is_grad_enabled) &&
           gkpy_torch_resolve("_ZN3c108GradMode11set_enabledEb", &gkpy_direct.set_grad_enabled);
}

PyObject *gkpy_bind_direct(PyObject *module, PyObject *bindings) {
    (void)module;
    if (!gkpy_require_torch() || !bind_objects(bindings) || !bind_numbers(bindings) ||
        !intern_names() || !resolve_symbols()) {
        return NULL;
    }
    gkpy_direct.call_function = PyVectorcall_Function(gkpy_direct.prepare);
    Py_RETURN_NONE;
}

void gkpy_restore(PyObject *function, PyObject *argument) {
    PyObject *raised = PyErr_GetRaisedException();
    PyObject *result = PyObject_Vectorcall(function, &argument, argument != NULL, NULL);
    if (!result) {
        PyErr_WriteUnraisable(function);
    }
    Py_XDECREF(result);
    if (raised) {
        PyErr_SetRaisedException(raised);
    }
}

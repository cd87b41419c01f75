/* PyTorch's modules and tensors as a gk_module_host.
 *
 * What every module needs is done here. What is particular to a class, a stored callable or a
 * tensor is left to the functions of guardkit._replication, which the call receives as `helpers`.
 * Everything runs with the GIL held. */
#ifndef GK_PYTHON_REPLICATE_HOST_H
#define GK_PYTHON_REPLICATE_HOST_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <guardkit/replicate.h>

/* The three tables come first, in the order of gk_slot_kind. */
#define GK_PYTHON_NAMES(X)                              \
    X(CHILDREN, "_modules")                             \
    X(PARAMETERS, "_parameters")                        \
    X(BUFFERS, "_buffers")                              \
    X(TRANSIENT_BUFFERS, "_non_persistent_buffers_set") \
    X(FORWARD_HOOKS, "_forward_hooks")                  \
    X(FORWARD_PRE_HOOKS, "_forward_pre_hooks")          \
    X(IS_REPLICA, "_is_replica")                        \
    X(IS_PARAMETER, "_is_param")                        \
    X(DICT, "__dict__")                                 \
    X(MEASURE, "measure")

typedef enum gk_python_name {
#define GK_ROW(name, text) GK_NAME_##name,
    GK_PYTHON_NAMES(GK_ROW)
#undef GK_ROW
        GK_NAME_COUNT
} gk_python_name;

/* The context of one call. */
typedef struct gk_torch_host {
    PyObject *helpers;
    PyObject *kinds; /* What classify() said of each class so far. */
    PyObject *names[GK_NAME_COUNT];

    /* The class that was last classified and the module that was last copied, since the next is
     * often the same. The library keeps them alive. */
    PyTypeObject *last_class;
    long last_kind;
    PyObject *last_original;
    PyObject *last_state; /* Its copy's __dict__, which is untouched until all copies are made. */
} gk_torch_host;

/* What a callback returns when an exception is pending. A Refusal moves into `err`, so that the
 * library can add the path. Any other stays pending, and is what the call raises. */
gk_status gk_torch_fail(const gk_torch_host *host, gk_error *err);

/* Set the callbacks for modules, and those for devices and tensors. */
void gk_torch_provide_modules(gk_module_host *callbacks, bool check_scripts);
void gk_torch_provide_tensors(gk_module_host *callbacks);

#endif

/* What direct calls use of PyTorch and of guardkit._direct, whose Bindings documents each. */
#ifndef GKPY_BINDINGS_H
#define GKPY_BINDINGS_H

#include "cpython/host.h"

#define GKPY_BOUND_OBJECTS(X) \
    X(get_callback)           \
    X(set_callback)           \
    X(set_fullgraph)          \
    X(inside_fullgraph)       \
    X(outside_fullgraph)      \
    X(generation_tracker)     \
    X(wrapper_code)           \
    X(thread_gate)            \
    X(modules_gate)           \
    X(module_call)            \
    X(module_call_impl)       \
    X(optimized_module)       \
    X(tensor)                 \
    X(tensor_size)            \
    X(set_region)             \
    X(increment_version)      \
    X(pop_functorch_layers)   \
    X(refuses_callbacks)      \
    X(new_thread_state)       \
    X(new_module_gate)        \
    X(refresh)                \
    X(prepare)                \
    X(compare_backend)        \
    X(rehearse)

#define GKPY_BOUND_NUMBERS(X) \
    X(function_cell)          \
    X(callback_cell)          \
    X(version_counter)        \
    X(version)                \
    X(default_keys)           \
    X(restores_keys)

/* Why a call went the ordinary way, besides what a gate says. Each is a key of OBSTACLES. */
#define GKPY_OBSTACLES(X) \
    X(traced)             \
    X(profiler)           \
    X(guard_collectives)  \
    X(dispatch_keys)      \
    X(nested)             \
    X(precompiled)        \
    X(skipped)            \
    X(other_entry)        \
    X(other_globals)      \
    X(callees)            \
    X(many_arguments)     \
    X(verify_mode)        \
    X(failure)

#define GKPY_INTERNED_NAMES(X) \
    X(forward)                 \
    X(generation)              \
    X(size)                    \
    X(finish)                  \
    X(_metrics)

typedef struct gkpy_direct_bindings {
#define GKPY_ROW(name) PyObject *name;
    GKPY_BOUND_OBJECTS(GKPY_ROW)
    struct {
        GKPY_OBSTACLES(GKPY_ROW)
    } obstacle;
    struct {
        GKPY_INTERNED_NAMES(GKPY_ROW)
    } name;
#undef GKPY_ROW
#define GKPY_ROW(name) uint64_t name;
    GKPY_BOUND_NUMBERS(GKPY_ROW)
#undef GKPY_ROW
    vectorcallfunc call_function; /* How CPython calls a function that nobody has taken over. */
    PyObject *const *guard_complete_hook;
    bool (*has_profiler_callbacks)(void);
    bool (*is_grad_enabled)(void);
    void (*set_grad_enabled)(bool enabled);
} gkpy_direct_bindings;

extern gkpy_direct_bindings gkpy_direct;

/* bind_direct(bindings). Nothing else in this room but the frame cache may be used before. */
PyObject *gkpy_bind_direct(PyObject *module, PyObject *bindings);

/* Set Dynamo's frame callback for this thread, and return a new reference to the one before. */
static inline PyObject *gkpy_swap_callback(PyObject *callback) {
    return PyObject_Vectorcall(gkpy_direct.set_callback, &callback, 1, NULL);
}

/* Call a function that undoes something, with one argument or with NULL for none. An exception
 * that is being raised stays as it is. */
void gkpy_restore(PyObject *function, PyObject *argument);

/* After a call into guardkit's own Python has failed: drop the exception, unless it is one like
 * KeyboardInterrupt, which belongs to the program. */
static inline void gkpy_drop_own_error(void) {
    if (PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear();
    }
}

#endif

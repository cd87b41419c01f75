/* An entrance takes over one function that torch.compile has returned. It finds the Python function
 * whose frame Dynamo would have seen, and tries to run that direct. */
#ifndef GKPY_ENTRANCE_H
#define GKPY_ENTRANCE_H

#include "attachment.h"

/* It lives as long as the wrapper, unseen by the collector, so it owns nothing of the user's. */
typedef struct gkpy_entrance {
    PyWeakReference wrapper;
    int64_t region;           /* Its isolate_recompiles id, or -1. */
    PyObject *obstacle;       /* Why none of its calls can go direct, or NULL. */
    PyObject *equal_backends; /* Lists of those that it has met, mostly by weak reference. */
    PyObject *other_backends;
    PyObject *module_gates[2]; /* For the module that was compiled, and for its OptimizedModule. */
    PyObject *contexts; /* A tuple of what sets up compilations. Each returns its own undoing. */
    bool is_fullgraph;
} gkpy_entrance;

extern PyTypeObject gkpy_entrance_type;

/* take_over_wrapper(wrapper, obstacle, region, is_fullgraph, contexts) */
PyObject *gkpy_take_over_wrapper(PyObject *module, PyObject *args);

/* take_over_module_call(OptimizedModule.__call__) */
PyObject *gkpy_take_over_module_call(PyObject *module, PyObject *function);

/* take_over_resume(function), for one that goes on after a graph break. */
PyObject *gkpy_take_over_resume(PyObject *module, PyObject *function);

#endif

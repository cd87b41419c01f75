/* An entrance takes over one function that torch.compile has returned. It finds the Python function
 * whose frame Dynamo would have seen, and tries to run that direct. */
#ifndef GKPY_ENTRANCE_H
#define GKPY_ENTRANCE_H

#include "attachment.h"

/* An attachment of that function, the wrapper. The cycle collector cannot see its references, so it
 * owns nothing of the user's. */
typedef struct gkpy_entrance {
    PyWeakReference wrapper;
    int64_t region;            /* Its isolate_recompiles id, or -1. */
    PyObject *obstacle;        /* Why none of its calls can go direct, or NULL. */
    PyObject *equal_backends;  /* A list of the backends found equal to its own, mostly weakly. */
    PyObject *other_backends;  /* Likewise, those found to differ. */
    PyObject *module_gates[2]; /* For the module that was compiled, and for its OptimizedModule. */
    /* A tuple of functions that change settings for what is compiled during a call. Each returns a
     * function that changes them back. */
    PyObject *contexts;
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

/* A gate holds what PyTorch's wrappers test on every call, as guards. An obstacle is the reason why
 * a call goes the ordinary way: a key of OBSTACLES in guardkit._dynamo_reports.obstacles. */
#ifndef GKPY_GATES_H
#define GKPY_GATES_H

#include "bindings.h"

/* The obstacle of the guard that fails, borrowed from `gate`; or NULL. A gate is a tuple of a
 * Checker, each guard's obstacle by its address, and the scope to use where `scope` is NULL. */
PyObject *gkpy_gate_obstacle(PyObject *gate, PyObject *scope);

static inline PyObject *gkpy_gate_checker(PyObject *gate) {
    return PyTuple_GET_ITEM(gate, 0);
}

/* The obstacle in the state of this thread and of the process. Dynamo's frame callback is off. With
 * an obstacle, an exception may be set that the caller must raise. */
PyObject *gkpy_thread_obstacle(void);

/* Whether Dynamo moves an entry that hits to the front. Valid where there is no such obstacle. */
extern bool gkpy_dynamo_reorders;

/* note_changed_settings(anything): have refresh() called before the next direct call. */
PyObject *gkpy_note_changed_settings(PyObject *module, PyObject *unused);

/* Log the metrics that generated code has left for this thread. -1 with an exception. */
int gkpy_flush_runtime_metrics(void);

#endif

/* One attempt to go direct: from a Python function and its arguments to the result. */
#ifndef GKPY_CALL_H
#define GKPY_CALL_H

#include "entrance.h"
#include "entry.h"

/* A call with more arguments or parameters than this goes the ordinary way. */
enum { GKPY_MOST_ARGUMENTS = 256 };

typedef struct gkpy_call {
    gkpy_entrance *entrance;
    PyObject *callback;      /* Dynamo's frame callback, as the wrapper would set it. */
    PyObject *function;      /* The one whose frame Dynamo would see. */
    PyObject *code;          /* Its code. */
    PyObject *const *values; /* The bound arguments, in the order of the code's locals. */
    Py_ssize_t count;
    bool is_resume; /* It comes from a direct call that has set everything up already. */
} gkpy_call;

/* What a lookup found: a new reference to an entry, or else an obstacle or neither. */
typedef struct gkpy_choice {
    gkpy_entry *entry;
    PyObject *obstacle; /* A new reference. */
    PyObject *scope;    /* Likewise: the frame's locals, if a check needed them. */
    gk_outcome outcome;
    Py_ssize_t misses; /* The entries that were turned away. */
} gkpy_choice;

/* Find the entry that Dynamo would, and unless it is verified, move it to the front as Dynamo
 * would. Dynamo's frame callback is off. Without an entry, an exception may be set. */
gkpy_choice gkpy_choose(const gkpy_call *call);

/* Run `entry` with all that the wrappers would have done around it. False, with nothing done, if
 * that cannot be. Otherwise `*result` is the result, or NULL with an exception. */
bool gkpy_run_entry(const gkpy_call *call, gkpy_entry *entry, PyObject **result);

/* The entrance of the direct call that this thread is in, if its recipe has `calls_out`; or NULL.
 */
gkpy_entrance *gkpy_running_entrance(void);

/* direct_calls(): how many there have been. */
PyObject *gkpy_direct_calls(PyObject *module, PyObject *unused);

#endif

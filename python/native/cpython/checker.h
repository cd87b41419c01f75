/* Checker: a plan as a Python callable, from a frame's locals to whether its guards hold. */
#ifndef GKPY_CHECKER_H
#define GKPY_CHECKER_H

#include "host.h"

extern PyTypeObject gkpy_checker_type;

PyObject *gkpy_checker_create(const gk_guard_set *guards, bool witnessed, bool verified);

/* Add the guards of a Checker to `set`. One that is closed has none. */
gk_status gkpy_checker_add_guards(PyObject *object, gk_guard_set *set, gk_error *err);

/* Borrowed from a Checker. NULL once it is closed. */
gk_checks *gkpy_checker_checks(PyObject *object);

/* Check `scope`, without counting that in the totals and without raising. On a miss,
 * `outcome->failed` is the address of a guard; it is NULL if the check could not be made. */
bool gkpy_checker_holds(PyObject *object, gk_value scope, gk_outcome *outcome);

/* Where its plan lies, for prefetching. */
const void *gkpy_checker_plan(PyObject *object);

/* Count such a check that passed, and the `misses` of other entries that came before it. */
void gkpy_checker_count(PyObject *object, const gk_outcome *outcome, Py_ssize_t misses);

/* totals(): the witness hits, plan runs and misses of all checkers so far. */
PyObject *gkpy_totals(PyObject *module, PyObject *unused);

#endif

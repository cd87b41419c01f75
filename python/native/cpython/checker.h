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

/* totals(): the witness hits, plan runs and misses of all checkers so far. */
PyObject *gkpy_totals(PyObject *module, PyObject *unused);

#endif

/* Checker: a plan as a Python callable, from a frame's locals to whether its guards hold. */
#ifndef GKPY_CHECKER_H
#define GKPY_CHECKER_H

#include "host.h"

extern PyTypeObject gkpy_checker_type;

PyObject *gkpy_checker_create(gk_checks *checks, bool witnessed, bool verified);

/* Borrowed from a Checker. NULL once it is closed. */
gk_checks *gkpy_checker_checks(PyObject *object);

/* totals(): the witness hits, plan runs and misses of all checkers so far. */
PyObject *gkpy_totals(PyObject *module, PyObject *unused);

#endif

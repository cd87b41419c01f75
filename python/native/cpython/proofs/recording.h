/* What CPython must not do while a witness is recorded. A recording only borrows its objects, so no
 * Python code may run in it, and no collection. Debug builds assert both. */
#ifndef GKPY_RECORDING_H
#define GKPY_RECORDING_H

#include "cpython/host.h"

/* watch_dicts(): make witnesses possible, by creating the host's watches. */
PyObject *gkpy_watch_dicts(PyObject *module, PyObject *unused);

#endif

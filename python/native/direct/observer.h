/* Tells a listener of each call of a function, which stays the object that it is. So this also
 * sees the callers that have imported it by name, and adds no frame that Dynamo would compile. */
#ifndef GKPY_OBSERVER_H
#define GKPY_OBSERVER_H

#include "cpython/host.h"

extern PyTypeObject gkpy_observer_type;

/* observe(function, listener) */
PyObject *gkpy_observe(PyObject *module, PyObject *args);

#endif

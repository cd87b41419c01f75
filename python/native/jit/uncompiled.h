#ifndef GKPY_UNCOMPILED_H
#define GKPY_UNCOMPILED_H

#include "cpython/cpython.h"

/* function(*args), with the frame hook of torch.compile off if it is on. Inside a compiled function
 * it would otherwise try to compile a miss: guardkit's own code, and the front-end's. */
PyObject *gkpy_call_uncompiled(PyObject *function, PyObject *args);

#endif

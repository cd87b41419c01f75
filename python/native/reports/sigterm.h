/* A deadline for the handler with which `python -m guardkit run` writes its files on SIGTERM.
 *
 * Python runs a handler only between bytecodes. A process that hangs in C, as one in a collective
 * may, would never get there, and would outlive a signal that used to end it. */
#ifndef GKPY_REPORTS_SIGTERM_H
#define GKPY_REPORTS_SIGTERM_H

#include <Python.h>

/* limit_sigterm() and end_by_sigterm_in(), which _guards.pyi documents. */
extern PyMethodDef gkpy_sigterm_functions[];

#endif

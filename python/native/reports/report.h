/* Report: why a frame missed, while its recompile is under way. */
#ifndef GKPY_REPORT_H
#define GKPY_REPORT_H

#include "cpython/host.h"

extern PyTypeObject gkpy_report_type;

/* list_guards(checker, speaker): what each guard requires, as JSON. */
PyObject *gkpy_list_guards(PyObject *module, PyObject *args);

#endif

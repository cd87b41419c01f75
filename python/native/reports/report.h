/* Report: why a frame missed, while its recompile is under way. */
#ifndef GKPY_REPORT_H
#define GKPY_REPORT_H

#include "cpython/host.h"

extern PyTypeObject gkpy_report_type;

/* The name of a capsule of gk_checks, which a report takes wherever it takes a Checker. */
#define GKPY_CHECKS_CAPSULE "guardkit.Checks"

/* A tuple stands for the array of its items, as the bound arguments of a call are. */
static inline gk_value gkpy_scope_of(PyObject *scope) {
    return PyTuple_Check(scope) ? gk_value_pointer(&PyTuple_GET_ITEM(scope, 0))
                                : gk_value_object(scope);
}

/* list_guards(checker, explainer): what each guard requires, as JSON. */
PyObject *gkpy_list_guards(PyObject *module, PyObject *args);

#endif

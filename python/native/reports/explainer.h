/* A Python object as the callbacks of a report. Its methods are documented in _guards.pyi. */
#ifndef GKPY_EXPLAINER_H
#define GKPY_EXPLAINER_H

#include "cpython/host.h"

/* It borrows `explainer`. */
gk_report_host gkpy_explainer_host(PyObject *explainer);

enum { GKPY_FINDING_TEXTS = 6 };

/* A finding, and what it points to. */
typedef struct gkpy_finding {
    gk_finding finding;
    PyObject *texts[GKPY_FINDING_TEXTS];
} gkpy_finding;

/* Clear `out` afterwards, also when this gives -1 with an exception. */
int gkpy_finding_init(gkpy_finding *out, PyObject *tuple);
void gkpy_finding_clear(gkpy_finding *finding);

#endif

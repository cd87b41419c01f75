/* Trace(): a tracing context, in which Python registers the sources and guards of one entry. It
 * names their kinds, which are rows of the tables that the rooms add here. */
#ifndef GKPY_TRACE_H
#define GKPY_TRACE_H

#include "accessors.h"
#include "leaves.h"

extern PyTypeObject gkpy_trace_type;

/* Whether the rows of a table can be used yet. Where not, it raises the reason. */
typedef bool (*gkpy_precondition)(void);

/* Add a static table. `is_ready` may be NULL. -1 with an exception if a name is taken. */
int gkpy_add_accessors(const gkpy_accessor *rows, gkpy_precondition is_ready);
int gkpy_add_leaves(const gkpy_leaf *rows, gkpy_precondition is_ready);

/* The row of that name, or NULL with an exception. */
const gkpy_accessor *gkpy_find_accessor(const char *kind);
const gkpy_leaf *gkpy_find_leaf(const char *kind);

/* Borrow the context of a Trace. */
gk_tracing_context *gkpy_trace_context(PyObject *object);

/* Take over a reference to `source`, in the form that Trace.source() returns. */
PyObject *gkpy_wrap_source(gk_source *source);

/* Borrow the source that Trace.source() returned, or NULL with an exception. */
gk_source *gkpy_unwrap_source(PyObject *capsule);

#endif

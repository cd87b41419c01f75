/* Trace(): a tracing context, in which Python registers the sources and guards of one entry. */
#ifndef GKPY_TRACE_H
#define GKPY_TRACE_H

#include "host.h"

extern PyTypeObject gkpy_trace_type;

#endif

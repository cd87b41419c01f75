/* Graph: stands in an entry's body for the bytecode that loads the inputs, and for the wrappers
 * around the generated code. It is called with the locals that the loads start from. */
#ifndef GKPY_GRAPH_H
#define GKPY_GRAPH_H

#include "cpython/host.h"

extern PyTypeObject gkpy_graph_type;

#endif

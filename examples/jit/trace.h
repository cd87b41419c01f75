/* Follows the bytecode along the path of one call. */
#ifndef TRACEJIT_TRACE_H
#define TRACEJIT_TRACE_H

#include "values.h"

/* Trace the call that the running C function stands for: its first upvalue is the function, and
 * its stack holds the arguments. The guards go to the current tracing context.
 *
 * A trace has no side effects. So if it gives up, the interpreter can start from the beginning. */
trace *trace_call(lua_State *L, gk_runtime *runtime);
void free_trace(trace *t);

#endif

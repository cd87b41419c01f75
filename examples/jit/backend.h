/* Turns a trace into C, and that into machine code with libtcc. */
#ifndef TRACEJIT_BACKEND_H
#define TRACEJIT_BACKEND_H

#include "values.h"

typedef struct compiled compiled;

/* NULL if it fails. */
compiled *compile_trace(const trace *t);
void free_compiled(void *payload);

/* Run it for a call that its guards have passed, and push the results. Returns their number, or -1
 * if the interpreter must take over. */
int run_compiled(const compiled *self, lua_State *L);

#endif

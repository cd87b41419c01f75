/* Direct calls: from the user's call of a compiled function to its generated code, in C.
 * The ordinary way is the one through PyTorch's wrappers, and an obstacle is why a call takes it.
 *
 * entrance.c  takes over PyTorch's wrappers, and finds the function behind them;
 * gates.c     checks what those wrappers would have tested;
 * choice.c    picks the entry that Dynamo would, from its own list (frame_cache.c);
 * shapes.c    spares it the walk of a long list;
 * run.c       does what the wrappers do around the entry's body;
 * body/       has what that body calls: it loads the inputs and calls the generated code.
 *
 * Until the body starts, anything unusual sends the call the ordinary way, and nothing has been
 * done that the program could tell from a guard check. After that, there is no way back. */
#ifndef GKPY_DIRECT_H
#define GKPY_DIRECT_H

#include "cpython/host.h"

/* Add this room's types, functions and kinds of guard. False with an exception. */
bool gkpy_add_direct(PyObject *module);

#endif

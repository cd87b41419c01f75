/* The parts of guardkit.jit. Their Python interface is documented in _guards.pyi.
 *
 * The scope of a check is the array of the call's bound arguments, and an argument is a plain
 * pointer read from it. The library's references are hidden from the cycle collector, so it is
 * given the user's objects by address only. Each entry keeps them alive on the Python side. */
#ifndef GKPY_JIT_H
#define GKPY_JIT_H

#include "cpython/accessors.h"
#include "cpython/leaves.h"

extern const gkpy_accessor gkpy_jit_accessors[];
extern const gkpy_leaf gkpy_jit_leaves[];
extern const gkpy_accessor gkpy_array_accessors[];
extern const gkpy_leaf gkpy_array_leaves[];

extern PyMethodDef gkpy_tracing_functions[];
extern PyMethodDef gkpy_array_functions[];

extern PyTypeObject gkpy_array_pattern_type;
extern PyTypeObject gkpy_cache_type;
extern PyTypeObject gkpy_jit_entry_type;
extern PyTypeObject gkpy_dispatcher_type;

/* Add all of the above to the module. False with an exception. */
bool gkpy_add_jit(PyObject *module);

#endif

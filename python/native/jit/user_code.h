/* The user's own code in a guard: a property, a predicate, __dlpack__. It runs as it did in
 * `build`, so unlike gkpy_enter_user_code(), nothing here suspends __torch_function__. */
#ifndef GKPY_USER_CODE_H
#define GKPY_USER_CODE_H

#include "cpython/host.h"

/* A guard that raises is a miss, and `build` will meet the error again. Ctrl-C would not come
 * again by itself, so it is delivered anew. */
static inline void gkpy_after_user_code(void) {
    if (PyErr_Occurred()) {
        bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
        PyErr_Clear();
        if (is_interrupt) {
            PyErr_SetInterrupt();
        }
    }
    gkpy_note_effects();
}

#endif

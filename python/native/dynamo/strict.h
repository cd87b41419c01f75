#ifndef GKPY_STRICT_H
#define GKPY_STRICT_H

#include "cpython/leaves.h"

/* It ends with a row that has no name. */
extern const gkpy_leaf gkpy_strict_leaves[];

/* Find the private counters of CPython's that proofs note. Without them the guards still work. */
int gkpy_strict_init(void);

#endif

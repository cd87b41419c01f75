#ifndef GKPY_STRICT_H
#define GKPY_STRICT_H

#include "cpython/leaves.h"

/* It ends with a row that has no name. */
extern const gkpy_leaf gkpy_strict_leaves[];

/* Add strict mode's other tables, and find the private counters of CPython's that its proofs note.
 * Without those counters the guards still work. */
int gkpy_strict_init(void);

#endif

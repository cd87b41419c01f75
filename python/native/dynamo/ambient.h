#ifndef GKPY_AMBIENT_H
#define GKPY_AMBIENT_H

#include "cpython/leaves.h"

extern const gkpy_leaf gkpy_ambient_leaves[];

#endif

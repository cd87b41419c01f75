/* Strict mode's guard on how the tensors of a graph share memory with those that it writes. */
#ifndef GKPY_OVERLAP_H
#define GKPY_OVERLAP_H

#include "cpython/accessors.h"
#include "cpython/leaves.h"

extern const gkpy_accessor gkpy_overlap_accessors[];
extern const gkpy_leaf gkpy_overlap_leaves[];

#endif

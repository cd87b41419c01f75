/* TensorMatch(type's id, sizes, strides, ask): the argument of a tensor guard. */
#ifndef GKPY_TENSOR_MATCH_H
#define GKPY_TENSOR_MATCH_H

#include "cpython/leaves.h"

extern PyTypeObject gkpy_tensor_match_type;
extern const gkpy_leaf gkpy_tensor_leaves[];

#endif

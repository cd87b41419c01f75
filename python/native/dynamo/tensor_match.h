/* TensorMatch(type's id, sizes, strides, ask): the argument of a tensor guard. */
#ifndef GKPY_TENSOR_MATCH_H
#define GKPY_TENSOR_MATCH_H

#include "cpython/leaves.h"

extern PyTypeObject gkpy_tensor_match_type;
extern const gkpy_leaf gkpy_tensor_leaves[];

/* Borrow the TensorMatch of a tensor guard. NULL for any other guard. */
const PyObject *gkpy_tensor_match_of(const gk_guard *guard);

/* True only if the guard surely fails for `value`, by its class or its shape. Runs no code. */
bool gkpy_tensor_match_rejects(const PyObject *object, PyObject *value);

#endif

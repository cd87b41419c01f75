/* TensorMatch(type's id, sizes, strides, ask): the argument of a tensor guard. */
#ifndef GKPY_TENSOR_MATCH_H
#define GKPY_TENSOR_MATCH_H

#include "cpython/leaves.h"

extern PyTypeObject gkpy_tensor_match_type;
extern const gkpy_leaf gkpy_tensor_leaves[];

/* Whether `guard` is a tensor guard that fixes every size, and if so their hash. */
bool gkpy_hash_guarded_sizes(const gk_guard *guard, uint64_t *hash);

/* Whether `value` is a tensor whose fields are the truth, and if so the same hash of its sizes. */
bool gkpy_hash_sizes(PyObject *value, uint64_t *hash);

#endif

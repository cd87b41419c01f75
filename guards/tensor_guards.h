/* The checks of a tensor and of overlap. What they require is kept as arguments, which the cache's
 * index and the reports read too.
 *
 * The PyTorch host has a tensor check of its own, because it compares what a gk_tensor_desc cannot
 * hold (the Python class and the dispatch keys) and must name memory words for a witness. */
#ifndef GK_GUARDS_TENSOR_GUARDS_H
#define GK_GUARDS_TENSOR_GUARDS_H

#include <guardkit/tensor_guards.h>

/* The arguments of a tensor check. All but the first are integers. */
enum {
    GK_TENSOR_ARG_INSPECTOR,
    GK_TENSOR_ARG_DTYPE,
    GK_TENSOR_ARG_DEVICE_TYPE,
    GK_TENSOR_ARG_DEVICE_INDEX,
    GK_TENSOR_ARG_FLAG_MASK,
    GK_TENSOR_ARG_FLAGS,
    GK_TENSOR_ARG_DIMENSIONS, /* A size and a stride for each, or one of the two below. */
};

enum { GK_DIMENSION_ANY = -1, GK_DIMENSION_ROW_MAJOR = -2 };

gk_verdict gk_test_tensor(const gk_test *test, gk_value value, gk_error *err);

/* Its arguments are the inspector, and how many of its sources overlap. */
gk_verdict gk_test_overlap(const gk_test *test, const gk_value *values, gk_error *err);

/* `expected` are the arguments from GK_TENSOR_ARG_DIMENSIONS on, for a tensor of the same rank. */
bool gk_dimensions_fit(const gk_tensor_desc *desc, const gk_value *expected);

/* Describe `value` by the inspector of `test`, which is that of either check. */
gk_verdict gk_test_inspect(const gk_test *test, gk_value value, gk_tensor_facts *facts,
                           gk_error *err);

#endif

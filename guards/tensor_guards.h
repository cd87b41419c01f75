/* Tensor checks are predicates of the library's own. Their arguments are integers, but for the
 * first, and a report can read them to say what differed. */
#ifndef GK_GUARDS_TENSOR_GUARDS_H
#define GK_GUARDS_TENSOR_GUARDS_H

#include <guardkit/tensor_guards.h>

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

extern const gk_predicate gk_predicate_tensor;

/* Its arguments are the inspector, and how many of its sources overlap. */
extern const gk_predicate gk_predicate_overlap;

/* `expected` are the arguments from GK_TENSOR_ARG_DIMENSIONS on, for a tensor of the same rank. */
bool gk_dimensions_fit(const gk_tensor_desc *desc, const gk_value *expected);

/* Describe `value` by the inspector of `test`, which is one of these two predicates. */
gk_verdict gk_test_inspect(const gk_test *test, gk_value value, gk_tensor_facts *facts,
                           gk_error *err);

#endif

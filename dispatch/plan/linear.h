/* Nearly every shape guard compares two sums of at most two sizes, such as `stride == 16 * size`.
 * A kernel's guards also compare a remainder, as in `size % 16 == 0`. Those are folded to one range
 * test, which reads nothing but its operands. */
#ifndef GK_DISPATCH_PLAN_LINEAR_H
#define GK_DISPATCH_PLAN_LINEAR_H

#include "guards/check.h"

/* low <= ((factors[0] * x + factors[1] * y) & mask) <= high, or the opposite. */
typedef struct gk_linear {
    int64_t low;
    int64_t high;
    int32_t factors[2];
    uint32_t slots[2];
    int32_t mask;
    bool is_negated;
    bool is_valid;
} gk_linear;

/* `slots` holds the slot of each source of `check`. */
gk_linear gk_linear_fold(const gk_check *check, const uint32_t *slots);

/* From `low` to `high` inclusive. It says nothing of values below 0 or above INT32_MAX. */
typedef struct gk_range {
    int32_t low;
    int32_t high;
} gk_range;

/* Whether an expression just bounds one operand, which then passes only within `range`. */
bool gk_linear_range(const gk_expr_node *nodes, uint32_t count, uint32_t *operand, gk_range *range);

/* True only if the expression holds. False also where it is not linear, or an operand is outside 0
 * to INT32_MAX, within which nothing can overflow. The caller then evaluates it in full. */
static inline bool gk_linear_holds(const gk_linear *linear, const gk_value *slots) {
    const gk_value *x = &slots[linear->slots[0]];
    const gk_value *y = &slots[linear->slots[1]];
    if (!linear->is_valid || x->kind != GK_VALUE_INT || y->kind != GK_VALUE_INT ||
        (x->as.bits | y->as.bits) > INT32_MAX) {
        return false;
    }
    int64_t sum =
        (linear->factors[0] * x->as.integer + linear->factors[1] * y->as.integer) & linear->mask;
    return (linear->low <= sum && sum <= linear->high) != linear->is_negated;
}

#endif

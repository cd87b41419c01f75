/* An expression is validated once, so that evaluating it needs no test of its shape. */
#ifndef GK_GUARDS_EXPR_H
#define GK_GUARDS_EXPR_H

#include "guards/number.h"

#include <guardkit/builder.h>

/* `op` is valid. */
unsigned gk_expr_arity(gk_expr_op op);

/* Copy the host's `spec`, and refuse it unless its nodes and its fallback are valid. */
GK_NODISCARD gk_status gk_expr_spec_read(gk_expr_spec *copy, const gk_expr_spec *spec,
                                         gk_error *err);

/* Note in each operand node whether its source gives an unsigned integer or an address, which the
 * value alone does not say. `nodes` are valid, and are the caller's own copy. */
void gk_expr_mark_operands(gk_expr_node *nodes, size_t count, gk_source *const *sources,
                           bool has_fallback);

/* The value of a valid expression. Never allocates. */
gk_number gk_expr_evaluate(const gk_expr_node *nodes, size_t count, const gk_value *operands);

typedef struct gk_integer_result {
    bool is_known;
    int64_t value; /* A bool is 0 or 1. */
} gk_integer_result;

/* A short cut to the same value. Nearly every shape guard is plain arithmetic on small integers,
 * which needs no kinds and no faults; this gives up on anything else. */
gk_integer_result gk_expr_try_integers(const gk_expr_node *nodes, size_t count,
                                       const gk_value *operands);

#endif

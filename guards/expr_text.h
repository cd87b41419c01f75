/* Expressions in Python's notation. */
#ifndef GK_GUARDS_EXPR_TEXT_H
#define GK_GUARDS_EXPR_TEXT_H

#include "guards/text.h"

#include <guardkit/expr.h>

/* The shortest digits that read back as `real`, with a point or an exponent. */
void gk_text_real(gk_text *text, double real);

/* A valid expression, with parentheses around each operand that is itself an operation. */
void gk_text_expr(gk_text *text, const gk_expr_node *nodes, size_t count,
                  gk_source *const *sources);

#endif

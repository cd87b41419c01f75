/* Shape expressions: arithmetic over sources, with Python's meaning. An integer result that does
 * not fit 64 bits is never wrapped: the expression is then undecided. */
#ifndef GUARDKIT_EXPR_H
#define GUARDKIT_EXPR_H

#include <guardkit/value.h>

GK_BEGIN_DECLS

/* Name, number of operands, spelling. Rows are only ever appended.
 *
 * Integers, floats and bools mix as in Python: division and remainder round down, an integer is
 * compared with a float exactly, and AND, OR and SELECT ignore a fault in an operand that Python
 * would not have evaluated. Where Python would raise (a zero divisor), the check misses. */
#define GK_EXPR_OPS(X)      \
    X(CONSTANT, 0, "")      \
    X(OPERAND, 0, "")       \
    X(NEG, 1, "-")          \
    X(NOT, 1, "not")        \
    X(ABS, 1, "abs")        \
    X(FLOOR, 1, "floor")    \
    X(CEIL, 1, "ceil")      \
    X(TRUNC, 1, "trunc")    \
    X(TO_FLOAT, 1, "float") \
    X(SQRT, 1, "sqrt")      \
    X(IS_NAN, 1, "isnan")   \
    X(ADD, 2, "+")          \
    X(SUB, 2, "-")          \
    X(MUL, 2, "*")          \
    X(DIV, 2, "/")          \
    X(FLOOR_DIV, 2, "//")   \
    X(MOD, 2, "%")          \
    X(POW, 2, "**")         \
    X(SHIFT_LEFT, 2, "<<")  \
    X(SHIFT_RIGHT, 2, ">>") \
    X(BIT_AND, 2, "&")      \
    X(BIT_OR, 2, "|")       \
    X(BIT_XOR, 2, "^")      \
    X(MIN, 2, "min")        \
    X(MAX, 2, "max")        \
    X(EQ, 2, "==")          \
    X(NE, 2, "!=")          \
    X(LT, 2, "<")           \
    X(LE, 2, "<=")          \
    X(GT, 2, ">")           \
    X(GE, 2, ">=")          \
    X(AND, 2, "and")        \
    X(OR, 2, "or")          \
    X(SELECT, 3, "if")

typedef enum gk_expr_op {
#define GK_ROW(name, arity, spelling) GK_EXPR_##name,
    GK_EXPR_OPS(GK_ROW)
#undef GK_ROW
} gk_expr_op;

/* An expression is an array of nodes in postfix order. SELECT takes the condition first. */
typedef struct gk_expr_node {
    gk_expr_op op;
    gk_value value; /* Of CONSTANT, a bool, int or float. Of OPERAND, the source's index. */
} gk_expr_node;

enum {
    GK_EXPR_MAX_DEPTH = 256, /* The most values that an expression may have pending at once. */
    GK_EXPR_MAX_NODES = 1 << 20,
};

static inline gk_expr_node gk_expr_constant(gk_value number) {
    gk_expr_node node = {GK_EXPR_CONSTANT, number};
    return node;
}

static inline gk_expr_node gk_expr_operand(uint32_t source_index) {
    gk_expr_node node = {GK_EXPR_OPERAND, gk_value_int(source_index)};
    return node;
}

static inline gk_expr_node gk_expr_operator(gk_expr_op op) {
    gk_expr_node node = {op, gk_value_none()};
    return node;
}

GK_END_DECLS

#endif

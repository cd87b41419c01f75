/* Expressions: arithmetic over the values of sources, with Python's meaning.
 *
 * Integers are never wrapped. A result must fit int64_t, or uint64_t if one of its operands is
 * above INT64_MAX. Any other is an overflow: gk_expr_spec in builder.h says who decides then. */
#ifndef GUARDKIT_EXPR_H
#define GUARDKIT_EXPR_H

#include <guardkit/value.h>

GK_BEGIN_DECLS

/* Name, number of operands, spelling. Rows are only ever appended.
 *
 * Integers, floats and bools mix as in Python: division and remainder round down, an integer is
 * compared with a float exactly, and AND, OR and SELECT ignore a fault in an operand that Python
 * would not have evaluated. Where Python would raise (a zero divisor), the check misses.
 *
 * A GK_FIELD_U64 counts as the unsigned number that it is. A GK_FIELD_POINTER, or a pointer that
 * is the scope, counts as its address, unless the expression has a fallback. UNSIGNED reads the 64
 * bits of any integer as unsigned, and gives the address of any source's GK_VALUE_POINTER: use it
 * for a constant above INT64_MAX, and for the values of your own source types. */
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
    X(SELECT, 3, "if")      \
    X(UNSIGNED, 1, "unsigned")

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

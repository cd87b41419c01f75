/* Python's arithmetic on bools, 64-bit integers and floats. An operation that fails gives a
 * *fault*. That is a kind of number too, so that `and`, `or` and `if` can ignore one in an operand
 * that Python would not have evaluated. */
#ifndef GK_GUARDS_NUMBER_H
#define GK_GUARDS_NUMBER_H

#include <guardkit/expr.h>

typedef enum gk_number_kind {
    GK_NUMBER_BOOL,
    GK_NUMBER_INT,
    GK_NUMBER_FLOAT,
    GK_NUMBER_LARGE,    /* An integer above INT64_MAX, whose bits are in `integer`. */
    GK_NUMBER_RAISED,   /* Python would raise. */
    GK_NUMBER_OVERFLOW, /* An integer that does not fit. */
    GK_NUMBER_FOREIGN,  /* An operand that is no number, or a complex result. */
} gk_number_kind;

typedef struct gk_number {
    gk_number_kind kind;
    union {
        int64_t integer;
        double real;
    };
} gk_number;

static inline gk_number gk_number_of(gk_number_kind kind, int64_t integer) {
    return (gk_number){.kind = kind, .integer = integer};
}

static inline gk_number gk_number_unsigned(uint64_t bits) {
    return gk_number_of(bits > INT64_MAX ? GK_NUMBER_LARGE : GK_NUMBER_INT, (int64_t)bits);
}

static inline bool gk_number_is_fault(gk_number number) {
    return number.kind > GK_NUMBER_LARGE;
}

/* `number` is no fault. */
static inline bool gk_number_is_true(gk_number number) {
    return number.kind == GK_NUMBER_FLOAT ? number.real != 0.0 : number.integer != 0;
}

/* Of two faults the left one wins, as Python would have met it first. */
gk_number gk_number_unary(gk_expr_op op, gk_number a);
gk_number gk_number_binary(gk_expr_op op, gk_number a, gk_number b);

#endif

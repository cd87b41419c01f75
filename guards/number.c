#include "guards/number.h"

#include <math.h>

static const double INTEGER_BOUND = 0x1p63;

static gk_number fault(gk_number_kind kind) {
    return gk_number_of(kind, 0);
}

static gk_number boolean(bool truth) {
    return gk_number_of(GK_NUMBER_BOOL, truth);
}

static gk_number integer(int64_t value) {
    return gk_number_of(GK_NUMBER_INT, value);
}

static gk_number real(double value) {
    return (gk_number){.kind = GK_NUMBER_FLOAT, .real = value};
}

/* The value of a number that is no float. */
static __int128 exact(gk_number number) {
    return number.kind == GK_NUMBER_LARGE ? (__int128)(uint64_t)number.integer : number.integer;
}

/* `value` as the result of an operation on `a` and `b`, which is large only if one of them is. */
static gk_number narrowed(__int128 value, gk_number a, gk_number b) {
    bool may_be_large = a.kind == GK_NUMBER_LARGE || b.kind == GK_NUMBER_LARGE;
    if (value < INT64_MIN || value > (may_be_large ? (__int128)UINT64_MAX : INT64_MAX)) {
        return fault(GK_NUMBER_OVERFLOW);
    }
    return value < 0 ? integer((int64_t)value) : gk_number_unsigned((uint64_t)value);
}

static double as_real(gk_number number) {
    if (number.kind == GK_NUMBER_LARGE) {
        return (double)(uint64_t)number.integer;
    }
    return number.kind == GK_NUMBER_FLOAT ? number.real : (double)number.integer;
}

static uint64_t magnitude(__int128 value) {
    return (uint64_t)(value < 0 ? -value : value);
}

/* One operand */

static gk_number rounded(gk_number a, double (*round_whole)(double)) {
    if (a.kind != GK_NUMBER_FLOAT) {
        return narrowed(exact(a), a, a);
    }
    if (!isfinite(a.real)) {
        return fault(GK_NUMBER_RAISED);
    }
    double whole = round_whole(a.real);
    return whole < -INTEGER_BOUND || whole >= INTEGER_BOUND ? fault(GK_NUMBER_OVERFLOW)
                                                            : integer((int64_t)whole);
}

gk_number gk_number_unary(gk_expr_op op, gk_number a) {
    if (gk_number_is_fault(a)) {
        return a;
    }
    bool is_real = a.kind == GK_NUMBER_FLOAT;
    switch (op) {
    case GK_EXPR_NEG:
        return is_real ? real(-a.real) : narrowed(-exact(a), a, a);
    case GK_EXPR_NOT:
        return boolean(!gk_number_is_true(a));
    case GK_EXPR_ABS:
        return is_real ? real(fabs(a.real)) : narrowed(magnitude(exact(a)), a, a);
    case GK_EXPR_FLOOR:
        return rounded(a, floor);
    case GK_EXPR_CEIL:
        return rounded(a, ceil);
    case GK_EXPR_TRUNC:
        return rounded(a, trunc);
    case GK_EXPR_SQRT:
        return as_real(a) < 0.0 ? fault(GK_NUMBER_RAISED) : real(sqrt(as_real(a)));
    case GK_EXPR_IS_NAN:
        return boolean(is_real && isnan(a.real));
    case GK_EXPR_UNSIGNED:
        return is_real ? fault(GK_NUMBER_RAISED) : gk_number_unsigned((uint64_t)a.integer);
    default:
        return real(as_real(a));
    }
}

/* Comparison */

enum { UNORDERED = 0, LESS = 1, EQUAL = 2, GREATER = 4 };

static unsigned order_reals(double a, double b) {
    return (a < b ? LESS : UNORDERED) | (a == b ? EQUAL : UNORDERED) |
           (a > b ? GREATER : UNORDERED);
}

static unsigned order(gk_number a, gk_number b) {
    bool a_real = a.kind == GK_NUMBER_FLOAT;
    bool b_real = b.kind == GK_NUMBER_FLOAT;
    if (a_real || b_real) {
        /* Rounding keeps order, so it can only make a false tie, and then both are whole. */
        unsigned result = order_reals(as_real(a), as_real(b));
        if (result != EQUAL || a_real == b_real) {
            return result;
        }
    }
    __int128 left = a_real ? (__int128)a.real : exact(a);
    __int128 right = b_real ? (__int128)b.real : exact(b);
    if (left == right) {
        return EQUAL;
    }
    return left < right ? LESS : GREATER;
}

/* Floats */

static gk_number real_power(double base, double exponent) {
    double power = pow(base, exponent);
    if (isfinite(base) && isfinite(exponent) && !isfinite(power)) {
        /* Either a complex result, or a zero divisor or an overflow. */
        return fault(isnan(power) ? GK_NUMBER_FOREIGN : GK_NUMBER_RAISED);
    }
    return real(power);
}

static gk_number real_division(gk_expr_op op, double a, double b) {
    if (b == 0.0) {
        return fault(GK_NUMBER_RAISED);
    }
    if (op == GK_EXPR_DIV) {
        return real(a / b);
    }
    double rest = fmod(a, b);
    bool borrows = rest != 0.0 && (rest < 0.0) != (b < 0.0);
    if (op == GK_EXPR_MOD) {
        return real(copysign(borrows ? rest + b : rest, b));
    }
    /* This is whole but for rounding, which may have left it a little below. */
    double quotient = (a - rest) / b - borrows;
    if (quotient == 0.0) {
        return real(copysign(0.0, a / b));
    }
    double whole = floor(quotient);
    return real(quotient - whole > 0.5 ? whole + 1.0 : whole);
}

static gk_number real_arithmetic(gk_expr_op op, double a, double b) {
    switch (op) {
    case GK_EXPR_ADD:
        return real(a + b);
    case GK_EXPR_SUB:
        return real(a - b);
    case GK_EXPR_MUL:
        return real(a * b);
    case GK_EXPR_DIV:
    case GK_EXPR_FLOOR_DIV:
    case GK_EXPR_MOD:
        return real_division(op, a, b);
    case GK_EXPR_POW:
        return real_power(a, b);
    default: /* Floats have no bits to shift or combine. */
        return fault(GK_NUMBER_RAISED);
    }
}

/* Integers */

/* Rounded once, though the operands may not fit a double. */
static double integer_ratio(__int128 a, __int128 b) {
    const uint64_t fits_double = UINT64_C(1) << 53;
    if (a == 0 || (magnitude(a) <= fits_double && magnitude(b) <= fits_double)) {
        return (double)a / (double)b;
    }
    int scale = 64 + __builtin_clzll(magnitude(a));
    unsigned __int128 scaled = (unsigned __int128)magnitude(a) << scale;
    /* The quotient has at least 64 bits, so its last one can stand for the remainder. */
    unsigned __int128 quotient = (scaled / magnitude(b)) | (scaled % magnitude(b) != 0);
    double ratio = ldexp((double)quotient, -scale);
    return (a < 0) != (b < 0) ? -ratio : ratio;
}

/* Beyond any result that fits, in either direction. */
static const __int128 TOO_LARGE = (__int128)1 << 64;

static __int128 product(__int128 a, __int128 b) {
    if (a == 0 || b == 0) {
        return 0;
    }
    uint64_t size = 0;
    if (a == TOO_LARGE || b == TOO_LARGE ||
        __builtin_mul_overflow(magnitude(a), magnitude(b), &size)) {
        return TOO_LARGE;
    }
    return (a < 0) != (b < 0) ? -(__int128)size : size;
}

/* `b` is not zero. */
static __int128 integer_division(gk_expr_op op, __int128 a, __int128 b) {
    __int128 rest = a % b;
    bool borrows = rest != 0 && (rest < 0) != (b < 0);
    if (op == GK_EXPR_MOD) {
        return borrows ? rest + b : rest;
    }
    return a / b - borrows;
}

static __int128 integer_power(__int128 base, __int128 exponent) {
    __int128 power = 1;
    for (; exponent > 0; exponent /= 2) {
        power = exponent % 2 ? product(power, base) : power;
        base = product(base, base);
    }
    return power;
}

static __int128 integer_shift(gk_expr_op op, __int128 a, __int128 count) {
    /* Any count from 64 up gives the same result, or the same overflow. */
    int bits = count < 64 ? (int)count : 64;
    return op == GK_EXPR_SHIFT_LEFT ? product(a, (__int128)1 << bits) : a >> bits;
}

static gk_number bitwise(__int128 bits, gk_number a, gk_number b) {
    bool of_bools = a.kind == GK_NUMBER_BOOL && b.kind == GK_NUMBER_BOOL;
    return of_bools ? boolean(bits != 0) : narrowed(bits, a, b);
}

static gk_number integer_arithmetic(gk_expr_op op, gk_number a, gk_number b) {
    __int128 left = exact(a);
    __int128 right = exact(b);
    switch (op) {
    case GK_EXPR_ADD:
        return narrowed(left + right, a, b);
    case GK_EXPR_SUB:
        return narrowed(left - right, a, b);
    case GK_EXPR_MUL:
        return narrowed(product(left, right), a, b);
    case GK_EXPR_POW:
        return right < 0 ? real_power(as_real(a), as_real(b))
                         : narrowed(integer_power(left, right), a, b);
    case GK_EXPR_SHIFT_LEFT:
    case GK_EXPR_SHIFT_RIGHT:
        return right < 0 ? fault(GK_NUMBER_RAISED) : narrowed(integer_shift(op, left, right), a, b);
    case GK_EXPR_BIT_AND:
        return bitwise(left & right, a, b);
    case GK_EXPR_BIT_OR:
        return bitwise(left | right, a, b);
    case GK_EXPR_BIT_XOR:
        return bitwise(left ^ right, a, b);
    case GK_EXPR_DIV:
        return right == 0 ? fault(GK_NUMBER_RAISED) : real(integer_ratio(left, right));
    default:
        return right == 0 ? fault(GK_NUMBER_RAISED)
                          : narrowed(integer_division(op, left, right), a, b);
    }
}

gk_number gk_number_binary(gk_expr_op op, gk_number a, gk_number b) {
    if (gk_number_is_fault(a)) {
        return a;
    }
    if (op == GK_EXPR_AND || op == GK_EXPR_OR) {
        return gk_number_is_true(a) == (op == GK_EXPR_AND) ? b : a;
    }
    if (gk_number_is_fault(b)) {
        return b;
    }
    switch (op) {
    case GK_EXPR_MIN:
        return order(a, b) == GREATER ? b : a;
    case GK_EXPR_MAX:
        return order(a, b) == LESS ? b : a;
    case GK_EXPR_EQ:
        return boolean(order(a, b) == EQUAL);
    case GK_EXPR_NE:
        return boolean(order(a, b) != EQUAL);
    case GK_EXPR_LT:
        return boolean(order(a, b) == LESS);
    case GK_EXPR_LE:
        return boolean(order(a, b) & (LESS | EQUAL));
    case GK_EXPR_GT:
        return boolean(order(a, b) == GREATER);
    case GK_EXPR_GE:
        return boolean(order(a, b) & (GREATER | EQUAL));
    default:
        if (a.kind == GK_NUMBER_FLOAT || b.kind == GK_NUMBER_FLOAT) {
            return real_arithmetic(op, as_real(a), as_real(b));
        }
        return integer_arithmetic(op, a, b);
    }
}

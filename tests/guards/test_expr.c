/* The expected values in this file are CPython's. */
#include "guards/expr.h"
#include "tests/support/guard_rig.h"

#include <guardkit/shape_guard.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INT(x) gk_value_int(x)
#define REAL(x) gk_value_float(x)
#define BOOL(x) gk_value_bool(x)
#define K(x) gk_expr_constant(gk_value_int(x))
#define X(i) gk_expr_operand(i)
#define OP(name) gk_expr_operator(GK_EXPR_##name)

/* Results that are no number. */
#define RAISES gk_value_from_bits(GK_VALUE_POINTER, GK_NUMBER_RAISED)
#define OVERFLOWS gk_value_from_bits(GK_VALUE_POINTER, GK_NUMBER_OVERFLOW)
#define FOREIGN gk_value_from_bits(GK_VALUE_POINTER, GK_NUMBER_FOREIGN)

static gk_value evaluate(const gk_expr_node *nodes, size_t count, const gk_value *operands) {
    gk_number number = gk_expr_evaluate(nodes, count, operands);
    gk_integer_result quick = gk_expr_try_integers(nodes, count, operands);
    if (quick.is_known && (number.kind > GK_NUMBER_INT || number.integer != quick.value)) {
        cr_assert_fail("the short cut disagrees, at operator %d", nodes[count - 1].op);
    }
    if (gk_number_is_fault(number)) {
        return gk_value_from_bits(GK_VALUE_POINTER, number.kind);
    }
    return gk_value_from_bits(GK_VALUE_BOOL + number.kind, (uint64_t)number.integer);
}

static gk_value apply(gk_expr_op op, gk_value a, gk_value b) {
    gk_value operands[] = {a, b};
    gk_expr_node nodes[] = {X(0), X(1), gk_expr_operator(op)};
    if (gk_expr_arity(op) == 1) {
        nodes[1] = nodes[2];
    }
    return evaluate(nodes, gk_expr_arity(op) + 1, operands);
}

#define EXPECT(a, op, b, result) cr_expect(gk_value_identical(apply(GK_EXPR_##op, a, b), result))
#define EXPECT1(op, a, result) EXPECT(a, op, a, result)

Test(expr, division_and_remainder_round_down) {
    EXPECT(INT(-7), FLOOR_DIV, INT(2), INT(-4));
    EXPECT(INT(7), MOD, INT(-2), INT(-1));
    EXPECT(REAL(-7.5), FLOOR_DIV, INT(2), REAL(-4.0));
    EXPECT(REAL(-7.5), MOD, INT(2), REAL(0.5));
    EXPECT(REAL(1.0), FLOOR_DIV, REAL(0.1), REAL(9.0));
    EXPECT(REAL(4.0), MOD, REAL(-2.0), REAL(-0.0));
    EXPECT(REAL(-0.0), FLOOR_DIV, REAL(3.0), REAL(-0.0));
    EXPECT(REAL(-1.0), MOD, REAL(INFINITY), REAL(INFINITY));
}

Test(expr, true_division_of_integers_is_rounded_once) {
    EXPECT(INT(9007199254740993), DIV, INT(3), REAL(3002399751580331.0));
    EXPECT(INT(1), DIV, INT(9007199254740993), REAL(0x1.fffffffffffffp-54));
    EXPECT(INT(INT64_MIN), DIV, INT(-1), REAL(0x1p63));
    EXPECT(INT(0), DIV, INT(INT64_MIN), REAL(-0.0));
}

Test(expr, integers_and_floats_compare_exactly) {
    EXPECT(INT(9007199254740993), EQ, REAL(0x1p53), BOOL(false));
    EXPECT(INT(9007199254740993), GT, REAL(0x1p53), BOOL(true));
    EXPECT(REAL(0x1p63), GT, INT(INT64_MAX), BOOL(true));
    EXPECT(REAL(-0x1p63), GE, INT(INT64_MIN), BOOL(true));
    EXPECT(REAL(NAN), NE, REAL(NAN), BOOL(true));
    EXPECT(INT(1), LE, REAL(NAN), BOOL(false));
    EXPECT(INT(1), MAX, REAL(1.0), INT(1));
    EXPECT(REAL(NAN), MIN, INT(1), REAL(NAN));
    EXPECT(INT(1), MIN, REAL(NAN), INT(1));
}

Test(expr, bools_are_integers_except_among_themselves) {
    EXPECT(BOOL(true), BIT_XOR, BOOL(true), BOOL(false));
    EXPECT(BOOL(true), BIT_OR, INT(2), INT(3));
    EXPECT(BOOL(true), ADD, BOOL(true), INT(2));
    EXPECT1(ABS, BOOL(true), INT(1));
    EXPECT1(FLOOR, BOOL(true), INT(1));
    EXPECT1(NOT, REAL(-0.0), BOOL(true));
    EXPECT1(NOT, REAL(NAN), BOOL(false));
}

Test(expr, what_python_raises_is_raised) {
    EXPECT(REAL(1.0), DIV, REAL(-0.0), RAISES);
    EXPECT(INT(0), POW, INT(-1), RAISES);
    EXPECT(REAL(10.0), POW, INT(400), RAISES);
    EXPECT(REAL(1.0), BIT_AND, INT(1), RAISES);
    EXPECT(INT(1), SHIFT_LEFT, REAL(1.0), RAISES);
    EXPECT1(SQRT, INT(-1), RAISES);
    EXPECT1(CEIL, REAL(NAN), RAISES);
    EXPECT1(TRUNC, REAL(INFINITY), RAISES);
}

Test(expr, powers_roots_and_rounding) {
    EXPECT(INT(-2), POW, INT(63), INT(INT64_MIN));
    EXPECT(INT(-1), POW, INT(INT64_MAX), INT(-1));
    EXPECT(INT(2), POW, INT(-2), REAL(0.25));
    EXPECT(REAL(0.0), POW, REAL(-INFINITY), REAL(INFINITY));
    EXPECT(INT(-8), POW, REAL(0.5), FOREIGN);
    EXPECT1(SQRT, REAL(-0.0), REAL(-0.0));
    EXPECT1(FLOOR, REAL(-1.5), INT(-2));
    EXPECT1(CEIL, REAL(-1.5), INT(-1));
    EXPECT1(TRUNC, REAL(-0x1p63), INT(INT64_MIN));
    EXPECT1(TRUNC, REAL(0x1p63), OVERFLOWS);
    EXPECT1(TO_FLOAT, INT(3), REAL(3.0));
    EXPECT1(IS_NAN, REAL(NAN), BOOL(true));
    EXPECT1(IS_NAN, INT(-1), BOOL(false));
}

Test(expr, a_fault_that_python_would_not_evaluate_is_ignored) {
    gk_value none = gk_value_none();
    EXPECT(INT(0), AND, none, INT(0));
    EXPECT(REAL(2.0), OR, none, REAL(2.0));
    EXPECT(INT(1), AND, none, FOREIGN);
    EXPECT(none, OR, INT(1), FOREIGN);
    gk_expr_node nodes[] = {X(0), K(6), X(0), OP(FLOOR_DIV), K(9), OP(SELECT)};
    gk_value operands[] = {INT(2), INT(0), none};
    gk_value results[] = {INT(3), INT(9), FOREIGN};
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        cr_assert(gk_value_identical(evaluate(nodes, COUNT_OF(nodes), operands + i), results[i]));
    }
}

/* Against arithmetic that cannot overflow */

static gk_value wide(__int128 value) {
    return value < INT64_MIN || value > INT64_MAX ? OVERFLOWS : INT((int64_t)value);
}

static __int128 floor_quotient(__int128 a, __int128 b) {
    return (a - (a % b + b) % b) / b;
}

static gk_value repeated_product(__int128 product, __int128 factor, __int128 times) {
    /* Beyond 64 factors only their parity can matter. */
    for (times = times > 66 ? 66 - times % 2 : times; times > 0; times--) {
        product *= factor;
        if (product < INT64_MIN || product > (__int128)INT64_MAX + 1) {
            return OVERFLOWS;
        }
    }
    return wide(product);
}

static gk_value exactly(gk_expr_op op, __int128 a, __int128 b) {
    switch (op) {
    case GK_EXPR_NEG:
        return wide(-a);
    case GK_EXPR_ABS:
        return wide(a < 0 ? -a : a);
    case GK_EXPR_ADD:
        return wide(a + b);
    case GK_EXPR_SUB:
        return wide(a - b);
    case GK_EXPR_MUL:
        return wide(a * b);
    case GK_EXPR_FLOOR_DIV:
        return b ? wide(floor_quotient(a, b)) : RAISES;
    case GK_EXPR_MOD:
        return b ? wide(a - b * floor_quotient(a, b)) : RAISES;
    case GK_EXPR_POW:
        return repeated_product(1, a, b);
    case GK_EXPR_SHIFT_LEFT:
        return b < 0 ? RAISES : repeated_product(a, 2, b);
    case GK_EXPR_SHIFT_RIGHT:
        return b < 0 ? RAISES : wide(floor_quotient(a, (__int128)1 << (b < 100 ? b : 100)));
    case GK_EXPR_BIT_AND:
        return wide(a & b);
    case GK_EXPR_MIN:
        return wide(a < b ? a : b);
    case GK_EXPR_EQ:
        return BOOL(a == b);
    case GK_EXPR_NE:
        return BOOL(a != b);
    case GK_EXPR_LT:
        return BOOL(a < b);
    case GK_EXPR_LE:
        return BOOL(a <= b);
    default:
        return BOOL(a >= b);
    }
}

/* Small, near a power of two, or of any width. */
static int64_t random_integer(unsigned short *seed) {
    uint64_t bits = (uint64_t)nrand48(seed) % 5 - 2;
    long shape = nrand48(seed) % 3;
    if (shape == 1) {
        bits += UINT64_C(1) << nrand48(seed) % 64;
    } else if (shape == 2) {
        bits = (uint64_t)jrand48(seed) << 32;
        bits ^= (uint64_t)nrand48(seed);
        bits >>= nrand48(seed) % 64;
    }
    return (int64_t)(nrand48(seed) % 2 ? bits : -bits);
}

Test(expr, integers_agree_with_wider_arithmetic_and_never_wrap) {
    const gk_expr_op ops[] = {GK_EXPR_NEG,        GK_EXPR_ABS,         GK_EXPR_ADD,     GK_EXPR_SUB,
                              GK_EXPR_MUL,        GK_EXPR_FLOOR_DIV,   GK_EXPR_MOD,     GK_EXPR_POW,
                              GK_EXPR_SHIFT_LEFT, GK_EXPR_SHIFT_RIGHT, GK_EXPR_BIT_AND, GK_EXPR_MIN,
                              GK_EXPR_EQ,         GK_EXPR_NE,          GK_EXPR_LT,      GK_EXPR_LE,
                              GK_EXPR_GE};
    unsigned short seed[3] = {4, 5, 6};
    size_t overflows = 0;
    for (size_t i = 0; i < 300000; i++) {
        gk_expr_op op = ops[i % COUNT_OF(ops)];
        int64_t a = random_integer(seed);
        int64_t b = random_integer(seed);
        b = op == GK_EXPR_POW && b < 0 ? ~b : b;
        gk_value result = apply(op, INT(a), INT(b));
        if (!gk_value_identical(result, exactly(op, a, b))) {
            cr_assert_fail("operator %d on %lld and %lld", op, (long long)a, (long long)b);
        }
        overflows += gk_value_identical(result, OVERFLOWS);
    }
    cr_assert_gt(overflows, 1000);
}

Test(expr, the_short_cut_agrees_on_random_expressions) {
    unsigned short seed[3] = {7, 8, 9};
    size_t taken = 0;
    for (size_t round = 0; round < 100000; round++) {
        gk_value operands[] = {INT(nrand48(seed) % 7 - 2), BOOL(nrand48(seed) % 2),
                               INT(random_integer(seed))};
        gk_expr_node nodes[32];
        size_t count = 0;
        size_t pending = 0;
        while (count < 1 + round % 8 || pending > 1) {
            gk_expr_op op = (gk_expr_op)(GK_EXPR_NEG + nrand48(seed) % (GK_EXPR_SELECT - 1));
            if (count < 1 + round % 8 && (gk_expr_arity(op) > pending || nrand48(seed) % 3 == 0)) {
                nodes[count++] = X((uint32_t)nrand48(seed) % COUNT_OF(operands));
                pending++;
            } else if (gk_expr_arity(op) <= pending && (count < 16 || gk_expr_arity(op) > 1)) {
                nodes[count++] = gk_expr_operator(op);
                pending -= gk_expr_arity(op) - 1;
            }
        }
        evaluate(nodes, count, operands);
        taken += count > 1 && gk_expr_try_integers(nodes, count, operands).is_known;
    }
    cr_assert_gt(taken, 5000);
}

/* Guards on expressions */

TestSuite(shape_guard, .init = rig_open);

static gk_expr_spec spec_of(const gk_expr_node *nodes, size_t count) {
    static gk_source *sources[2];
    sources[0] = rig_item(0);
    sources[1] = rig_item(1);
    return (gk_expr_spec){sizeof(gk_expr_spec), nodes, count, sources, 2, NULL, NULL, 0};
}

static gk_guard *guard_of(gk_expr_spec spec) {
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_expr(&spec, guard, NULL));
    return *guard;
}

static gk_verdict answer_with_argument(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)values, (void)err;
    return (gk_verdict)test->args[0].as.integer;
}

Test(shape_guard, the_fallback_decides_only_what_is_undecided) {
    static const gk_predicate fallback = {sizeof fallback, "yes", answer_with_argument, NULL};
    gk_expr_node nodes[] = {X(0), X(0), OP(MUL), X(1), OP(FLOOR_DIV), K(8), OP(EQ)};
    gk_expr_spec spec = spec_of(nodes, COUNT_OF(nodes));
    gk_guard *alone = guard_of(spec);
    gk_value pass = INT(GK_PASS);
    spec.fallback = &fallback;
    spec.args = &pass;
    spec.arg_count = 1;
    gk_guard *backed = guard_of(spec);
    const struct {
        gk_value items[2];
        gk_verdict alone, backed;
    } cases[] = {
        {{INT(4), INT(2)}, GK_PASS, GK_PASS},
        {{INT(4), INT(3)}, GK_MISS, GK_MISS},
        {{INT(4), INT(0)}, GK_MISS, GK_MISS},
        {{INT(4), gk_value_none()}, GK_MISS, GK_MISS},
        {{gk_value_text("4"), INT(2)}, GK_MISS, GK_PASS},
        {{INT(INT64_MAX), INT(2)}, GK_FAILED, GK_PASS},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_eq(rig_verdict(backed, cases[i].items), cases[i].backed, "case %zu", i);
        cr_assert_eq(rig_verdict(alone, cases[i].items), cases[i].alone, "case %zu", i);
    }
    rig_expect_error(rig.err.status, GK_ERR_OVERFLOW, "over 's[0]'");
    rig_close();
}

static void expect_refused(const gk_expr_node *nodes, size_t count, gk_status status,
                           const char *message) {
    gk_expr_spec spec = spec_of(nodes, count);
    rig_expect_error(gk_guard_expr(&spec, rig_new_guard(), &rig.err), status, message);
}

Test(shape_guard, a_malformed_expression_is_refused) {
    gk_expr_node nodes[] = {K(1),
                            K(2),
                            OP(SELECT),
                            X(2),
                            gk_expr_constant(gk_value_text("1")),
                            gk_expr_operator((gk_expr_op)99)};
    expect_refused(nodes, 0, GK_ERR_ARGUMENT, "leaves 0 values");
    expect_refused(nodes, 2, GK_ERR_ARGUMENT, "leaves 2 values");
    expect_refused(nodes, 3, GK_ERR_ARGUMENT, "node 2 of an expression lacks an operand");
    expect_refused(nodes + 3, 1, GK_ERR_ARGUMENT, "not the index of a source");
    expect_refused(nodes + 4, 1, GK_ERR_ARGUMENT, "no number");
    expect_refused(nodes + 5, 1, GK_ERR_ARGUMENT, "unknown operator");
    expect_refused(nodes, GK_EXPR_MAX_NODES + 1, GK_ERR_LIMIT, "the limit is");
    rig_close();
}

Test(shape_guard, an_expression_may_be_as_deep_as_the_limit_and_no_deeper) {
    gk_expr_node nodes[2 * GK_EXPR_MAX_DEPTH + 1];
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        nodes[i] = i <= GK_EXPR_MAX_DEPTH ? X(0) : OP(ADD);
    }
    expect_refused(nodes, COUNT_OF(nodes), GK_ERR_LIMIT, "deep");
    gk_value items[] = {INT(1), INT(1)};
    cr_assert_eq(evaluate(nodes + 1, COUNT_OF(nodes) - 2, items).as.integer, GK_EXPR_MAX_DEPTH);
    cr_assert_eq(rig_verdict(guard_of(spec_of(nodes + 1, COUNT_OF(nodes) - 2)), items), GK_PASS);
    rig_close();
}

Test(shape_guard, equal_expressions_make_equal_guards) {
    gk_expr_node nodes[] = {X(0), K(1), OP(LT)};
    gk_guard *guard = guard_of(spec_of(nodes, 3));
    nodes[2].value = INT(77); /* An operator has no value. */
    cr_assert(gk_guard_equal(guard, guard_of(spec_of(nodes, 3))));
    nodes[1] = X(1);
    cr_assert_not(gk_guard_equal(guard, guard_of(spec_of(nodes, 3))));
    rig_close();
}

Test(shape_guard, keeps_its_stack_location_and_size_oblivious_flag) {
    gk_expr_node node = X(0);
    gk_expr_spec spec = spec_of(&node, 1);
    char user[] = "y = x.view(-1)";
    gk_shape_origin origin = {{"refs.py:7 in view", user}, true};
    gk_guard **guard = rig_new_guard();
    ASSERT_OK(gk_guard_shape(&spec, origin, rig_stack(NULL, 5), guard, NULL));
    user[0] = 'z';
    origin = (gk_shape_origin){0};
    cr_assert(gk_guard_shape_origin(*guard, &origin) && origin.is_size_oblivious);
    cr_assert_str_eq(origin.sloc.user, "y = x.view(-1)");
    cr_assert_str_eq(origin.sloc.framework, "refs.py:7 in view");
    cr_assert_eq(gk_guard_user_stack(*guard), rig_stack(NULL, 5));
    cr_assert(gk_guard_shape_origin(guard_of(spec), &origin) && !origin.sloc.user);
    cr_assert_not(gk_guard_shape_origin(rig_equals(rig.scope, 1), &origin));
    rig_close();
}

Test(expr, a_location_prints_the_user_and_then_the_framework) {
    const gk_sloc slocs[] = {{"fw", "user"}, {"fw", NULL}, {NULL, "user"}, {NULL, NULL}};
    const char *expected[] = {"user (fw)", "(fw)", "user ()", "()"};
    for (size_t i = 0; i < COUNT_OF(slocs); i++) {
        char text[16];
        cr_assert_eq(gk_sloc_format(slocs[i], text, sizeof text), strlen(expected[i]));
        cr_assert_str_eq(text, expected[i]);
    }
}

Test(shape_guard, prints_as_python_over_the_names_of_its_sources) {
    gk_expr_node nodes[] = {X(0),
                            K(2),
                            OP(MOD),
                            OP(NOT),
                            K(-2),
                            X(1),
                            OP(POW),
                            gk_expr_constant(REAL(0.1)),
                            OP(MAX),
                            X(1),
                            gk_expr_constant(REAL(2.0)),
                            OP(ADD),
                            OP(NEG),
                            OP(SQRT),
                            OP(SELECT),
                            gk_expr_constant(BOOL(true)),
                            OP(EQ)};
    char *text = NULL;
    ASSERT_OK(gk_guard_shape_format(guard_of(spec_of(nodes, COUNT_OF(nodes))), &text, NULL));
    cr_assert_str_eq(
        text, "(max((-2) ** s[1], 0.1) if (not (s[0] % 2)) else sqrt(-(s[1] + 2.0))) == True");
    gk_runtime_free(rig.host.runtime, text);
    rig_expect_error(gk_guard_shape_format(rig_equals(rig.scope, 1), &text, &rig.err),
                     GK_ERR_ARGUMENT, "no expression");
    rig_close();
}

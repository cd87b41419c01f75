#include "dispatch/plan/linear.h"

#include "guards/expr.h"
#include "tests/support/test_host.h"

#include <stdlib.h>

static int64_t pick(unsigned *seed) {
    static const int64_t edges[] = {-1,        1 << 15,  1 << 29, INT32_MAX, INT32_MAX + 1LL,
                                    1LL << 60, INT64_MAX};
    unsigned choice = (unsigned)rand_r(seed) % 40;
    return choice < sizeof edges / sizeof *edges ? edges[choice] : choice % 4;
}

static uint32_t add_sum(gk_expr_node *nodes, uint32_t count, unsigned *seed) {
    static const gk_expr_op ops[] = {GK_EXPR_ADD, GK_EXPR_SUB, GK_EXPR_MUL, GK_EXPR_MUL,
                                     GK_EXPR_MAX};
    for (int term = 0, terms = 1 + rand_r(seed) % 3; term < terms; term++) {
        nodes[count++] = rand_r(seed) % 2
                             ? (gk_expr_node){GK_EXPR_CONSTANT, gk_value_int(pick(seed))}
                             : (gk_expr_node){GK_EXPR_OPERAND, gk_value_int(rand_r(seed) % 3)};
        if (term) {
            nodes[count++] = (gk_expr_node){.op = ops[rand_r(seed) % 5]};
        }
    }
    return count;
}

Test(linear, holds_only_where_the_expression_does_and_always_on_small_sizes) {
    static const uint32_t slots[] = {0, 1, 2};
    unsigned seed = 1;
    size_t held = 0;
    size_t remainders_held = 0;
    for (int round = 0; round < 200000; round++) {
        gk_expr_node nodes[14];
        uint32_t count = add_sum(nodes, 0, &seed);
        bool has_remainder = round % 3 == 0;
        if (has_remainder) {
            nodes[count++] = gk_expr_constant(gk_value_int(pick(&seed)));
            nodes[count++] = gk_expr_operator(GK_EXPR_MOD);
        }
        count = add_sum(nodes, count, &seed);
        nodes[count++] = (gk_expr_node){.op = (gk_expr_op)(GK_EXPR_MAX + rand_r(&seed) % 8)};
        if (round % 4 == 0) {
            nodes[count++] = gk_expr_operator(GK_EXPR_NOT);
        }
        gk_check check = {
            .test.value_count = 3, .nodes = nodes, .node_count = count, .kind = GK_CHECK_EXPR};
        gk_value values[] = {gk_value_int(pick(&seed)), gk_value_int(pick(&seed)),
                             gk_value_int(pick(&seed))};
        gk_linear linear = gk_linear_fold(&check, slots);
        bool holds = gk_linear_holds(&linear, values);
        gk_number result = gk_expr_evaluate(nodes, count, values);
        bool passes = !gk_number_is_fault(result) && gk_number_is_true(result);
        bool are_small = (values[0].as.bits | values[1].as.bits | values[2].as.bits) <= INT32_MAX;
        if (holds ? !passes : passes && linear.is_valid && are_small) {
            cr_assert_fail("round %d: folded %d, evaluated %d", round, holds, passes);
        }
        held += holds;
        remainders_held += holds && linear.mask >= 0;
    }
    cr_assert_gt(held, 10000);
    cr_assert_gt(remainders_held, 200);
}

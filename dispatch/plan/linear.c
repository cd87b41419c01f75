#include "dispatch/plan/linear.h"

enum { MAX_DEPTH = 8, LARGEST = 1 << 29, ALL_BITS = -1 };

static const int64_t LARGEST_CONSTANT = INT64_C(1) << 60;

/* constant + terms[0] * x + terms[1] * y, where no term is above LARGEST in magnitude. */
typedef struct sum {
    int64_t terms[2];
    int64_t constant;
} sum;

typedef struct folding {
    sum stack[MAX_DEPTH];
    size_t depth;
    uint32_t operands[2];
    size_t operand_count;
} folding;

static bool is_small(int64_t number) {
    return -LARGEST <= number && number <= LARGEST;
}

static bool push(folding *state, sum value) {
    if (state->depth == MAX_DEPTH || value.constant < -LARGEST_CONSTANT ||
        value.constant > LARGEST_CONSTANT || !is_small(value.terms[0]) ||
        !is_small(value.terms[1])) {
        return false;
    }
    state->stack[state->depth++] = value;
    return true;
}

static bool push_operand(folding *state, uint32_t operand) {
    size_t which = 0;
    while (which < state->operand_count && state->operands[which] != operand) {
        which++;
    }
    if (which == 2) {
        return false;
    }
    state->operands[which] = operand;
    state->operand_count += which == state->operand_count;
    return push(state, (sum){{which == 0, which == 1}, 0});
}

/* a * factor + b * other_factor */
static sum combine(sum a, int64_t factor, sum b, int64_t other_factor) {
    return (sum){{a.terms[0] * factor + b.terms[0] * other_factor,
                  a.terms[1] * factor + b.terms[1] * other_factor},
                 a.constant * factor + b.constant * other_factor};
}

static bool is_constant(sum value) {
    return !value.terms[0] && !value.terms[1];
}

static bool fold_node(folding *state, const gk_expr_node *node) {
    if (node->op == GK_EXPR_CONSTANT) {
        return node->value.kind == GK_VALUE_INT &&
               push(state, (sum){{0, 0}, node->value.as.integer});
    }
    if (node->op == GK_EXPR_OPERAND) {
        return push_operand(state, (uint32_t)node->value.as.integer);
    }
    if (state->depth < 2) {
        return false;
    }
    sum right = state->stack[--state->depth];
    sum left = state->stack[--state->depth];
    if (node->op == GK_EXPR_ADD || node->op == GK_EXPR_SUB) {
        return push(state, combine(left, 1, right, node->op == GK_EXPR_ADD ? 1 : -1));
    }
    if (node->op == GK_EXPR_MUL && (is_constant(left) || is_constant(right)) &&
        is_small(left.constant) && is_small(right.constant)) {
        return push(state, is_constant(left) ? combine(left, 0, right, left.constant)
                                             : combine(left, right.constant, right, 0));
    }
    return false;
}

/* If the nodes are `sum % 2**k`, a constant and a comparison, the mask that takes the remainder.
 * Otherwise all bits. */
static int64_t find_mask(const gk_expr_node *nodes, uint32_t count) {
    if (count < 5 || nodes[count - 2].op != GK_EXPR_CONSTANT ||
        nodes[count - 3].op != GK_EXPR_MOD || nodes[count - 4].op != GK_EXPR_CONSTANT ||
        nodes[count - 4].value.kind != GK_VALUE_INT) {
        return ALL_BITS;
    }
    int64_t modulus = nodes[count - 4].value.as.integer;
    return modulus > 0 && is_small(modulus) && !(modulus & (modulus - 1)) ? modulus - 1 : ALL_BITS;
}

/* Its slots are the indices of the operands. */
static gk_linear fold(const gk_expr_node *nodes, uint32_t count) {
    bool is_negated = count && nodes[count - 1].op == GK_EXPR_NOT;
    count -= is_negated;
    int64_t mask = find_mask(nodes, count);
    folding state = {0};
    bool is_linear = true;
    for (uint32_t i = 0; is_linear && i + 1 < count; i++) {
        if (mask != ALL_BITS && i == count - 4) {
            is_linear = state.depth == 1 && !state.stack[0].constant;
            i++; /* Past the modulus and the operator. */
        } else {
            is_linear = fold_node(&state, &nodes[i]);
        }
    }
    if (!is_linear || state.depth != 2 || !state.operand_count) {
        return (gk_linear){0};
    }
    sum difference = combine(state.stack[0], 1, state.stack[1], -1);
    int64_t bound = -difference.constant;
    gk_expr_op op = nodes[count - 1].op;
    return (gk_linear){
        .low = op == GK_EXPR_LT || op == GK_EXPR_LE ? INT64_MIN : bound + (op == GK_EXPR_GT),
        .high = op == GK_EXPR_GT || op == GK_EXPR_GE ? INT64_MAX : bound - (op == GK_EXPR_LT),
        .factors = {(int32_t)difference.terms[0], (int32_t)difference.terms[1]},
        .slots = {state.operands[0], state.operands[state.operand_count - 1]},
        .mask = (int32_t)mask,
        .is_negated = is_negated != (op == GK_EXPR_NE),
        .is_valid = op >= GK_EXPR_EQ && op <= GK_EXPR_GE,
    };
}

gk_linear gk_linear_fold(const gk_check *check, const uint32_t *slots) {
    gk_linear linear = fold(check->nodes, check->kind == GK_CHECK_EXPR ? check->node_count : 0);
    linear.slots[0] = slots[linear.slots[0]];
    linear.slots[1] = slots[linear.slots[1]];
    return linear;
}

static int32_t clamp(int64_t number) {
    return number < -INT32_MAX ? -INT32_MAX : number > INT32_MAX ? INT32_MAX : (int32_t)number;
}

bool gk_linear_range(const gk_expr_node *nodes, uint32_t count, uint32_t *operand,
                     gk_range *range) {
    gk_linear linear = fold(nodes, count);
    int32_t factor = linear.factors[0];
    *operand = linear.slots[0];
    *range = factor > 0 ? (gk_range){clamp(linear.low), clamp(linear.high)}
                        : (gk_range){-clamp(linear.high), -clamp(linear.low)};
    return linear.is_valid && !linear.is_negated && linear.mask == ALL_BITS &&
           linear.slots[0] == linear.slots[1] && (factor == 1 || factor == -1);
}

#include "guards/expr.h"

#include "base/runtime.h"
#include "guards/operands.h"

static const uint8_t arities[] = {
#define GK_ROW(name, arity, spelling) arity,
    GK_EXPR_OPS(GK_ROW)
#undef GK_ROW
};

unsigned gk_expr_arity(gk_expr_op op) {
    return arities[op];
}

_Static_assert(GK_VALUE_INT - GK_VALUE_BOOL == GK_NUMBER_INT &&
                   GK_VALUE_FLOAT - GK_VALUE_BOOL == GK_NUMBER_FLOAT,
               "the kinds of numbers and of values are in one order");

static gk_number number_from(gk_value value) {
    uint32_t kind = value.kind - GK_VALUE_BOOL;
    return gk_number_of(kind <= GK_NUMBER_FLOAT ? (gk_number_kind)kind : GK_NUMBER_FOREIGN,
                        value.as.integer);
}

/* What is wrong with `node`, or NULL. */
static const char *flaw_of(const gk_expr_node *node, size_t pending, size_t operand_count) {
    if ((size_t)node->op >= sizeof arities) {
        return "has an unknown operator";
    }
    if (node->op == GK_EXPR_CONSTANT && gk_number_is_fault(number_from(node->value))) {
        return "is a constant that is no number";
    }
    if (node->op == GK_EXPR_OPERAND &&
        (node->value.kind != GK_VALUE_INT || node->value.as.bits >= operand_count)) {
        return "is not the index of a source";
    }
    return pending < arities[node->op] ? "lacks an operand" : NULL;
}

static gk_status validate(const gk_expr_node *nodes, size_t count, size_t operand_count,
                          gk_error *err) {
    if (count > GK_EXPR_MAX_NODES) {
        return gk_error_set(err, GK_ERR_LIMIT, "an expression has %zu nodes; the limit is %d",
                            count, GK_EXPR_MAX_NODES);
    }
    size_t pending = 0;
    for (size_t i = 0; nodes && i < count; i++) {
        const char *flaw = flaw_of(&nodes[i], pending, operand_count);
        if (flaw) {
            return gk_error_set(err, GK_ERR_ARGUMENT, "node %zu of an expression %s", i, flaw);
        }
        pending = pending + 1 - arities[nodes[i].op];
        if (pending > GK_EXPR_MAX_DEPTH) {
            return gk_error_set(err, GK_ERR_LIMIT, "an expression is more than %d values deep",
                                GK_EXPR_MAX_DEPTH);
        }
    }
    if (pending != 1) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "an expression leaves %zu values, not one",
                            pending);
    }
    return GK_OK;
}

gk_status gk_expr_spec_read(gk_expr_spec *copy, const gk_expr_spec *spec, gk_error *err) {
    gk_status status = gk_read_sized(copy, sizeof *copy, spec, "gk_expr_spec", err);
    if (!copy->fallback) {
        copy->arg_count = 0;
    } else if (status == GK_OK) {
        status = gk_predicate_validate(copy->fallback, copy->args, copy->arg_count, err);
    }
    if (status != GK_OK) {
        return status;
    }
    return validate(copy->nodes, copy->node_count, copy->source_count, err);
}

/* Nearly all of a shape guard is these operators on small integers, so they cost no call. */
static inline gk_number apply_binary(gk_expr_op op, gk_number a, gk_number b) {
    if (a.kind > GK_NUMBER_INT || b.kind > GK_NUMBER_INT) {
        return gk_number_binary(op, a, b);
    }
    int64_t result = 0;
    bool overflow = true;
    switch (op) {
    case GK_EXPR_EQ:
        return gk_number_of(GK_NUMBER_BOOL, a.integer == b.integer);
    case GK_EXPR_NE:
        return gk_number_of(GK_NUMBER_BOOL, a.integer != b.integer);
    case GK_EXPR_LT:
        return gk_number_of(GK_NUMBER_BOOL, a.integer < b.integer);
    case GK_EXPR_LE:
        return gk_number_of(GK_NUMBER_BOOL, a.integer <= b.integer);
    case GK_EXPR_AND:
        return a.integer ? b : a;
    case GK_EXPR_ADD:
        overflow = __builtin_add_overflow(a.integer, b.integer, &result);
        break;
    case GK_EXPR_MUL:
        overflow = __builtin_mul_overflow(a.integer, b.integer, &result);
        break;
    default:
        break;
    }
    return overflow ? gk_number_binary(op, a, b) : gk_number_of(GK_NUMBER_INT, result);
}

static gk_number apply_select(gk_number condition, gk_number then, gk_number otherwise) {
    if (gk_number_is_fault(condition)) {
        return condition;
    }
    return gk_number_is_true(condition) ? then : otherwise;
}

gk_number gk_expr_evaluate(const gk_expr_node *nodes, size_t count, const gk_value *operands) {
    /* The newest value stays in `top`, out of memory. The first push stores a dummy. */
    gk_number stack[GK_EXPR_MAX_DEPTH];
    gk_number *end = stack;
    gk_number top = {0};
    // NOLINTBEGIN(clang-analyzer-core.*): validation has shown that every operand was pushed.
    for (const gk_expr_node *node = nodes; node < nodes + count; node++) {
        if (node->op <= GK_EXPR_OPERAND) {
            *end++ = top;
            top = number_from(node->op == GK_EXPR_OPERAND ? operands[node->value.as.integer]
                                                          : node->value);
        } else if (arities[node->op] == 2) {
            top = apply_binary(node->op, *--end, top);
        } else if (arities[node->op] == 1) {
            top = gk_number_unary(node->op, top);
        } else {
            end -= 2;
            top = apply_select(end[0], end[1], top);
        }
    }
    // NOLINTEND(clang-analyzer-core.*)
    return top;
}

#include "guards/expr.h"

#include "base/runtime.h"
#include "guards/operands.h"
#include "sources/field.h"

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

/* The tag of an operand node: the kinds of value whose bits it reads as an unsigned number. */
enum { READS_UNSIGNED = 1 << 0, READS_ADDRESS = 1 << 1 };

void gk_expr_mark_operands(gk_expr_node *nodes, size_t count, gk_source *const *sources,
                           bool has_fallback) {
    for (size_t i = 0; i < count; i++) {
        if (nodes[i].op != GK_EXPR_OPERAND) {
            continue;
        }
        const gk_source *source = sources[nodes[i].value.as.integer];
        /* A pointer from a host's own load may be a boxed number, whose address says nothing. */
        bool is_plain_pointer = gk_source_is_field_of(source, GK_FIELD_POINTER) ||
                                gk_source_step(source)->type == &gk_source_type_scope;
        bool is_converted = i + 1 < count && nodes[i + 1].op == GK_EXPR_UNSIGNED;
        nodes[i].value.tag =
            (gk_source_is_field_of(source, GK_FIELD_U64) ? READS_UNSIGNED : 0) |
            (is_converted || (is_plain_pointer && !has_fallback) ? READS_ADDRESS : 0);
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): validation has shown that every operand was pushed.

static inline gk_number leaf_of(const gk_expr_node *node, const gk_value *operands) {
    if (node->op != GK_EXPR_OPERAND) {
        return number_from(node->value);
    }
    gk_value value = operands[node->value.as.integer];
    uint32_t reads = node->value.tag;
    if (reads && ((value.kind == GK_VALUE_INT && (reads & READS_UNSIGNED)) ||
                  (value.kind == GK_VALUE_POINTER && (reads & READS_ADDRESS)))) {
        return gk_number_unsigned(value.as.bits);
    }
    return number_from(value);
}

gk_number gk_expr_evaluate(const gk_expr_node *nodes, size_t count, const gk_value *operands) {
    gk_number stack[GK_EXPR_MAX_DEPTH];
    size_t depth = 0;
    for (const gk_expr_node *node = nodes; node < nodes + count; node++) {
        unsigned arity = arities[node->op];
        depth -= arity;
        gk_number *at = &stack[depth++];
        if (arity == 0) {
            *at = leaf_of(node, operands);
        } else if (arity == 1) {
            *at = gk_number_unary(node->op, *at);
        } else if (arity == 2) {
            *at = gk_number_binary(node->op, at[0], at[1]);
        } else if (!gk_number_is_fault(*at)) {
            *at = gk_number_is_true(*at) ? at[1] : at[2];
        }
    }
    return stack[0];
}

/* Replace `*b` with the result. False for any other operator, and at any edge of these. */
static inline bool combine_integers(gk_expr_op op, int64_t a, int64_t *b) {
    int64_t right = *b;
    switch (op) {
    case GK_EXPR_ADD:
        return !__builtin_add_overflow(a, right, b);
    case GK_EXPR_SUB:
        return !__builtin_sub_overflow(a, right, b);
    case GK_EXPR_MUL:
        return !__builtin_mul_overflow(a, right, b);
    case GK_EXPR_FLOOR_DIV:
    case GK_EXPR_MOD:
        if (a < 0 || right <= 0) {
            return false;
        }
        *b = op == GK_EXPR_MOD ? a % right : a / right;
        return true;
    case GK_EXPR_MIN:
        *b = a < right ? a : right;
        return true;
    case GK_EXPR_MAX:
        *b = a > right ? a : right;
        return true;
    case GK_EXPR_EQ:
        *b = a == right;
        return true;
    case GK_EXPR_NE:
        *b = a != right;
        return true;
    case GK_EXPR_LT:
        *b = a < right;
        return true;
    case GK_EXPR_LE:
        *b = a <= right;
        return true;
    case GK_EXPR_GT:
        *b = a > right;
        return true;
    case GK_EXPR_GE:
        *b = a >= right;
        return true;
    case GK_EXPR_AND:
        *b = a ? right : a;
        return true;
    case GK_EXPR_OR:
        *b = a ? a : right;
        return true;
    default:
        return false;
    }
}

gk_integer_result gk_expr_try_integers(const gk_expr_node *nodes, size_t count,
                                       const gk_value *operands) {
    /* The newest value stays in `top`, out of memory. The first push stores a dummy. */
    int64_t stack[GK_EXPR_MAX_DEPTH];
    int64_t *end = stack;
    int64_t top = 0;
    for (const gk_expr_node *node = nodes; node < nodes + count; node++) {
        if (node->op <= GK_EXPR_OPERAND) {
            gk_number leaf = leaf_of(node, operands);
            if (leaf.kind > GK_NUMBER_INT) {
                return (gk_integer_result){0};
            }
            *end++ = top;
            top = leaf.integer;
        } else if (node->op == GK_EXPR_NOT) {
            top = !top;
        } else if (!combine_integers(node->op, *--end, &top)) {
            return (gk_integer_result){0};
        }
    }
    return (gk_integer_result){true, top};
}

// NOLINTEND(clang-analyzer-core.*)

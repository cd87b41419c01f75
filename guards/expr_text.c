#include "guards/expr_text.h"

#include "base/runtime.h"
#include "guards/expr.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void gk_text_real(gk_text *text, double real) {
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        (void)snprintf(digits, sizeof digits, "%.*g", precision, real);
        if (strtod(digits, NULL) == real) {
            break;
        }
    }
    char *comma = strchr(digits, ','); /* The host's locale may have chosen it. */
    if (comma) {
        *comma = '.';
    }
    gk_text_printf(text, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
}

static void put_leaf(gk_text *text, const gk_expr_node *node, gk_source *const *sources) {
    if (node->op == GK_EXPR_OPERAND) {
        gk_text_source(text, sources[node->value.as.integer]);
    } else if (node->value.kind == GK_VALUE_FLOAT) {
        gk_text_real(text, node->value.as.real);
    } else if (node->value.kind == GK_VALUE_BOOL) {
        gk_text_printf(text, node->value.as.integer ? "True" : "False");
    } else {
        gk_text_printf(text, "%" PRId64, node->value.as.integer);
    }
}

static bool is_call(gk_expr_op op) {
    return op == GK_EXPR_MIN || op == GK_EXPR_MAX ||
           (gk_expr_arity(op) == 1 && op != GK_EXPR_NEG && op != GK_EXPR_NOT);
}

static bool needs_parentheses(const gk_expr_node *node, gk_expr_op outer) {
    if (node->op == GK_EXPR_CONSTANT) { /* -2 ** 2 is negative. */
        return outer == GK_EXPR_POW && node->value.as.integer < 0;
    }
    return node->op != GK_EXPR_OPERAND && !is_call(node->op) && !is_call(outer);
}

/* What goes before the operand at `position`, or after the last. */
static void put_between(gk_text *text, gk_expr_op op, unsigned position) {
    static const char *const spellings[] = {
#define GK_ROW(name, arity, spelling) spelling,
        GK_EXPR_OPS(GK_ROW)
#undef GK_ROW
    };
    bool at_end = position == gk_expr_arity(op);
    if (is_call(op) && position == 0) {
        gk_text_printf(text, "%s(", spellings[op]);
    } else if (is_call(op)) {
        gk_text_printf(text, at_end ? ")" : ", ");
    } else if (gk_expr_arity(op) == 1 && !at_end) {
        gk_text_printf(text, op == GK_EXPR_NOT ? "%s " : "%s", spellings[op]);
    } else if (position > 0 && !at_end) {
        gk_text_printf(text, " %s ", position == 1 ? spellings[op] : "else");
    }
}

/* The tree is walked by its parent links, so that no depth needs a stack. */
typedef struct branch {
    size_t parent;
    size_t operands[3]; /* In the order in which they are written. */
    unsigned written;
} branch;

static void link_branches(branch *tree, const gk_expr_node *nodes, size_t count) {
    size_t pending[GK_EXPR_MAX_DEPTH] = {0};
    size_t depth = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned arity = gk_expr_arity(nodes[i].op);
        depth -= arity;
        for (unsigned j = 0; j < arity; j++) {
            /* A condition is written after the value that it chooses. */
            unsigned position = nodes[i].op == GK_EXPR_SELECT && j < 2 ? 1 - j : j;
            tree[i].operands[position] = pending[depth + j];
            tree[pending[depth + j]].parent = i;
        }
        pending[depth++] = i;
    }
    tree[count - 1].parent = count;
}

void gk_text_expr(gk_text *text, const gk_expr_node *nodes, size_t count,
                  gk_source *const *sources) {
    branch *tree = gk_allocate(text->runtime, count, sizeof *tree, NULL);
    if (!tree) {
        text->failed = true;
        return;
    }
    link_branches(tree, nodes, count);
    for (size_t at = count - 1; at < count;) {
        branch *here = &tree[at];
        unsigned arity = gk_expr_arity(nodes[at].op);
        bool wrapped =
            here->parent < count && needs_parentheses(&nodes[at], nodes[here->parent].op);
        gk_text_printf(text, "%s", wrapped && here->written == 0 ? "(" : "");
        if (arity == 0) {
            put_leaf(text, &nodes[at], sources);
        } else {
            put_between(text, nodes[at].op, here->written);
        }
        gk_text_printf(text, "%s", wrapped && here->written == arity ? ")" : "");
        at = here->written < arity ? here->operands[here->written++] : here->parent;
    }
    gk_free(text->runtime, tree);
}

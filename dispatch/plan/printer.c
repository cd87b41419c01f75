#include "dispatch/plan/printer.h"

#include "guards/expr_text.h"
#include "guards/prelude.h"

#include <inttypes.h>

static void put_value(gk_text *text, gk_value value) {
    switch (value.kind) {
    case GK_VALUE_NONE:
        gk_text_printf(text, "none");
        break;
    case GK_VALUE_BOOL:
        gk_text_printf(text, "%s", value.as.bits ? "true" : "false");
        break;
    case GK_VALUE_INT:
        gk_text_printf(text, "%" PRId64, value.as.integer);
        break;
    case GK_VALUE_FLOAT:
        gk_text_real(text, value.as.real);
        break;
    case GK_VALUE_TEXT:
        gk_text_quote(text, value.as.text);
        break;
    default:
        gk_text_printf(text, "0x%" PRIx64, value.as.bits);
    }
}

static void put_test(gk_text *text, const gk_test *test) {
    gk_text_printf(text, "test %s(", test->predicate->name ? test->predicate->name : "");
    for (uint32_t i = 0; i < test->arg_count; i++) {
        gk_text_printf(text, "%s", i ? ", " : "");
        put_value(text, test->args[i]);
    }
    gk_text_printf(text, ")");
}

static void put_check(gk_text *text, const gk_op *op) {
    if (op->code == GK_OP_FIELD_RUN) {
        gk_text_printf(text, "skip to %" PRIu32 " if the raw bytes match", op->end);
    } else if (op->code == GK_OP_IDENTICAL) {
        gk_text_printf(text, "is ");
        put_value(text, op->as.expected);
    } else if (op->code == GK_OP_PREDICATE) {
        put_test(text, &op->as.test);
    } else {
        gk_text_printf(text, "apply %s", gk_guard_get_type(op->as.check->guard)->name);
    }
}

static void put_profile(gk_text *text, const gk_op_profile *profile) {
    const gk_witness *latest = profile->site ? profile->site->latest : NULL;
    if (profile->breaks >= GK_MAX_BREAKS) {
        gk_text_printf(text, "  [excluded]");
    }
    if (!latest) {
        return;
    }
    gk_text_printf(text, "  [witnesses: %" PRIu32 ", words: %" PRIu32, profile->site->count,
                   latest->words.count);
    for (uint32_t i = 0; i < latest->rest.residual_count; i++) {
        const gk_residual *residual = &latest->rest.residuals[i];
        gk_text_printf(text, "%s %" PRIu32, i ? "" : ", residual:", residual->begin);
        if (residual->end > residual->begin + 1) {
            gk_text_printf(text, "-%" PRIu32, residual->end - 1);
        }
    }
    if (latest->rest.covered_count) {
        gk_text_printf(text, ", relations: %" PRIu32, latest->rest.covered_count);
    }
    gk_text_printf(text, "]");
}

static void put_relation(gk_text *text, const gk_relation_op *relation) {
    const gk_check *check = relation->check;
    if (relation->kind == GK_CHECK_EXPR) {
        gk_text_printf(text, "%s ", relation->linear.is_valid ? "linear" : "expression");
        gk_text_expr(text, check->nodes, check->node_count, check->sources);
        return;
    }
    if (relation->kind == GK_CHECK_PREDICATE) {
        put_test(text, &check->test);
    } else {
        gk_text_printf(text, "%s", relation->kind == GK_CHECK_SAME ? "same" : "distinct");
    }
    for (uint32_t i = 0; i < relation->count; i++) {
        gk_text_printf(text, "%s", i ? ", " : " ");
        gk_text_quote_source(text, check->sources[i]);
    }
}

static uint32_t next_in_preorder(const gk_trie *trie, uint32_t node) {
    if (trie->nodes[node].first_child) {
        return trie->nodes[node].first_child;
    }
    while (node && !trie->nodes[node].next_sibling) {
        node = trie->nodes[node].parent;
    }
    return trie->nodes[node].next_sibling;
}

/* Ops do not keep their sources, but the loads are the nodes of `trie` in pre-order. */
static void put_ops(gk_text *text, const gk_program *program, const gk_trie *trie,
                    const gk_op_profile *profiles) {
    uint32_t node = 0;
    for (uint32_t i = 0; i < program->op_count; i++) {
        const gk_op *op = &program->ops[i];
        int indent = 1;
        for (uint32_t at = i; (at = program->origins[at].parent) != GK_NO_OP;) {
            indent += 2;
        }
        gk_text_printf(text, "%4" PRIu32 "%*s", i, indent, "");
        if (gk_op_is_load(op)) {
            node = next_in_preorder(trie, node);
            gk_text_printf(text, "load ");
            gk_text_quote_source(text, trie->nodes[node].source);
        } else {
            put_check(text, op);
        }
        if (profiles) {
            put_profile(text, &profiles[i]);
        }
        gk_text_printf(text, "\n");
    }
}

gk_status gk_program_format(const gk_program *program, const gk_checks *checks,
                            const gk_op_profile *profiles, char **out, gk_error *err) {
    gk_text text = {.runtime = gk_checks_runtime(checks)};
    gk_trie trie;
    gk_status status = gk_trie_init(&trie, checks, err);
    if (status == GK_OK) {
        gk_text_printf(&text, "ops: %" PRIu32 ", relations: %" PRIu32 "%s\n", program->op_count,
                       program->relation_count,
                       gk_checks_prelude(checks) ? ", after a prelude" : "");
        put_ops(&text, program, &trie, profiles);
        for (uint32_t i = 0; i < program->relation_count; i++) {
            gk_text_printf(&text, "%4" PRIu32 " ", program->op_count + i);
            put_relation(&text, &program->relations[i]);
            gk_text_printf(&text, "\n");
        }
        status = gk_text_finish(&text, out, err);
    }
    gk_trie_clear(text.runtime, &trie);
    return status;
}

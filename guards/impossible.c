#include "guards/impossible.h"

#include "base/pair_map.h"
#include "guards/expr.h"
#include "guards/tensor_guards.h"
#include "sources/field.h"

static gk_status refuse(const gk_source *field, const char *reason, gk_error *err) {
    char name[GK_ERROR_MESSAGE_SIZE / 2];
    gk_source_name(field, name, sizeof name);
    return gk_error_set(err, GK_ERR_ARGUMENT, "the guard can never pass: '%s' is a GK_FIELD_%s, %s",
                        name, gk_field_type_name(gk_field_get_type(gk_source_step(field))), reason);
}

static const char *advice_for(gk_value_kind kind) {
    switch (kind) {
    case GK_VALUE_BOOL:
        return "so compare it with a gk_value_bool()";
    case GK_VALUE_INT:
        return "so compare it with a gk_value_int()";
    case GK_VALUE_FLOAT:
        return "so compare it with a gk_value_float()";
    default:
        return "so compare it with a gk_value_pointer() or a gk_value_text()";
    }
}

gk_status gk_refuse_impossible_value(const gk_source *source, gk_value expected, gk_error *err) {
    gk_value_kind kind = gk_field_kind(source);
    if (kind == GK_VALUE_NONE) {
        return GK_OK;
    }
    if (kind == GK_VALUE_POINTER && expected.kind == GK_VALUE_TEXT) {
        expected.kind = GK_VALUE_POINTER;
    }
    if (expected.kind != kind) {
        return refuse(source, advice_for(kind), err);
    }
    if (expected.tag) {
        return refuse(source, "whose values have no tag", err);
    }
    uint64_t bytes = 0;
    return gk_field_encode(gk_field_get_type(gk_source_step(source)), expected, &bytes)
               ? GK_OK
               : refuse(source, "which cannot hold exactly the expected value", err);
}

static gk_status refuse_unlike_fields(const gk_source *a, const gk_source *b, gk_error *err) {
    gk_value_kind kind = gk_field_kind(a);
    gk_value_kind other = gk_field_kind(b);
    return kind == other || kind == GK_VALUE_NONE || other == GK_VALUE_NONE
               ? GK_OK
               : refuse(a, "and the other field gives another kind of value", err);
}

/* Without an inspector, a tensor is a pointer. */
static gk_status refuse_numbers_as_tensors(const gk_check *check, gk_error *err) {
    bool has_inspector = check->test.args[GK_TENSOR_ARG_INSPECTOR].as.pointer;
    for (uint32_t i = 0; !has_inspector && i < check->test.value_count; i++) {
        gk_value_kind kind = gk_field_kind(check->sources[i]);
        if (kind != GK_VALUE_NONE && kind != GK_VALUE_POINTER) {
            return refuse(check->sources[i], "which is no tensor", err);
        }
    }
    return GK_OK;
}

static bool takes_integers_only(gk_expr_op op) {
    return op == GK_EXPR_SHIFT_LEFT || op == GK_EXPR_SHIFT_RIGHT || op == GK_EXPR_BIT_AND ||
           op == GK_EXPR_BIT_OR || op == GK_EXPR_BIT_XOR || op == GK_EXPR_UNSIGNED;
}

/* Python raises for the bits of a float. That is sure only where no operator can ignore a fault. */
static gk_status refuse_bits_of_floats(const gk_check *check, gk_error *err) {
    const gk_source *pending[GK_EXPR_MAX_DEPTH] = {0}; /* A float field, or NULL. */
    const gk_source *misused = NULL;
    size_t depth = 0;
    for (const gk_expr_node *node = check->nodes; node < check->nodes + check->node_count; node++) {
        if (node->op == GK_EXPR_AND || node->op == GK_EXPR_OR || node->op == GK_EXPR_SELECT) {
            return GK_OK;
        }
        for (unsigned i = gk_expr_arity(node->op); i > 0; i--) {
            depth--;
            misused = takes_integers_only(node->op) && pending[depth] ? pending[depth] : misused;
        }
        const gk_source *operand =
            node->op == GK_EXPR_OPERAND ? check->sources[node->value.as.integer] : NULL;
        pending[depth++] = operand && gk_field_kind(operand) == GK_VALUE_FLOAT ? operand : NULL;
    }
    return misused ? refuse(misused, "and a float has no bits to shift or combine", err) : GK_OK;
}

static gk_status refuse_repeated_source(const gk_runtime *runtime, const gk_check *check,
                                        gk_error *err) {
    gk_pair_map uses = {0};
    gk_status status = GK_OK;
    for (uint32_t i = 0; status == GK_OK && i < check->test.value_count; i++) {
        uint64_t *count = gk_pair_map_at(runtime, &uses, check->sources[i], 0, err);
        if (!count) {
            status = GK_ERR_NO_MEMORY;
        } else if (++*count > 1) {
            char name[GK_ERROR_MESSAGE_SIZE / 2];
            gk_source_name(check->sources[i], name, sizeof name);
            status = gk_error_set(err, GK_ERR_ARGUMENT,
                                  "the guard can never pass: '%s' is to differ from itself", name);
        }
    }
    gk_pair_map_clear(runtime, &uses);
    return status;
}

gk_status gk_check_refuse_impossible(const gk_runtime *runtime, const gk_check *check,
                                     gk_error *err) {
    switch (check->kind) {
    case GK_CHECK_IDENTICAL:
    case GK_CHECK_TEXT:
        return gk_refuse_impossible_value(check->sources[0], check->test.args[0], err);
    case GK_CHECK_SAME:
        return refuse_unlike_fields(check->sources[0], check->sources[1], err);
    case GK_CHECK_DISTINCT:
        return refuse_repeated_source(runtime, check, err);
    case GK_CHECK_EXPR:
        return check->test.predicate ? GK_OK : refuse_bits_of_floats(check, err);
    case GK_CHECK_TENSOR:
    case GK_CHECK_OVERLAP:
        return refuse_numbers_as_tensors(check, err);
    default:
        return GK_OK;
    }
}

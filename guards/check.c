/* What each kind of check means. */
#include "guards/check.h"

#include "base/hash_index.h"
#include "guards/expr.h"

/* Keeps a large frame off the path of the cheap checks. */
#define OUT_OF_LINE __attribute__((noinline))

static gk_verdict verdict_of(bool holds) {
    return holds ? GK_PASS : GK_MISS;
}

OUT_OF_LINE static gk_verdict apply_distinct(const gk_runtime *runtime, const gk_value *values,
                                             uint32_t count, gk_error *err) {
    enum { STACK_SLOTS = 2048 };
    gk_hash_slot on_stack[STACK_SLOTS];
    size_t slot_count = gk_hash_index_capacity(count);
    gk_hash_slot *slots =
        slot_count <= STACK_SLOTS ? on_stack : gk_allocate(runtime, slot_count, sizeof *slots, err);
    if (!slots) {
        return GK_FAILED;
    }
    bool distinct = gk_values_are_distinct(values, count, slots);
    if (slots != on_stack) {
        gk_free(runtime, slots);
    }
    return verdict_of(distinct);
}

OUT_OF_LINE static gk_verdict apply_any_expr(const gk_check *check, const gk_value *values,
                                             gk_error *err) {
    gk_number result = gk_expr_evaluate(check->nodes, check->node_count, values);
    if (!gk_number_is_fault(result)) {
        return verdict_of(gk_number_is_true(result));
    }
    if (result.kind != GK_NUMBER_RAISED && check->test.predicate) {
        return check->test.predicate->test(&check->test, values, err);
    }
    if (result.kind != GK_NUMBER_OVERFLOW) {
        return GK_MISS;
    }
    char name[GK_ERROR_MESSAGE_SIZE];
    gk_source_name(check->sources[0], name, sizeof name);
    gk_error_set(err, GK_ERR_OVERFLOW, "an integer does not fit 64 bits in an expression over '%s'",
                 name);
    return GK_FAILED;
}

static gk_verdict apply_expr(const gk_check *check, const gk_value *values, gk_error *err) {
    gk_integer_result result = gk_expr_try_integers(check->nodes, check->node_count, values);
    return result.is_known ? verdict_of(result.value != 0) : apply_any_expr(check, values, err);
}

gk_verdict gk_check_apply(const gk_runtime *runtime, const gk_check *check, const gk_value *values,
                          gk_error *err) {
    switch (check->kind) {
    case GK_CHECK_PRESENT:
        break;
    case GK_CHECK_IDENTICAL:
        return verdict_of(gk_value_identical(values[0], check->test.args[0]));
    case GK_CHECK_PREDICATE:
        return check->test.predicate->test(&check->test, values, err);
    case GK_CHECK_SAME:
        return verdict_of(gk_value_identical(values[0], values[1]));
    case GK_CHECK_DISTINCT:
        return apply_distinct(runtime, values, check->test.value_count, err);
    case GK_CHECK_EXPR:
        return apply_expr(check, values, err);
    }
    return GK_PASS;
}

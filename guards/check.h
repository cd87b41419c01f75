/* A check, as the evaluators see it. */
#ifndef GK_GUARDS_CHECK_H
#define GK_GUARDS_CHECK_H

#include <guardkit/checks.h>

typedef enum gk_check_kind {
    GK_CHECK_PRESENT,
    GK_CHECK_IDENTICAL, /* To test.args[0]. */
    GK_CHECK_PREDICATE,
    GK_CHECK_SAME,
    GK_CHECK_DISTINCT,
    GK_CHECK_EXPR, /* test.predicate is the fallback, or NULL. */
} gk_check_kind;

typedef struct gk_check {
    gk_test test; /* test.value_count is the number of sources, at least one. */
    gk_source *const *sources;
    const gk_guard *guard;
    const gk_expr_node *nodes;
    uint32_t node_count;
    gk_check_kind kind;
} gk_check;

/* What requiring identical text lowers to: the value has the characters of test.args[0]. */
extern const gk_predicate gk_predicate_text;

gk_runtime *gk_checks_runtime(const gk_checks *checks);

/* In the order in which they were built. */
const gk_check *gk_checks_items(const gk_checks *checks, size_t *count);

/* The meaning of a check, given the values of its sources. Allocates only for DISTINCT. */
gk_verdict gk_check_apply(const gk_runtime *runtime, const gk_check *check, const gk_value *values,
                          gk_error *err);

/* Whether it runs after all the others, and no load relies on it. */
static inline bool gk_check_is_late(const gk_check *check) {
    return check->kind == GK_CHECK_EXPR || check->test.value_count > 1;
}

#endif

/* A check is one test of the values of some sources. Guards are lowered to checks, and checks are
 * what the evaluators run. */
#ifndef GK_GUARDS_CHECK_H
#define GK_GUARDS_CHECK_H

#include <guardkit/checks.h>

/* The kinds of check. A row's `name` gives its two functions:
 *
 *     apply_<name>, in guards/check.c, runs it.
 *     explain_<name>, in reports/explain.c, says what it expected and what it found.
 *
 * `dereferences` is true for a kind that may read memory through its values. Like a load through
 * them, it then relies on their earlier checks.
 *
 * The evaluators need no more than this. They have short cuts for a few kinds, and call
 * gk_check_apply() for the rest. */
#define GK_CHECK_KINDS(X)                                                          \
    X(PRESENT, present, false)                                                     \
    X(IDENTICAL, identical, false) /* To test.args[0]. */                          \
    X(TEXT, text, true)            /* With the characters of test.args[0]. */      \
    X(PREDICATE, predicate, true)                                                  \
    X(TYPED_PREDICATE, typed_predicate, true) /* See gk_typed_predicate. */        \
    X(SAME, same, false)                                                           \
    X(DISTINCT, distinct, false)                                                   \
    X(EXPR, expr, false)    /* test.predicate is the fallback, or NULL. */         \
    X(TENSOR, tensor, true) /* These two have the arguments of tensor_guards.h. */ \
    X(OVERLAP, overlap, true)

typedef enum gk_check_kind {
#define GK_ROW(kind, name, dereferences) GK_CHECK_##kind,
    GK_CHECK_KINDS(GK_ROW)
#undef GK_ROW
} gk_check_kind;

typedef struct gk_check {
    gk_test test; /* test.value_count is the number of sources, at least one. */
    gk_source *const *sources;
    const gk_guard *guard;
    const gk_expr_node *nodes;
    uint32_t node_count;
    uint8_t kind; /* A gk_check_kind. */
    bool is_late; /* No load relies on it, and it runs after all that are not late: see order.h. */
} gk_check;

/* A predicate of the library's own that converts its values. It needs their sources, because a
 * value does not say whether its integer is unsigned. */
typedef struct gk_typed_predicate {
    gk_predicate predicate; /* Its test is gk_typed_predicate_test. */
    /* `sources` is NULL where they are not known. */
    gk_verdict (*test)(const gk_test *test, gk_source *const *sources, const gk_value *values,
                       gk_error *err);
} gk_typed_predicate;

gk_verdict gk_typed_predicate_test(const gk_test *test, const gk_value *values, gk_error *err);

/* Add a check that has no predicate and no nodes, for the guard that is being lowered. */
GK_NODISCARD gk_status gk_builder_require(gk_builder *builder, gk_check_kind kind,
                                          gk_source *const *sources, size_t source_count,
                                          const gk_value *args, size_t arg_count, gk_error *err);

gk_runtime *gk_checks_runtime(const gk_checks *checks);

/* In the order in which they were built. */
const gk_check *gk_checks_items(const gk_checks *checks, size_t *count);

/* The meaning of a check, given the values of its sources. Allocates only for DISTINCT. */
gk_verdict gk_check_apply(const gk_runtime *runtime, const gk_check *check, const gk_value *values,
                          gk_error *err);

/* Whether its kind may read memory through its values, or it has a predicate that may. */
bool gk_check_dereferences(const gk_check *check);

/* The C string that `value` of `source` is or points to, or NULL if it is none. */
const char *gk_text_of(const gk_source *source, gk_value value);

/* After a callback of `guard` has failed: describe that in `lent`, unless the callback did. */
void gk_guard_describe_failure(const gk_guard *guard, gk_error *lent);

#endif

/* A check is one test that runs on each call. A guard type's create function is given a builder,
 * and calls the functions below to add the checks that its guard stands for. */
#ifndef GUARDKIT_BUILDER_H
#define GUARDKIT_BUILDER_H

#include <guardkit/expr.h>
#include <guardkit/guard.h>

GK_BEGIN_DECLS

typedef struct gk_predicate gk_predicate;

/* One use of a predicate, as its callbacks see it. */
typedef struct gk_test {
    const gk_predicate *predicate;
    void *host;
    const gk_value *args;
    uint32_t arg_count;
    uint32_t value_count;
} gk_test;

/* A test that the host supplies. It must outlive the checks that use it. */
struct gk_predicate {
    size_t size;
    const char *name;
    /* `values` are borrowed, one for each source of the check. */
    gk_verdict (*test)(const gk_test *test, const gk_value *values, gk_error *err);
    /* Optional, and used for checks of one source: see witness.h. True only if the test passes,
     * and `recorder` has been told all that this depends on. Runs no code that could change
     * anything. */
    bool (*prove)(const gk_test *test, gk_recorder *recorder, const gk_value *values);
};

/* The `local_context` or `global_context` of gk_checks_options, by the namespace of the source of
 * the guard that is being lowered. */
GK_API void *gk_builder_context(const gk_builder *builder);

/* Each function adds one check for the guard that is being lowered. A source that has no value
 * makes its checks miss. A check that the type of a field rules out, such as an integer against a
 * bool field, is refused with GK_ERR_ARGUMENT. */

/* `source` has a value. */
GK_API GK_NODISCARD gk_status gk_builder_require_present(gk_builder *builder, gk_source *source,
                                                         gk_error *err);

/* Its value is `expected`, by gk_value_identical(). An expected object is retained. Text is
 * compared by its characters, with a GK_VALUE_TEXT or with a GK_FIELD_POINTER that is a `char *`.
 */
GK_API GK_NODISCARD gk_status gk_builder_require_identical(gk_builder *builder, gk_source *source,
                                                           gk_value expected, gk_error *err);

/* `predicate` passes on the values of `sources`. */
GK_API GK_NODISCARD gk_status gk_builder_require_predicate(
    gk_builder *builder, const gk_predicate *predicate, gk_source *const *sources,
    size_t source_count, const gk_value *args, size_t arg_count, gk_error *err);

/* The two values are identical. Here and below, text is compared by its address. */
GK_API GK_NODISCARD gk_status gk_builder_require_same(gk_builder *builder, gk_source *a,
                                                      gk_source *b, gk_error *err);

/* No two of the values are identical. A source that is given twice is refused. */
GK_API GK_NODISCARD gk_status gk_builder_require_distinct(gk_builder *builder,
                                                          gk_source *const *sources, size_t count,
                                                          gk_error *err);

typedef struct gk_expr_spec {
    size_t size;
    const gk_expr_node *nodes;
    size_t node_count;
    gk_source *const *sources; /* May hold more than the nodes name, for `fallback`. */
    size_t source_count;
    /* Optional. Asked, with `args`, when an integer overflows or an operand is no number.
     * Without it, an overflow is a GK_ERR_OVERFLOW and an operand that is no number a miss. */
    const gk_predicate *fallback;
    const gk_value *args;
    size_t arg_count;
} gk_expr_spec;

/* The expression is true. One with no sources is given the guard's. */
GK_API GK_NODISCARD gk_status gk_builder_require_expr(gk_builder *builder, const gk_expr_spec *spec,
                                                      gk_error *err);

GK_END_DECLS

#endif

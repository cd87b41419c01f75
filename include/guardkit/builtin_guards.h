/* Ready-made guards. gk_guard_X() requires what gk_builder_require_X() in builder.h describes. Two
 * that require the same thing are equal. gk_guard_source() gives the first of a guard's sources. */
#ifndef GUARDKIT_BUILTIN_GUARDS_H
#define GUARDKIT_BUILTIN_GUARDS_H

#include <guardkit/builder.h>

GK_BEGIN_DECLS

/* Their types, for a gk_guard_spec or gk_tracing_guard(). This one: the source has a value. */
GK_API extern const gk_guard_type gk_guard_type_present;
/* Its value is the one argument. */
GK_API extern const gk_guard_type gk_guard_type_identical;
/* The source and the others all have one value. */
GK_API extern const gk_guard_type gk_guard_type_same;
/* No two of them have one value. */
GK_API extern const gk_guard_type gk_guard_type_distinct;

GK_API GK_NODISCARD gk_status gk_guard_present(gk_source *source, gk_guard **out, gk_error *err);

GK_API GK_NODISCARD gk_status gk_guard_identical(gk_source *source, gk_value expected,
                                                 gk_guard **out, gk_error *err);

GK_API GK_NODISCARD gk_status gk_guard_same(gk_source *a, gk_source *b, gk_guard **out,
                                            gk_error *err);

GK_API GK_NODISCARD gk_status gk_guard_distinct(gk_source *const *sources, size_t count,
                                                gk_guard **out, gk_error *err);

GK_API GK_NODISCARD gk_status gk_guard_predicate(const gk_predicate *predicate,
                                                 gk_source *const *sources, size_t source_count,
                                                 const gk_value *args, size_t arg_count,
                                                 gk_guard **out, gk_error *err);

/* `spec` needs at least one source. */
GK_API GK_NODISCARD gk_status gk_guard_expr(const gk_expr_spec *spec, gk_guard **out,
                                            gk_error *err);

GK_END_DECLS

#endif

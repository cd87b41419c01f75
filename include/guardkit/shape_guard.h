/* A shape guard is a guard on an expression, such as one over a tensor's sizes, that also records
 * which code made the assumption. */
#ifndef GUARDKIT_SHAPE_GUARD_H
#define GUARDKIT_SHAPE_GUARD_H

#include <guardkit/builder.h>

GK_BEGIN_DECLS

/* A source location: a place in the framework's code, and in the user's. Either may be NULL. */
typedef struct gk_sloc {
    const char *framework;
    const char *user;
} gk_sloc;

/* Write "user (framework)", or "(framework)", as snprintf() would, and return its full length. */
GK_API size_t gk_sloc_format(gk_sloc sloc, char *buffer, size_t capacity);

/* Why a shape guard was added. It counts in the equality of guards. */
typedef struct gk_shape_origin {
    gk_sloc sloc;
    bool is_size_oblivious; /* It was decided as if no size were zero or one. */
} gk_shape_origin;

/* As gk_guard_expr(), with a copy of `origin`. `user_stack` is as in gk_guard_spec. */
GK_API GK_NODISCARD gk_status gk_guard_shape(const gk_expr_spec *spec, gk_shape_origin origin,
                                             gk_traceback *user_stack, gk_guard **out,
                                             gk_error *err);

/* False if neither gk_guard_shape() nor gk_guard_expr() made `guard`. The text is borrowed. */
GK_API bool gk_guard_shape_origin(const gk_guard *guard, gk_shape_origin *out);

/* The expression of such a guard in Python's notation, over the names of its sources. Free `*out`
 * with gk_runtime_free(). */
GK_API GK_NODISCARD gk_status gk_guard_shape_format(const gk_guard *guard, char **out,
                                                    gk_error *err);

GK_END_DECLS

#endif

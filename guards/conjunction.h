/* A check loads all of its sources before it runs, so `tag == 1 and items[0] == 7` would read the
 * items whatever the tag is. Such an expression becomes several checks: it is cut at each `and`
 * after which it names a source that can be loaded only if what came before has passed. */
#ifndef GK_GUARDS_CONJUNCTION_H
#define GK_GUARDS_CONJUNCTION_H

#include <guardkit/builder.h>

typedef gk_status (*gk_piece_fn)(void *context, const gk_expr_spec *piece, gk_error *err);

/* Give `visit` the pieces of the valid `spec` in order, or `spec` itself if it needs no cut. One
 * with a fallback is never cut, since the fallback decides the whole. */
GK_NODISCARD gk_status gk_conjunction_split(const gk_runtime *runtime, const gk_expr_spec *spec,
                                            gk_piece_fn visit, void *context, gk_error *err);

#endif

/* The checks that a guard set lowers to, and the *reference evaluator*: the plain, slow way to run
 * them, which defines the answer that plan.h and cache.h give quickly. */
#ifndef GUARDKIT_CHECKS_H
#define GUARDKIT_CHECKS_H

#include <guardkit/builder.h>
#include <guardkit/guard_set.h>

GK_BEGIN_DECLS

/* Immutable. It keeps its guards and their sources alive, but not the set. */
typedef struct gk_checks gk_checks;

/* The most checks that a set may lower to. */
enum { GK_CHECKS_MAX_SIZE = 1 << 30 };

/* Lower every guard of `set`, in the order in which they were added. If a create function
 * fails, its error goes on to name the guard and the last four frames that made it.
 *
 * Host code: each guard's create function. */
GK_API GK_NODISCARD gk_status gk_checks_create(const gk_guard_set *set, gk_checks **out,
                                               gk_error *err);

/* Pointers of the host's, which its create functions get from gk_builder_context(): one for guards
 * on local sources, and one for those on global sources. They may be the same. */
typedef struct gk_checks_options {
    size_t size;
    void *local_context;
    void *global_context;
} gk_checks_options;

GK_API GK_NODISCARD gk_status gk_checks_create_with(const gk_guard_set *set,
                                                    const gk_checks_options *options,
                                                    gk_checks **out, gk_error *err);

GK_API gk_checks *gk_checks_retain(gk_checks *checks);
GK_API void gk_checks_release(gk_checks *checks);

/* The `count` guards that were lowered, in the order of the set. Borrowed from `checks`. */
GK_API gk_guard *const *gk_checks_guards(const gk_checks *checks, size_t *count);

/* Evaluate each check on its own, loading its sources from `scope`. On a miss, `failed`, which may
 * be NULL, borrows a guard that does not hold.
 *
 * Every evaluator keeps these rules, so a load may rely on them, and on no other order:
 * - The checks of a source come before any load through it.
 * - Then come the checks of its tags (GK_SOURCE_IS_TAG), in the order in which the set first names
 *   the tags, then those of what is chained on the tags, and only then its other loads.
 * - All of a check's sources are loaded before it runs, so it cannot protect one of its own. But an
 *   expression `a and b` without a fallback is two checks, where `a` tests a base or a tag of `b`.
 * - Outside a tag, these checks protect no load, and come last: a predicate of several sources,
 *   distinctness, overlap, an expression with a fallback, and an alias unless a field is read
 *   through it.
 *
 * Host code: loads and predicates. */
GK_API gk_verdict gk_checks_evaluate(const gk_checks *checks, gk_value scope,
                                     const gk_guard **failed, gk_error *err);

GK_END_DECLS

#endif

/* The checks of a guard set, and the reference evaluator, which defines their answer. */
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

/* The host's own builders, which create functions get from gk_builder_context(). A guard gets the
 * one for its source's namespace. A host with one builder gives it twice. */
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
 * The checks of a source, and then those of its tags, come before any other load through it.
 * Expressions and checks of several sources come last. Otherwise the order is that of the set.
 *
 * Host code: loads and predicates. */
GK_API gk_verdict gk_checks_evaluate(const gk_checks *checks, gk_value scope,
                                     const gk_guard **failed, gk_error *err);

GK_END_DECLS

#endif

/* The checks of a guard set, and the reference evaluator, which defines their answer. */
#ifndef GUARDKIT_CHECKS_H
#define GUARDKIT_CHECKS_H

#include <guardkit/builder.h>

GK_BEGIN_DECLS

typedef struct gk_guard_set gk_guard_set;

/* Immutable. It keeps its guards and their sources alive, but not the set. */
typedef struct gk_checks gk_checks;

/* Lower every guard of `set`, in the order in which they were added.
 *
 * Host code: each guard's create function. */
GK_API GK_NODISCARD gk_status gk_checks_create(const gk_guard_set *set, gk_checks **out,
                                               gk_error *err);
GK_API gk_checks *gk_checks_retain(gk_checks *checks);
GK_API void gk_checks_release(gk_checks *checks);

/* Evaluate each check on its own, loading its sources from `scope`. On a miss, `failed`, which may
 * be NULL, borrows a guard that does not hold.
 *
 * Host code: loads and predicates. */
GK_API gk_verdict gk_checks_evaluate(const gk_checks *checks, gk_value scope,
                                     const gk_guard **failed, gk_error *err);

GK_END_DECLS

#endif

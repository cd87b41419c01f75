/* The prelude of a set of checks (see order.h), as a list of steps that loads each source once. A
 * plan runs it first, and may then take the sources in its own order. Most sets have none. */
#ifndef GK_GUARDS_PRELUDE_H
#define GK_GUARDS_PRELUDE_H

#include "guards/check.h"

typedef struct gk_prelude gk_prelude;

/* For the first `count` checks in the order. It borrows from `checks`. NULL if memory ran out. */
gk_prelude *gk_prelude_create(const gk_checks *checks, size_t count, gk_error *err);

/* `prelude` may be NULL. */
void gk_prelude_destroy(gk_prelude *prelude);

/* Borrowed; NULL if there is none. */
const gk_prelude *gk_checks_prelude(const gk_checks *checks);

/* Unless it passes, `failed` borrows the guard at which it stopped. Only a long one allocates.
 *
 * Host code: loads and predicates. */
gk_verdict gk_prelude_run(const gk_prelude *prelude, gk_value scope, const gk_guard **failed,
                          gk_error *err);

#endif

/* The order in which checks may run, so that no load is tried before the checks that make it safe.
 *
 * For each source, in turn: its own checks, those of each of its tags, those of all that is chained
 * on each tag, and then its other children. Tags take the order in which the checks first name
 * them. A check that no load relies on, and that is an expression or has several sources, is
 * *late*.
 *
 * A check of several sources can make loads safe too, and then runs before them. Where it needs one
 * of those loads itself, as `length <= capacity` does if only the length is a tag, that load goes
 * first, after every other check that can come before it.
 *
 * A plan walks the sources as a tree, and cannot keep every such order. The checks that it cannot
 * place, with all that they rely on, come first in the order, as the *prelude*. */
#ifndef GK_GUARDS_ORDER_H
#define GK_GUARDS_ORDER_H

#include "guards/checks.h"

/* Set `order`, and `is_late` in each check, and give the number of checks in the prelude. */
GK_NODISCARD gk_status gk_checks_order(gk_checks *checks, size_t *prelude_count, gk_error *err);

#endif

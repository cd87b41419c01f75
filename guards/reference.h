/* The reference evaluator, carried on past the first miss. */
#ifndef GK_GUARDS_REFERENCE_H
#define GK_GUARDS_REFERENCE_H

#include "guards/check.h"

/* All of it is borrowed for the visit. Exactly one of the last two is set. */
typedef struct gk_failure {
    const gk_check *check;
    const gk_value *values;   /* One for each source of the check. */
    const gk_source *missing; /* A source of the check, or a base of one, that has no value. */
} gk_failure;

/* Any status but GK_OK ends the walk. */
typedef gk_status (*gk_failure_fn)(void *context, const gk_failure *failure, gk_error *err);

/* Visit every check that misses, in the order of gk_checks_evaluate(), except those that an
 * earlier miss makes unsafe to run. A source has failed once it has no value, or a check of it
 * that is not late has missed or been left out. Nothing then reads through it, nor through the base
 * of a tag that it is or is chained on. `hidden`, which may be NULL, counts those left out.
 *
 * GK_PASS if nothing missed. GK_FAILED if the host or `visit` failed.
 *
 * Host code: loads and predicates. */
gk_verdict gk_checks_walk_failures(const gk_checks *checks, gk_value scope, gk_failure_fn visit,
                                   void *context, size_t *hidden, gk_error *err);

#endif

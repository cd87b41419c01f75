/* A plan is a set of checks, prepared to be evaluated on every call. It gives the same answer as
 * gk_checks_evaluate(), the reference evaluator, but loads each source once, and skips the state
 * that has not changed since an earlier call (see witness.h). */
#ifndef GUARDKIT_PLAN_H
#define GUARDKIT_PLAN_H

#include <guardkit/checks.h>
#include <guardkit/witness.h>

GK_BEGIN_DECLS

typedef struct gk_plan gk_plan;

/* The evaluators that a plan uses. */
typedef enum gk_tier {
    GK_TIER_WITNESS,     /* Witnesses, and the plan for the rest. */
    GK_TIER_PLAN,        /* The plan alone. */
    GK_TIER_REFERENCE,   /* The reference evaluator alone. */
    GK_TIER_VERIFY,      /* All three. Where they differ, a GK_ERR_DISAGREEMENT names the guard. */
    GK_TIER_VERIFY_PLAN, /* Likewise, but with no witnesses. */
} gk_tier;

typedef struct gk_plan_options {
    size_t size;
    gk_tier tier;
    gk_watches *watches; /* NULL if the host watches nothing. It must outlive the plan. */
} gk_plan_options;

/* How a check came to its verdict. Frozen: it has no size member, so it never grows. */
typedef struct gk_outcome {
    const gk_guard *failed;    /* On a miss, a guard that does not hold. Borrowed from the plan. */
    uint32_t witnesses_held;   /* Each let the plan skip a part. */
    uint32_t witnesses_broken; /* Each was for the value at hand, but no longer held. */
} gk_outcome;

/* The plan retains `checks`. `options` may be NULL. */
GK_API GK_NODISCARD gk_status gk_plan_create(gk_checks *checks, const gk_plan_options *options,
                                             gk_plan **out, gk_error *err);

/* No check of `plan` may be running. Host code: the watches' disarm. */
GK_API void gk_plan_destroy(gk_plan *plan);

/* Borrowed from the plan. */
GK_API gk_checks *gk_plan_checks(const gk_plan *plan);

/* Whether every guard holds for `scope`. `outcome` may be NULL. Memory that a source has
 * given as a plain pointer must stay valid until the check returns. Where one guard would miss and
 * another fail with an error, either may decide.
 *
 * Threads:   any number at once, and a callback may check the same plan again. One check at a
 *            time uses the witnesses; the others run the plan alone, unless one witness of plain
 *            memory has come to answer for all of it.
 * Host code: loads, predicates and their proofs, and the watches' arm and disarm.
 * Memory:    allocates to record a witness, and carries on without one if that fails. A large
 *            plan also allocates for each check that runs beside another. */
GK_API gk_verdict gk_plan_check(gk_plan *plan, gk_value scope, gk_outcome *outcome, gk_error *err);

/* For debugging: what the plan does, one numbered step a line, each indented below the load whose
 * value it uses. A load that has witnesses says how many, and of the latest, how many words it
 * compares, which steps it still leaves to run, and how many relations it covers. The layout may
 * change between releases. Free `*out` with gk_runtime_free().
 *
 * Threads: no check of `plan` may be running. */
GK_API GK_NODISCARD gk_status gk_plan_format(const gk_plan *plan, char **out, gk_error *err);

/* For measurement: the addresses of the words of the witness that was last used at each source.
 * Writes up to `capacity` of them, and returns how many there are. They may be dangling.
 *
 * Threads: no check of `plan` may be running. */
GK_API size_t gk_plan_list_words(const gk_plan *plan, const void **addresses, size_t capacity);

GK_END_DECLS

#endif

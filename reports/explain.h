/* Turns checks into findings. */
#ifndef GK_REPORTS_EXPLAIN_H
#define GK_REPORTS_EXPLAIN_H

#include "reports/findings.h"

/* Add why `check` missed on `values`: at least one finding. With no values, add what it expects. */
void gk_explain_check(gk_findings *findings, const gk_check *check, const gk_value *values);

/* The two sides of a finding, while they are being written. */
typedef struct gk_draft {
    gk_findings *findings;
    gk_text expected;
    gk_text actual; /* Left empty where there are no values. */
} gk_draft;

static inline gk_draft gk_draft_for(gk_findings *findings) {
    return (gk_draft){findings, {.runtime = findings->runtime}, {.runtime = findings->runtime}};
}

/* Add the draft as a finding, and empty it. `aspect` and `remedy` may be NULL. */
void gk_draft_submit(gk_draft *draft, const char *aspect, const char *remedy);

/* For a GK_CHECK_TENSOR. Adds nothing if the value is no tensor. */
void gk_explain_tensor(gk_findings *findings, const gk_test *test, const gk_value *values);

/* Add what `checks` expect, but for the guards in `known`, which may be NULL. */
void gk_explain_requirements(gk_findings *findings, const gk_checks *checks,
                             const gk_guard_set *known);

/* Add why each check misses that no earlier miss hides, and return how many were hidden. */
size_t gk_explain_failures(gk_findings *findings, const gk_checks *checks, gk_value scope);

#endif

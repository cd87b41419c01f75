/* A probe is a check that has missed lately, with the loads that lead to it. A plan runs its probes
 * first. The entries of a function differ in a few guards, so a wrong entry is turned away without
 * a walk of the model. */
#ifndef GK_DISPATCH_PLAN_PROBE_H
#define GK_DISPATCH_PLAN_PROBE_H

#include "dispatch/plan/trail.h"

typedef struct gk_probe {
    uint32_t chances; /* The times that it may yet pass before it is dropped. */
    uint32_t target;  /* As gk_run's `failed`. */
    uint32_t load_count;
    uint32_t loads[GK_PROBE_MAX_LOADS]; /* Run last to first, with their gates. */
} gk_probe;

/* Zero it to begin. */
typedef struct gk_probes {
    uint32_t count;
    gk_probe items[GK_MAX_PROBES]; /* The newest first. */
    gk_trail trail;                /* Of the first. */
} gk_probes;

/* Add a probe for the check that `run` has failed, if the way there is short beside the program. */
void gk_probes_aim(gk_probes *probes, const gk_run *run);

/* Whether a probe shows a miss, which `run->failed` then names. `run` has no sites. */
bool gk_probes_miss(gk_probes *probes, gk_run *run);

#endif

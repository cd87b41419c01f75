/* A probe retries the check that last missed before anything else. The entries of a function
 * mostly differ in one guard, so a wrong entry is turned away without a walk of the model. */
#ifndef GK_DISPATCH_PROBE_H
#define GK_DISPATCH_PROBE_H

#include "dispatch/run.h"

enum { GK_PROBE_MAX_LOADS = 32 };

/* Zero it to begin. */
typedef struct gk_probe {
    uint32_t chances; /* The checks that may yet pass it before it is dropped. */
    uint32_t target;  /* As gk_run's `failed`. */
    uint32_t load_count;
    uint32_t
        loads[GK_PROBE_MAX_LOADS]; /* To be run from the last to the first, with their gates. */
} gk_probe;

/* Aim at `failed`, if the way there is short beside the program. */
void gk_probe_aim(gk_probe *probe, const gk_program *program, uint32_t failed);

/* Whether the probe shows a miss, which `run->failed` then names. `run` has no sites. */
bool gk_probe_misses(gk_probe *probe, gk_run *run);

#endif

/* What the cache knows of a plan beyond the public API. */
#ifndef GK_DISPATCH_PLAN_PLAN_H
#define GK_DISPATCH_PLAN_PLAN_H

#include "dispatch/witness/witness.h"

#include <guardkit/plan.h>

/* The witness that every check tries first, or NULL. It lasts as long as the plan. */
const gk_witness *gk_plan_published_witness(const gk_plan *plan);

#endif

/* Makes a witness by replaying a subtree through the host's proofs. */
#ifndef GK_DISPATCH_PLAN_RECORD_H
#define GK_DISPATCH_PLAN_RECORD_H

#include "dispatch/plan/site.h"

/* Record a witness for the site at `load`, whose subtree has just passed for `value`. If it
 * replaces one that broke, the ops that read the changed state are noted, and those that keep
 * breaking witnesses are left out from then on. Host code: proofs. */
void gk_record_witness(gk_sites *sites, uint32_t load, gk_value value);

#endif

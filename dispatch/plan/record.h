/* Makes a witness by replaying a subtree through the host's proofs. */
#ifndef GK_DISPATCH_PLAN_RECORD_H
#define GK_DISPATCH_PLAN_RECORD_H

#include "dispatch/plan/site.h"

typedef struct gk_record_result {
    gk_witness *witness; /* NULL if the recording failed or is empty. */
    bool is_empty;       /* Nothing could be proved. */
    bool has_split;      /* A part that several values share was left to a site of its own. */
} gk_record_result;

/* `broken` is the witness that no longer holds for `value`, or NULL. The ops that broke it are
 * noted, and those that keep doing so are left out from then on. */
gk_record_result gk_record(gk_sites *sites, uint32_t load, gk_value value,
                           const gk_witness *broken);

#endif

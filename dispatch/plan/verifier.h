/* Tests the invariants that a run relies on without checking them. A build without NDEBUG, such as
 * every sanitized one, asserts them of each program and each witness that is made. */
#ifndef GK_DISPATCH_PLAN_VERIFIER_H
#define GK_DISPATCH_PLAN_VERIFIER_H

#include "dispatch/plan/program.h"
#include "dispatch/witness/witness.h"

/* Each gives the first rule that is broken, or NULL. */

const char *gk_program_fault(const gk_program *program);

/* `witness` is for the site at `load` of a sound program. */
const char *gk_witness_fault(const gk_program *program, uint32_t load, const gk_witness *witness);

#endif

/* A relation that only compares identities has a fixed answer while its operands are the same. So a
 * witness that exports them all can cover the relation, and need not hand them on. */
#ifndef GK_DISPATCH_PLAN_COVER_H
#define GK_DISPATCH_PLAN_COVER_H

#include "dispatch/plan/program.h"
#include "dispatch/witness/recorder.h"

/* Add each such relation that holds to the recording, and drop the exports that no other needs. If
 * memory runs out, the recording is spoiled. */
void gk_cover_relations(const gk_program *program, gk_recorder *recorder);

#endif

/* A program as text, with what its sites know: see gk_plan_format(). */
#ifndef GK_DISPATCH_PLAN_PRINTER_H
#define GK_DISPATCH_PLAN_PRINTER_H

#include "dispatch/plan/site.h"

/* `program` was made from `checks`. `profiles` is NULL for a plan without witnesses. */
GK_NODISCARD gk_status gk_program_format(const gk_program *program, const gk_checks *checks,
                                         const gk_op_profile *profiles, char **out, gk_error *err);

#endif

/* Checks that can never pass. A host that adds one has made a mistake, and would otherwise learn of
 * it only by recompiling on every call. What is known of a source is the type of a field. */
#ifndef GK_GUARDS_IMPOSSIBLE_H
#define GK_GUARDS_IMPOSSIBLE_H

#include "guards/check.h"

/* GK_ERR_ARGUMENT, with the reason, if no state of memory could satisfy `check`. */
GK_NODISCARD gk_status gk_check_refuse_impossible(const gk_runtime *runtime, const gk_check *check,
                                                  gk_error *err);

/* Likewise for the check that `source` is identical to `expected`, or has its text. */
GK_NODISCARD gk_status gk_refuse_impossible_value(const gk_source *source, gk_value expected,
                                                  gk_error *err);

#endif

/* Helpers for the built-in guards. Each puts all that it requires into its sources and arguments,
 * always in the same form, so two that require the same thing are equal. */
#ifndef GK_GUARDS_BUILTIN_GUARDS_H
#define GK_GUARDS_BUILTIN_GUARDS_H

#include "guards/check.h"

#include <guardkit/builtin_guards.h>

#define GK_BUILTIN_TYPE(name, create, flags) \
    { sizeof(gk_guard_type), name, create, flags, __LINE__ }

/* The runtime of the first source, or NULL with GK_ERR_ARGUMENT in `err` if there is none. */
gk_runtime *gk_first_source_runtime(gk_source *const *sources, size_t count, gk_error *err);

/* A guard whose source is the first of `sources`, and whose others are the rest. */
GK_NODISCARD gk_status gk_guard_over(const gk_guard_type *type, gk_source *const *sources,
                                     size_t source_count, const gk_value *args, size_t arg_count,
                                     gk_guard **out, gk_error *err);

/* Likewise, one that lowers to a single check of `kind` with these sources and arguments. */
GK_NODISCARD gk_status gk_guard_of_kind(gk_check_kind kind, gk_source *const *sources,
                                        size_t source_count, const gk_value *args, size_t arg_count,
                                        gk_guard **out, gk_error *err);

#endif

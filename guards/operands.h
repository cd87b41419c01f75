/* The sources and arguments that a guard or a check keeps. */
#ifndef GK_GUARDS_OPERANDS_H
#define GK_GUARDS_OPERANDS_H

#include <guardkit/builder.h>

/* Refuse a null source, one of another runtime, or too many. */
GK_NODISCARD gk_status gk_sources_validate(const gk_runtime *runtime, gk_source *const *sources,
                                           size_t count, gk_error *err);
void gk_sources_keep(gk_source **kept, gk_source *const *sources, size_t count);
void gk_sources_drop(gk_source *const *kept, size_t count);

/* Into an order that means nothing, but is the same for the same sources. */
void gk_sources_sort(gk_source **sources, size_t count);

/* Refuse a null array, or too many. */
GK_NODISCARD gk_status gk_args_validate(const gk_value *args, size_t count, gk_error *err);

/* Likewise, and a predicate that is null or incomplete. */
GK_NODISCARD gk_status gk_predicate_validate(const gk_predicate *predicate, const gk_value *args,
                                             size_t count, gk_error *err);

/* gk_value_keep() for all of them, or for none. */
GK_NODISCARD gk_status gk_args_keep(gk_runtime *runtime, gk_value *kept, const gk_value *args,
                                    size_t count, gk_error *err);
void gk_args_drop(gk_runtime *runtime, const gk_value *kept, size_t count);

#endif

/* Guards for people to read. */
#ifndef GUARDKIT_GUARD_TEXT_H
#define GUARDKIT_GUARD_TEXT_H

#include <guardkit/guard.h>

GK_BEGIN_DECLS

typedef enum gk_guard_form {
    GK_GUARD_SHORT, /* One line. */
    GK_GUARD_LONG,  /* A line for each field. */
} gk_guard_form;

/* The source's name and kind, the type's name, and the export info. Free `*out` with
 * gk_runtime_free().
 *
 * Host code: the peek of weak references. */
GK_API GK_NODISCARD gk_status gk_guard_format(const gk_guard *guard, gk_guard_form form, char **out,
                                              gk_error *err);

/* Sort by the source's kind, the length of its name, its name, and the type's line, with
 * duplicate-input guards last. Ties keep their order. */
GK_API GK_NODISCARD gk_status gk_guards_sort(gk_guard **guards, size_t count, gk_error *err);

GK_END_DECLS

#endif

/* A table from names to values, in the order of insertion. */
#ifndef GK_TRACING_BINDINGS_H
#define GK_TRACING_BINDINGS_H

#include <guardkit/named_state.h>

#include "base/table.h"

typedef struct gk_binding {
    const char *name;
    gk_value value;
    gk_global_setter_fn setter; /* NULL for a module. */
    UT_hash_handle hh;
} gk_binding;

typedef struct gk_bindings {
    gk_runtime *runtime;
    gk_binding *first;
} gk_bindings;

struct gk_module_context {
    gk_bindings bindings;
};

struct gk_global_context {
    gk_bindings bindings;
};

/* NULL if there is none, or `name` is NULL. */
gk_binding *gk_bindings_find(const gk_bindings *bindings, const char *name);

GK_NODISCARD gk_status gk_bindings_put(gk_bindings *bindings, const char *name, gk_value value,
                                       gk_global_setter_fn setter, gk_error *err);

/* Overwrites `copy`, which is empty after a failure. */
GK_NODISCARD gk_status gk_bindings_copy(const gk_bindings *bindings, gk_bindings *copy,
                                        gk_error *err);

/* Take over the list at `first`, which may be NULL. The old one is released only then, because the
 * host's release may look at the table. */
void gk_bindings_replace(gk_bindings *bindings, gk_binding *first);

#endif

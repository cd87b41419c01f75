/* The layout of a set's checks, and of the builder that fills them. */
#ifndef GK_GUARDS_CHECKS_H
#define GK_GUARDS_CHECKS_H

#include "guards/prelude.h"

#include <stdatomic.h>

/* The operands that one check could not borrow from its guard: arguments, sources, then nodes. */
typedef struct gk_check_block {
    struct gk_check_block *next;
    uint32_t arg_count;
    uint32_t source_count;
    gk_value args[];
} gk_check_block;

static inline gk_source **gk_check_block_sources(gk_check_block *block) {
    return (gk_source **)(block->args + block->arg_count);
}

struct gk_checks {
    atomic_size_t references;
    gk_runtime *runtime;
    gk_check *items;
    size_t count;
    uint32_t *order;     /* The indices of the items, in the order of order.h. */
    gk_prelude *prelude; /* NULL if there is none. */
    gk_check_block *blocks;
    size_t guard_count;
    gk_guard *guards[];
};

struct gk_builder {
    gk_checks *checks;
    size_t capacity; /* Of the items. */
    const gk_guard *guard;
    void *context;
};

#endif

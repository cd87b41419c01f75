/* The log behind guard sets: a tree of changes, each linked to the one before it. A state is a
 * counted reference to a change, or NULL for the empty set. A change that more than one reference
 * can reach is immutable, so any thread may share it. */
#ifndef GK_GUARDS_CHANGE_H
#define GK_GUARDS_CHANGE_H

#include <guardkit/guard.h>

#include <stdatomic.h>

typedef struct gk_change gk_change;
struct gk_change {
    atomic_size_t references;
    size_t index;             /* How many changes come before it. */
    gk_change *parent;        /* Owned. */
    gk_guard *added;          /* Owned; NULL in a removal. */
    const gk_change *removed; /* In a removal, the ancestor that added the guard. */
};

/* With one reference, and the rest zero. */
gk_change *gk_change_allocate(const gk_runtime *runtime, gk_error *err);

/* These accept NULL. */
gk_change *gk_change_retain(gk_change *change);
void gk_change_release(const gk_runtime *runtime, gk_change *change);

/* The number of changes that lead to a state. */
static inline size_t gk_change_count(const gk_change *state) {
    return state ? state->index + 1 : 0;
}

/* A change that added a guard which only one of two states has. */
typedef struct gk_divergence {
    const gk_change *addition;
    int side; /* 1 for the first state, -1 for the second. */
} gk_divergence;

/* A new array of them, oldest first, at the cost of the changes between `a` and `b`. */
GK_NODISCARD gk_status gk_change_compare(const gk_runtime *runtime, const gk_change *a,
                                         const gk_change *b, gk_divergence **out, size_t *count,
                                         gk_error *err);

#endif

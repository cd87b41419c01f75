/* A guard set is one state of the log, laid out for iteration and look-up. */
#ifndef GK_GUARDS_GUARD_SET_H
#define GK_GUARDS_GUARD_SET_H

#include "base/hash_index.h"
#include "guards/change.h"

#include <guardkit/guard_set.h>

typedef struct gk_set_entry {
    gk_change *change;
    gk_guard *member; /* What the change added, unless a later one removed it. */
} gk_set_entry;

struct gk_guard_set {
    gk_runtime *runtime;
    /* The changes that lead to this state, of which the set owns the last. A cursor indexes them,
     * so one that starts at an earlier `length` visits what has been added since. */
    gk_set_entry *entries;
    size_t length;
    size_t capacity;
    gk_hash_index members; /* Of `entries`, by the low half of each member's digest. */
    size_t size;
    uint64_t fingerprint; /* The sum of the members' digests. */
};

/* Borrowed. */
static inline gk_change *gk_guard_set_state(const gk_guard_set *set) {
    return set->length ? set->entries[set->length - 1].change : NULL;
}

/* GK_ERR_ARGUMENT, for a call that needs a real set and was given NULL. */
gk_status gk_guard_set_refuse_null(gk_error *err);

/* Make `state` the set's. Going back to an earlier state of the set cannot fail. */
gk_status gk_guard_set_move(gk_guard_set *set, gk_change *state, gk_error *err);

#endif

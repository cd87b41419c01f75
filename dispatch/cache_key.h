/* Keys: values that tell entries apart, and how to load them safely.
 *
 * A demand is a check that a source is identical to some value. Its gate is every check that the
 * reference evaluator runs before it and that the source's load may rely on: those of its bases and
 * of their tags. A key runs the gates of some demands, and hashes the values in their place. */
#ifndef GK_DISPATCH_CACHE_KEY_H
#define GK_DISPATCH_CACHE_KEY_H

#include "base/runtime.h"
#include "guards/check.h"

/* The most steps of a key, and of one demand. A demand that needs more is left to the plan. */
enum { GK_KEY_MAX_STEPS = 256, GK_DEMAND_MAX_STEPS = 128 };

typedef struct gk_demand {
    const gk_source *source;
    /* A hash of the gate, in 64 bits. Equal hashes are taken for equal gates: a collision could
     * turn the right entry away, but could never make a wrong one hit. */
    uint64_t gate;
    uint64_t value;    /* By gk_key_hash_value(). */
    uint32_t position; /* In the order of the reference evaluator. */
    uint32_t steps;    /* No fewer than it adds to a key. */
} gk_demand;

/* The first demand on each source of `checks`. The caller frees `*out`, on failure too. */
GK_NODISCARD gk_status gk_demands_list(const gk_checks *checks, gk_demand **out, size_t *count,
                                       gk_error *err);

/* The hash of a key is the sum of these, one for each demand. */
static inline uint64_t gk_key_hash_value(const gk_source *source, gk_value value) {
    uint64_t type = (uint64_t)value.tag << 32 | value.kind;
    __extension__ unsigned __int128 product =
        (unsigned __int128)(value.as.bits ^ (uintptr_t)source) * 0x9E3779B97F4A7C15U;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + type * 0xC2B2AE3D27D4EB4FU;
}

typedef struct gk_key_step gk_key_step;

/* It borrows from the checks that it was made from. */
typedef struct gk_key {
    gk_key_step *steps;
    size_t step_count;
} gk_key;

/* `demands` are of `checks`, and their steps add up to GK_KEY_MAX_STEPS at most. */
GK_NODISCARD gk_status gk_key_init(gk_key *key, const gk_checks *checks, const gk_demand *demands,
                                   size_t count, gk_error *err);

/* GK_MISS if a gate misses or a source has no value. Host code: loads and predicates. */
gk_verdict gk_key_hash(const gk_key *key, const gk_runtime *runtime, gk_value scope, uint64_t *out);

#endif

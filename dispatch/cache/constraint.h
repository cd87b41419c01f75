/* A constraint is a check by which a cache can tell an entry from others without running its plan:
 * that a source is identical to some value, is a tensor of some shape, or is an integer in some
 * range.
 *
 * It may be safe to evaluate only after other checks have passed, which are its gate: those of the
 * source's bases and of their tags, and for a tensor the earlier ones of the source itself. */
#ifndef GK_DISPATCH_CACHE_CONSTRAINT_H
#define GK_DISPATCH_CACHE_CONSTRAINT_H

#include "base/runtime.h"
#include "dispatch/plan/linear.h"
#include "dispatch/tuning.h"
#include "guards/checks.h"
#include "guards/tensor_guards.h"
#include "sources/source.h"

#include <xxhash.h>

#define GK_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

typedef struct gk_constraint {
    const gk_source *source;
    /* A hash of the gate, and of what is read of a tensor. Equal hashes are taken for equal gates:
     * a collision could turn the right entry away, but could never make a wrong one hit. */
    uint64_t gate;
    uint64_t value;    /* What it adds to the hash of a key. */
    uint32_t position; /* In the order of the reference evaluator. */
    uint32_t steps;    /* A bound on the loads and checks that it adds to a key. */
    gk_range range;    /* Only its low end is hashed. */
    bool is_range;
} gk_constraint;

/* The first constraint on each source of `checks`. The caller frees `*out`, on failure too. */
GK_NODISCARD gk_status gk_constraints_list(const gk_checks *checks, gk_constraint **out,
                                           size_t *count, gk_error *err);

static inline const gk_check *gk_checks_at(const gk_checks *checks, size_t position) {
    return &checks->items[checks->order[position]];
}

static inline bool gk_source_is_field(const gk_source *source) {
    return gk_source_step(source)->type == &gk_source_type_field && gk_source_base(source);
}

/* What one value adds to the hash of a key, which is a sum whose high bits are well mixed. `factor`
 * is odd, and differs by source. */
static inline uint64_t gk_key_term(uint64_t bits, uint64_t factor) {
    return (bits ^ bits >> 32) * factor;
}

static inline uint64_t gk_key_factor(const gk_source *source) {
    return XXH3_64bits(&source, sizeof source) | 1;
}

static inline uint64_t gk_key_bits(gk_value value) {
    if (value.kind == GK_VALUE_TEXT && value.as.text) {
        return XXH3_64bits(value.as.text, strlen(value.as.text));
    }
    return value.as.bits + ((uint64_t)value.tag << 32 | value.kind) * GK_GOLDEN_RATIO;
}

/* Tensors. Their dtypes, devices and static sizes are hashed; the rest is left to the plan. */

static inline bool gk_check_is_tensor(const gk_check *check) {
    return check->kind == GK_CHECK_TENSOR;
}

/* Whether what is hashed for `check` lies behind the value of its source, as a tensor's sizes and
 * the characters of a `char *` field do. The source's own earlier checks are then in the gate. */
static inline bool gk_check_hashes_pointee(const gk_check *check) {
    return gk_check_is_tensor(check) ||
           (check->kind == GK_CHECK_TEXT && gk_source_is_field(check->sources[0]));
}

static inline uint64_t gk_key_bits_of_tensor(const gk_tensor_desc *desc, uint64_t dynamic_sizes) {
    uint64_t bits = (uint64_t)desc->dtype << 48 ^ (uint64_t)desc->device.type << 32 ^
                    (uint32_t)desc->device.index;
    for (size_t i = 0; i < desc->rank; i++) {
        bits = bits * GK_GOLDEN_RATIO + 1 + (dynamic_sizes >> i & 1 ? 0 : (uint64_t)desc->sizes[i]);
    }
    return bits;
}

/* A bit for each dimension that the check of a tensor lets have any size. */
uint64_t gk_check_dynamic_sizes(const gk_check *check);

#endif

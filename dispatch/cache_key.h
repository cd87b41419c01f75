/* Keys: values that tell entries apart, and how to load them safely.
 *
 * A demand is a check that a source is identical to some value, or is a tensor of some shape. Its
 * gate is every check that the reference evaluator runs before it and that it may rely on: those of
 * the source's bases and of their tags, and for a tensor those of the source itself. A key runs the
 * gates of some demands, and hashes the values in their place. */
#ifndef GK_DISPATCH_CACHE_KEY_H
#define GK_DISPATCH_CACHE_KEY_H

#include "base/runtime.h"
#include "guards/check.h"
#include "sources/field.h"

/* The most steps of a key, and of one demand. A demand that needs more is left to the plan. */
enum { GK_KEY_MAX_STEPS = 256, GK_DEMAND_MAX_STEPS = 128 };

typedef struct gk_demand {
    const gk_source *source;
    /* A hash of the gate, and of what is read of a tensor. Equal hashes are taken for equal gates:
     * a collision could turn the right entry away, but could never make a wrong one hit. */
    uint64_t gate;
    uint64_t value;    /* What it adds to the hash of a key. */
    uint32_t position; /* In the order of the reference evaluator. */
    uint32_t steps;    /* No fewer than it adds to a key. */
} gk_demand;

/* The first demand on each source of `checks`. The caller frees `*out`, on failure too. */
GK_NODISCARD gk_status gk_demands_list(const gk_checks *checks, gk_demand **out, size_t *count,
                                       gk_error *err);

typedef struct gk_key_step gk_key_step;

/* A demand on plain C data, which is read once every gate has passed. */
typedef struct gk_key_field {
    size_t offset;
    uint64_t factor;
    gk_field_type type;
    uint16_t base; /* A slot. */
    bool is_word;
} gk_key_field;

/* It borrows from the checks that it was made from. */
typedef struct gk_key {
    gk_key_step *steps;
    size_t step_count;
    gk_key_field *fields;
    size_t field_count;
} gk_key;

/* `demands` are of `checks`, and their steps add up to GK_KEY_MAX_STEPS at most. The caller clears
 * `key`, on failure too. */
GK_NODISCARD gk_status gk_key_init(gk_key *key, const gk_checks *checks, const gk_demand *demands,
                                   size_t count, gk_error *err);

void gk_key_clear(const gk_runtime *runtime, gk_key *key);

/* The high bits of a sum of these are well mixed. `factor` is odd, and differs by source. */
static inline uint64_t gk_key_term(uint64_t bits, uint64_t factor) {
    return (bits ^ bits >> 32) * factor;
}

static inline gk_verdict gk_key_hash_fields(const gk_key *key, const gk_value *slots,
                                            uint64_t *hash) {
    const gk_key_field *field = key->fields;
    for (const gk_key_field *end = field + key->field_count; field < end;) {
        uint32_t slot = field->base;
        if (!gk_field_has_base(slots[slot])) {
            return GK_MISS;
        }
        const char *base = slots[slot].as.pointer;
        do {
            uint64_t bits = 0;
            if (__builtin_expect(field->is_word, true)) {
                memcpy(&bits, base + field->offset, sizeof bits);
            } else {
                bits = gk_field_read(base + field->offset, field->type).as.bits;
            }
            *hash += gk_key_term(bits, field->factor);
        } while (++field < end && field->base == slot);
    }
    return GK_PASS;
}

gk_verdict gk_key_hash_steps(const gk_key *key, const gk_runtime *runtime, gk_value scope,
                             uint64_t *out);

/* GK_MISS if a gate misses or a source has no value. Host code: loads and predicates. */
static inline gk_verdict gk_key_hash(const gk_key *key, const gk_runtime *runtime, gk_value scope,
                                     uint64_t *out) {
    uint64_t hash = 0;
    if (key->step_count) {
        return gk_key_hash_steps(key, runtime, scope, out);
    }
    gk_verdict verdict = gk_key_hash_fields(key, &scope, &hash);
    *out = hash;
    return verdict;
}

#endif

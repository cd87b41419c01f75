/* A key is a small program that a group of entries shares. It runs the gates of their constraints,
 * loads the constrained sources, and hashes the values. The hash names the entries that could pass.
 */
#ifndef GK_DISPATCH_CACHE_KEY_H
#define GK_DISPATCH_CACHE_KEY_H

#include "dispatch/cache/constraint.h"
#include "sources/field.h"

/* One constrained source of a key. If the constraints are ranges, `lows` has the low ends of all
 * the entries' ranges, ascending. These do not overlap, so a value is hashed as the greatest low
 * end that is not above it. */
typedef struct gk_column {
    gk_constraint constraint;
    int32_t *lows;
    size_t low_count;
} gk_column;

typedef struct gk_key_step gk_key_step;

/* A constraint on plain C data, which is read once every gate has passed. */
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

/* The constraints are of `checks`, and their steps add up to GK_KEY_MAX_STEPS at most. The caller
 * clears `key`, on failure too. */
GK_NODISCARD gk_status gk_key_init(gk_key *key, const gk_checks *checks, const gk_column *columns,
                                   size_t count, gk_error *err);

void gk_key_clear(const gk_runtime *runtime, gk_key *key);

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

/* GK_MISS if a gate misses or a source has no value, and GK_FAILED if the key cannot tell.
 * Host code: loads and predicates. */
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

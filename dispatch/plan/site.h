/* Sites: the loads at which witnesses are kept, and when it pays to record another.
 *
 * Any load that the plan reaches can be a site. A site earns credit by hits and spends it on
 * recordings. While it has none, the plan goes on into its subtree, where smaller sites take over;
 * so witnesses settle on the largest parts that are stable.
 *
 * Only the check that owns the plan touches any of this. Nothing here decides a verdict.
 */
#ifndef GK_DISPATCH_PLAN_SITE_H
#define GK_DISPATCH_PLAN_SITE_H

#include "base/hash_index.h"
#include "dispatch/plan/program.h"
#include "dispatch/witness/witness.h"

typedef struct gk_site {
    gk_witness *latest;    /* The last to be found or recorded, or NULL. */
    gk_witness *settled;   /* `latest`, while its hits have nothing more to earn; else NULL. */
    gk_prefetch_hint next; /* `latest->next`: in a rotation, the one that will be wanted. */
    gk_witness **table;    /* Open addressing, at most half full. */
    uint32_t capacity;
    uint32_t count;
    uint32_t clock;    /* Counts arrivals. */
    uint32_t last_hit; /* By that clock. */
    uint32_t credit;
    uint32_t next_sleep;
    bool is_large;
} gk_site;

/* What has been learnt about an op. */
typedef struct gk_op_profile {
    gk_site *site;
    uint32_t sleep; /* Arrivals to pass over before the load is tried as a site again. */
    uint8_t breaks; /* Times that it broke a young witness. */
} gk_op_profile;

typedef struct gk_sites {
    const gk_runtime *runtime;
    gk_watches *watches;
    const gk_program *program;
    gk_op_profile *profiles; /* One for each op. */
    uint64_t *last_value;    /* Of each load, in the last recording that covered it. */
} gk_sites;

GK_NODISCARD gk_status gk_sites_init(gk_sites *sites, const gk_runtime *runtime,
                                     gk_watches *watches, const gk_program *program, gk_error *err);
void gk_sites_clear(gk_sites *sites);

/* The witness for `key`, whether or not it holds; or NULL. */
static inline gk_witness *gk_site_find(const gk_site *site, gk_value key) {
    if (site->latest && gk_value_identical(site->latest->key, key)) {
        return site->latest;
    }
    for (size_t at = gk_hash_pair(key.as.bits, 0); site->count; at++) {
        gk_witness *witness = site->table[at & (site->capacity - 1)];
        if (!witness || gk_value_identical(witness->key, key)) {
            return witness;
        }
    }
    return NULL;
}

void gk_site_reward(gk_site *site, gk_witness *witness);

static inline void gk_site_count_hit(gk_site *site, gk_witness *witness) {
    if (site->settled != witness) {
        gk_site_reward(site, witness);
    }
}

/* No witness held at `load`. Returns whether one should be recorded if the check passes. */
bool gk_sites_count_miss(gk_sites *sites, uint32_t load);

/* Record a witness at `load`, whose subtree has just passed for `value`. Host code: proofs. */
void gk_sites_record(gk_sites *sites, uint32_t load, gk_value value);

/* Drop the witnesses at `load`, which a witness above it now covers. */
void gk_sites_flush(gk_sites *sites, uint32_t load);

/* Keep no more witnesses at `load`, whose subtree is small and keeps changing. Its addresses may
 * well come back, but looking for their witnesses would take longer than its ops. */
void gk_sites_retire(gk_sites *sites, uint32_t load);

#endif

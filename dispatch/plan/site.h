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

/* The slot of `table` that has the witness for `key`, or the free one where it would go. */
static inline gk_witness **gk_site_slot(const gk_site *site, gk_value key) {
    for (size_t at = gk_hash_pair(key.as.bits, 0);; at++) {
        gk_witness **slot = &site->table[at & (site->capacity - 1)];
        if (!*slot || gk_value_identical((*slot)->key, key)) {
            return slot;
        }
    }
}

/* The witness for `key`, whether or not it holds; or NULL. */
static inline gk_witness *gk_site_find(const gk_site *site, gk_value key) {
    if (site->latest && gk_value_identical(site->latest->key, key)) {
        return site->latest;
    }
    return site->count ? *gk_site_slot(site, key) : NULL;
}

void gk_site_reward(gk_site *site, gk_witness *witness);

static inline void gk_site_count_hit(gk_site *site, gk_witness *witness) {
    if (site->settled != witness) {
        gk_site_reward(site, witness);
    }
}

/* No witness held at `load`. Returns whether one should be recorded if the check passes. */
bool gk_sites_count_miss(gk_sites *sites, uint32_t load);

/* The site at `load`, which is made on the first call. NULL if memory ran out. */
gk_site *gk_sites_open(gk_sites *sites, uint32_t load);

/* Take over `witness`, in place of any that `site` has for the same key. */
void gk_sites_insert(gk_sites *sites, gk_site *site, gk_witness *witness);

/* Drop the witnesses of the site at `load`, and pass it over for a while: it does not pay. */
void gk_sites_put_to_sleep(gk_sites *sites, uint32_t load);

/* Drop the witnesses at `load`, which a witness above it now covers. */
void gk_sites_flush(gk_sites *sites, uint32_t load);

/* Keep no more witnesses at `load`, whose subtree is small and keeps changing. Its addresses may
 * well come back, but looking for their witnesses would take longer than its ops. */
void gk_sites_retire(gk_sites *sites, uint32_t load);

#endif

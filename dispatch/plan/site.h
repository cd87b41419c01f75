/* Sites: the loads at which witnesses are kept, and when it pays to record another.
 *
 * Any load with ops below it can be a site, and keeps a witness for each value that it gives. A
 * site earns credit by hits and spends it on recordings. Where no witness holds, the plan goes on
 * into the subtree, whose loads are sites too; so witnesses end up on the largest parts that are
 * stable. tuning.h has the numbers.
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
    gk_witness *settled;   /* `latest`, once it is mature and credit is ample; else NULL. */
    gk_prefetch_hint next; /* `latest->next`: where values take turns, the witness to come. */
    /* Open addressing, at most half full. It is no gk_hash_index, which would put one more cache
     * line between a cold check and its witness. */
    gk_witness **table;
    uint32_t capacity;
    uint32_t count;
    uint32_t clock;    /* Counts visits. */
    uint32_t last_hit; /* By that clock. */
    uint32_t credit;
    uint32_t next_sleep;
    bool is_large;
} gk_site;

/* What the checks so far have shown of one op. */
typedef struct gk_op_profile {
    gk_site *site;
    uint32_t sleep; /* Visits to pass over before the load is tried as a site again. */
    uint8_t breaks; /* Young witnesses that it broke. GK_MAX_BREAKS excludes it from all. */
    /* Of a load, a hash of its value in the last recording that covered it. A collision only gives
     * a subtree a site of its own. */
    uint16_t last_value;
} gk_op_profile;

typedef struct gk_sites {
    const gk_runtime *runtime;
    gk_watches *watches;
    const gk_program *program;
    gk_op_profile *profiles; /* One for each op. */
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

/* Count a hit of `witness`, and make it the latest. */
void gk_site_reward(gk_site *site, gk_witness *witness);

/* A settled witness has nothing left to earn, so its hits write nothing. */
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

/* Never keep a witness at `load` again. For a small subtree that keeps changing, where finding a
 * witness would take longer than running the ops. */
void gk_sites_retire(gk_sites *sites, uint32_t load);

#endif

#include "dispatch/plan/site.h"

static uint32_t first_credit(const gk_site *site) {
    return (site->is_large ? GK_LARGE_SITE_RECORDINGS : GK_SMALL_SITE_RECORDINGS) *
           GK_RECORDING_COST;
}

static uint32_t patience(const gk_site *site) {
    return site->is_large ? GK_LARGE_SITE_PATIENCE : GK_SMALL_SITE_PATIENCE;
}

gk_status gk_sites_init(gk_sites *sites, const gk_runtime *runtime, gk_watches *watches,
                        const gk_program *program, gk_error *err) {
    *sites = (gk_sites){runtime, watches, program, NULL};
    sites->profiles = gk_allocate(runtime, program->op_count, sizeof *sites->profiles, err);
    return sites->profiles ? GK_OK : GK_ERR_NO_MEMORY;
}

void gk_sites_flush(gk_sites *sites, uint32_t load) {
    gk_site *site = sites->profiles[load].site;
    if (!site) {
        return;
    }
    for (uint32_t i = 0; i < site->capacity; i++) {
        gk_witness_destroy(sites->runtime, site->table[i]);
    }
    gk_free(sites->runtime, site->table);
    site->table = NULL;
    site->latest = site->settled = NULL;
    site->capacity = site->count = 0;
}

void gk_sites_retire(gk_sites *sites, uint32_t load) {
    gk_sites_flush(sites, load);
    sites->profiles[load].sleep = UINT32_MAX;
}

void gk_sites_clear(gk_sites *sites) {
    for (uint32_t i = 0; sites->profiles && i < sites->program->op_count; i++) {
        gk_sites_flush(sites, i);
        gk_free(sites->runtime, sites->profiles[i].site);
    }
    gk_free(sites->runtime, sites->profiles);
}

void gk_site_reward(gk_site *site, gk_witness *witness) {
    /* One entry may serve the layers of a model in turn, more of them than a new site can afford to
     * record. The sign is a witness whose first hit comes only after that many other visits. It
     * earns a bonus, which pays for recording more of the layers. */
    bool rotates = witness->hits == 0 && site->is_large &&
                   site->clock - witness->last_use >= first_credit(site) / GK_RECORDING_COST;
    site->credit += rotates ? GK_ROTATION_BONUS : site->credit < GK_AMPLE_CREDIT;
    site->last_hit = witness->last_use = ++site->clock;
    if (site->latest) {
        site->latest->next = gk_witness_hint(witness);
    }
    site->next = witness->next;
    site->latest = witness;
    witness->hits += witness->hits < GK_MATURE_HITS;
    site->settled =
        witness->hits == GK_MATURE_HITS && site->credit >= GK_AMPLE_CREDIT ? witness : NULL;
}

void gk_sites_put_to_sleep(gk_sites *sites, uint32_t load) {
    gk_site *site = sites->profiles[load].site;
    gk_sites_flush(sites, load);
    sites->profiles[load].sleep = site->next_sleep;
    site->next_sleep *= site->next_sleep < GK_LONGEST_SLEEP ? 2 : 1;
    site->credit = first_credit(site);
    site->last_hit = site->clock;
}

bool gk_sites_count_miss(gk_sites *sites, uint32_t load) {
    gk_op_profile *profile = &sites->profiles[load];
    gk_site *site = profile->site;
    if (!site) {
        return true;
    }
    site->clock++;
    site->settled = NULL;
    if (site->credit >= GK_RECORDING_COST) {
        return true;
    }
    if (!site->is_large || site->clock - site->last_hit > patience(site)) {
        gk_sites_put_to_sleep(sites, load);
    }
    return false;
}

static bool is_obsolete(const gk_site *site, const gk_witness *witness) {
    return gk_evidence_is_stale(witness->evidence) ||
           site->clock - witness->last_use > patience(site);
}

/* Move the witnesses that may still be of use to a table with room for as many again. */
static bool sweep(gk_sites *sites, gk_site *site) {
    uint32_t capacity = 4;
    for (uint32_t i = 0, kept = 0; i < site->capacity; i++) {
        kept += site->table[i] && !is_obsolete(site, site->table[i]);
        capacity *= kept * 4 > capacity ? 2 : 1;
    }
    gk_site old = *site;
    gk_witness **table = gk_allocate(sites->runtime, capacity, sizeof(void *), NULL);
    if (!table) {
        return false;
    }
    site->table = table;
    site->capacity = capacity;
    site->count = 0;
    site->latest = NULL;
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.table[i] && !is_obsolete(site, old.table[i])) {
            *gk_site_slot(site, old.table[i]->key) = old.table[i];
            site->count++;
        } else {
            gk_witness_destroy(sites->runtime, old.table[i]);
        }
    }
    gk_free(sites->runtime, old.table);
    return true;
}

void gk_sites_insert(gk_sites *sites, gk_site *site, gk_witness *witness) {
    if (!gk_site_find(site, witness->key) && site->count * 2 >= site->capacity &&
        !sweep(sites, site)) {
        gk_witness_destroy(sites->runtime, witness);
        return;
    }
    gk_witness **place = gk_site_slot(site, witness->key);
    gk_witness *replaced = *place;
    site->count += !replaced;
    site->latest = *place = witness;
    witness->last_use = site->clock;
    gk_witness_destroy(sites->runtime, replaced);
}

gk_site *gk_sites_open(gk_sites *sites, uint32_t load) {
    gk_op_profile *profile = &sites->profiles[load];
    if (!profile->site && (profile->site = gk_allocate(sites->runtime, 1, sizeof(gk_site), NULL))) {
        profile->site->is_large = sites->program->ops[load].end - load >= GK_LARGE_SUBTREE;
        profile->site->credit = first_credit(profile->site);
        profile->site->next_sleep = GK_FIRST_SLEEP;
    }
    return profile->site;
}

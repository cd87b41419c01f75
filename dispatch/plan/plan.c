/* Chooses the evaluators for a check. The program is shared by all threads; the witnesses, the
 * probes and the plan's own scratch belong to whichever check has set `busy`. */
#include "dispatch/plan/plan.h"

#include "base/callback.h"
#include "dispatch/plan/printer.h"
#include "dispatch/plan/probe.h"
#include "dispatch/plan/record.h"
#include "dispatch/plan/verifier.h"
#include "guards/prelude.h"

#include <assert.h>
#include <stdalign.h>

enum { STACK_SCRATCH = 4096, NAME_SIZE = 512 };

struct gk_plan {
    /* A witness that every thread tries first, without taking `busy`; or NULL. One is published
     * once it has settled, if it answers for the whole program with words alone. */
    _Atomic(const gk_witness *) published;
    atomic_bool busy;
    bool is_serialized; /* The host's lock is held whenever `busy` is touched. */
    bool ignores_scope; /* `whole` is the site of a constant, and so serves every scope. */
    gk_tier tier;
    gk_site *whole;            /* The site that the whole program lies under, once there is one. */
    const gk_prelude *prelude; /* Runs before anything else; usually NULL. */
    uint32_t checks_until_trail;
    gk_run run;
    gk_program program;
    gk_sites sites;
    gk_probes probes;
    gk_trail trail; /* Of a check that passes. */
    gk_checks *checks;
    const gk_runtime *runtime;
    void *scratch;
    size_t published_count;
    /* Another thread may still be reading one of these, so they last as long as the plan. */
    gk_witness *ever_published[GK_MAX_PUBLISHED_WITNESSES];
};

static bool uses_witnesses(const gk_plan *plan) {
    return plan->tier == GK_TIER_WITNESS || plan->tier == GK_TIER_VERIFY;
}

static gk_status prepare(gk_plan *plan, gk_watches *watches, gk_error *err) {
    bool witnessed = uses_witnesses(plan);
    gk_status status = gk_program_init(&plan->program, plan->checks, err);
    assert(status != GK_OK || !gk_program_fault(&plan->program));
    if (status == GK_OK && witnessed) {
        status = gk_sites_init(&plan->sites, plan->runtime, watches, &plan->program, err);
    }
    if (status != GK_OK) {
        return status;
    }
    plan->scratch =
        gk_allocate(plan->runtime, 1, gk_run_scratch_size(&plan->program, witnessed), err);
    if (!plan->scratch) {
        return GK_ERR_NO_MEMORY;
    }
    const gk_watches_options *host = watches ? gk_watches_get_options(watches) : NULL;
    plan->is_serialized = host && host->serialized;
    gk_run_init(&plan->run, plan->runtime, &plan->program, host ? host->effects : NULL, witnessed,
                plan->scratch);
    return GK_OK;
}

gk_status gk_plan_create(gk_checks *checks, const gk_plan_options *options, gk_plan **out,
                         gk_error *err) {
    gk_plan_options chosen;
    gk_status status = gk_read_sized(&chosen, sizeof chosen, options, "gk_plan_options", err);
    if (status != GK_OK) {
        return status;
    }
    if (!checks) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a plan needs checks");
    }
    if ((unsigned)chosen.tier > GK_TIER_VERIFY_PLAN) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%d is not a tier", (int)chosen.tier);
    }
    gk_plan *plan = gk_allocate(gk_checks_runtime(checks), 1, sizeof *plan, err);
    if (!plan) {
        return GK_ERR_NO_MEMORY;
    }
    plan->tier = chosen.tier;
    plan->runtime = gk_checks_runtime(checks);
    plan->checks = gk_checks_retain(checks);
    plan->prelude = gk_checks_prelude(checks);
    status = prepare(plan, chosen.watches, err);
    if (status != GK_OK) {
        gk_plan_destroy(plan);
        return status;
    }
    *out = plan;
    return GK_OK;
}

void gk_plan_destroy(gk_plan *plan) {
    if (!plan) {
        return;
    }
    if (plan->sites.program) {
        gk_sites_clear(&plan->sites);
    }
    for (size_t i = 0; i < plan->published_count; i++) {
        plan->ever_published[i]->is_published = false;
        gk_witness_destroy(plan->runtime, plan->ever_published[i]);
    }
    gk_program_clear(plan->runtime, &plan->program);
    gk_free(plan->runtime, plan->scratch);
    gk_checks_release(plan->checks);
    gk_free(plan->runtime, plan);
}

gk_checks *gk_plan_checks(const gk_plan *plan) {
    return plan->checks;
}

gk_status gk_plan_format(const gk_plan *plan, char **out, gk_error *err) {
    return gk_program_format(&plan->program, plan->checks, plan->sites.profiles, out, err);
}

size_t gk_plan_list_words(const gk_plan *plan, const void **addresses, size_t capacity) {
    size_t count = 0;
    for (uint32_t i = 0; plan->sites.profiles && i < plan->program.op_count; i++) {
        const gk_site *site = plan->sites.profiles[i].site;
        for (uint32_t j = 0; site && site->latest && j < site->latest->words.count; j++, count++) {
            if (count < capacity) {
                addresses[count] = site->latest->words.items[j].address;
            }
        }
    }
    return count;
}

const gk_witness *gk_plan_published_witness(const gk_plan *plan) {
    return atomic_load_explicit(&plan->published, memory_order_acquire);
}

static inline gk_verdict run_program(gk_run *run, gk_error *err) {
    gk_verdict verdict = gk_run_ops(run, 0, run->program->op_count, err);
    if (verdict == GK_PASS && run->program->relation_count) {
        verdict = gk_run_relations(run, 0, run->program->relation_count, err);
    }
    return verdict;
}

static const gk_guard *failed_guard(const gk_run *run) {
    const gk_program *program = run->program;
    return run->failed < program->op_count
               ? program->origins[run->failed].guard
               : program->relations[run->failed - program->op_count].check->guard;
}

/* `guard` is where a check stopped, if it did not pass. */
static inline gk_verdict conclude(gk_verdict verdict, const gk_guard *guard, gk_outcome *outcome,
                                  gk_error *err) {
    outcome->failed = verdict == GK_MISS ? guard : NULL;
    if (verdict == GK_FAILED) {
        gk_guard_describe_failure(guard, err);
    }
    return verdict;
}

__attribute__((noinline)) static gk_verdict run_prelude(const gk_plan *plan, gk_value scope,
                                                        gk_outcome *outcome, gk_error *err) {
    const gk_guard *guard = NULL;
    gk_verdict verdict = gk_prelude_run(plan->prelude, scope, &guard, err);
    return conclude(verdict, guard, outcome, err);
}

/* The plan alone, with no state that another check could be using. */
__attribute__((noinline)) static gk_verdict check_apart(const gk_plan *plan, gk_value scope,
                                                        gk_outcome *outcome, gk_error *err) {
    gk_verdict verdict = plan->prelude ? run_prelude(plan, scope, outcome, err) : GK_PASS;
    if (verdict != GK_PASS) {
        return verdict;
    }
    alignas(max_align_t) char local[STACK_SCRATCH];
    size_t size = gk_run_scratch_size(&plan->program, false);
    void *scratch = size <= sizeof local ? local : gk_allocate(plan->runtime, 1, size, err);
    if (!scratch) {
        return GK_FAILED;
    }
    gk_run run;
    gk_run_init(&run, plan->runtime, &plan->program, NULL, false, scratch);
    run.slots[0] = scope;
    verdict = run_program(&run, err);
    conclude(verdict, verdict == GK_PASS ? NULL : failed_guard(&run), outcome, err);
    gk_run_release(&run);
    if (scratch != local) {
        gk_free(plan->runtime, scratch);
    }
    return verdict;
}

static bool is_constant(const gk_op *op) {
    return op->code == GK_OP_LOAD && op->as.step.type == &gk_source_type_constant;
}

static bool is_one_tree(const gk_program *program) {
    const gk_op *root = &program->ops[0];
    return (root->code == GK_OP_SCOPE || is_constant(root)) && root->end == program->op_count &&
           !program->relation_count;
}

/* Whether one witness answers for the whole program, so that no op need run. */
static bool holds_outright(gk_plan *plan, gk_value scope) {
    gk_witness *witness = plan->whole->latest;
    if (!witness || witness->rest.residual_count ||
        !(gk_value_identical(witness->key, scope) || plan->ignores_scope) ||
        !gk_witness_holds(witness)) {
        return false;
    }
    gk_site_count_hit(plan->whole, witness);
    if (plan->whole->settled && plan->tier == GK_TIER_WITNESS && !witness->is_published &&
        !witness->evidence->subscriptions && !witness->evidence->held &&
        plan->published_count < GK_MAX_PUBLISHED_WITNESSES) {
        witness->is_published = true;
        plan->ever_published[plan->published_count++] = witness;
    }
    if (witness->is_published) {
        atomic_store_explicit(&plan->published, witness, memory_order_release);
    }
    return true;
}

/* Lay the trail again from time to time, and soon after the witnesses have changed. */
static inline void maintain_trail(gk_plan *plan) {
    if (plan->run.request_count && plan->checks_until_trail > GK_TRAIL_DELAY) {
        plan->checks_until_trail = GK_TRAIL_DELAY;
    } else if (plan->checks_until_trail-- == 0) {
        plan->checks_until_trail = GK_TRAIL_PERIOD;
        gk_trail_follow_run(&plan->trail, &plan->run, &plan->sites);
    }
}

__attribute__((noinline)) static gk_verdict run_witnessed(gk_plan *plan, gk_outcome *outcome,
                                                          gk_error *err) {
    gk_run *run = &plan->run;
    gk_trail_prefetch(&plan->trail);
    run->sites = &plan->sites;
    gk_verdict verdict = run_program(run, err);
    run->sites = NULL;
    outcome->witnesses_broken = run->broken_count;
    /* If a callback broke a witness that the run had used, run again without witnesses. That goes
     * for a miss too: a relation may have compared a new object with a freed one at the same
     * address. */
    if (verdict != GK_FAILED && !gk_run_confirm(run)) {
        outcome->witnesses_broken++;
        gk_run_release(run);
        return run_program(run, err);
    }
    outcome->witnesses_held = run->use_count;
    if (verdict == GK_PASS) {
        maintain_trail(plan);
    }
    for (uint32_t i = 0; verdict == GK_PASS && i < run->request_count; i++) {
        gk_record_witness(&plan->sites, run->requests[i].load, run->requests[i].value);
    }
    if (run->request_count && !plan->prelude && is_one_tree(&plan->program)) {
        plan->whole = plan->sites.profiles[0].site;
        plan->ignores_scope = is_constant(&plan->program.ops[0]);
    }
    return verdict;
}

__attribute__((always_inline)) static inline gk_verdict
check_as_owner(gk_plan *plan, gk_value scope, gk_outcome *outcome, gk_error *err) {
    gk_run *run = &plan->run;
    gk_verdict verdict = plan->prelude ? run_prelude(plan, scope, outcome, err) : GK_PASS;
    if (verdict != GK_PASS) {
        return verdict;
    }
    verdict = GK_MISS;
    run->slots[0] = scope;
    if (!plan->probes.count || !gk_probes_miss(&plan->probes, run)) {
        verdict = uses_witnesses(plan) ? run_witnessed(plan, outcome, err) : run_program(run, err);
        if (verdict == GK_MISS) {
            gk_probes_aim(&plan->probes, run);
        }
        gk_run_release(run);
    }
    return conclude(verdict, verdict == GK_PASS ? NULL : failed_guard(run), outcome, err);
}

static inline bool take_ownership(gk_plan *plan) {
    if (atomic_load_explicit(&plan->busy, memory_order_relaxed)) {
        return false;
    }
    if (plan->is_serialized) {
        atomic_store_explicit(&plan->busy, true, memory_order_relaxed);
        return true;
    }
    return !atomic_exchange_explicit(&plan->busy, true, memory_order_acquire);
}

static inline gk_verdict check_quickly(gk_plan *plan, gk_value scope, gk_outcome *outcome,
                                       gk_error *err) {
    if (!take_ownership(plan)) {
        return check_apart(plan, scope, outcome, err);
    }
    gk_verdict verdict = GK_PASS;
    if (plan->whole && holds_outright(plan, scope)) {
        outcome->witnesses_held = 1;
    } else {
        verdict = check_as_owner(plan, scope, outcome, err);
    }
    atomic_store_explicit(&plan->busy, false, memory_order_release);
    return verdict;
}

static const char *spell(gk_verdict verdict) {
    return verdict == GK_PASS ? "passes" : "misses";
}

__attribute__((noinline)) static gk_verdict verify(gk_plan *plan, gk_value scope,
                                                   gk_outcome *outcome, gk_error *err) {
    gk_outcome apart = {0};
    const gk_guard *failed = NULL;
    gk_verdict witness = check_quickly(plan, scope, outcome, err);
    gk_verdict alone = witness == GK_FAILED ? GK_FAILED : check_apart(plan, scope, &apart, err);
    gk_verdict reference =
        alone == GK_FAILED ? GK_FAILED : gk_checks_evaluate(plan->checks, scope, &failed, err);
    if (reference == GK_FAILED || (witness == reference && alone == reference)) {
        return reference;
    }
    if (reference == GK_PASS) {
        failed = alone == GK_MISS ? apart.failed : outcome->failed;
    }
    char name[NAME_SIZE];
    gk_source_name(gk_guard_source(failed), name, sizeof name);
    gk_error_set(err, GK_ERR_DISAGREEMENT,
                 "the evaluators disagree on the guard %s of %s: the witness %s, the plan %s and "
                 "the reference %s",
                 gk_guard_get_type(failed)->name, name, spell(witness), spell(alone),
                 spell(reference));
    return GK_FAILED;
}

/* The uncommon ways: a tier that verifies, or an error that still holds an earlier failure and so
 * cannot be lent to callbacks. */
__attribute__((noinline)) static gk_verdict check_uncommon(gk_plan *plan, gk_value scope,
                                                           gk_outcome *outcome, gk_error *err) {
    gk_error spare;
    gk_error *lent = gk_error_lend(err, &spare);
    gk_verdict verdict = plan->tier == GK_TIER_VERIFY || plan->tier == GK_TIER_VERIFY_PLAN
                             ? verify(plan, scope, outcome, lent)
                             : check_quickly(plan, scope, outcome, lent);
    gk_error_take_back(err, lent, verdict == GK_FAILED);
    return verdict;
}

/* Out of line, so that the hit of a published witness saves no more registers than it uses. */
__attribute__((noinline)) static gk_verdict check_by_tier(gk_plan *plan, gk_value scope,
                                                          gk_outcome *outcome, gk_error *err) {
    gk_outcome unwanted;
    outcome = outcome ? outcome : &unwanted;
    *outcome = (gk_outcome){0};
    if (plan->tier == GK_TIER_REFERENCE) {
        return gk_checks_evaluate(plan->checks, scope, &outcome->failed, err);
    }
    if (plan->tier > GK_TIER_PLAN || (err && err->status != GK_OK)) {
        return check_uncommon(plan, scope, outcome, err);
    }
    return check_quickly(plan, scope, outcome, err);
}

gk_verdict gk_plan_check(gk_plan *plan, gk_value scope, gk_outcome *outcome, gk_error *err) {
    const gk_witness *published = gk_plan_published_witness(plan); /* It has words only. */
    if (!published || !gk_value_identical(published->key, scope) ||
        !gk_words_hold(&published->words)) {
        return check_by_tier(plan, scope, outcome, err);
    }
    if (outcome) {
        *outcome = (gk_outcome){.witnesses_held = 1};
    }
    return GK_PASS;
}

/* A run is one pass of a program over a scope: the interpreter of the ops, and its registers. */
#ifndef GK_DISPATCH_PLAN_RUN_H
#define GK_DISPATCH_PLAN_RUN_H

#include "dispatch/plan/site.h"

#include <guardkit/plan.h>

/* A witness that a run relies on, and where the run is among its residuals. */
typedef struct gk_witness_use {
    const gk_witness *witness;
    uint64_t effects; /* The host's count of effects when it was found to hold. */
    uint32_t next_residual;
    uint32_t outer; /* The index plus one of the use whose residual contains this one, or zero. */
    uint32_t load;
    uint32_t resume_end; /* The end of the range of ops that the run was in. */
} gk_witness_use;

/* A site at which to record once the run has passed. */
typedef struct gk_record_request {
    gk_value value;
    uint32_t load;
} gk_record_request;

/* Every value that a run loads stays referenced until gk_run_release(), so that no address is
 * reused and nothing that host code does can free a value in a slot. */
typedef struct gk_run {
    const gk_program *program;
    const gk_runtime *runtime;
    gk_sites *sites;         /* NULL to use no witnesses. */
    const uint64_t *effects; /* See gk_watches_options. */
    uint64_t callbacks;      /* Stands in for the effects of a host that does not count them. */
    gk_value *slots;
    gk_value *owned;    /* The references to release. */
    gk_value *operands; /* Of the relation at hand. */
    gk_hash_slot *seen; /* Scratch for a test of distinctness. */
    uint64_t *distinct; /* For each relation, its operands' bits when they were last distinct. */
    gk_witness_use *uses;
    gk_record_request *requests;
    bool *is_covered; /* For each relation, whether a witness in use covers it. */
    bool has_covered; /* Whether any of those is set. */
    uint32_t owned_count;
    uint32_t use_count;
    uint32_t request_count;
    uint32_t broken_count;
    uint32_t failed; /* After a miss: an op, or the count of ops plus a relation's index. */
} gk_run;

/* The bytes that gk_run_init() needs, with witnesses or without. */
size_t gk_run_scratch_size(const gk_program *program, bool witnessed);

/* `run` stays in place from then on, and may be used many times. `effects` may be NULL. */
void gk_run_init(gk_run *run, const gk_runtime *runtime, const gk_program *program,
                 const uint64_t *effects, bool witnessed, void *scratch);

/* Run the ops from `begin` to `end`, which are whole subtrees and checks, or a load's gate. */
gk_verdict gk_run_ops(gk_run *run, uint32_t begin, uint32_t end, gk_error *err);

gk_verdict gk_run_relations(gk_run *run, uint32_t begin, uint32_t end, gk_error *err);

/* Whether the witnesses still hold after the host code that has run since they were compared. */
bool gk_run_confirm(const gk_run *run);

/* Release the values, and forget the witnesses and the requests. */
static inline void gk_run_release(gk_run *run) {
    while (run->owned_count) {
        gk_value_release(run->runtime, run->owned[--run->owned_count]);
    }
    if (run->has_covered) {
        memset(run->is_covered, 0, run->program->relation_count * sizeof *run->is_covered);
        run->has_covered = false;
    }
    run->use_count = run->request_count = run->broken_count = 0;
}

#endif

/* A recording does not reuse what the plan has just loaded, which user code may have changed since.
 * Each op is proved afresh, or becomes a residual: an op that the plan runs on every check. */
#include "dispatch/plan/record.h"

#include "dispatch/plan/cover.h"
#include "dispatch/plan/verifier.h"
#include "dispatch/witness/recorder.h"
#include "sources/field.h"

#include <assert.h>

typedef struct replay_slot {
    gk_value value;
    uint32_t owner; /* The load that keeps it alive: the nearest of an object, or the root. */
} replay_slot;

typedef struct replay {
    gk_sites *sites;
    gk_recorder recorder;
    replay_slot *slots;
    uint32_t root;        /* The site's load. */
    uint32_t proved;      /* A count of ops. */
    uint32_t blamed_end;  /* The ops before this are not at fault: a load above them changed. */
    uint32_t ungated_end; /* The ops before this may rely on a check that is a residual. */
    bool seeks_shared;    /* The root is a new value, which may share a subtree with the last. */
    bool has_split;       /* Such a subtree was excluded, to get a site of its own. */
    bool must_restart;    /* An op was excluded after its proof had noted something. */
} replay;

static bool prove_field(gk_recorder *recorder, const gk_step *step, gk_value base, gk_value *out) {
    if (!gk_field_has_base(base)) {
        return false;
    }
    const char *address = (const char *)base.as.pointer + gk_field_offset(step);
    size_t width = gk_field_width(gk_field_get_type(step));
    uint64_t seen = 0;
    memcpy(&seen, address, width);
    gk_recorder_memory(recorder, address, &seen, width);
    *out = gk_field_read(&seen, gk_field_get_type(step));
    return true;
}

static gk_value value_of(const replay *state, uint32_t load) {
    return state->slots[state->sites->program->ops[load].output].value;
}

/* Whether `load` gave an object that dies with the recording. The root does not: the run owns it.
 */
static bool gives_temporary(const replay *state, uint32_t load) {
    return load != state->root &&
           gk_recorder_standing(&state->recorder, value_of(state, load).as.pointer) ==
               GK_STANDING_TEMPORARY;
}

static bool prove(replay *state, const gk_op *op, gk_value *out) {
    gk_recorder *recorder = &state->recorder;
    replay_slot input = state->slots[op->input];
    switch ((gk_opcode)op->code) {
    case GK_OP_LOAD:
        return GK_PROVIDES(op->as.step.type, prove) &&
               op->as.step.type->prove(&op->as.step, recorder, input.value, out);
    case GK_OP_FIELD:
        return !gives_temporary(state, input.owner) &&
               prove_field(recorder, &op->as.step, input.value, out);
    case GK_OP_IDENTICAL:
        return gk_value_identical(input.value, op->as.expected);
    case GK_OP_PREDICATE:
        return GK_PROVIDES(op->as.test.predicate, prove) &&
               op->as.test.predicate->prove(&op->as.test, recorder, &input.value);
    case GK_OP_APPLY: /* An expression without a fallback depends on nothing but the value. */
        return op->as.check->kind == GK_CHECK_EXPR && !op->as.check->test.predicate &&
               gk_check_apply(state->sites->runtime, op->as.check, &input.value, NULL) == GK_PASS;
    default:
        return false;
    }
}

/* Have each run keep the value in `slot` alive, or the object that it points into. A temporary
 * cannot be kept, so its load is left to the plan. */
static void keep_alive(replay *state, uint32_t slot) {
    uint32_t owner = state->slots[slot].owner;
    if (gives_temporary(state, owner)) {
        state->sites->profiles[owner].breaks = GK_MAX_BREAKS;
        state->must_restart = true;
    } else if (owner != state->root) {
        gk_recorder_add_needed(&state->recorder, value_of(state, owner));
    }
}

/* Update the profile of an op that has just been proved. Count a break if it read what broke the
 * last witness. Exclude a large subtree whose value is the same under another root, so that it has
 * one witness of its own instead of a copy in each of the root's. */
static void assess(replay *state, uint32_t index, gk_value loaded) {
    const gk_op *op = &state->sites->program->ops[index];
    gk_op_profile *profile = &state->sites->profiles[index];
    if (state->recorder.noted_change && index >= state->blamed_end) {
        state->blamed_end = op->end;
        profile->breaks++;
    }
    if (gk_op_is_load(op)) {
        uint16_t hash = (uint16_t)gk_hash_pair(loaded.as.bits, 0);
        if (state->seeks_shared && op->end - index >= GK_LARGE_SUBTREE &&
            profile->last_value == hash) {
            profile->breaks = GK_MAX_BREAKS;
            state->has_split = true;
        }
        profile->last_value = hash;
    }
}

static void leave_residual(replay *state, uint32_t index) {
    const gk_program *program = state->sites->program;
    const gk_op *op = &program->ops[index];
    gk_remainder *rest = &state->recorder.rest;
    uint32_t parent = program->origins[index].parent;
    gk_residual *last = rest->residual_count ? &rest->residuals[rest->residual_count - 1] : NULL;
    if (last && last->end == index && program->origins[last->begin].parent == parent) {
        last->end = op->end;
    } else {
        keep_alive(state, op->input);
        gk_recorder_add_residual(&state->recorder,
                                 (gk_residual){state->slots[op->input].value, index, op->end});
    }
    /* Words are compared before any residual runs. So if this op is in the gate of some load (the
     * checks that make it safe to read on), the rest of that load's subtree must be residual too.
     */
    for (; index >= state->ungated_end && parent != program->origins[state->root].parent;
         parent = program->origins[parent].parent) {
        op = index < program->origins[parent].gate_end ? &program->ops[parent] : op;
    }
    if (op != &program->ops[index]) {
        state->ungated_end = op->end;
    }
}

static void accept_load(replay *state, uint32_t index, gk_value loaded) {
    const gk_op *op = &state->sites->program->ops[index];
    bool is_object = loaded.kind == GK_VALUE_OBJECT;
    state->slots[op->output] =
        (replay_slot){loaded, is_object ? index : state->slots[op->input].owner};
    gk_sites_flush(state->sites, index);
    if (op->need == GK_NEED_NOTHING) {
        return;
    }
    gk_recorder_add_export(&state->recorder, (gk_export){loaded, op->output});
    bool is_address = is_object || loaded.kind == GK_VALUE_POINTER || loaded.kind == GK_VALUE_TEXT;
    if (is_address &&
        (op->need == GK_NEED_OBJECT || gives_temporary(state, state->slots[op->output].owner))) {
        keep_alive(state, op->output);
    }
}

/* Returns the op to go on with. */
static uint32_t replay_op(replay *state, uint32_t index) {
    const gk_op *op = &state->sites->program->ops[index];
    gk_op_profile *profile = &state->sites->profiles[index];
    gk_value loaded = gk_value_none();
    state->recorder.noted_change = false;
    if (profile->breaks >= GK_MAX_BREAKS && op->end - index < GK_LARGE_SUBTREE) {
        gk_sites_retire(state->sites, index);
    }
    if (profile->breaks >= GK_MAX_BREAKS || index < state->ungated_end) {
        leave_residual(state, index);
        return op->end;
    }
    if (op->code == GK_OP_FIELD_RUN) {
        return index + 1;
    }
    bool is_proved = prove(state, op, &loaded);
    if (is_proved) {
        assess(state, index, loaded);
    } else {
        /* What a failed proof noted stays in the witness, so it too must not keep changing. */
        profile->breaks += state->recorder.noted_change;
    }
    state->must_restart |= profile->breaks >= GK_MAX_BREAKS;
    if (!is_proved || profile->breaks >= GK_MAX_BREAKS) {
        leave_residual(state, index);
        return op->end;
    }
    if (gk_op_is_load(op)) {
        accept_load(state, index, loaded);
    }
    state->proved++;
    return index + 1;
}

static gk_witness *replay_subtree(replay *state, gk_value value, const gk_witness *broken) {
    gk_sites *sites = state->sites;
    const gk_op *root = &sites->program->ops[state->root];
    state->must_restart = false;
    if (!gk_recorder_begin(&state->recorder, sites->runtime, sites->watches, value, broken)) {
        return NULL;
    }
    state->proved = state->ungated_end = 0;
    state->slots[root->output] = (replay_slot){value, state->root};
    for (uint32_t index = state->root + 1; index < root->end;) {
        index = replay_op(state, index);
    }
    state->recorder.spoiled |= state->must_restart;
    gk_cover_relations(sites->program, &state->recorder);
    return gk_recorder_finish(&state->recorder);
}

void gk_record_witness(gk_sites *sites, uint32_t load, gk_value value) {
    gk_site *site = gk_sites_open(sites, load);
    if (!site) {
        return;
    }
    site->credit -= GK_RECORDING_COST;
    const gk_witness *broken = gk_site_find(site, value);
    replay state = {.sites = sites, .root = load};
    state.seeks_shared = site->latest && !gk_value_identical(site->latest->key, value);
    state.slots =
        gk_allocate(sites->runtime, sites->program->slot_count, sizeof *state.slots, NULL);
    if (!state.slots) {
        return;
    }
    gk_witness *witness =
        replay_subtree(&state, value, broken && broken->hits < GK_MATURE_HITS ? broken : NULL);
    /* Each restart has excluded an op for good, so this ends. */
    for (state.seeks_shared = false; state.must_restart;) {
        witness = replay_subtree(&state, value, NULL);
    }
    gk_free(sites->runtime, state.slots);
    if (witness && !state.proved) {
        gk_witness_destroy(sites->runtime, witness);
        gk_sites_put_to_sleep(sites, load);
        return;
    }
    if (state.has_split) {
        gk_sites_flush(sites, load); /* Its older witnesses each hold a copy of the shared part. */
    }
    if (witness) {
        assert(!gk_witness_fault(sites->program, load, witness));
        gk_sites_insert(sites, site, witness);
    }
}

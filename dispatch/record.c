/* A recording trusts nothing that the plan saw: each op is proved afresh, or becomes a hole. */
#include "dispatch/record.h"

#include "dispatch/recorder.h"
#include "sources/field.h"

/* An op with this many strikes is never recorded again. */
enum { OUT = 2 };

/* A witness that has had this many hits has paid for itself, and what breaks it is not blamed. */
enum { MATURE_HITS = 256 };

typedef struct replay {
    gk_sites *sites;
    gk_recorder recorder;
    gk_value *slots;
    uint32_t root;
    uint32_t proved;
    uint32_t blamed_end; /* The ops before this lie under a load that took the blame. */
    bool seeks_shared;   /* The root's value is not that of the last recording. */
    bool has_split;
    bool must_restart;
} replay;

static bool prove_field(gk_recorder *recorder, const gk_step *step, gk_value base, gk_value *out) {
    if (base.kind != GK_VALUE_POINTER || !base.as.pointer) {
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

static bool prove(gk_recorder *recorder, const gk_op *op, gk_value input, gk_value *out) {
    switch ((gk_opcode)op->code) {
    case GK_OP_LOAD:
        return GK_PROVIDES(op->as.step.type, prove) &&
               op->as.step.type->prove(&op->as.step, recorder, input, out);
    case GK_OP_FIELD:
        return prove_field(recorder, &op->as.step, input, out);
    case GK_OP_IDENTICAL:
        return gk_value_identical(input, op->as.expected);
    case GK_OP_PREDICATE:
        return GK_PROVIDES(op->as.test.predicate, prove) &&
               op->as.test.predicate->prove(&op->as.test, recorder, &input);
    default:
        return false;
    }
}

static bool is_temporary(const replay *state, gk_value value) {
    return value.kind == GK_VALUE_OBJECT &&
           gk_recorder_standing(&state->recorder, value.as.pointer) == GK_STANDING_TEMPORARY;
}

/* Whether the op's answer is worth keeping, given what its proof has just noted. */
static bool is_stable(replay *state, uint32_t index, gk_value loaded) {
    const gk_op *op = &state->sites->program->ops[index];
    gk_lesson *lesson = &state->sites->lessons[index];
    if (state->recorder.noted_change && index >= state->blamed_end) {
        state->blamed_end = op->end;
        lesson->strikes++;
    }
    if (gk_op_is_load(op)) {
        uint64_t *last = &state->sites->last_value[index];
        if (state->seeks_shared && op->end - index >= GK_LARGE_SUBTREE && *last == loaded.as.bits) {
            lesson->strikes = OUT;
            state->has_split = true;
        }
        *last = loaded.as.bits;
        if (op->need != GK_NEED_NOTHING && is_temporary(state, loaded)) {
            lesson->strikes = OUT;
        }
    }
    return lesson->strikes < OUT;
}

static void leave_hole(replay *state, uint32_t index) {
    const gk_program *program = state->sites->program;
    const gk_op *op = &program->ops[index];
    gk_witness *witness = state->recorder.witness;
    uint32_t parent = program->origins[index].parent;
    gk_hole *last = witness->hole_count ? &witness->holes[witness->hole_count - 1] : NULL;
    if (is_temporary(state, state->slots[op->input])) {
        state->sites->lessons[parent].strikes = OUT;
        state->must_restart = true;
    } else if (last && last->end == index && program->origins[last->begin].parent == parent) {
        last->end = op->end;
    } else {
        gk_recorder_add_hole(&state->recorder, (gk_hole){state->slots[op->input], index, op->end});
    }
}

/* Returns the op to go on with. */
static uint32_t replay_op(replay *state, uint32_t index) {
    const gk_op *op = &state->sites->program->ops[index];
    if (op->code == GK_OP_FIELD_RUN) {
        return index + 1;
    }
    gk_value loaded = gk_value_none();
    bool is_out = state->sites->lessons[index].strikes >= OUT;
    state->recorder.noted_change = false;
    if (is_out || !prove(&state->recorder, op, state->slots[op->input], &loaded)) {
        /* What a failed proof noted stays in the witness, so it too must not keep changing. */
        state->sites->lessons[index].strikes += state->recorder.noted_change;
        state->must_restart |= !is_out && state->sites->lessons[index].strikes >= OUT;
    } else if (!is_stable(state, index, loaded)) {
        state->must_restart = true; /* To be rid of what its proof noted. */
    } else {
        if (gk_op_is_load(op)) {
            state->slots[op->output] = loaded;
            gk_sites_flush(state->sites, index);
        }
        if (op->need != GK_NEED_NOTHING) {
            bool retain = op->need == GK_NEED_OBJECT && loaded.kind == GK_VALUE_OBJECT;
            gk_recorder_add_export(&state->recorder, (gk_export){loaded, op->output, retain});
        }
        state->proved++;
        return index + 1;
    }
    leave_hole(state, index);
    return op->end;
}

static gk_witness *replay_subtree(replay *state, gk_value value, const gk_witness *broken) {
    gk_sites *sites = state->sites;
    const gk_op *root = &sites->program->ops[state->root];
    state->must_restart = false;
    if (!gk_recorder_begin(&state->recorder, sites->runtime, sites->watches, value, broken)) {
        return NULL;
    }
    state->proved = 0;
    state->slots[root->output] = value;
    for (uint32_t index = state->root + 1; index < root->end;) {
        index = replay_op(state, index);
    }
    state->recorder.spoiled |= state->must_restart;
    return gk_recorder_finish(&state->recorder);
}

gk_recording gk_record(gk_sites *sites, uint32_t load, gk_value value, const gk_witness *broken) {
    const gk_witness *latest = sites->lessons[load].site->latest;
    replay state = {.sites = sites, .root = load};
    state.seeks_shared = latest && !gk_value_identical(latest->key, value);
    state.slots = gk_allocate(sites->runtime, sites->program->slot_count, sizeof value, NULL);
    if (!state.slots) {
        return (gk_recording){0};
    }
    gk_witness *witness =
        replay_subtree(&state, value, broken && broken->hits < MATURE_HITS ? broken : NULL);
    /* Each restart has put an op out for good, so this ends. */
    for (state.seeks_shared = false; state.must_restart;) {
        witness = replay_subtree(&state, value, NULL);
    }
    gk_free(sites->runtime, state.slots);
    if (witness && !state.proved) {
        gk_witness_destroy(sites->runtime, sites->watches, witness);
        return (gk_recording){.is_empty = true};
    }
    return (gk_recording){witness, false, state.has_split};
}

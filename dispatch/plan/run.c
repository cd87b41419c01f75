#include "dispatch/plan/run.h"

#include "sources/field.h"

static size_t first_operand(const gk_program *program, const gk_relation_op *relation) {
    return (size_t)(relation->slots - program->relation_slots);
}

static size_t operand_count(const gk_program *program) {
    if (!program->relation_count) {
        return 0;
    }
    const gk_relation_op *last = &program->relations[program->relation_count - 1];
    return first_operand(program, last) + last->count;
}

/* Hand out `scratch` to the arrays of `run`, and return the size. With no scratch, only measure. */
static size_t lay_out(gk_run *run, const gk_program *program, bool witnessed, char *scratch) {
    size_t sites = witnessed ? program->load_count : 0;
    size_t size = 0;
#define PLACE(array, count)                                 \
    run->array = scratch ? (void *)(scratch + size) : NULL; \
    size += (count) * sizeof *run->array
    PLACE(slots, program->slot_count);
    PLACE(operands, program->widest_relation);
    PLACE(seen, gk_hash_index_capacity(program->widest_relation));
    PLACE(distinct, witnessed ? operand_count(program) : 0);
    PLACE(owned, program->load_count); /* Each load is either run or skipped. */
    PLACE(uses, sites);
    PLACE(requests, sites);
    PLACE(is_covered, witnessed ? program->relation_count : 0);
#undef PLACE
    return size;
}

size_t gk_run_scratch_size(const gk_program *program, bool witnessed) {
    gk_run run;
    return lay_out(&run, program, witnessed, NULL);
}

void gk_run_init(gk_run *run, const gk_runtime *runtime, const gk_program *program,
                 const uint64_t *effects, bool witnessed, void *scratch) {
    *run = (gk_run){.program = program, .runtime = runtime};
    run->effects = effects ? effects : &run->callbacks;
    lay_out(run, program, witnessed, scratch);
    for (size_t i = 0, count = witnessed ? operand_count(program) : 0; i < count; i++) {
        run->distinct[i] = i;
    }
}

/* Copies in two 8-byte halves, as the value was stored. A processor cannot forward two stores to
 * one 16-byte load, which would stall. */
static inline void copy_value(gk_value *to, const gk_value *from) {
    to->kind = from->kind;
    to->tag = from->tag;
    to->as.bits = *(const volatile uint64_t *)&from->as.bits;
}

static inline void own(gk_run *run, const gk_value *value) {
    if (value->kind == GK_VALUE_OBJECT) {
        copy_value(&run->owned[run->owned_count++], value);
    }
}

static inline gk_verdict load_field(const gk_step *step, gk_value base, gk_value *out,
                                    gk_error *err) {
    if (!gk_field_has_base(base) || gk_field_get_type(step) != GK_FIELD_POINTER) {
        return step->type->load(step, base, out, err);
    }
    *out = gk_value_pointer(NULL);
    memcpy(&out->as.pointer, (char *)base.as.pointer + gk_field_offset(step), sizeof(void *));
    return GK_PASS;
}

static inline gk_verdict execute(gk_run *run, const gk_op *op, gk_error *err) {
    const gk_value *input = &run->slots[op->input];
    gk_value *output = &run->slots[op->output];
    gk_verdict verdict = GK_PASS;
    /* Few enough cases remain to be told apart by branches, which predict better than a table. */
    if (op->code == GK_OP_SCOPE) {
        copy_value(output, input);
        return GK_PASS;
    }
    switch (op->code) {
    case GK_OP_LOAD:
        run->callbacks++;
        verdict = op->as.step.type->load(&op->as.step, *input, output, err);
        if (verdict == GK_PASS) {
            own(run, output);
        }
        return verdict;
    case GK_OP_FIELD:
        return load_field(&op->as.step, *input, output, err);
    case GK_OP_IDENTICAL:
        return gk_value_identical(*input, op->as.expected) ? GK_PASS : GK_MISS;
    case GK_OP_PREDICATE:
        run->callbacks++;
        return op->as.test.predicate->test(&op->as.test, input, err);
    default:
        run->callbacks++;
        return gk_check_apply(run->runtime, op->as.check, input, err);
    }
}

/* The witness that holds for what the load `index` has just given, or NULL. Where one is to be
 * recorded, `*requested_end` moves past the subtree: more of them inside it would be wasted, except
 * at loads that it will leave out. */
static inline const gk_witness *consult(gk_run *run, uint32_t index, uint32_t *requested_end) {
    const gk_op *op = &run->program->ops[index];
    gk_op_profile *profile = &run->sites->profiles[index];
    if (profile->sleep) {
        profile->sleep--;
        return NULL;
    }
    gk_value value = run->slots[op->output];
    gk_witness *witness = profile->site ? gk_site_find(profile->site, value) : NULL;
    if (witness && gk_witness_holds(witness)) {
        gk_site_count_hit(profile->site, witness);
        return witness;
    }
    run->broken_count += witness != NULL;
    if ((index >= *requested_end || profile->breaks >= GK_MAX_BREAKS) &&
        gk_sites_count_miss(run->sites, index)) {
        run->requests[run->request_count++] = (gk_record_request){value, index};
        *requested_end = op->end > *requested_end ? op->end : *requested_end;
    }
    return NULL;
}

/* Take the values that the residuals and relations need. They are retained, because the next
 * callback could free them. */
static inline void take_values(gk_run *run, const gk_witness *witness) {
    for (uint32_t i = 0; i < witness->rest.export_count; i++) {
        run->slots[witness->rest.exports[i].slot] = witness->rest.exports[i].value;
    }
    for (uint32_t i = 0; i < witness->rest.needed_count; i++) {
        gk_value_retain(run->runtime, witness->rest.needed[i]);
        own(run, &witness->rest.needed[i]);
    }
}

static inline void note_covered(gk_run *run, const gk_witness *witness) {
    bool *is_covered = run->is_covered;
    const uint32_t *relations = witness->rest.covered;
    uint32_t count = witness->rest.covered_count;
    for (uint32_t i = 0; i < count; i++) {
        is_covered[relations[i]] = true;
    }
    run->has_covered |= count > 0;
}

gk_verdict gk_run_ops(gk_run *run, uint32_t begin, uint32_t end, gk_error *err) {
    const gk_op *ops = run->program->ops;
    uint32_t requested_end = 0;
    uint32_t inside = 0; /* The use whose residual is being run, plus one. */
    for (uint32_t index = begin;;) {
        if (index >= end) {
            if (!inside) {
                return GK_PASS;
            }
            gk_witness_use *use = &run->uses[inside - 1];
            if (use->next_residual < use->witness->rest.residual_count) {
                const gk_residual *residual = &use->witness->rest.residuals[use->next_residual++];
                index = residual->begin;
                end = residual->end;
                run->slots[ops[index].input] = residual->input;
            } else {
                index = ops[use->load].end;
                end = use->resume_end;
                inside = use->outer;
            }
            continue;
        }
        const gk_op *op = &ops[index];
        if (op->code == GK_OP_FIELD_RUN) {
            index = gk_field_run_matches(&op->as.run, run->slots[op->input]) ? op->end : index + 1;
            continue;
        }
        gk_verdict verdict = execute(run, op, err);
        if (verdict != GK_PASS) {
            run->failed = index;
            return verdict;
        }
        bool is_site = op->end > index + 1 && run->sites;
        const gk_witness *witness = is_site ? consult(run, index, &requested_end) : NULL;
        if (!witness) {
            index++;
            continue;
        }
        take_values(run, witness);
        note_covered(run, witness);
        run->uses[run->use_count++] =
            (gk_witness_use){witness, *run->effects, 0, inside, index, end};
        inside = run->use_count;
        index = end;
    }
}

static void gather_operands(gk_run *run, const gk_relation_op *relation) {
    const gk_value *slots = run->slots;
    gk_value *operands = run->operands;
    for (uint32_t i = 0, count = relation->count; i < count; i++) {
        operands[i] = slots[relation->slots[i]];
    }
}

static bool are_distinct(gk_run *run, const gk_relation_op *relation) {
    gather_operands(run, relation);
    return gk_values_are_distinct(run->operands, relation->count, run->seen);
}

/* The operands are mostly the very ones that were distinct in the last check. Comparing with those
 * costs less than hashing them again. */
static bool are_still_distinct(gk_run *run, const gk_relation_op *relation) {
    uint64_t *known = run->distinct + first_operand(run->program, relation);
    uint64_t changes = 0;
    for (uint32_t i = 0; i < relation->count; i++) {
        changes |= known[i] ^ run->slots[relation->slots[i]].as.bits;
    }
    if (!changes) {
        return true;
    }
    if (!are_distinct(run, relation)) {
        return false;
    }
    /* Only bits are remembered, so they must be what told the values apart, not their kinds. */
    const gk_value *first = &run->slots[relation->slots[0]];
    bool is_uniform = true;
    for (uint32_t i = 0; i < relation->count; i++) {
        const gk_value *value = &run->slots[relation->slots[i]];
        is_uniform &= value->kind == first->kind && value->tag == first->tag;
    }
    for (uint32_t i = 0; is_uniform && i < relation->count; i++) {
        known[i] = run->slots[relation->slots[i]].as.bits;
    }
    return true;
}

static inline gk_verdict relate(gk_run *run, const gk_relation_op *relation, gk_error *err) {
    const uint32_t *slots = relation->slots;
    if (gk_linear_holds(&relation->linear, run->slots)) {
        return GK_PASS;
    }
    if (relation->kind == GK_CHECK_SAME) {
        return gk_value_identical(run->slots[slots[0]], run->slots[slots[1]]) ? GK_PASS : GK_MISS;
    }
    if (relation->kind == GK_CHECK_DISTINCT) {
        bool remembers = run->sites && relation->count >= GK_MANY_OPERANDS;
        return (remembers ? are_still_distinct : are_distinct)(run, relation) ? GK_PASS : GK_MISS;
    }
    gather_operands(run, relation);
    run->callbacks += relation->kind != GK_CHECK_EXPR || relation->check->test.predicate;
    return gk_check_apply(run->runtime, relation->check, run->operands, err);
}

gk_verdict gk_run_relations(gk_run *run, uint32_t begin, uint32_t end, gk_error *err) {
    for (uint32_t index = begin; index < end; index++) {
        if (run->has_covered && run->is_covered[index]) {
            continue;
        }
        gk_verdict verdict = relate(run, &run->program->relations[index], err);
        if (verdict != GK_PASS) {
            run->failed = run->program->op_count + index;
            return verdict;
        }
    }
    return GK_PASS;
}

bool gk_run_confirm(const gk_run *run) {
    /* In order, because an outer witness is what keeps the root of an inner one in place. */
    for (uint32_t i = 0; i < run->use_count; i++) {
        const gk_witness_use *use = &run->uses[i];
        if (use->effects != *run->effects && !gk_witness_holds(use->witness)) {
            return false;
        }
    }
    return true;
}

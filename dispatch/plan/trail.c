#include "dispatch/plan/trail.h"

void gk_trail_add(gk_trail *trail, const void *address, size_t size) {
    uintptr_t end =
        (uintptr_t)address + (size < GK_TRAIL_LEADING_BYTES ? size : GK_TRAIL_LEADING_BYTES);
    uintptr_t line = (uintptr_t)address / GK_LINE_SIZE * GK_LINE_SIZE;
    for (; size && line < end && trail->count < GK_TRAIL_MAX_LINES; line += GK_LINE_SIZE) {
        size_t at = 0;
        while (at < trail->count && (uintptr_t)trail->lines[at] != line) {
            at++;
        }
        trail->lines[at] = (const void *)line;
        trail->count += at == trail->count;
    }
}

static void add_object(gk_trail *trail, gk_value value) {
    gk_trail_add(trail, value.as.pointer, value.kind == GK_VALUE_OBJECT ? GK_LINE_SIZE : 0);
}

void gk_trail_add_op(gk_trail *trail, const gk_run *run, uint32_t index) {
    const gk_op *op = &run->program->ops[index];
    gk_trail_add(trail, op, sizeof *op);
    if (op->code == GK_OP_LOAD) {
        gk_trail_add(trail, &op->as.step.type->load, 1);
        gk_trail_add(trail, &run->slots[op->output], sizeof(gk_value));
        gk_trail_add(trail, run->owned, sizeof(gk_value));
        add_object(trail, op->as.step.operand);
    } else if (op->code == GK_OP_PREDICATE) {
        const gk_test *test = &op->as.test;
        gk_trail_add(trail, &test->predicate->test, 1);
        gk_trail_add(trail, test->args, test->arg_count * sizeof *test->args);
        add_object(trail, test->arg_count ? test->args[0] : gk_value_none());
    }
}

static void add_witness(gk_trail *trail, const gk_op_profile *profile, const gk_witness *witness) {
    gk_prefetch_hint at = gk_witness_hint(witness);
    gk_trail_add(trail, profile->site, sizeof *profile->site);
    if (!trail->rotating && witness->next.witness && witness->next.witness != witness) {
        trail->rotating = profile->site;
        return;
    }
    gk_trail_add(trail, witness, witness->size);
    gk_trail_add(trail, at.evidence, 1);
    gk_trail_add(trail, at.words, at.word_bytes);
}

/* Retrace the ops from `index` to `end`. `*use` is the next that the run came to. The depth is
 * bounded, because each level adds lines to the trail. */
static void retrace(gk_trail *trail, const gk_run *run, const gk_sites *sites, uint32_t index,
                    uint32_t end, uint32_t *use) {
    for (size_t steps = 0;
         index < end && trail->count < GK_TRAIL_MAX_LINES && steps < GK_TRAIL_MAX_LINES; steps++) {
        const gk_op *op = &run->program->ops[index];
        gk_trail_add_op(trail, run, index);
        gk_trail_add(trail, &sites->profiles[index],
                     op->end > index + 1 ? sizeof(gk_op_profile) : 0);
        if (*use == run->use_count || run->uses[*use].load != index) {
            index = op->code == GK_OP_FIELD_RUN ? op->end : index + 1;
            continue;
        }
        const gk_witness *witness = run->uses[(*use)++].witness;
        add_witness(trail, &sites->profiles[index], witness);
        for (uint32_t i = 0; i < witness->rest.residual_count; i++) {
            const gk_residual *residual = &witness->rest.residuals[i];
            retrace(trail, run, sites, residual->begin, residual->end, use);
        }
        index = op->end;
    }
}

void gk_trail_follow_run(gk_trail *trail, const gk_run *run, const gk_sites *sites) {
    const gk_program *program = run->program;
    uint32_t use = 0;
    *trail = (gk_trail){0};
    gk_trail_add(trail, run->uses, run->use_count * sizeof *run->uses);
    gk_trail_add(trail, program->relations, program->relation_count * sizeof *program->relations);
    gk_trail_add(trail, program->relation_slots, program->relation_count ? 1 : 0);
    retrace(trail, run, sites, 0, program->op_count, &use);
}

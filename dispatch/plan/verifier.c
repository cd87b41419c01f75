#include "dispatch/plan/verifier.h"

#define REQUIRE(condition, rule) \
    do {                         \
        if (!(condition)) {      \
            return rule;         \
        }                        \
    } while (0)

/* Where a pass over the ops has come to. */
typedef struct position {
    uint32_t parent; /* The innermost load whose subtree is open, or GK_NO_OP. */
    uint32_t depth;
    uint32_t own_slots; /* The loads so far that have a slot of their own. */
    uint32_t loads;
} position;

static const char *load_fault(const gk_program *program, uint32_t index, position *at) {
    const gk_op *op = &program->ops[index];
    uint32_t gate_end = program->origins[index].gate_end;
    at->parent = index;
    at->loads++;
    REQUIRE(++at->depth <= program->depth, "no load is deeper than the program");
    REQUIRE(op->need <= GK_NEED_OBJECT, "a load has a known need");
    uint32_t slot = op->need == GK_NEED_NOTHING ? at->depth : program->depth + ++at->own_slots;
    REQUIRE(op->output == slot, "a load writes the slot of its depth, or one of its own");
    REQUIRE(index < gate_end && gate_end <= op->end, "a gate lies within its subtree");
    REQUIRE(gate_end == op->end || program->origins[gate_end].parent == index,
            "a gate ends between two children");
    return NULL;
}

static const char *field_run_fault(const gk_program *program, uint32_t index) {
    uint32_t end = program->ops[index].end;
    for (uint32_t i = index + 1; i < end; i++) {
        const gk_op *op = &program->ops[i];
        REQUIRE((op->code == GK_OP_FIELD || op->code == GK_OP_IDENTICAL) && op->end <= end,
                "a field run skips only whole fields and their constants");
        REQUIRE(op->need == GK_NEED_NOTHING, "a field run skips no value that a relation needs");
    }
    return NULL;
}

static const char *op_fault(const gk_program *program, uint32_t index, position *at) {
    const gk_op *op = &program->ops[index];
    for (; at->parent != GK_NO_OP && program->ops[at->parent].end <= index; at->depth--) {
        at->parent = program->origins[at->parent].parent;
    }
    const gk_op *parent = at->parent == GK_NO_OP ? NULL : &program->ops[at->parent];
    REQUIRE(op->code <= GK_OP_FIELD_RUN, "an op has a known code");
    REQUIRE(index < op->end && op->end <= (parent ? parent->end : program->op_count),
            "subtrees nest");
    REQUIRE(program->origins[index].parent == at->parent, "an op's parent is the load around it");
    REQUIRE(op->input == (parent ? parent->output : 0), "an op reads its parent's slot");
    REQUIRE(program->origins[index].guard, "an op has a guard to name in a miss");
    if (gk_op_is_load(op)) {
        return load_fault(program, index, at);
    }
    if (op->code == GK_OP_FIELD_RUN) {
        return field_run_fault(program, index);
    }
    REQUIRE(parent && op->end == index + 1, "a check is a leaf below a load");
    REQUIRE(index < program->origins[at->parent].gate_end, "a check is in its load's gate");
    return NULL;
}

static const char *relation_fault(const gk_program *program, const gk_relation_op *relation) {
    bool by_identity = relation->kind == GK_CHECK_SAME || relation->kind == GK_CHECK_DISTINCT;
    const uint32_t *loads = gk_relation_loads(program, relation);
    REQUIRE(relation->count <= program->widest_relation, "a run has room for every relation");
    for (uint32_t i = 0; i < relation->count; i++) {
        REQUIRE(loads[i] < program->op_count && gk_op_is_load(&program->ops[loads[i]]) &&
                    program->ops[loads[i]].output == relation->slots[i],
                "a relation reads the slots of its loads");
        REQUIRE(program->ops[loads[i]].need >= (by_identity ? GK_NEED_IDENTITY : GK_NEED_OBJECT),
                "a load keeps what a relation needs of it");
    }
    return NULL;
}

const char *gk_program_fault(const gk_program *program) {
    position at = {.parent = GK_NO_OP};
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < program->op_count; i++) {
        fault = op_fault(program, i, &at);
    }
    for (uint32_t i = 0; !fault && i < program->relation_count; i++) {
        fault = relation_fault(program, &program->relations[i]);
    }
    REQUIRE(!fault, fault);
    REQUIRE(program->load_count == at.loads &&
                program->slot_count == 1 + program->depth + at.own_slots,
            "a run has room for every load");
    return NULL;
}

static const char *residual_fault(const gk_program *program, const gk_residual *residual) {
    uint32_t at = residual->begin;
    for (; at < residual->end; at = program->ops[at].end) {
        REQUIRE(program->origins[at].parent == program->origins[residual->begin].parent,
                "the ops of a residual have one input");
    }
    REQUIRE(at == residual->end && at > residual->begin, "a residual is whole subtrees");
    return NULL;
}

static bool is_skipped(const gk_program *program, uint32_t site, const gk_remainder *rest,
                       uint32_t op) {
    bool skips = site < op && op < program->ops[site].end;
    for (uint32_t i = 0; skips && i < rest->residual_count; i++) {
        skips = op < rest->residuals[i].begin || op >= rest->residuals[i].end;
    }
    return skips;
}

static bool is_exported(const gk_remainder *rest, uint32_t slot) {
    uint32_t at = 0;
    while (at < rest->export_count && rest->exports[at].slot != slot) {
        at++;
    }
    return at < rest->export_count;
}

static const char *operands_fault(const gk_program *program, uint32_t site,
                                  const gk_remainder *rest) {
    uint32_t covered = 0;
    for (uint32_t index = 0; index < program->relation_count; index++) {
        const gk_relation_op *relation = &program->relations[index];
        bool is_covered = covered < rest->covered_count && rest->covered[covered] == index;
        covered += is_covered;
        REQUIRE(!is_covered || relation->kind == GK_CHECK_SAME ||
                    relation->kind == GK_CHECK_DISTINCT,
                "a witness covers only relations of identity");
        for (uint32_t i = 0; i < relation->count; i++) {
            bool skips = is_skipped(program, site, rest, gk_relation_loads(program, relation)[i]);
            REQUIRE(skips || !is_covered, "a witness knows each operand of what it covers");
            REQUIRE(!skips || is_covered || is_exported(rest, relation->slots[i]),
                    "a witness exports each value that it skips and a relation needs");
        }
    }
    REQUIRE(covered == rest->covered_count, "the covered relations exist, and are in order");
    return NULL;
}

const char *gk_witness_fault(const gk_program *program, uint32_t load, const gk_witness *witness) {
    const gk_remainder *rest = &witness->rest;
    uint32_t end = program->ops[load].end;
    uint32_t residuals = 0;
    uint32_t exports = 0;
    uint32_t skipped_loads = 0;
    for (uint32_t at = load + 1; at < end;) {
        const gk_op *op = &program->ops[at];
        if (residuals < rest->residual_count && rest->residuals[residuals].begin == at) {
            const gk_residual *residual = &rest->residuals[residuals++];
            REQUIRE(residual->end <= end, "a residual lies within its site's subtree");
            const char *fault = residual_fault(program, residual);
            REQUIRE(!fault, fault);
            at = residual->end;
            continue;
        }
        exports += op->need != GK_NEED_NOTHING && exports < rest->export_count &&
                   rest->exports[exports].slot == op->output;
        skipped_loads += gk_op_is_load(op);
        at++;
    }
    REQUIRE(residuals == rest->residual_count, "residuals are in order, and do not overlap");
    REQUIRE(exports == rest->export_count, "a witness exports only values that it skips");
    REQUIRE(rest->needed_count <= skipped_loads, "a run has room for what a witness retains");
    return operands_fault(program, load, rest);
}

/* A set of checks as a flat program.
 *
 * The ops are the trie of the sources in pre-order. A load is followed by its checks, its tags'
 * subtrees, and then the other children in the order in which the guards named them; so a subtree
 * is a range of ops. A load's checks and tags are its gate, which its other children rely on.
 * Expressions and checks of several sources are relations, and run after all of the ops.
 *
 * Values live in slots. Slot 0 is the scope, a value that a relation needs has a slot of its own,
 * and the others share one for each depth.
 */
#ifndef GK_DISPATCH_PLAN_PROGRAM_H
#define GK_DISPATCH_PLAN_PROGRAM_H

#include "dispatch/plan/field_run.h"
#include "dispatch/plan/linear.h"
#include "dispatch/plan/trie.h"

#define GK_NO_OP UINT32_MAX

/* The loads come first. */
typedef enum gk_opcode {
    GK_OP_LOAD,      /* Through the host. */
    GK_OP_SCOPE,     /* The scope itself. */
    GK_OP_FIELD,     /* Plain C data. */
    GK_OP_IDENTICAL, /* The value is `expected`. */
    GK_OP_PREDICATE, /* A test of the host. */
    GK_OP_APPLY,     /* Any other check of one value. */
    GK_OP_FIELD_RUN, /* Skips to `end` if raw bytes show that the ops up to there would pass. */
} gk_opcode;

typedef struct gk_op {
    uint8_t code;    /* A gk_opcode. */
    uint8_t need;    /* A gk_need. */
    uint32_t input;  /* A slot. */
    uint32_t output; /* Of a load, a slot. */
    uint32_t end;    /* The op after this one's subtree. */
    union {
        gk_step step;
        gk_value expected;
        gk_test test;
        const gk_check *check;
        gk_field_run run;
    } as;
} gk_op;

/* The rest of an op, which a check that hits does not read. */
typedef struct gk_op_origin {
    const gk_guard *guard; /* Of a load, the first that needs it. */
    uint32_t parent;       /* The load of its input, or GK_NO_OP. */
    uint32_t gate_end;     /* Of a load, the op after its gate. */
} gk_op_origin;

typedef struct gk_relation_op {
    gk_check_kind kind;
    uint32_t count;
    const uint32_t *slots;
    const gk_check *check;
    gk_linear linear;
} gk_relation_op;

/* Immutable. It borrows from the checks that it was made from. */
typedef struct gk_program {
    gk_op *ops;
    gk_relation_op *relations;
    uint32_t op_count;
    uint32_t relation_count;
    uint32_t load_count;
    uint32_t slot_count;
    uint32_t depth;
    uint32_t widest_relation;
    gk_op_origin *origins;
    uint32_t *relation_slots;
    uint32_t *relation_loads; /* The op that fills each of `relation_slots`. */
    gk_run_space runs;
} gk_program;

static inline bool gk_op_is_load(const gk_op *op) {
    return op->code <= GK_OP_FIELD;
}

/* The op that loads each operand of `relation`. */
static inline const uint32_t *gk_relation_loads(const gk_program *program,
                                                const gk_relation_op *relation) {
    return program->relation_loads + (relation->slots - program->relation_slots);
}

GK_NODISCARD gk_status gk_program_init(gk_program *program, const gk_checks *checks, gk_error *err);
void gk_program_clear(const gk_runtime *runtime, gk_program *program);

#endif

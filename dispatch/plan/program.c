/* Lays a trie of sources out as ops. */
#include "dispatch/plan/program.h"

typedef struct layout {
    gk_program *program;
    gk_trie trie;
    gk_run_space unused_runs;
} layout;

static uint32_t slot_of(const layout *state, uint32_t node) {
    return node ? state->program->ops[state->trie.nodes[node].op].output : 0;
}

/* Append an op that works on the value of `node`. */
static gk_op *emit(layout *state, gk_opcode code, uint32_t node, const gk_guard *guard) {
    gk_program *program = state->program;
    uint32_t index = program->op_count++;
    program->ops[index] = (gk_op){.code = code, .input = slot_of(state, node), .end = index + 1};
    program->origins[index] = (gk_op_origin){guard, state->trie.nodes[node].op, index + 1};
    return &program->ops[index];
}

static void emit_check(layout *state, uint32_t node, const gk_check *check) {
    if (check->kind == GK_CHECK_IDENTICAL) {
        emit(state, GK_OP_IDENTICAL, node, check->guard)->as.expected = check->test.args[0];
    } else if (check->kind == GK_CHECK_PREDICATE) {
        emit(state, GK_OP_PREDICATE, node, check->guard)->as.test = check->test;
    } else {
        emit(state, GK_OP_APPLY, node, check->guard)->as.check = check;
    }
}

static void emit_load(layout *state, uint32_t index) {
    gk_program *program = state->program;
    gk_trie_node *node = &state->trie.nodes[index];
    const gk_step *step = gk_source_step(node->source);
    bool is_scope = step->type == &gk_source_type_scope && !node->parent;
    gk_opcode code = is_scope ? GK_OP_SCOPE : gk_trie_is_field(node) ? GK_OP_FIELD : GK_OP_LOAD;
    node->op = program->op_count;
    gk_op *op = emit(state, code, node->parent, node->guard);
    op->as.step = *step;
    op->need = node->need;
    op->output = node->need == GK_NEED_NOTHING ? node->depth : program->slot_count++;
    program->load_count++;
    for (uint32_t link = node->first_check; link; link = state->trie.next_check[link - 1]) {
        emit_check(state, index, &state->trie.checks[link - 1]);
    }
    program->origins[node->op].gate_end = program->op_count;
}

static void close_subtree(layout *state, uint32_t node) {
    state->program->ops[state->trie.nodes[node].op].end = state->program->op_count;
}

/* Emit the run that begins at the sibling `first`, and then the ops that it stands for. Returns the
 * last of its siblings, or zero if there is no run. */
static uint32_t emit_field_run(layout *state, uint32_t first) {
    const gk_trie_node *nodes = state->trie.nodes;
    gk_field_run fields;
    uint32_t last = gk_field_run_init(&fields, &state->trie, first, &state->unused_runs);
    if (!last) {
        return 0;
    }
    gk_op *run = emit(state, GK_OP_FIELD_RUN, nodes[first].parent, nodes[first].guard);
    run->as.run = fields;
    for (uint32_t at = first; at != nodes[last].next_sibling; at = nodes[at].next_sibling) {
        emit_load(state, at);
        for (uint32_t child = nodes[at].first_child; child; child = nodes[child].next_sibling) {
            emit_load(state, child);
            close_subtree(state, child);
        }
        close_subtree(state, at);
    }
    run->end = state->program->op_count;
    return last;
}

static void emit_tree(layout *state) {
    gk_program *program = state->program;
    const gk_trie_node *nodes = state->trie.nodes;
    for (uint32_t at = nodes[0].first_child; at;) {
        uint32_t last_of_run = emit_field_run(state, at);
        if (last_of_run) {
            at = last_of_run;
        } else {
            emit_load(state, at);
        }
        if (!last_of_run && nodes[at].first_child) {
            at = nodes[at].first_child;
            continue;
        }
        for (; at; at = nodes[at].parent) {
            const gk_trie_node *parent = &nodes[nodes[at].parent];
            close_subtree(state, at);
            if (parent->last_tag == at && parent != nodes) {
                program->origins[parent->op].gate_end = program->op_count;
            }
            if (nodes[at].next_sibling) {
                break;
            }
        }
        at = nodes[at].next_sibling;
    }
}

static void emit_relations(layout *state) {
    gk_program *program = state->program;
    size_t used = 0;
    for (size_t index = 0; index < state->trie.check_count; index++) {
        const gk_check *check = &state->trie.checks[index];
        if (!gk_check_is_relation(check)) {
            continue;
        }
        uint32_t count = check->test.value_count;
        const uint32_t *slots = program->relation_slots + used;
        for (uint32_t i = 0; i < count; i++, used++) {
            uint32_t node = gk_trie_find(&state->trie, check->sources[i]);
            program->relation_slots[used] = slot_of(state, node);
            program->relation_loads[used] = state->trie.nodes[node].op;
        }
        program->relations[program->relation_count++] =
            (gk_relation_op){check->kind, count, slots, check, gk_linear_fold(check, slots)};
        if (count > program->widest_relation) {
            program->widest_relation = count;
        }
    }
}

static gk_status allocate(const gk_runtime *runtime, layout *state, gk_error *err) {
    size_t fields = 0;
    for (size_t i = 1; i < state->trie.node_count; i++) {
        fields += gk_trie_is_field(&state->trie.nodes[i]);
    }
    size_t ops = state->trie.node_count + fields; /* At most one run for each field. */
    size_t relations = 0;
    size_t operands = 0;
    for (size_t i = 0; i < state->trie.check_count; i++) {
        if (gk_check_is_relation(&state->trie.checks[i])) {
            relations++;
            operands += state->trie.checks[i].test.value_count;
        } else {
            ops += state->trie.checks[i].kind != GK_CHECK_PRESENT;
        }
    }
    gk_program *program = state->program;
    program->ops = gk_allocate(runtime, ops, sizeof *program->ops, err);
    program->origins = gk_allocate(runtime, ops, sizeof *program->origins, err);
    program->relations = gk_allocate(runtime, relations, sizeof *program->relations, err);
    program->relation_slots = gk_allocate(runtime, operands, sizeof(uint32_t), err);
    program->relation_loads = gk_allocate(runtime, operands, sizeof(uint32_t), err);
    program->runs.structs = gk_allocate(runtime, fields, sizeof(gk_run_struct), err);
    program->runs.slices = gk_allocate(runtime, fields, sizeof(gk_slice), err);
    state->unused_runs = program->runs;
    bool complete = program->ops && program->origins && program->relations &&
                    program->relation_slots && program->relation_loads && program->runs.structs &&
                    program->runs.slices;
    return complete ? GK_OK : GK_ERR_NO_MEMORY;
}

gk_status gk_program_init(gk_program *program, const gk_checks *checks, gk_error *err) {
    const gk_runtime *runtime = gk_checks_runtime(checks);
    *program = (gk_program){0};
    layout state = {.program = program};
    gk_status status = gk_trie_init(&state.trie, checks, err);
    if (status == GK_OK) {
        status = allocate(runtime, &state, err);
    }
    if (status == GK_OK) {
        program->depth = state.trie.depth;
        program->slot_count = state.trie.depth + 1;
        state.trie.nodes[0].op = GK_NO_OP;
        emit_tree(&state);
        emit_relations(&state);
    } else {
        gk_program_clear(runtime, program);
    }
    gk_trie_clear(runtime, &state.trie);
    return status;
}

void gk_program_clear(const gk_runtime *runtime, gk_program *program) {
    gk_free(runtime, program->ops);
    gk_free(runtime, program->origins);
    gk_free(runtime, program->relations);
    gk_free(runtime, program->relation_slots);
    gk_free(runtime, program->relation_loads);
    gk_free(runtime, program->runs.structs);
    gk_free(runtime, program->runs.slices);
    *program = (gk_program){0};
}

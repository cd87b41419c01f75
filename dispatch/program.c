/* Lays a trie of sources out as ops. */
#include "dispatch/program.h"

#include "dispatch/trie.h"
#include "sources/field.h"

typedef struct layout {
    gk_program *program;
    gk_trie trie;
    const gk_check *checks;
    size_t check_count;
    size_t raw_field_count;
} layout;

static bool is_field(const gk_trie_node *node) {
    return gk_source_step(node->source)->type == &gk_source_type_field;
}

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
    gk_opcode code = is_scope ? GK_OP_SCOPE : is_field(node) ? GK_OP_FIELD : GK_OP_LOAD;
    node->op = program->op_count;
    gk_op *op = emit(state, code, node->parent, node->guard);
    op->as.step = *step;
    op->need = node->need;
    op->output = node->need == GK_NEED_NOTHING ? node->depth : program->slot_count++;
    program->load_count++;
    for (uint32_t link = node->first_check; link; link = state->trie.next_check[link - 1]) {
        emit_check(state, index, &state->checks[link - 1]);
    }
    program->origins[node->op].gate_end = program->op_count;
}

/* The width of a field that has just one check, which certain bytes satisfy; else zero. */
static size_t as_raw_field(const layout *state, uint32_t index, gk_raw_field *raw) {
    const gk_trie_node *node = &state->trie.nodes[index];
    if (!index || !is_field(node) || node->first_child || node->need != GK_NEED_NOTHING ||
        !node->first_check || node->first_check != node->last_check ||
        (gk_source_flags(node->source) & GK_SOURCE_IS_TAG)) {
        return 0;
    }
    const gk_check *check = &state->checks[node->first_check - 1];
    if (check->kind != GK_CHECK_IDENTICAL) {
        return 0;
    }
    const gk_step *step = gk_source_step(node->source);
    gk_field_type type = gk_field_get_type(step);
    gk_value expected = check->test.args[0];
    *raw = (gk_raw_field){gk_field_offset(step), expected.as.bits};
    if (type == GK_FIELD_F32) {
        float narrow = (float)expected.as.real;
        memcpy(&raw->bytes, &narrow, sizeof narrow);
    }
    return gk_value_identical(gk_field_read(&raw->bytes, type), expected) ? gk_field_width(type)
                                                                          : 0;
}

/* Emit the raw fields that begin at the sibling `first`, behind an op that tests them together.
 * Returns the last of them, or zero if there is none. */
static uint32_t emit_field_run(layout *state, uint32_t first) {
    const gk_trie_node *nodes = state->trie.nodes;
    gk_raw_field raw;
    if (!as_raw_field(state, first, &raw)) {
        return 0;
    }
    gk_op *run = emit(state, GK_OP_FIELD_RUN, nodes[first].parent, nodes[first].guard);
    run->as.run.fields = state->program->raw_fields + state->raw_field_count;
    for (size_t rank = 0; rank < GK_FIELD_WIDTHS; rank++) {
        size_t width = 0;
        for (uint32_t at = first; (width = as_raw_field(state, at, &raw));
             at = nodes[at].next_sibling) {
            if (width == sizeof raw.bytes >> rank) {
                state->program->raw_fields[state->raw_field_count++] = raw;
                run->as.run.counts[rank]++;
            }
        }
    }
    uint32_t last = 0;
    for (uint32_t at = first; as_raw_field(state, at, &raw); at = nodes[at].next_sibling) {
        emit_load(state, at);
        state->program->ops[nodes[at].op].end = state->program->op_count;
        last = at;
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
        if (nodes[at].first_child) {
            at = nodes[at].first_child;
            continue;
        }
        for (; at; at = nodes[at].parent) {
            const gk_trie_node *parent = &nodes[nodes[at].parent];
            program->ops[nodes[at].op].end = program->op_count;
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
    for (const gk_check *check = state->checks; check < state->checks + state->check_count;
         check++) {
        if (!gk_check_is_relation(check)) {
            continue;
        }
        uint32_t count = check->test.value_count;
        program->relations[program->relation_count++] =
            (gk_relation){check->kind, count, program->relation_slots + used, check};
        for (uint32_t i = 0; i < count; i++, used++) {
            uint32_t node = gk_trie_find(&state->trie, check->sources[i]);
            program->relation_slots[used] = slot_of(state, node);
            program->relation_loads[used] = state->trie.nodes[node].op;
        }
        if (count > program->widest_relation) {
            program->widest_relation = count;
        }
    }
}

static gk_status allocate(const gk_runtime *runtime, layout *state, gk_error *err) {
    size_t fields = 0;
    for (size_t i = 1; i < state->trie.node_count; i++) {
        fields += is_field(&state->trie.nodes[i]);
    }
    size_t ops = state->trie.node_count + fields; /* At most one run for each field. */
    size_t relations = 0;
    size_t operands = 0;
    for (size_t i = 0; i < state->check_count; i++) {
        if (gk_check_is_relation(&state->checks[i])) {
            relations++;
            operands += state->checks[i].test.value_count;
        } else {
            ops += state->checks[i].kind != GK_CHECK_PRESENT;
        }
    }
    gk_program *program = state->program;
    program->ops = gk_allocate(runtime, ops, sizeof *program->ops, err);
    program->origins = gk_allocate(runtime, ops, sizeof *program->origins, err);
    program->relations = gk_allocate(runtime, relations, sizeof *program->relations, err);
    program->relation_slots = gk_allocate(runtime, operands, sizeof(uint32_t), err);
    program->relation_loads = gk_allocate(runtime, operands, sizeof(uint32_t), err);
    program->raw_fields = gk_allocate(runtime, fields, sizeof *program->raw_fields, err);
    bool complete = program->ops && program->origins && program->relations &&
                    program->relation_slots && program->relation_loads && program->raw_fields;
    return complete ? GK_OK : GK_ERR_NO_MEMORY;
}

gk_status gk_program_init(gk_program *program, const gk_checks *checks, gk_error *err) {
    const gk_runtime *runtime = gk_checks_runtime(checks);
    *program = (gk_program){0};
    layout state = {.program = program};
    state.checks = gk_checks_items(checks, &state.check_count);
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
    gk_free(runtime, program->raw_fields);
    *program = (gk_program){0};
}

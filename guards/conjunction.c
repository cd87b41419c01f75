#include "guards/conjunction.h"

#include "base/pair_map.h"
#include "base/runtime.h"
#include "guards/expr.h"
#include "sources/source.h"

/* The nodes of an operand of `and` that is no `and` itself. */
typedef struct term {
    size_t begin;
    size_t end;
} term;

typedef struct splitter {
    const gk_runtime *runtime;
    const gk_expr_spec *whole;
    gk_piece_fn visit;
    void *context;
    /* Keyed by a source and the number of a piece. */
    gk_pair_map positions; /* Among the piece's sources, from 1. */
    gk_pair_map guarded;   /* Whether the piece makes the loads from that source safe. */
    gk_expr_node *nodes;
    gk_source **sources;
    size_t node_count;
    size_t source_count;
    uint64_t piece;
} splitter;

/* Fills `terms` from the last to the first, and returns their number. */
static size_t find_terms(const gk_expr_spec *spec, term *terms) {
    size_t count = 0;
    for (size_t at = spec->node_count; at > 0;) {
        if (spec->nodes[at - 1].op == GK_EXPR_AND) {
            at--;
            continue;
        }
        size_t end = at;
        for (size_t lacking = 1; lacking > 0;) {
            lacking = lacking - 1 + gk_expr_arity(spec->nodes[--at].op);
        }
        terms[count++] = (term){at, end};
    }
    return count;
}

/* The map itself stands for the base of the roots. */
static const void *key_of(const splitter *state, const gk_source *source) {
    return source ? (const void *)source : &state->guarded;
}

static bool relies_on_piece(const splitter *state, const gk_source *source) {
    if (gk_pair_map_get(&state->positions, source, state->piece)) {
        return false;
    }
    do {
        source = source->base;
        if (gk_pair_map_get(&state->guarded, key_of(state, source), state->piece)) {
            return true;
        }
    } while (source);
    return false;
}

static bool needs_cut_before(const splitter *state, term next) {
    for (size_t i = next.begin; i < next.end; i++) {
        const gk_expr_node *node = &state->whole->nodes[i];
        if (node->op == GK_EXPR_OPERAND &&
            relies_on_piece(state, state->whole->sources[node->value.as.integer])) {
            return true;
        }
    }
    return false;
}

/* Its position among the piece's sources, from 1; or 0 if memory ran out. */
static uint64_t add_source(splitter *state, gk_source *source, gk_error *err) {
    const void *base = key_of(state, gk_source_protected_base(source));
    uint64_t *guarded = gk_pair_map_at(state->runtime, &state->guarded, base, state->piece, err);
    uint64_t *position =
        guarded ? gk_pair_map_at(state->runtime, &state->positions, source, state->piece, err)
                : NULL;
    if (!position) {
        return 0;
    }
    *guarded = true;
    if (!*position) {
        state->sources[state->source_count++] = source;
        *position = state->source_count;
    }
    return *position;
}

static gk_status add_term(splitter *state, term added, gk_error *err) {
    bool is_first = state->node_count == 0;
    for (size_t i = added.begin; i < added.end; i++) {
        gk_expr_node node = state->whole->nodes[i];
        if (node.op == GK_EXPR_OPERAND) {
            uint64_t position = add_source(state, state->whole->sources[node.value.as.bits], err);
            if (!position) {
                return GK_ERR_NO_MEMORY;
            }
            node = gk_expr_operand((uint32_t)(position - 1));
        }
        state->nodes[state->node_count++] = node;
    }
    if (!is_first) {
        state->nodes[state->node_count++] = gk_expr_operator(GK_EXPR_AND);
    }
    return GK_OK;
}

static gk_status end_piece(splitter *state, gk_error *err) {
    gk_expr_spec piece = {.size = sizeof piece,
                          .nodes = state->nodes,
                          .node_count = state->node_count,
                          .sources = state->sources,
                          .source_count = state->source_count};
    state->node_count = state->source_count = 0;
    state->piece++;
    return state->visit(state->context, &piece, err);
}

/* A source that no node names must still have a value, so the last piece takes those. */
static gk_status add_unnamed_sources(splitter *state, gk_error *err) {
    const gk_expr_spec *whole = state->whole;
    bool *is_named = gk_allocate(state->runtime, whole->source_count, sizeof *is_named, err);
    bool fits = is_named;
    for (size_t i = 0; fits && i < whole->node_count; i++) {
        if (whole->nodes[i].op == GK_EXPR_OPERAND) {
            is_named[whole->nodes[i].value.as.bits] = true;
        }
    }
    for (size_t i = 0; fits && i < whole->source_count; i++) {
        fits = is_named[i] || add_source(state, whole->sources[i], err);
    }
    gk_free(state->runtime, is_named);
    return fits ? GK_OK : GK_ERR_NO_MEMORY;
}

static gk_status split(splitter *state, term *terms, gk_error *err) {
    gk_status status = GK_OK;
    for (size_t i = find_terms(state->whole, terms); status == GK_OK && i-- > 0;) {
        status = needs_cut_before(state, terms[i]) ? end_piece(state, err) : GK_OK;
        status = status ? status : add_term(state, terms[i], err);
    }
    if (status == GK_OK && state->piece == 0) {
        return state->visit(state->context, state->whole, err);
    }
    status = status ? status : add_unnamed_sources(state, err);
    return status ? status : end_piece(state, err);
}

gk_status gk_conjunction_split(const gk_runtime *runtime, const gk_expr_spec *spec,
                               gk_piece_fn visit, void *context, gk_error *err) {
    if (spec->fallback || spec->source_count < 2 ||
        spec->nodes[spec->node_count - 1].op != GK_EXPR_AND) {
        return visit(context, spec, err);
    }
    splitter state = {.runtime = runtime, .whole = spec, .visit = visit, .context = context};
    term *terms = gk_allocate(runtime, spec->node_count, sizeof *terms, err);
    state.nodes = gk_allocate(runtime, spec->node_count, sizeof *state.nodes, err);
    state.sources = gk_allocate(runtime, spec->source_count, sizeof *state.sources, err);
    gk_status status =
        terms && state.nodes && state.sources ? split(&state, terms, err) : GK_ERR_NO_MEMORY;
    gk_free(runtime, terms);
    gk_free(runtime, state.nodes);
    gk_free(runtime, state.sources);
    gk_pair_map_clear(runtime, &state.positions);
    gk_pair_map_clear(runtime, &state.guarded);
    return status;
}

#include "guards/order.h"

#include "base/pair_map.h"
#include "guards/levels.h"
#include "sources/field.h"
#include "sources/source.h"

#include <stdlib.h>

/* A source that some check loads. Node 0 stands for the base of the roots, so a link of 0 to any
 * other node means none. */
typedef struct node {
    const gk_source *source;
    uint32_t parent;
    uint32_t last_tag;     /* Among its children. */
    uint32_t previous_tag; /* Of a tag, among its siblings. */
    bool is_read_through;  /* By a load, or by a check that dereferences it. */
    bool has_fields;       /* Some of that is a raw read, which cannot refuse a bad pointer. */
} node;

/* The moments in the checking of one node, each of which is a vertex. The checks follow them. */
typedef enum moment {
    LOADED,
    CHECKED_ALONE, /* Its checks of one source have passed. */
    CHECKED,       /* So have those of several sources that are not late. */
    OPEN,          /* It is safe to load its tags. */
    FINISHED,      /* All that is chained on it has been checked. */
    MOMENT_COUNT,
} moment;

/* Keeps the vertices within 32 bits. */
enum { MAX_NODES = 1 << 29 };

typedef struct sort_key {
    uint8_t part; /* One of the three below. */
    bool spans_sources;
    uint32_t level;       /* By all the dependencies. The checks of a cycle share one. */
    uint32_t level_alone; /* By those on checks of one source, which have no cycle. */
    uint32_t index;
} sort_key;

enum { PRELUDE, BODY, LATE };

typedef struct ordering {
    gk_checks *checks;
    node *nodes;
    size_t node_count;
    size_t node_capacity;
    gk_pair_map numbers; /* Of the nodes, by their sources. */
    gk_graph graph;
    sort_key *keys;
} ordering;

/* The tree of sources */

static uint32_t node_of(const ordering *state, const gk_source *source) {
    return source ? (uint32_t)gk_pair_map_get(&state->numbers, source, 0) : 0;
}

static bool is_tag(const node *at) {
    return at->source && (at->source->own_flags & GK_SOURCE_IS_TAG);
}

static bool add_node(ordering *state, const gk_source *source) {
    const gk_runtime *runtime = state->checks->runtime;
    if (state->node_count == MAX_NODES ||
        gk_reserve(runtime, &state->nodes, &state->node_capacity, state->node_count + 1,
                   sizeof *state->nodes, NULL) != GK_OK) {
        return false;
    }
    uint64_t *number = source ? gk_pair_map_at(runtime, &state->numbers, source, 0, NULL) : NULL;
    if (number) {
        *number = state->node_count;
    }
    state->nodes[state->node_count++] = (node){.source = source};
    return number || !source;
}

static bool build_tree(ordering *state) {
    const gk_checks *checks = state->checks;
    bool fits = add_node(state, NULL);
    for (size_t index = 0; index < checks->count; index++) {
        const gk_check *check = &checks->items[index];
        for (uint32_t i = 0; fits && i < check->test.value_count; i++) {
            const gk_source *link = check->sources[i];
            for (; fits && link && !node_of(state, link); link = link->base) {
                fits = add_node(state, link);
            }
        }
        if (fits && (check->kind == GK_CHECK_TEXT || check->kind == GK_CHECK_TENSOR)) {
            state->nodes[node_of(state, check->sources[0])].is_read_through = true;
        }
    }
    for (uint32_t i = 1; fits && i < state->node_count; i++) {
        node *child = &state->nodes[i];
        child->parent = node_of(state, child->source->base);
        node *parent = &state->nodes[child->parent];
        parent->is_read_through = true;
        parent->has_fields |= gk_field_kind(child->source) != GK_VALUE_NONE;
        if (is_tag(child)) {
            child->previous_tag = parent->last_tag;
            parent->last_tag = i;
        }
    }
    return fits;
}

/* Whether a load relies on `check`, which is an expression or has several sources. Outside a tag,
 * only what runs no code of the host's is moved forward, since that code may rely on coming last.
 * Aliases are common among objects whose loads check their own bases, and are left late there. */
static bool protects_loads(const ordering *state, const gk_check *check) {
    bool is_plain_expr = check->kind == GK_CHECK_EXPR && !check->test.predicate;
    for (uint32_t i = 0; i < check->test.value_count; i++) {
        const node *operand = &state->nodes[node_of(state, check->sources[i])];
        if (operand->source->is_in_tag || (is_plain_expr && operand->is_read_through) ||
            (check->kind == GK_CHECK_SAME && operand->has_fields)) {
            return true;
        }
    }
    return false;
}

/* The graph of what needs what */

static uint32_t vertex_of(uint32_t number, moment when) {
    return number * MOMENT_COUNT + when;
}

static uint32_t vertex_of_check(const ordering *state, size_t index) {
    return (uint32_t)(state->node_count * MOMENT_COUNT + index);
}

static void need(ordering *state, uint32_t number, moment when, uint32_t other, moment done) {
    if (other) {
        gk_graph_add_edge(&state->graph, vertex_of(number, when), vertex_of(other, done));
    }
}

static void connect_node(ordering *state, uint32_t number) {
    const node *at = &state->nodes[number];
    uint32_t last_tag = state->nodes[at->parent].last_tag;
    state->graph.vertices[vertex_of(number, LOADED)].is_costly = true;
    need(state, number, LOADED, at->parent, OPEN);
    need(state, number, CHECKED_ALONE, number, LOADED);
    need(state, number, CHECKED, number, CHECKED_ALONE);
    need(state, number, OPEN, number, CHECKED);
    need(state, number, FINISHED, number, OPEN);
    need(state, at->parent, FINISHED, number, FINISHED);
    if (is_tag(at)) {
        need(state, number, LOADED, at->previous_tag, CHECKED);
        need(state, number, OPEN, last_tag, CHECKED);
        need(state, number, OPEN, at->previous_tag, FINISHED);
    } else {
        need(state, number, LOADED, last_tag, FINISHED);
    }
}

/* Make each check need its operands, or else make the operands' later moments need the check. */
static void connect_checks(ordering *state, bool of_several_sources) {
    const gk_checks *checks = state->checks;
    for (size_t i = 0; i < checks->count; i++) {
        const gk_check *check = &checks->items[i];
        uint32_t self = vertex_of_check(state, i);
        bool spans = check->test.value_count > 1;
        for (uint32_t j = 0; !check->is_late && j < check->test.value_count; j++) {
            uint32_t operand = node_of(state, check->sources[j]);
            if (!of_several_sources) {
                gk_graph_add_edge(&state->graph, self,
                                  vertex_of(operand, spans ? CHECKED_ALONE : LOADED));
            }
            if (spans == of_several_sources) {
                gk_graph_add_edge(&state->graph,
                                  vertex_of(operand, spans ? CHECKED : CHECKED_ALONE), self);
            }
        }
    }
}

/* A plan takes each tag with all that is chained on it, and does not sort the roots by tags. */
static void search_prelude(ordering *state) {
    for (uint32_t i = 1; i < state->node_count; i++) {
        const node *at = &state->nodes[i];
        uint32_t last_tag = state->nodes[at->parent].last_tag;
        bool has_other_tags = at->previous_tag || last_tag != i;
        if (is_tag(at) && (!at->parent || (has_other_tags && at->is_read_through))) {
            gk_graph_search(&state->graph, vertex_of(last_tag, FINISHED));
        }
    }
    for (size_t i = 0; i < state->checks->count; i++) {
        if (state->keys[i].part != LATE && state->keys[i].spans_sources) {
            gk_graph_search(&state->graph, vertex_of_check(state, i));
        }
    }
}

static uint32_t level_of_check(ordering *state, size_t index) {
    gk_graph_search(&state->graph, vertex_of_check(state, index));
    return state->graph.vertices[vertex_of_check(state, index)].level;
}

static bool find_levels(ordering *state) {
    size_t count = state->checks->count;
    gk_graph *graph = &state->graph;
    graph->vertex_count = vertex_of_check(state, count);
    graph->vertices = gk_allocate(graph->runtime, graph->vertex_count, sizeof(gk_vertex), NULL);
    if (!graph->vertices) {
        return false;
    }
    for (uint32_t i = 1; i < state->node_count; i++) {
        connect_node(state, i);
    }
    connect_checks(state, false);
    for (size_t i = 0; i < count; i++) {
        state->keys[i].level_alone = level_of_check(state, i);
    }
    connect_checks(state, true);
    gk_graph_forget_levels(graph);
    search_prelude(state);
    for (size_t i = 0; i < count; i++) {
        if (graph->vertices[vertex_of_check(state, i)].is_reached) {
            state->keys[i].part = PRELUDE;
        }
    }
    for (size_t i = 0; i < count; i++) {
        state->keys[i].level = level_of_check(state, i);
    }
    return !graph->failed;
}

/* Sorting */

static int compare_keys(const void *left, const void *right) {
    const sort_key *a = left;
    const sort_key *b = right;
    int64_t order = a->part - b->part;
    if (a->part != LATE) {
        order = order ? order : (int64_t)a->level - b->level;
        order = order ? order : (int64_t)a->level_alone - b->level_alone;
        order = order ? order : a->spans_sources - b->spans_sources;
    }
    order = order ? order : (int64_t)a->index - b->index;
    return (order > 0) - (order < 0);
}

static bool make_keys(ordering *state) {
    gk_checks *checks = state->checks;
    /* Without tags or early checks of several sources, the level of a check is its depth. */
    bool needs_graph = false;
    for (uint32_t i = 0; i < checks->count; i++) {
        gk_check *check = &checks->items[i];
        bool spans = check->test.value_count > 1;
        check->is_late = (spans || check->kind == GK_CHECK_EXPR) && !protects_loads(state, check);
        needs_graph |= !check->is_late && (spans || check->sources[0]->is_in_tag);
        state->keys[i] = (sort_key){.part = check->is_late ? LATE : BODY,
                                    .spans_sources = spans,
                                    .level = check->sources[0]->depth,
                                    .index = i};
    }
    return !needs_graph || find_levels(state);
}

gk_status gk_checks_order(gk_checks *checks, size_t *prelude_count, gk_error *err) {
    const gk_runtime *runtime = checks->runtime;
    ordering state = {.checks = checks, .graph.runtime = runtime};
    checks->order = gk_allocate(runtime, checks->count, sizeof *checks->order, NULL);
    state.keys = gk_allocate(runtime, checks->count, sizeof *state.keys, NULL);
    bool fits = checks->order && state.keys && build_tree(&state) && make_keys(&state);
    *prelude_count = 0;
    if (fits) {
        qsort(state.keys, checks->count, sizeof *state.keys, compare_keys);
        for (size_t i = 0; i < checks->count; i++) {
            checks->order[i] = state.keys[i].index;
            *prelude_count += state.keys[i].part == PRELUDE;
        }
    }
    gk_free(runtime, state.keys);
    gk_free(runtime, state.nodes);
    gk_free(runtime, state.graph.vertices);
    gk_free(runtime, state.graph.edges);
    gk_pair_map_clear(runtime, &state.numbers);
    return fits ? GK_OK : gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory to order the checks");
}

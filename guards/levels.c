/* Tarjan's search for strongly connected components, without recursion. It finishes a component
 * only after all that the component needs, which is when its level is known. */
#include "guards/levels.h"

#define NO_VERTEX UINT32_MAX

void gk_graph_add_edge(gk_graph *graph, uint32_t from, uint32_t needed) {
    graph->failed = graph->failed || graph->edge_count == UINT32_MAX ||
                    gk_reserve(graph->runtime, &graph->edges, &graph->edge_capacity,
                               graph->edge_count + 1, sizeof *graph->edges, NULL) != GK_OK;
    if (!graph->failed) {
        graph->edges[graph->edge_count++] = (gk_edge){needed, graph->vertices[from].first_edge};
        graph->vertices[from].first_edge = (uint32_t)graph->edge_count;
    }
}

/* The component is on the stack, from `top` down to `first`. Returns the new top. */
static uint32_t finish_component(gk_graph *graph, uint32_t top, uint32_t first) {
    gk_vertex *vertices = graph->vertices;
    uint32_t end = vertices[first].below;
    uint32_t level = 0;
    bool is_costly = false;
    for (uint32_t at = top; at != end; at = vertices[at].below) {
        is_costly |= vertices[at].is_costly;
        for (uint32_t edge = vertices[at].first_edge; edge; edge = graph->edges[edge - 1].next) {
            const gk_vertex *needed = &vertices[graph->edges[edge - 1].needed];
            level = needed->is_reached && needed->level > level ? needed->level : level;
        }
    }
    for (uint32_t at = top; at != end; at = vertices[at].below) {
        vertices[at].level = level + is_costly;
        vertices[at].is_reached = true;
    }
    return end;
}

void gk_graph_search(gk_graph *graph, uint32_t root) {
    gk_vertex *vertices = graph->vertices;
    uint32_t top = NO_VERTEX;
    uint32_t count = 0;
    for (uint32_t at = vertices[root].is_reached ? NO_VERTEX : root; at != NO_VERTEX;) {
        gk_vertex *here = &vertices[at];
        if (!here->number) {
            here->number = here->low = ++count;
            here->next_edge = here->first_edge;
            here->caller = at == root ? NO_VERTEX : here->caller;
            here->below = top;
            top = at;
        }
        if (!here->next_edge) {
            top = here->low == here->number ? finish_component(graph, top, at) : top;
            at = here->caller;
            continue;
        }
        const gk_edge *edge = &graph->edges[here->next_edge - 1];
        gk_vertex *needed = &vertices[edge->needed];
        if (!needed->number) { /* The edge is looked at again on the way back. */
            needed->caller = at;
            at = edge->needed;
            continue;
        }
        here->low = !needed->is_reached && needed->low < here->low ? needed->low : here->low;
        here->next_edge = edge->next;
    }
}

void gk_graph_forget_levels(gk_graph *graph) {
    for (size_t i = 0; i < graph->vertex_count; i++) {
        graph->vertices[i].number = 0;
        graph->vertices[i].is_reached = false;
    }
}

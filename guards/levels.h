/* The levels of a graph of dependencies, which may have cycles. It knows nothing of checks. */
#ifndef GK_GUARDS_LEVELS_H
#define GK_GUARDS_LEVELS_H

#include "base/runtime.h"

typedef struct gk_vertex {
    uint32_t first_edge; /* Plus one, as are all the links to edges. */
    uint32_t level;      /* How many costly vertices a path from here can meet. A cycle is one. */
    bool is_costly;
    bool is_reached; /* A search has set its level. */
    /* The state of a search. */
    uint32_t number;
    uint32_t low;
    uint32_t caller;
    uint32_t below;
    uint32_t next_edge;
} gk_vertex;

typedef struct gk_edge {
    uint32_t needed;
    uint32_t next;
} gk_edge;

/* Start with `runtime`, and `vertex_count` zeroed vertices. Test `failed` once, at the end. */
typedef struct gk_graph {
    const gk_runtime *runtime;
    gk_vertex *vertices;
    size_t vertex_count;
    gk_edge *edges;
    size_t edge_count;
    size_t edge_capacity;
    bool failed;
} gk_graph;

void gk_graph_add_edge(gk_graph *graph, uint32_t from, uint32_t needed);

/* Set the level of `root` and of all that it needs, where an earlier search has not. */
void gk_graph_search(gk_graph *graph, uint32_t root);

/* Make every vertex unreached again. */
void gk_graph_forget_levels(gk_graph *graph);

#endif

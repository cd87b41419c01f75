/* Dynamo's cache for one code object, read in place.
 *
 * Dynamo tries its entries in the order of a std::list, and moves one that hits to the front. Where
 * several entries pass, that order decides, so a direct call walks and reorders the same list. A
 * copy would have to learn of every ordinary call, compilation, invalidation and reset.
 *
 * The GIL guards the list. A pointer into it is good only until Python code runs. */
#ifndef GKPY_FRAME_CACHE_H
#define GKPY_FRAME_CACHE_H

#include "cpython/host.h"

/* A node of the list, up to the start of its CacheEntry. */
typedef struct gkpy_cache_node {
    struct gkpy_cache_node *next;
    struct gkpy_cache_node *previous;
    PyObject *guard_manager;
    PyObject *code; /* The rewritten code, or None once the entry has been invalidated. */
} gkpy_cache_node;

typedef struct gkpy_frame_cache {
    gkpy_cache_node *head;  /* Of the first list that Dynamo would search. It is not empty. */
    bool has_precompiled;   /* Such entries come before the list. */
    bool is_skipped;        /* Dynamo runs the code as it is. */
    bool restricts_callees; /* Dynamo compiles nothing that the code calls. */
} gkpy_frame_cache;

/* Byte offsets in Dynamo's structs, which _dynamo/frame_cache.py documents. */
#define GKPY_CACHE_LAYOUT(X) \
    X(precompiled)           \
    X(entries)               \
    X(strategy)              \
    X(region_strategies)     \
    X(backend)

typedef struct gkpy_frame_cache_state {
#define GKPY_ROW(name) uint64_t name;
    GKPY_CACHE_LAYOUT(GKPY_ROW)
#undef GKPY_ROW
    Py_ssize_t extra_index; /* Where a code object keeps its ExtraState. */
} gkpy_frame_cache_state;

extern gkpy_frame_cache_state gkpy_cache_layout;

/* bind_frame_cache(layout, code): `code` has an ExtraState, and nobody else's extra data. */
PyObject *gkpy_bind_frame_cache(PyObject *module, PyObject *args);

/* False if `code` has no entries. `region` is an isolate_recompiles id, or -1. */
bool gkpy_find_frame_cache(PyObject *code, int64_t region, gkpy_frame_cache *out);

/* read_frame_cache(code, region), for the self-test. */
PyObject *gkpy_read_frame_cache(PyObject *module, PyObject *args);

static inline PyObject *gkpy_backend_of(const gkpy_cache_node *node) {
    return *(PyObject *const *)((const char *)&node->guard_manager + gkpy_cache_layout.backend);
}

/* The head of a std::list keeps the length after its links, where a node has its first member. */
static inline size_t gkpy_list_length(const gkpy_cache_node *head) {
    return (size_t)head->guard_manager;
}

static inline void gkpy_move_to_front(gkpy_cache_node *head, gkpy_cache_node *node) {
    if (head->next != node) {
        node->previous->next = node->next;
        node->next->previous = node->previous;
        node->next = head->next;
        node->previous = head;
        head->next->previous = node;
        head->next = node;
    }
}

#endif

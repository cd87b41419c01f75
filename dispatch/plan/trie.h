/* The sources of a set of checks as a tree, each with the checks that concern it alone. */
#ifndef GK_DISPATCH_PLAN_TRIE_H
#define GK_DISPATCH_PLAN_TRIE_H

#include "base/pair_map.h"
#include "guards/check.h"

/* What the checks that span sources need of a source's value. */
typedef enum gk_need {
    GK_NEED_NOTHING,
    GK_NEED_IDENTITY, /* Only its address. */
    GK_NEED_OBJECT,   /* They read it, so it must be alive. */
} gk_need;

/* Node 0 stands for the scope, and is the parent of the roots. So a link of 0 means none. */
typedef struct gk_trie_node {
    const gk_source *source;
    const gk_guard *guard; /* The first that needs it. */
    uint32_t parent;
    uint32_t depth;
    uint32_t first_child;
    uint32_t last_child;
    uint32_t last_tag; /* Tags come before the other children. */
    uint32_t next_sibling;
    uint32_t first_check; /* Links to checks are their indices plus one. */
    uint32_t last_check;
    uint32_t op; /* Free for whoever lays the tree out. */
    gk_need need;
} gk_trie_node;

typedef struct gk_trie {
    const gk_check *checks;
    size_t check_count;
    gk_trie_node *nodes;
    size_t node_count;
    size_t node_capacity;
    uint32_t *next_check;
    uint32_t depth;
    gk_pair_map index;
} gk_trie;

/* Whether it runs after the ops. One that is not late has run in the prelude as well. */
static inline bool gk_check_is_relation(const gk_check *check) {
    return check->is_late || check->test.value_count > 1;
}

static inline bool gk_trie_is_field(const gk_trie_node *node) {
    return gk_source_step(node->source)->type == &gk_source_type_field;
}

/* The caller clears `trie`, on failure too. */
GK_NODISCARD gk_status gk_trie_init(gk_trie *trie, const gk_checks *checks, gk_error *err);
void gk_trie_clear(const gk_runtime *runtime, gk_trie *trie);

static inline uint32_t gk_trie_find(const gk_trie *trie, const gk_source *source) {
    return source ? (uint32_t)gk_pair_map_get(&trie->index, source, 0) : 0;
}

#endif

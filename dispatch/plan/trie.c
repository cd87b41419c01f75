#include "dispatch/plan/trie.h"

/* Keeps every count of a program, and twice that, within 32 bits. */
enum { MAX_NODES_AND_CHECKS = 1 << 29 };

static void adopt_child(gk_trie *trie, uint32_t parent_index, uint32_t index) {
    gk_trie_node *parent = &trie->nodes[parent_index];
    gk_trie_node *child = &trie->nodes[index];
    /* Among the roots, the scope itself goes first, as a tag would. It needs no load, so its checks
     * can run while the trail's prefetches are still on their way. */
    bool is_tag = parent_index ? gk_source_flags(child->source) & GK_SOURCE_IS_TAG
                               : gk_source_step(child->source)->type == &gk_source_type_scope;
    uint32_t after = is_tag ? parent->last_tag : parent->last_child;
    uint32_t *link = after ? &trie->nodes[after].next_sibling : &parent->first_child;
    child->next_sibling = *link;
    *link = index;
    if (is_tag) {
        parent->last_tag = index;
    }
    if (!child->next_sibling) {
        parent->last_child = index;
    }
    child->parent = parent_index;
    child->depth = parent->depth + 1;
    if (child->depth > trie->depth) {
        trie->depth = child->depth;
    }
}

/* Add the part of the chain that is new. Its nodes are made from the leaf up, then linked down. */
static gk_status add_source(const gk_runtime *runtime, gk_trie *trie, const gk_source *source,
                            const gk_guard *guard, gk_error *err) {
    size_t first_new = trie->node_count;
    for (; source && !gk_trie_find(trie, source); source = gk_source_base(source)) {
        gk_status status = gk_reserve(runtime, &trie->nodes, &trie->node_capacity,
                                      trie->node_count + 1, sizeof *trie->nodes, err);
        uint64_t *index =
            status == GK_OK ? gk_pair_map_at(runtime, &trie->index, source, 0, err) : NULL;
        if (!index) {
            return GK_ERR_NO_MEMORY;
        }
        *index = trie->node_count;
        trie->nodes[trie->node_count++] = (gk_trie_node){.source = source, .guard = guard};
    }
    uint32_t parent = gk_trie_find(trie, source);
    for (uint32_t index = (uint32_t)trie->node_count - 1; index >= first_new; index--) {
        adopt_child(trie, parent, index);
        parent = index;
    }
    return GK_OK;
}

static void attach(gk_trie *trie, gk_trie_node *node, const gk_check *check, uint32_t link) {
    if (gk_check_is_relation(check)) {
        bool by_identity = check->kind == GK_CHECK_SAME || check->kind == GK_CHECK_DISTINCT;
        if (node->need != GK_NEED_OBJECT) {
            node->need = by_identity ? GK_NEED_IDENTITY : GK_NEED_OBJECT;
        }
    } else if (check->kind != GK_CHECK_PRESENT) {
        *(node->last_check ? &trie->next_check[node->last_check - 1] : &node->first_check) = link;
        node->last_check = link;
    }
}

gk_status gk_trie_init(gk_trie *trie, const gk_checks *checks, gk_error *err) {
    const gk_runtime *runtime = gk_checks_runtime(checks);
    size_t count = 0;
    const gk_check *items = gk_checks_items(checks, &count);
    *trie = (gk_trie){.checks = items, .check_count = count, .node_count = 1, .node_capacity = 1};
    trie->nodes = gk_allocate(runtime, 1, sizeof *trie->nodes, err);
    trie->next_check = gk_allocate(runtime, count, sizeof *trie->next_check, err);
    if (!trie->nodes || !trie->next_check) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        const gk_check *check = &items[i];
        for (uint32_t j = 0; j < check->test.value_count; j++) {
            if (trie->node_count + count > MAX_NODES_AND_CHECKS) {
                return gk_error_set(err, GK_ERR_LIMIT, "a plan holds at most %d sources and checks",
                                    MAX_NODES_AND_CHECKS);
            }
            gk_status status = add_source(runtime, trie, check->sources[j], check->guard, err);
            if (status != GK_OK) {
                return status;
            }
            attach(trie, &trie->nodes[gk_trie_find(trie, check->sources[j])], check,
                   (uint32_t)i + 1);
        }
    }
    return GK_OK;
}

void gk_trie_clear(const gk_runtime *runtime, gk_trie *trie) {
    gk_free(runtime, trie->nodes);
    gk_free(runtime, trie->next_check);
    gk_pair_map_clear(runtime, &trie->index);
}

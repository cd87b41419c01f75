/* The network that the host described, as flat arrays in which each module and tensor stands once.
 */
#ifndef GK_SHARING_REPLICATE_GRAPH_H
#define GK_SHARING_REPLICATE_GRAPH_H

#include "base/hash_index.h"

#include <guardkit/replicate.h>

#define GK_NO_NODE SIZE_MAX

/* A module or a tensor. The walk first found it in the slot `name` of the module `holder`, and
 * errors give that path. */
typedef struct gk_network_node {
    gk_value value; /* Borrowed from the slot that holds it, or from the caller for the root. */
    size_t holder;  /* A module, or GK_NO_NODE for the root. */
    const char *name;
    size_t first_slot; /* The rest is for modules only. */
    size_t slot_count;
    size_t slots_walked;
    bool script;
} gk_network_node;

/* Nodes in the order of their discovery, each once. */
typedef struct gk_network_nodes {
    gk_network_node *items;
    size_t count;
    size_t capacity;
    gk_hash_index by_value;
} gk_network_nodes;

struct gk_slot_list {
    const gk_runtime *runtime;
    gk_slot *items; /* Keys and targets are retained. */
    size_t count;
    size_t capacity;
};

typedef struct gk_network {
    const gk_runtime *runtime;
    const gk_module_host *host;
    gk_slot_list slots;
    size_t *targets; /* For each slot, its module or tensor, or GK_NO_NODE. */
    gk_network_nodes modules;
    gk_network_nodes tensors; /* Parameters, then buffers. What is both is a parameter. */
    size_t parameter_count;
} gk_network;

/* Fill `network`, which is zero but for `runtime` and `host`, and check its script modules. Clear
 * it afterwards, even on failure. */
GK_NODISCARD gk_status gk_network_walk(gk_network *network, gk_value root, gk_error *err);

void gk_network_clear(gk_network *network);

/* Start the message of `err` with `noun` and the path of `node`, and return `status`. */
gk_status gk_network_blame(const gk_network *network, const char *noun, const gk_network_node *node,
                           gk_status status, gk_error *err);

static inline bool gk_slot_holds_tensor(const gk_slot *slot) {
    return slot->kind == GK_SLOT_PARAMETER || slot->kind == GK_SLOT_BUFFER;
}

#endif

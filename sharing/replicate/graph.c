/* Walks a host's network once, without recursion: each module remembers its holder and how many of
 * its slots have been walked, which is all the stack that a pre-order walk needs. */
#include "sharing/replicate/graph.h"

enum { PATH_SIZE = 512 };

/* Nodes by identity */

typedef struct node_search {
    const gk_network_node *items;
    gk_value value;
} node_search;

static bool is_sought_node(const void *context, uint32_t index) {
    const node_search *search = context;
    return gk_value_identical(search->items[index].value, search->value);
}

static size_t find_node(const gk_network_nodes *nodes, gk_value value) {
    if (!nodes->count) {
        return GK_NO_NODE;
    }
    const gk_hash_slot *slot =
        gk_hash_index_find(&nodes->by_value, gk_hash_pair(value.as.bits, 0), is_sought_node,
                           &(node_search){nodes->items, value});
    return slot->number ? slot->number - 1 : GK_NO_NODE;
}

static gk_status add_node(const gk_runtime *runtime, gk_network_nodes *nodes, gk_network_node node,
                          gk_error *err) {
    gk_status status =
        gk_reserve(runtime, &nodes->items, &nodes->capacity, nodes->count + 1, sizeof node, err);
    if (status == GK_OK) {
        status = gk_hash_index_reserve(runtime, &nodes->by_value, nodes->count + 1, err);
    }
    if (status == GK_OK) {
        gk_hash_index_add(&nodes->by_value, gk_hash_pair(node.value.as.bits, 0), nodes->count);
        nodes->items[nodes->count++] = node;
    }
    return status;
}

/* Paths */

/* Write the dotted path at the end of `buffer`. One that does not fit loses its beginning. */
static const char *format_path(const gk_network *network, const gk_network_node *node,
                               char buffer[PATH_SIZE]) {
    static const char ellipsis[] = {'.', '.', '.'};
    char *start = buffer + PATH_SIZE - 1;
    *start = '\0';
    for (;;) {
        size_t length = strlen(node->name);
        if (length + 1 + sizeof ellipsis > (size_t)(start - buffer)) {
            return memcpy(start - sizeof ellipsis + (*start == '.'), ellipsis, sizeof ellipsis);
        }
        start = memcpy(start - length, node->name, length);
        node = &network->modules.items[node->holder];
        if (node->holder == GK_NO_NODE) {
            return start;
        }
        *--start = '.';
    }
}

gk_status gk_network_blame(const gk_network *network, const char *noun, const gk_network_node *node,
                           gk_status status, gk_error *err) {
    if (node->holder == GK_NO_NODE) {
        return gk_error_set(err, status, "the root %s: %s", noun, err->message);
    }
    char buffer[PATH_SIZE];
    return gk_error_set(err, status, "%s '%s': %s", noun, format_path(network, node, buffer),
                        err->message);
}

/* The walk */

static bool has_identity(gk_value value) {
    return value.kind == GK_VALUE_INT ||
           ((value.kind == GK_VALUE_OBJECT || value.kind == GK_VALUE_POINTER) && value.as.pointer);
}

gk_status gk_slot_list_add(gk_slot_list *list, const gk_slot *slot, gk_error *err) {
    if (!slot->name || (unsigned)slot->kind > GK_SLOT_METHOD) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a slot needs a name and a kind");
    }
    if (slot->target.kind != GK_VALUE_NONE && !has_identity(slot->target)) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "slot '%s' must hold an object, a pointer, an integer or none",
                            slot->name);
    }
    gk_status status = gk_reserve(list->runtime, &list->items, &list->capacity, list->count + 1,
                                  sizeof *slot, err);
    if (status == GK_OK) {
        gk_value_retain(list->runtime, slot->key);
        gk_value_retain(list->runtime, slot->target);
        list->items[list->count++] = *slot;
    }
    return status;
}

static gk_status add_module(gk_network *network, gk_network_node node, gk_error *err) {
    const gk_module_host *host = network->host;
    node.first_slot = network->slots.count;
    gk_status status = host->list_slots(host->context, node.value, &network->slots, err);
    if (status != GK_OK) {
        return gk_network_blame(network, "module", &node, status, err);
    }
    node.slot_count = network->slots.count - node.first_slot;
    return add_node(network->runtime, &network->modules, node, err);
}

static bool is_script(const gk_module_host *host, gk_value module) {
    return host->is_script && host->is_script(host->context, module);
}

static gk_status walk_modules(gk_network *network, gk_value root, gk_error *err) {
    gk_network_node node = {
        .value = root, .holder = GK_NO_NODE, .script = is_script(network->host, root)};
    gk_status status = add_module(network, node, err);
    size_t current = 0;
    while (status == GK_OK && current != GK_NO_NODE) {
        gk_network_node *module = &network->modules.items[current];
        if (module->slots_walked == module->slot_count) {
            current = module->holder;
            continue;
        }
        gk_slot slot = network->slots.items[module->first_slot + module->slots_walked++];
        if (slot.kind != GK_SLOT_CHILD || slot.target.kind == GK_VALUE_NONE) {
            continue;
        }
        size_t known = find_node(&network->modules, slot.target);
        node = (gk_network_node){.value = slot.target, .holder = current, .name = slot.name};
        node.script = known == GK_NO_NODE ? is_script(network->host, slot.target)
                                          : network->modules.items[known].script;
        /* Every edge is checked, so every descendant of a script module is. */
        if (module->script && !node.script) {
            status = gk_error_set(err, GK_ERR_ARGUMENT,
                                  "a plain module inside a script module cannot be replicated");
            return gk_network_blame(network, "module", &node, status, err);
        }
        if (known == GK_NO_NODE) {
            current = network->modules.count;
            status = add_module(network, node, err);
        }
    }
    return status;
}

static gk_status list_tensors(gk_network *network, gk_slot_kind kind, gk_error *err) {
    gk_status status = GK_OK;
    for (size_t holder = 0; holder < network->modules.count; holder++) {
        const gk_network_node *module = &network->modules.items[holder];
        for (size_t i = 0; i < module->slot_count && status == GK_OK; i++) {
            const gk_slot *slot = &network->slots.items[module->first_slot + i];
            if (slot->kind == kind && slot->target.kind != GK_VALUE_NONE &&
                find_node(&network->tensors, slot->target) == GK_NO_NODE) {
                gk_network_node node = {
                    .value = slot->target, .holder = holder, .name = slot->name};
                status = add_node(network->runtime, &network->tensors, node, err);
            }
        }
    }
    return status;
}

static gk_status resolve_targets(gk_network *network, gk_error *err) {
    network->targets = gk_allocate(network->runtime, network->slots.count, sizeof(size_t), err);
    if (!network->targets) {
        return GK_ERR_NO_MEMORY;
    }
    for (size_t i = 0; i < network->slots.count; i++) {
        const gk_slot *slot = &network->slots.items[i];
        network->targets[i] = find_node(
            gk_slot_holds_tensor(slot) ? &network->tensors : &network->modules, slot->target);
    }
    return GK_OK;
}

gk_status gk_network_walk(gk_network *network, gk_value root, gk_error *err) {
    if (!has_identity(root)) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "the root must be an object, a pointer or an integer");
    }
    network->slots.runtime = network->runtime;
    gk_status status = walk_modules(network, root, err);
    if (status == GK_OK) {
        status = list_tensors(network, GK_SLOT_PARAMETER, err);
        network->parameter_count = network->tensors.count;
    }
    if (status == GK_OK) {
        status = list_tensors(network, GK_SLOT_BUFFER, err);
    }
    return status == GK_OK ? resolve_targets(network, err) : status;
}

void gk_network_clear(gk_network *network) {
    const gk_runtime *runtime = network->runtime;
    for (size_t i = 0; i < network->slots.count; i++) {
        gk_value_release(runtime, network->slots.items[i].key);
        gk_value_release(runtime, network->slots.items[i].target);
    }
    gk_free(runtime, network->slots.items);
    gk_free(runtime, network->targets);
    gk_free(runtime, network->modules.items);
    gk_hash_index_clear(runtime, &network->modules.by_value);
    gk_free(runtime, network->tensors.items);
    gk_hash_index_clear(runtime, &network->tensors.by_value);
}

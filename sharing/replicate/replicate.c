/* The order of a replication: walk and check the graph, resolve the devices, copy the tensors, copy
 * the modules, wire them. The host is asked for no copy until every check has passed. */
#include "sharing/replicate/devices.h"
#include "sharing/replicate/replicas.h"

static gk_status read_host(gk_module_host *copy, const gk_module_host *host, gk_error *err) {
    gk_status status = gk_read_sized(copy, sizeof *copy, host, "gk_module_host", err);
    if (status != GK_OK) {
        return status;
    }
    if (!copy->list_slots || !copy->copy_module || !copy->wire_module) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a module host needs list_slots, copy_module and wire_module");
    }
    if (!copy->measure_tensor != !copy->broadcast) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "measure_tensor and broadcast must be given together");
    }
    return GK_OK;
}

static gk_replicas *allocate_replicas(gk_runtime *runtime, const gk_network *network,
                                      size_t device_count, gk_error *err) {
    gk_replicas *replicas = gk_allocate(runtime, 1, sizeof *replicas, err);
    if (!replicas) {
        return NULL;
    }
    size_t modules = network->modules.count;
    size_t tensors = device_count ? network->tensors.count : 0;
    *replicas = (gk_replicas){
        .runtime = runtime,
        .host_tensors = network->host->broadcast != NULL,
        .devices = gk_allocate(runtime, device_count, sizeof(gk_device), err),
        .modules = gk_allocate(runtime, device_count, modules * sizeof(gk_value), err),
        .originals = gk_allocate(runtime, tensors, sizeof(gk_value), err),
        .placements = gk_allocate(runtime, tensors, sizeof(gk_placement), err),
        .copies = gk_allocate(runtime, device_count, tensors * sizeof(gk_value), err),
    };
    if (!replicas->devices || !replicas->modules || !replicas->originals || !replicas->placements ||
        !replicas->copies) {
        gk_replicas_release(replicas);
        return NULL;
    }
    replicas->device_count = device_count;
    replicas->module_count = modules;
    replicas->tensor_count = tensors;
    return replicas;
}

/* Module by module, not replica by replica, so that the host reads each original while it is still
 * in the cache. */
static gk_status copy_modules(gk_replicas *replicas, const gk_network *network, gk_error *err) {
    const gk_module_host *host = network->host;
    for (size_t i = 0; i < replicas->module_count; i++) {
        const gk_network_node *module = &network->modules.items[i];
        for (size_t replica = 0; replica < replicas->device_count; replica++) {
            gk_value copy = gk_value_none();
            gk_status status = host->copy_module(host->context, module->value, replica, &copy, err);
            if (status != GK_OK) {
                return gk_network_blame(network, "module", module, status, err);
            }
            replicas->modules[replica * replicas->module_count + i] = copy;
        }
    }
    return GK_OK;
}

/* `targets` has room for every slot of the network. */
static gk_status wire_modules(const gk_replicas *replicas, const gk_network *network,
                              const size_t *positions, size_t replica, gk_value *targets,
                              gk_error *err) {
    const gk_module_host *host = network->host;
    const gk_value *modules = replicas->modules + replica * replicas->module_count;
    for (size_t i = 0; i < network->slots.count; i++) {
        const gk_slot *slot = &network->slots.items[i];
        size_t node = network->targets[i];
        if (node == GK_NO_NODE) {
            targets[i] = slot->target;
        } else if (gk_slot_holds_tensor(slot)) {
            targets[i] = gk_replicas_copy(replicas, replica, positions[node]);
        } else {
            targets[i] = modules[node];
        }
    }
    for (size_t i = replicas->module_count; i-- > 0;) {
        const gk_network_node *module = &network->modules.items[i];
        const gk_slot *slots =
            module->slot_count ? &network->slots.items[module->first_slot] : NULL;
        gk_status status = host->wire_module(host->context, modules[i], replica, slots,
                                             targets + module->first_slot, module->slot_count, err);
        if (status != GK_OK) {
            return gk_network_blame(network, "module", module, status, err);
        }
    }
    return GK_OK;
}

static gk_status fill_replicas(gk_replicas *replicas, const gk_network *network,
                               const gk_value *devices, const gk_replicate_options *options,
                               gk_error *err) {
    size_t *positions =
        gk_allocate(replicas->runtime, network->tensors.count, sizeof *positions, err);
    gk_value *targets = gk_allocate(replicas->runtime, network->slots.count, sizeof *targets, err);
    gk_status status = positions && targets ? GK_OK : GK_ERR_NO_MEMORY;
    for (size_t i = 0; i < replicas->device_count && status == GK_OK; i++) {
        status = gk_device_resolve(network->host, devices[i], &replicas->devices[i], err);
    }
    if (status == GK_OK) {
        status = gk_replicas_broadcast(replicas, network, options, positions, err);
    }
    if (status == GK_OK) {
        status = copy_modules(replicas, network, err);
    }
    for (size_t i = 0; i < replicas->device_count && status == GK_OK; i++) {
        status = wire_modules(replicas, network, positions, i, targets, err);
    }
    gk_free(replicas->runtime, positions);
    gk_free(replicas->runtime, targets);
    return status;
}

static gk_status replicate(gk_runtime *runtime, const gk_module_host *host, gk_value root,
                           const gk_value *devices, size_t device_count,
                           const gk_replicate_options *options, gk_replicas **out, gk_error *err) {
    gk_network network = {.runtime = runtime, .host = host};
    gk_replicas *replicas = NULL;
    gk_status status = gk_network_walk(&network, root, err);
    if (status == GK_OK) {
        replicas = allocate_replicas(runtime, &network, device_count, err);
        status = replicas ? GK_OK : GK_ERR_NO_MEMORY;
    }
    if (status == GK_OK && device_count) {
        status = fill_replicas(replicas, &network, devices, options, err);
    }
    if (status == GK_OK) {
        *out = replicas;
    } else {
        gk_replicas_release(replicas);
    }
    gk_network_clear(&network);
    return status;
}

gk_status gk_replicate(gk_runtime *runtime, const gk_module_host *host, gk_value root,
                       const gk_value *devices, size_t device_count,
                       const gk_replicate_options *options, gk_replicas **out, gk_error *err) {
    gk_error unwanted = GK_ERROR_INIT;
    err = err ? err : &unwanted;
    gk_module_host callbacks;
    gk_replicate_options settings;
    gk_status status = read_host(&callbacks, host, err);
    if (status == GK_OK) {
        status = gk_read_sized(&settings, sizeof settings, options, "gk_replicate_options", err);
    }
    if (status == GK_OK) {
        status = replicate(runtime, &callbacks, root, devices, device_count, &settings, out, err);
    }
    gk_error_clear(&unwanted);
    return status;
}

static void release_tensors(const gk_replicas *replicas, gk_value *tensors, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (replicas->host_tensors) {
            gk_value_release(replicas->runtime, tensors[i]);
        } else {
            gk_tensor_release(tensors[i].as.pointer);
        }
    }
    gk_free(replicas->runtime, tensors);
}

void gk_replicas_release(gk_replicas *replicas) {
    if (!replicas) {
        return;
    }
    gk_runtime *runtime = replicas->runtime;
    /* Release parents before their children. Freeing a parent then frees no child with it, so a
     * deep network cannot overflow the host's stack. */
    for (size_t i = 0; i < replicas->device_count * replicas->module_count; i++) {
        gk_value_release(runtime, replicas->modules[i]);
    }
    release_tensors(replicas, replicas->copies, replicas->device_count * replicas->tensor_count);
    release_tensors(replicas, replicas->originals, replicas->tensor_count);
    gk_free(runtime, replicas->devices);
    gk_free(runtime, replicas->modules);
    gk_free(runtime, replicas->placements);
    gk_free(runtime, replicas);
}

gk_value gk_replicas_root(const gk_replicas *replicas, size_t replica) {
    return replica < replicas->device_count ? replicas->modules[replica * replicas->module_count]
                                            : gk_value_none();
}

size_t gk_replicas_tensor_count(const gk_replicas *replicas) {
    return replicas->tensor_count;
}

gk_value gk_replicas_original(const gk_replicas *replicas, size_t tensor) {
    return tensor < replicas->tensor_count ? replicas->originals[tensor] : gk_value_none();
}

gk_value gk_replicas_copy(const gk_replicas *replicas, size_t replica, size_t tensor) {
    if (replica >= replicas->device_count || tensor >= replicas->tensor_count) {
        return gk_value_none();
    }
    const size_t *start = replicas->group_starts;
    while (tensor >= start[1]) {
        start++;
    }
    return replicas->copies[*start * replicas->device_count + replica * (start[1] - *start) +
                            (tensor - *start)];
}

/* Sorts a network's tensors into the three groups, and each group into buckets. Every tensor is
 * checked before the first is copied. */
#include "sharing/replicate/devices.h"
#include "sharing/replicate/replicas.h"

static gk_status measure(const gk_network *network, size_t tensor, gk_device first,
                         gk_tensor_footprint *out, gk_error *err) {
    const gk_module_host *host = network->host;
    const gk_network_node *node = &network->tensors.items[tensor];
    gk_status status = host->measure_tensor
                           ? host->measure_tensor(host->context, node->value, out, err)
                           : gk_replicas_measure_own(node->value, out, err);
    if (status == GK_OK && !gk_device_equal(gk_device_unpinned(out->device), first)) {
        status = gk_error_set(err, GK_ERR_ARGUMENT, "it is on %s, not on the first device, %s",
                              gk_device_label_of(out->device).text, gk_device_label_of(first).text);
    }
    const char *noun = tensor < network->parameter_count ? "parameter" : "buffer";
    return status == GK_OK ? GK_OK : gk_network_blame(network, noun, node, status, err);
}

static void sort_into_groups(gk_replicas *replicas, const gk_network *network,
                             const gk_tensor_footprint *footprints, bool detach,
                             size_t *positions) {
    size_t count = 0;
    for (unsigned group = 0; group < GK_BROADCAST_GROUPS; group++) {
        for (size_t i = 0; i < network->tensors.count; i++) {
            bool linked = footprints[i].requires_grad && !detach;
            gk_broadcast_group own = i < network->parameter_count ? GK_BROADCAST_PARAMETERS
                                     : linked                     ? GK_BROADCAST_LINKED_BUFFERS
                                                                  : GK_BROADCAST_OTHER_BUFFERS;
            if (own != group) {
                continue;
            }
            gk_value tensor = network->tensors.items[i].value;
            if (replicas->host_tensors) {
                gk_value_retain(replicas->runtime, tensor);
            } else {
                gk_tensor_retain(tensor.as.pointer);
            }
            replicas->originals[count] = tensor;
            replicas->placements[count] =
                (gk_placement){GK_NO_BUCKET, 0, footprints[i].bytes, linked};
            positions[i] = count++;
        }
        replicas->group_starts[group + 1] = count;
    }
}

/* Returns the number of buckets. None is larger than `limit`. */
static size_t fill_buckets(gk_placement *placements, size_t count, size_t limit,
                           size_t *bucket_bytes) {
    size_t bucket_count = 0;
    size_t used = 0;
    for (gk_placement *placement = placements; placement < placements + count; placement++) {
        if (placement->bytes == 0 || placement->bytes >= limit) {
            continue;
        }
        size_t padding = (0 - used) % GK_BUCKET_ALIGNMENT;
        size_t room = limit - used;
        if (bucket_count == 0 || padding > room || placement->bytes > room - padding) {
            bucket_count++;
            used = padding = 0;
        }
        placement->bucket = bucket_count - 1;
        placement->offset = used + padding;
        used = bucket_bytes[placement->bucket] = placement->offset + placement->bytes;
    }
    return bucket_count;
}

static gk_status broadcast_group(gk_replicas *replicas, const gk_module_host *host,
                                 gk_broadcast_group group, size_t limit, gk_error *err) {
    size_t start = replicas->group_starts[group];
    size_t count = replicas->group_starts[group + 1] - start;
    if (count == 0) {
        return GK_OK;
    }
    size_t *bucket_bytes = gk_allocate(replicas->runtime, count, sizeof *bucket_bytes, err);
    if (!bucket_bytes) {
        return GK_ERR_NO_MEMORY;
    }
    gk_broadcast plan = {
        .group = group,
        .devices = replicas->devices,
        .device_count = replicas->device_count,
        .tensors = replicas->originals + start,
        .placements = replicas->placements + start,
        .tensor_count = count,
        .bucket_bytes = bucket_bytes,
        .bucket_count = fill_buckets(replicas->placements + start, count, limit, bucket_bytes),
    };
    gk_value *copies = replicas->copies + start * replicas->device_count;
    gk_status status = host->broadcast
                           ? host->broadcast(host->context, &plan, copies, err)
                           : gk_replicas_broadcast_own(replicas->runtime, &plan, copies, err);
    for (size_t i = 0; i < count * plan.device_count && status == GK_OK; i++) {
        if (copies[i].kind == GK_VALUE_NONE) {
            status = gk_error_set(err, GK_ERR_HOST, "the host's broadcast left out a copy");
        }
    }
    gk_free(replicas->runtime, bucket_bytes);
    return status;
}

gk_status gk_replicas_broadcast(gk_replicas *replicas, const gk_network *network,
                                const gk_replicate_options *options, size_t *positions,
                                gk_error *err) {
    gk_tensor_footprint *footprints =
        gk_allocate(replicas->runtime, network->tensors.count, sizeof *footprints, err);
    if (!footprints) {
        return GK_ERR_NO_MEMORY;
    }
    gk_status status = GK_OK;
    for (size_t i = 0; i < network->tensors.count && status == GK_OK; i++) {
        status = measure(network, i, replicas->devices[0], &footprints[i], err);
    }
    if (status == GK_OK) {
        sort_into_groups(replicas, network, footprints, options->detach, positions);
    }
    gk_free(replicas->runtime, footprints);
    size_t limit = options->bucket_bytes ? options->bucket_bytes : GK_DEFAULT_BUCKET_BYTES;
    for (unsigned group = 0; group < GK_BROADCAST_GROUPS && status == GK_OK; group++) {
        status = broadcast_group(replicas, network->host, group, limit, err);
    }
    return status;
}

/* The result of a replication, and the steps that fill it. */
#ifndef GK_SHARING_REPLICATE_REPLICAS_H
#define GK_SHARING_REPLICATE_REPLICAS_H

#include "sharing/replicate/graph.h"

enum { GK_BROADCAST_GROUPS = GK_BROADCAST_OTHER_BUFFERS + 1 };

/* A value that has not been made yet is none, so a half-filled result can be released. */
struct gk_replicas {
    gk_runtime *runtime;
    bool host_tensors; /* The host copies tensors. Otherwise each is a pointer to a gk_tensor. */
    gk_device *devices;
    size_t device_count;
    gk_value *modules; /* [replica][module] */
    size_t module_count;
    gk_value *originals; /* Group by group. */
    gk_placement *placements;
    gk_value *copies; /* [group][replica][tensor of the group] */
    size_t tensor_count;
    size_t group_starts[GK_BROADCAST_GROUPS + 1];
};

/* Check, group, place and copy the network's tensors. `positions` receives, for each of them, its
 * number in `replicas`. */
GK_NODISCARD gk_status gk_replicas_broadcast(gk_replicas *replicas, const gk_network *network,
                                             const gk_replicate_options *options, size_t *positions,
                                             gk_error *err);

/* The library's own versions of the host's two callbacks, for pointers to a gk_tensor. */
GK_NODISCARD gk_status gk_replicas_measure_own(gk_value tensor, gk_tensor_footprint *out,
                                               gk_error *err);
GK_NODISCARD gk_status gk_replicas_broadcast_own(gk_runtime *runtime, const gk_broadcast *plan,
                                                 gk_value *copies, gk_error *err);

#endif

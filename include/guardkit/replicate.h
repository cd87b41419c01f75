/* Replication: one copy of a network for each of several devices.
 *
 * A network is a graph of the host's modules. Each has named slots, which hold children,
 * parameters, buffers and bound methods. The library walks the graph, checks it, plans the
 * broadcasts, and tells the host what each slot of each copy holds. Identical values are one module
 * or one tensor, so ties and cycles carry over, and two views of one storage are two tensors.
 *
 * A broadcast copies one group of tensors to every device. Small tensors cross together, packed
 * into a bucket. A copy is linked if its gradient flows back to the original.
 */
#ifndef GUARDKIT_REPLICATE_H
#define GUARDKIT_REPLICATE_H

#include <guardkit/tensor.h>

GK_BEGIN_DECLS

typedef enum gk_slot_kind {
    GK_SLOT_CHILD,
    GK_SLOT_PARAMETER,
    GK_SLOT_BUFFER,
    GK_SLOT_METHOD, /* Its target is the module that it is bound to. The walk does not follow it. */
} gk_slot_kind;

typedef struct gk_slot {
    gk_slot_kind kind;
    const char *name; /* For messages. It must last until gk_replicate() returns. */
    gk_value key;     /* Any value of the host's. wire_module() gets it back. */
    gk_value target;  /* An object, a pointer or an integer, or none for a null slot. */
} gk_slot;

typedef struct gk_slot_list gk_slot_list;

/* Append a copy of `slot`, retaining its key and target. */
GK_API GK_NODISCARD gk_status gk_slot_list_add(gk_slot_list *list, const gk_slot *slot,
                                               gk_error *err);

/* What planning a broadcast needs to know of a host's tensor. */
typedef struct gk_tensor_footprint {
    gk_device device;
    size_t bytes; /* From its first element to its last. Zero keeps it out of the buckets. */
    bool requires_grad;
} gk_tensor_footprint;

/* A tensor that is both a parameter and a buffer counts as a parameter. */
typedef enum gk_broadcast_group {
    GK_BROADCAST_PARAMETERS,
    GK_BROADCAST_LINKED_BUFFERS, /* Those that require a gradient, unless `detach` is set. */
    GK_BROADCAST_OTHER_BUFFERS,
} gk_broadcast_group;

#define GK_NO_BUCKET SIZE_MAX

enum { GK_BUCKET_ALIGNMENT = 256, GK_DEFAULT_BUCKET_BYTES = 10 << 20 };

/* Where a tensor's bytes travel. Buckets are numbered, and filled, in the order of the tensors. */
typedef struct gk_placement {
    size_t bucket; /* Or GK_NO_BUCKET for a tensor that travels alone. */
    size_t offset; /* A multiple of GK_BUCKET_ALIGNMENT. */
    size_t bytes;
    bool linked; /* Whether the gradients of its copies flow back to it. */
} gk_placement;

/* One group of tensors, all on the first device, to be copied to every device. */
typedef struct gk_broadcast {
    gk_broadcast_group group;
    const gk_device *devices;
    size_t device_count;
    const gk_value *tensors;
    const gk_placement *placements;
    size_t tensor_count; /* Never zero: an empty group is skipped. */
    const size_t *bucket_bytes;
    size_t bucket_count;
} gk_broadcast;

/* Each callback gets `context`, may call the library, and on failure describes the cause in `err`,
 * which is never NULL. The library adds the path of the module or tensor concerned. */
typedef struct gk_module_host {
    size_t size;
    void *context;

    /* Add the slots of `module`, in order. Called once for each module, in pre-order. */
    gk_status (*list_slots)(void *context, gk_value module, gk_slot_list *list, gk_error *err);

    /* Whether `module` is compiled as a whole, so that its descendants must be too. NULL if the
     * host has no such modules, or its compiler is off. */
    bool (*is_script)(void *context, gk_value module);

    /* A new reference to a shallow copy of `module`, flagged as a replica, for the device at
     * position `replica`. It shares all but its slots with the original. */
    gk_status (*copy_module)(void *context, gk_value module, size_t replica, gk_value *out,
                             gk_error *err);

    /* Give `copy` slots of its own: the original's `slots[i]` holds `targets[i]` in it. The targets
     * are borrowed. A null slot stays null, and a method of a module outside the network keeps its
     * target. Called once every copy exists, in reverse pre-order. */
    gk_status (*wire_module)(void *context, gk_value copy, size_t replica, const gk_slot *slots,
                             const gk_value *targets, size_t count, gk_error *err);

    /* Check that a CUDA device exists, and replace an index of -1 with the current one. NULL to
     * ask the driver, where the current device is that of the thread's context, or else 0. */
    gk_status (*resolve_cuda_index)(void *context, int32_t *index, gk_error *err);

    /* A host with its own allocator and autograd gives both of these. Without them, tensors are
     * gk_value_pointer()s to a gk_tensor, and the library copies them. */
    gk_status (*measure_tensor)(void *context, gk_value tensor, gk_tensor_footprint *out,
                                gk_error *err);

    /* Set `copies[device * plan->tensor_count + tensor]` to new references. Those for the first
     * device alias the originals. The library releases any that were set, even on failure. */
    gk_status (*broadcast)(void *context, const gk_broadcast *plan, gk_value *copies,
                           gk_error *err);
} gk_module_host;

typedef struct gk_replicate_options {
    size_t size;
    bool detach;         /* No copy requires a gradient, or is linked to its original. */
    size_t bucket_bytes; /* Smaller tensors travel together. Zero for GK_DEFAULT_BUCKET_BYTES. */
} gk_replicate_options;

typedef struct gk_replicas gk_replicas;

/* Make one replica of the network under `root` for each of `devices`, which may repeat. The
 * original is not changed, and its tensors must be on the first device, whose replica aliases their
 * memory. Every other replica owns its memory, with the original's sizes and strides. Time is
 * linear in the slots, and depth has no limit. `options` may be NULL.
 *
 * A device is an integer (a CUDA index), a text ("cpu", "cuda", "cuda:1") or a pointer to a
 * gk_device. "cuda", and a gk_device whose index is -1, mean the current CUDA device.
 *
 * Ownership: on failure the copies made so far are released. Copies that are not counted objects
 *            are the host's to free.
 * Host code: the callbacks run, on this thread. CUDA copies that the library makes start after all
 *            earlier work on the first device, and are complete when it returns.
 * Returns:   in the order checked, GK_ERR_ARGUMENT for a plain module inside a script module,
 *            GK_ERR_DEVICE for an unknown device, and GK_ERR_ARGUMENT for a tensor that is not on
 *            the first device. With no devices, only the first is checked. */
GK_API GK_NODISCARD gk_status gk_replicate(gk_runtime *runtime, const gk_module_host *host,
                                           gk_value root, const gk_value *devices,
                                           size_t device_count, const gk_replicate_options *options,
                                           gk_replicas **out, gk_error *err);

/* Release the copies, and the original tensors. Whatever the host has retained lives on. */
GK_API void gk_replicas_release(gk_replicas *replicas);

/* The root of the replica for the device at position `replica`, or none past the last. Borrowed. */
GK_API gk_value gk_replicas_root(const gk_replicas *replicas, size_t replica);

/* Tensors are numbered group by group, and in pre-order within a group. Originals and copies are
 * borrowed, and are none for a position past the last. */
GK_API size_t gk_replicas_tensor_count(const gk_replicas *replicas);
GK_API gk_value gk_replicas_original(const gk_replicas *replicas, size_t tensor);
GK_API gk_value gk_replicas_copy(const gk_replicas *replicas, size_t replica, size_t tensor);

/* Add the gradients of one tensor's copies to `total`, the gradient of the original, in the order
 * of the replicas. `gradients` has one entry a replica, NULL where there is none. All have the
 * original's dtype and sizes; `total` is row-major, and neither conjugated nor negated. Each may be
 * on any device. The arithmetic is done on the CPU, after all earlier work on those devices.
 *
 * Returns: GK_ERR_STATE if the copies are not linked to the original or the host made them, and
 *          GK_ERR_UNSUPPORTED unless the dtype is a float of 16 bits or more, or a pair of them. */
GK_API GK_NODISCARD gk_status gk_replicas_sum_gradients(const gk_replicas *replicas, size_t tensor,
                                                        const gk_tensor *const *gradients,
                                                        gk_tensor *total, gk_error *err);

GK_END_DECLS

#endif

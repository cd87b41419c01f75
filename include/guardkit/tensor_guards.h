/* Checks and guards on tensors: the library's, or a host's own. */
#ifndef GUARDKIT_TENSOR_GUARDS_H
#define GUARDKIT_TENSOR_GUARDS_H

#include <guardkit/builder.h>
#include <guardkit/tensor.h>

GK_BEGIN_DECLS

/* What a host says about one of its tensors. Frozen: neither it nor the gk_tensor_desc that it
 * begins with will grow, since that would move the members after it. */
typedef struct gk_tensor_facts {
    /* The inspector fills this in; it arrives with `size` set and the rest zero. Point its sizes
     * and strides at the tensor's own arrays, or copy them into the two arrays below. */
    gk_tensor_desc desc;
    uintptr_t storage; /* The address at which the storage begins. Only overlap needs it. */
    int64_t sizes[GK_MAX_RANK];
    int64_t strides[GK_MAX_RANK];
} gk_tensor_facts;

/* How to read a host's own type of tensor. It must outlive the guards and checks that use it.
 * Where none is given, a tensor is a GK_VALUE_POINTER to a gk_tensor, and a null pointer or another
 * kind of value misses. */
typedef struct gk_tensor_inspector {
    size_t size;
    /* GK_MISS if `value` is no tensor. `host` is the runtime's. */
    gk_verdict (*describe)(void *host, gk_value value, gk_tensor_facts *facts, gk_error *err);
} gk_tensor_inspector;

/* For a pointer or an object that is a DLTensor, or begins with one as a DLManagedTensor does. Of a
 * DLManagedTensorVersioned, give the address of its `dl_tensor`. It has no flags. A dtype or a
 * device that tensor.h and storage.h lack is a miss. */
GK_API extern const gk_tensor_inspector gk_tensor_inspector_dlpack;

/* What a tensor must be like. */
typedef struct gk_tensor_pattern {
    size_t size;
    /* The dtype, device, flags, rank, sizes and strides to require; not the offset. Null strides
     * require row-major order, whatever the dynamic sizes turn out to be. */
    const gk_tensor_desc *like;
    uint64_t dynamic_sizes;   /* Bit i lets dimension i have any size. */
    uint64_t dynamic_strides; /* Likewise. */
    uint32_t ignored_flags;
    const gk_tensor_inspector *inspector;
} gk_tensor_pattern;

/* The value is a tensor that fits `pattern`. */
GK_API GK_NODISCARD gk_status gk_builder_require_tensor(gk_builder *builder, gk_source *source,
                                                        const gk_tensor_pattern *pattern,
                                                        gk_error *err);
GK_API GK_NODISCARD gk_status gk_guard_tensor(gk_source *source, const gk_tensor_pattern *pattern,
                                              gk_guard **out, gk_error *err);

/* The values are tensors. Each of the first `overlapping_count` does or may overlap another, and
 * the rest surely overlap none. The check looks at every pair. The guard keeps each of the two
 * groups in an order of its own. */
GK_API GK_NODISCARD gk_status gk_builder_require_overlap(gk_builder *builder,
                                                         const gk_tensor_inspector *inspector,
                                                         gk_source *const *sources, size_t count,
                                                         size_t overlapping_count, gk_error *err);
GK_API GK_NODISCARD gk_status gk_guard_overlap(const gk_tensor_inspector *inspector,
                                               gk_source *const *sources, size_t count,
                                               size_t overlapping_count, gk_guard **out,
                                               gk_error *err);

GK_END_DECLS

#endif

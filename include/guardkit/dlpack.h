/* Exchanging tensors with other libraries through DLPack, without a copy.
 *
 * Include <dlpack/dlpack.h> yourself to look inside the structs. The versioned calls give
 * GK_ERR_UNSUPPORTED if guardkit was built with a DLPack older than 1.0. */
#ifndef GUARDKIT_DLPACK_H
#define GUARDKIT_DLPACK_H

#include <guardkit/tensor.h>

GK_BEGIN_DECLS

struct DLManagedTensor;
struct DLManagedTensorVersioned;

/* The consumer calls the result's deleter. Tensors with no memory, with a lazy conjugate or
 * negation, or with a dtype that DLPack lacks are refused. Other flags stay behind. */
GK_API GK_NODISCARD gk_status gk_tensor_to_dlpack(gk_tensor *tensor, struct DLManagedTensor **out,
                                                  gk_error *err);
GK_API GK_NODISCARD gk_status gk_tensor_to_dlpack_versioned(gk_tensor *tensor,
                                                            struct DLManagedTensorVersioned **out,
                                                            gk_error *err);

/* On success the tensor's storage owns `managed`; on failure the caller still does. Negative
 * strides and read-only memory are refused. */
GK_API GK_NODISCARD gk_status gk_tensor_from_dlpack(gk_runtime *runtime,
                                                    struct DLManagedTensor *managed,
                                                    gk_tensor **out, gk_error *err);
GK_API GK_NODISCARD gk_status gk_tensor_from_dlpack_versioned(
    gk_runtime *runtime, struct DLManagedTensorVersioned *managed, gk_tensor **out, gk_error *err);

GK_END_DECLS

#endif

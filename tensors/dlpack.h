/* Reading a DLTensor in place, for guards. */
#ifndef GK_TENSORS_DLPACK_H
#define GK_TENSORS_DLPACK_H

#include <guardkit/tensor.h>

/* `desc` borrows the tensor's arrays, and `address` is that of its first element. False if the
 * library has no such dtype or device, or the rank is not valid. */
bool gk_dltensor_describe(const void *dltensor, gk_tensor_desc *desc, uintptr_t *address);

#endif

/* Two small operations on tensors that cost PyTorch's bindings more than all the rest of a call. */
#ifndef GKPY_TENSORS_H
#define GKPY_TENSORS_H

#include "cpython/host.h"

/* tensor_size(tensor, dimension) */
PyObject *gkpy_tensor_size(PyObject *module, PyObject *const *args, Py_ssize_t count);

/* torch.autograd.graph.increment_version(tensor). -1 with an exception. */
int gkpy_increment_version(PyObject *tensor);

#endif

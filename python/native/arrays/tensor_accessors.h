#ifndef GKPY_TENSOR_ACCESSORS_H
#define GKPY_TENSOR_ACCESSORS_H

#include "cpython/accessors.h"

extern const gkpy_accessor gkpy_tensor_accessors[];

#endif

/* The layout of an array, whichever library made it. */
#ifndef GKPY_ARRAY_H
#define GKPY_ARRAY_H

#include "cpython/proofs/proof.h"

typedef struct gkpy_array {
    uint64_t code[2]; /* The element type and the device, in the reader's own encoding. */
    PyObject *dtype;  /* What `code` leaves out, to be compared by ==; or NULL. */
    uint64_t rank;
    const int64_t *sizes;
    const int64_t *strides; /* In the library's own unit. */
    uintptr_t address;      /* Of the first element. */
    PyObject *owner; /* A reference that keeps the rest valid, for the caller to drop; or NULL. */
    int64_t room[2][GK_MAX_RANK]; /* For the sizes and strides, where they have to be made. */
} gkpy_array;

/* Each reader gives false, with no exception, for a value that is not of its sort. These two run no
 * Python code, and what they give is valid until some does. */
bool gkpy_read_tensor(PyObject *value, size_t element_bytes, gkpy_array *out);
bool gkpy_read_ndarray(PyObject *value, gkpy_array *out);

/* The value, which has just been read, keeps its class, type, device and rank, its sizes and
 * strides stay where they are, and if `with_address`, its address stays. */
bool gkpy_prove_tensor(gk_recorder *recorder, PyObject *value, bool with_address);
bool gkpy_prove_ndarray(gk_recorder *recorder, PyObject *value, bool with_address);

/* Calls value.__dlpack__(). False with an exception. */
bool gkpy_read_dlpack(PyObject *value, gkpy_array *out);

/* bind_numpy(numpy.ndarray) */
PyObject *gkpy_bind_numpy(PyObject *module, PyObject *type);

#endif

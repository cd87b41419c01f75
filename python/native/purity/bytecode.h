#ifndef GKPY_BYTECODE_H
#define GKPY_BYTECODE_H

#include "cpython/proofs/proof.h"

/* gkpy_prove_call() for a Python function, whose type the caller has proved. */
gkpy_proof_status gkpy_prove_bytecode(gk_recorder *recorder, PyObject *function,
                                      PyObject *const *args, size_t count, PyObject **out);

#endif

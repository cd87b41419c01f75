/* Proofs of Python's operators. Each gives its result, or NULL where that cannot be proved. */
#ifndef GKPY_OPERATORS_H
#define GKPY_OPERATORS_H

#include "cpython/proofs/proof.h"

PyObject *gkpy_prove_truth(gk_recorder *recorder, PyObject *object);
PyObject *gkpy_prove_identity(gk_recorder *recorder, PyObject *a, PyObject *b);
PyObject *gkpy_prove_comparison(gk_recorder *recorder, PyObject *a, PyObject *b, int comparison);
PyObject *gkpy_prove_membership(gk_recorder *recorder, PyObject *item, PyObject *container);

typedef enum gkpy_operation {
    GKPY_NO_OPERATION,
    GKPY_ADD,
    GKPY_SUBTRACT,
    GKPY_MULTIPLY,
    GKPY_DIVIDE,
    GKPY_FLOOR_DIVIDE,
    GKPY_REMAINDER,
} gkpy_operation;

/* Of numbers, and the joining and repeating of sequences. */
PyObject *gkpy_prove_arithmetic(gk_recorder *recorder, PyObject *a, PyObject *b,
                                gkpy_operation operation);

/* The parts of an f-string, as they are formatted by default and joined. */
PyObject *gkpy_prove_text(gk_recorder *recorder, PyObject *const *parts, size_t count);

/* What super(owner, object) finds for `name` among the classes, before it is bound. */
PyObject *gkpy_prove_inherited(gk_recorder *recorder, PyObject *owner, PyObject *object,
                               PyObject *name);

#endif

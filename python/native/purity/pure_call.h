/* Proves that a call is a pure function of witnessed state, by carrying it out with proofs in
 * place of CPython's operations. Anything that writes or is not known ends the attempt. */
#ifndef GKPY_PURE_CALL_H
#define GKPY_PURE_CALL_H

#include "cpython/proof.h"

int gkpy_pure_call_init(void);

/* callable(*args) */
gkpy_finding gkpy_prove_call(gk_recorder *recorder, PyObject *callable, PyObject *const *args,
                             size_t count, PyObject **out);

/* Whether `callable`, given one iterable, does nothing with it but take its items. */
bool gkpy_only_takes_items(PyObject *callable);

#endif

/* Proves that a call is a pure function of witnessed state, by carrying it out with proofs in
 * place of CPython's operations. Anything that writes or is not known ends the attempt. */
#ifndef GKPY_PURE_CALL_H
#define GKPY_PURE_CALL_H

#include "cpython/proofs/proof.h"

/* Sets gkpy_prove_call. */
int gkpy_purity_init(void);

/* Whether `callable`, given one iterable, does nothing with it but take its items. */
bool gkpy_only_takes_items(PyObject *callable);

#endif

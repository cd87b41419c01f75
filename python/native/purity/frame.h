/* A frame of the interpreter that proves Python functions pure. Opcodes change their meaning
 * between versions of CPython, so one that is newer than those it was written for gets no
 * interpreter. */
#ifndef GKPY_FRAME_H
#define GKPY_FRAME_H

#include "cpython/proofs/proof.h"

#define GKPY_HAS_INTERPRETER (PY_VERSION_HEX < 0x030F0000)

enum { GKPY_MAX_SLOTS = 48 };

typedef struct gkpy_frame {
    gk_recorder *recorder;
    PyFunctionObject *function;
    PyCodeObject *code;
    const unsigned char *next; /* The next instruction. */
    const unsigned char *end;
    PyObject **top;
    PyObject *result;
    PyObject *yielded; /* Of a generator expression, a list of what it has given; else NULL. */
    gkpy_proof_status status;        /* Once it has stopped, why. */
    PyObject *slots[GKPY_MAX_SLOTS]; /* The locals, and then the stack. */
} gkpy_frame;

static inline PyObject *gkpy_pop(gkpy_frame *at) {
    return *--at->top;
}

/* Returns false for NULL, the result of a failed proof, which stops the frame. */
static inline bool gkpy_push(gkpy_frame *at, PyObject *value) {
    *at->top++ = value;
    return value;
}

static inline PyObject *gkpy_function_field(gkpy_frame *at, PyObject *const *field) {
    return gkpy_prove_fixed_field(at->recorder, (PyObject *)at->function, field);
}

/* Carry out an instruction of a loop, a comprehension or a closure. False if it is none of those,
 * or cannot be proved. */
bool gkpy_step_through_loop(gkpy_frame *at, int opcode, unsigned arg);

#endif

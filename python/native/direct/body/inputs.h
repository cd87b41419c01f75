/* Loads a graph's inputs, as the bytecode before the graph does. guardkit._direct.inputs makes the
 * programs, and has their format. */
#ifndef GKPY_INPUTS_H
#define GKPY_INPUTS_H

#include "cpython/accessors.h"
#include "cpython/leaves.h"

typedef struct gkpy_load_program {
    const uint32_t *words;
    const uint32_t *end;
    Py_ssize_t slot_count; /* The first slots are the inputs. */
} gkpy_load_program;

/* Everything is borrowed from the tuple that it was parsed from. */
typedef struct gkpy_inputs {
    Py_ssize_t count;
    PyObject *constants;     /* A tuple. */
    PyObject *checker;       /* Loads what witnesses can cover, into `places`; or None. */
    const uint32_t *places;  /* Slots of `rest`. */
    gkpy_load_program rest;  /* What the checker leaves. */
    gkpy_load_program whole; /* For where the checker misses, and so a load will raise. */
} gkpy_inputs;

/* A converter for PyArg_ParseTuple(): `out` is a gkpy_inputs. */
int gkpy_parse_inputs(PyObject *tuple, void *out);

/* A new list, or NULL with the exception of a load. `args` are the locals that the loads need. */
PyObject *gkpy_load_inputs(const gkpy_inputs *inputs, PyObject *const *args);

/* The source "local", which is one of `args`, and the guard "hand_on". */
extern const gkpy_accessor gkpy_input_accessors[];
extern const gkpy_leaf gkpy_input_leaves[];

#endif

/* Tells entries apart by the sizes of a call's tensor arguments, which is how the entries of a
 * function usually differ if there are many. It only turns entries away: one that it leaves is
 * checked as any other is. A parameter here is one of the function, and not of a model. */
#ifndef GKPY_SHAPES_H
#define GKPY_SHAPES_H

#include "frame_cache.h"

typedef struct gkpy_shape_key {
    uint64_t parameters; /* A bit for each whose sizes are in the hash. */
    uint64_t hash;
} gkpy_shape_key;

/* What the guards of a Checker require. `names` is a tuple of the parameters' names. */
gkpy_shape_key gkpy_required_shapes(PyObject *checker, PyObject *names);

/* True only if a guard that went into `key` fails for these bound arguments. */
bool gkpy_shapes_differ(gkpy_shape_key key, PyObject *const *values);

/* The one node of the list whose entry these arguments may fit, found without a walk. NULL if the
 * list is short, or if there is no such node, or more than one. No Python code runs. */
gkpy_cache_node *gkpy_only_candidate(gkpy_cache_node *head, PyObject *const *values);

/* forget_indexes(anything): an entry has come or gone. */
PyObject *gkpy_forget_indexes(PyObject *module, PyObject *unused);
void gkpy_note_changed_entries(void);

#endif

/* Proofs that go through lists and tuples, or make them. Each gives NULL where it cannot.
 *
 * What they make is always new, and so a temporary, even where CPython would hand back an operand.
 */
#ifndef GKPY_SEQUENCES_H
#define GKPY_SEQUENCES_H

#include "cpython/proofs/proof.h"

/* The work of all proofs so far: the instructions that they have carried out, and the items that
 * they have put in lists. A recording keeps those lists, so this bounds its memory too. */
extern uint64_t gkpy_steps;

/* A list of `count` items, or a tuple. */
PyObject *gkpy_make_sequence(gk_recorder *recorder, PyTypeObject *type, PyObject *const *items,
                             size_t count);

/* `list`, which a proof has made or is NULL; or a tuple of its items. */
PyObject *gkpy_as_sequence(gk_recorder *recorder, PyTypeObject *type, PyObject *list);

/* Add `item`, which may be NULL for failure, to a list that a proof has made. */
bool gkpy_append(PyObject *list, PyObject *item);

/* list(iterable), of a list, a tuple or an iterator from below. */
PyObject *gkpy_prove_items(gk_recorder *recorder, PyObject *iterable);

/* An iterator over those items. It is a list's even for a tuple, so it may only be iterated. */
PyObject *gkpy_prove_iterator(gk_recorder *recorder, PyObject *iterable);

/* Borrow the next item of such an iterator, or NULL at its end. */
PyObject *gkpy_next_item(PyObject *iterator);

/* sequence * times, and first + second, for exact lists and tuples. */
PyObject *gkpy_prove_repetition(gk_recorder *recorder, PyObject *sequence, PyObject *times);
PyObject *gkpy_prove_concatenation(gk_recorder *recorder, PyObject *first, PyObject *second);

/* Add the items of `iterable` to a list that a proof has made. */
bool gkpy_prove_extension(gk_recorder *recorder, PyObject *list, PyObject *iterable);

#endif

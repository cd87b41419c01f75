/* How a witness learns that a dict has changed. From CPython 3.12 a watcher is told, in
 * dict_watchers.c. On 3.11 the witness compares words of the dict, in dict_words.c.
 *
 * Each function is given a dict, and returns false where a change to it could go unseen. */
#ifndef GKPY_DICT_CHANGES_H
#define GKPY_DICT_CHANGES_H

#include "proof.h"

/* Get ready, and fill in what the library has to call. -1 with an exception on failure. */
int gkpy_dict_changes_init(gk_watches_options *options);

/* The dict keeps its keys, in their order. */
bool gkpy_note_keys(gk_recorder *recorder, PyObject *dict);

/* Looking up `key` goes on giving `found`, which may be NULL. That is pinned where possible. */
bool gkpy_note_lookup(gk_recorder *recorder, PyObject *dict, PyObject *key, PyObject *found);

/* The entry with this very `key`, after which PyDict_Next() was at `position`, keeps its value.
 * The keys have been noted. */
bool gkpy_note_value(gk_recorder *recorder, PyObject *dict, PyObject *key, Py_ssize_t position);

/* The dict stays the same object, so its type need not be noted. */
bool gkpy_note_life(gk_recorder *recorder, PyObject *dict);

/* A trace has ended: the dicts that change from now on are likely to keep changing. */
void gkpy_note_end_of_trace(void);

#endif

/* DirectEntry: what a direct call needs of one of Dynamo's cache entries. It is attached to the
 * entry's guard manager, which owns it. */
#ifndef GKPY_ENTRY_H
#define GKPY_ENTRY_H

#include "attachment.h"
#include "shapes.h"

enum { GKPY_ENTRY_TRAIL_LINES = 40 };

/* How to run an entry. It is made by Python before the first direct call. The body is Dynamo's
 * rewritten bytecode, with a call of a Graph (body/graph.h) in place of the inputs' loads. */
typedef struct gkpy_recipe {
    PyObject *body; /* A function of the bound arguments, without the closure that it may need. */
    PyObject *gate; /* Holds while the wrappers that `body` skips are the same. */
    bool calls_out; /* Whether `body` may call Python code that Dynamo must get to see. */
} gkpy_recipe;

typedef struct gkpy_entry {
    PyWeakReference guard_manager;
    PyObject *checker; /* NULL once it is closed. */
    bool is_verified;
    gkpy_shape_key shapes;
    PyObject *index; /* Of the shapes of all the entries of its list, or NULL. */
    gkpy_recipe recipe;
    PyObject *refusal;  /* The obstacle for which it gets no recipe, or NULL. */
    PyObject *obstacle; /* That of the last call, or NULL if it went direct. */
    Py_ssize_t noted;   /* When that was, by gkpy_entry_clock. */
    Py_ssize_t calls;   /* Those that went direct. */
    /* The cache lines that a call would otherwise reach one pointer after another. Between two
     * calls of an entry, other entries or the model's own work have pushed them out. */
    size_t trail_length;
    const char *trail[GKPY_ENTRY_TRAIL_LINES];
} gkpy_entry;

extern PyTypeObject gkpy_direct_entry_type;

/* attach_entry(guard_manager, checker, parameters, is_verified) */
PyObject *gkpy_attach_entry(PyObject *module, PyObject *args);

static inline bool gkpy_entry_is_live(const gkpy_entry *entry) {
    return entry->checker && entry->guard_manager.wr_object != Py_None;
}

static inline void gkpy_entry_prefetch(const gkpy_entry *entry) {
    for (size_t i = 0; i < entry->trail_length; i++) {
        __builtin_prefetch(entry->trail[i]);
    }
}

/* Borrowed. NULL for an entry that was compiled without direct calls. */
static inline gkpy_entry *gkpy_entry_of(PyObject *guard_manager) {
    gkpy_entry *entry = gkpy_attachment_of(guard_manager, &gkpy_direct_entry_type);
    return entry && entry->checker ? entry : NULL;
}

extern Py_ssize_t gkpy_entry_clock;

/* Note how a call went, for the summary. Takes over `obstacle`, which is NULL if it went direct. */
static inline void gkpy_entry_note(gkpy_entry *entry, PyObject *obstacle) {
    entry->noted = ++gkpy_entry_clock;
    Py_XSETREF(entry->obstacle, obstacle);
}

/* Have Python give it a recipe or a refusal. False, perhaps with an exception, if it gave neither.
 * `code` is the rewritten code, and `function` one whose code was rewritten. */
bool gkpy_entry_prepare(gkpy_entry *entry, PyObject *function, PyObject *code);

#endif

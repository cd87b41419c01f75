/* CPython as a host of guardkit. The GIL serializes everything in this module. */
#ifndef GKPY_HOST_H
#define GKPY_HOST_H

#include "cpython.h"

#include <guardkit/guardkit.h>

#include <pthread.h>

/* What a check does for a tensor framework that keeps state per thread. The defaults do nothing. */
typedef struct gkpy_thread_hooks {
    /* Copy this thread's state to where guards read it. Called whenever it may have changed. */
    void (*refresh)(void);
    /* Turn off the framework's overrides while user code runs, and turn them back to what
     * `suspend` returned. */
    int (*suspend)(void);
    void (*resume)(int suspended);
} gkpy_thread_hooks;

typedef struct gkpy_host_state {
    /* A counter that rises at the start of each check, and whenever Python code may have run. While
     * it stands still, no Python object has changed. */
    uint64_t effects;
    pthread_t thread; /* The one that last raised that counter. */
    gkpy_thread_hooks thread_hooks;
    gk_runtime *runtime; /* Never destroyed: entries outlive modules at exit. */
    gk_watches *watches; /* NULL until watch_dicts() has been called. */
    bool warns_of_bytes; /* Under `python -b`, comparing bytes with a str runs Python code. */
} gkpy_host_state;

extern gkpy_host_state gkpy_host;

int gkpy_host_init(PyObject *module);

/* Tell a free-threaded Python that the module, which is complete, can do without the GIL. That is
 * true because all its types and functions then raise, but for those that read counters. */
int gkpy_keep_gil_off(PyObject *module);

/* Raise the exception for `err`, clear it, and return NULL. */
PyObject *gkpy_raise(gk_error *err);

/* Bracket whatever may run Python code. Inside, the framework's overrides are suspended. Leaving
 * drops any exception, since a guard that raises is a guard that misses. */
int gkpy_enter_user_code(void);
void gkpy_leave_user_code(int entered);

/* Note that Python code has run, or that another thread may have. */
void gkpy_note_effects(void);

/* Call after a lookup that was expected to run no Python code. It still may, in the __eq__ of a
 * colliding key or in a warning. If another thread checked guards meanwhile, the copy of the
 * per-thread state is that thread's, and this makes it ours again. */
static inline void gkpy_resume_thread(void) {
    if (!pthread_equal(gkpy_host.thread, pthread_self())) {
        gkpy_note_effects();
    }
}

static inline PyObject *gkpy_object(gk_value value) {
    return value.as.pointer;
}

static inline gk_verdict gkpy_verdict(bool passes) {
    return passes ? GK_PASS : GK_MISS;
}

/* Finish a load with a new reference, or with NULL for a miss. */
static inline gk_verdict gkpy_loaded(PyObject *reference, gk_value *out) {
    gkpy_resume_thread();
    if (!reference) {
        PyErr_Clear();
        return GK_MISS;
    }
    *out = gk_value_object(reference);
    return GK_PASS;
}

/* Consume the result of a call, which is NULL if it raised. */
gk_verdict gkpy_truth_of(PyObject *result);

/* Whether `function(argument)` is true, as user code. */
gk_verdict gkpy_ask(PyObject *function, PyObject *argument);

#endif

/* Binds the arguments of a vectorcall to the parameters of a Python function, as CPython does.
 *
 * The values are in the order of the code's locals: positional parameters, keyword-only ones,
 * *args, **kwargs. The first `skipped` positional parameters count as given, and are left out.
 * `count` is that of the positional arguments, without PY_VECTORCALL_ARGUMENTS_OFFSET. */
#ifndef GKPY_ARGUMENTS_H
#define GKPY_ARGUMENTS_H

#include "cpython/cpython.h"

static inline Py_ssize_t gkpy_parameter_count(const PyCodeObject *code) {
    return code->co_argcount + code->co_kwonlyargcount + ((code->co_flags & CO_VARARGS) != 0) +
           ((code->co_flags & CO_VARKEYWORDS) != 0);
}

/* Whether the call's own array is the binding already, so that there is nothing to do. */
static inline bool gkpy_binds_as_given(const PyCodeObject *code, Py_ssize_t skipped,
                                       Py_ssize_t count, const PyObject *kwnames) {
    return !kwnames && skipped + count == code->co_argcount && !code->co_kwonlyargcount &&
           !(code->co_flags & (CO_VARARGS | CO_VARKEYWORDS));
}

/* Fill `out` with gkpy_parameter_count() - `skipped` new references. The defaults are those that
 * `function` has now. No Python code runs.
 *
 * False, with no exception and no references, if the call does not bind, if memory ran out, or if
 * a keyword is of a subclass of str that has its own way to compare or to hash. */
bool gkpy_bind_arguments(PyObject *function, Py_ssize_t skipped, PyObject *const *args,
                         Py_ssize_t count, PyObject *kwnames, PyObject **out);

static inline void gkpy_release_arguments(PyObject *const *values, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        Py_DECREF(values[i]);
    }
}

#endif

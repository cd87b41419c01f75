/* What compile_wrapper and Dynamo's frame hook do around the rewritten code. */
#include "call.h"

#include "arrays/torch.h"
#include "bindings.h"

static unsigned long long direct_calls;

/* A strong reference, since a greenlet may leave a call without unwinding it. */
static _Thread_local gkpy_entrance *running_entrance;

gkpy_entrance *gkpy_running_entrance(void) {
    return running_entrance;
}

PyObject *gkpy_direct_calls(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyLong_FromUnsignedLongLong(direct_calls);
}

/* A new reference to the entry's body, with the closure of the function that was called. */
static PyObject *body_for(const gkpy_call *call, const gkpy_entry *entry) {
    PyObject *body = entry->recipe.body;
    PyObject *closure = PyFunction_GET_CLOSURE(call->function);
    if (!closure) {
        return Py_NewRef(body);
    }
    PyObject *copy = PyFunction_New(PyFunction_GET_CODE(body), PyFunction_GET_GLOBALS(body));
    if (copy && PyFunction_SetClosure(copy, closure) < 0) {
        Py_CLEAR(copy);
    }
    return copy;
}

static PyObject *call_body(const gkpy_call *call, PyObject *body) {
    return gkpy_direct.call_function(body, call->values, (size_t)call->count, NULL);
}

static PyObject *call_with_callback(const gkpy_call *call, PyObject *body) {
    PyObject *prior = gkpy_swap_callback(call->callback);
    if (!prior) {
        return NULL;
    }
    PyObject *result = call_body(call, body);
    gkpy_restore(gkpy_direct.set_callback, prior);
    Py_DECREF(prior);
    return result;
}

/* The region is the one in which Dynamo looks for, and puts, the entries of further frames. */
static PyObject *call_in_region(const gkpy_call *call, PyObject *body) {
    PyObject *prior = NULL;
    if (gkpy_direct.set_region != Py_None &&
        !(prior = PyObject_CallFunction(gkpy_direct.set_region, "L", call->entrance->region))) {
        return NULL;
    }
    gkpy_entrance *outer = running_entrance;
    running_entrance = (gkpy_entrance *)Py_NewRef(call->entrance);
    PyObject *result = call_with_callback(call, body);
    Py_XSETREF(running_entrance, outer);
    if (prior) {
        gkpy_restore(gkpy_direct.set_region, prior);
        Py_DECREF(prior);
    }
    return result;
}

static PyObject *call_in_contexts(const gkpy_call *call, PyObject *body, Py_ssize_t entered) {
    if (entered == PyTuple_GET_SIZE(call->entrance->contexts)) {
        return call_in_region(call, body);
    }
    PyObject *undo = PyObject_CallNoArgs(PyTuple_GET_ITEM(call->entrance->contexts, entered));
    if (!undo) {
        return NULL;
    }
    PyObject *result = call_in_contexts(call, body, entered + 1);
    gkpy_restore(undo, NULL);
    Py_DECREF(undo);
    return result;
}

/* CUDA graph trees take a new generation for a new step, and reuse the last outputs' memory.
 * The tracker is a class before PyTorch 2.16, whose dict is quicker to use, and then an object. */
static int begin_generation(void) {
    PyObject *tracker = gkpy_direct.generation_tracker;
    PyObject *name = gkpy_direct.name.generation;
    PyObject *dict = PyType_Check(tracker) ? ((PyTypeObject *)tracker)->tp_dict : NULL;
    PyObject *last =
        dict ? Py_XNewRef(PyDict_GetItem(dict, name)) : PyObject_GetAttr(tracker, name);
    long long generation = last ? PyLong_AsLongLong(last) : -1;
    Py_XDECREF(last);
    PyObject *next =
        generation == -1 && PyErr_Occurred() ? NULL : PyLong_FromLongLong(generation + 1);
    if (!next) {
        return -1;
    }
    if (dict) {
        PyType_Modified((PyTypeObject *)tracker);
    }
    int status = dict ? PyDict_SetItem(dict, name, next) : PyObject_SetAttr(tracker, name, next);
    Py_DECREF(next);
    return status;
}

/* A graph that raises inside vmap, grad or a guard of dispatch keys leaves their state behind.
 * The thread had no layer of functorch's before, or it would have had its keys. */
__attribute__((cold)) static void restore_thread(gkpy_thread_keys saved) {
    PyObject *depth = PyLong_FromLong(0);
    gkpy_restore(gkpy_direct.pop_functorch_layers, depth);
    Py_DECREF(depth);
    if (gkpy_direct.restores_keys) {
        *gkpy_torch_own_keys() = saved;
    }
}

static PyObject *call_as_wrapper(const gkpy_call *call, PyObject *body, bool needs_callback) {
    const gkpy_thread_keys *keys = gkpy_torch_own_keys();
    gkpy_thread_keys saved = *keys;
    if (begin_generation() < 0) {
        return NULL;
    }
    direct_calls++;
    PyObject *result = needs_callback ? call_in_contexts(call, body, 0) : call_body(call, body);
    if (!result || keys->words[0] != saved.words[0] || keys->words[1] != saved.words[1]) {
        restore_thread(saved);
    }
    return result;
}

/* Under fullgraph=True, Dynamo counts the compiled frames, and compiles nothing that they call. */
typedef enum fullgraph_state { UNAFFECTED, ENTERED, MUST_SEE_FRAME } fullgraph_state;

static bool refuses_callbacks(void) {
    PyObject *answer = PyObject_CallNoArgs(gkpy_direct.refuses_callbacks);
    PyErr_Clear();
    Py_XDECREF(answer);
    return answer != Py_False;
}

/* There is no getter, so the state is set in order to learn what it was. */
static fullgraph_state enter_fullgraph(bool is_fullgraph, bool calls_out) {
    if (is_fullgraph && calls_out && refuses_callbacks()) {
        return MUST_SEE_FRAME;
    }
    PyObject *state = is_fullgraph ? gkpy_direct.inside_fullgraph : gkpy_direct.outside_fullgraph;
    PyObject *prior = PyObject_Vectorcall(gkpy_direct.set_fullgraph, &state, 1, NULL);
    if (!prior) {
        PyErr_Clear();
        return MUST_SEE_FRAME;
    }
    fullgraph_state found = is_fullgraph ? ENTERED : UNAFFECTED;
    if (PyObject_RichCompareBool(prior, gkpy_direct.outside_fullgraph, Py_EQ) != 1) {
        /* An outer call, or one of another thread, is under way. It raises if it counts no frame.
         */
        gkpy_restore(gkpy_direct.set_fullgraph, prior);
        bool has_no_frame = PyLong_CheckExact(prior) && !PyObject_IsTrue(prior);
        found = has_no_frame || (calls_out && !is_fullgraph) ? MUST_SEE_FRAME : UNAFFECTED;
    }
    Py_DECREF(prior);
    return found;
}

static bool run_body(const gkpy_call *call, PyObject *body, bool calls_out, PyObject **result) {
    if (call->is_resume) {
        *result = calls_out ? call_with_callback(call, body) : call_body(call, body);
        return true;
    }
    bool is_fullgraph = call->entrance->is_fullgraph;
    fullgraph_state state = enter_fullgraph(is_fullgraph, calls_out);
    if (state == MUST_SEE_FRAME) {
        return false;
    }
    *result = call_as_wrapper(call, body, calls_out && !is_fullgraph);
    if (state == ENTERED) {
        gkpy_restore(gkpy_direct.set_fullgraph, gkpy_direct.outside_fullgraph);
    }
    return true;
}

bool gkpy_run_entry(const gkpy_call *call, gkpy_entry *entry, PyObject **result) {
    PyObject *body = entry->recipe.body ? body_for(call, entry) : NULL;
    if (!body) {
        PyErr_Clear();
        return false;
    }
    bool has_run = run_body(call, body, entry->recipe.calls_out, result);
    Py_DECREF(body);
    return has_run;
}

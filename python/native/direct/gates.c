#include "gates.h"

#include "arrays/torch.h"
#include "cpython/checker.h"

enum { GATE_OBSTACLES = 1, GATE_SCOPE };

/* The items of what new_thread_state() returns. */
enum { THREAD_SCOPE, THREAD_METRICS, THREAD_METRICS_DICT };

bool gkpy_dynamo_reorders;
static bool are_settings_known;
static uint64_t setting_changes;

__attribute__((cold)) static PyObject *obstacle_of(PyObject *gate, const gk_guard *failed) {
    PyObject *address = PyLong_FromVoidPtr((void *)failed);
    PyObject *obstacle =
        address ? PyDict_GetItemWithError(PyTuple_GET_ITEM(gate, GATE_OBSTACLES), address) : NULL;
    Py_XDECREF(address);
    PyErr_Clear();
    return obstacle ? obstacle : gkpy_direct.obstacle.failure;
}

PyObject *gkpy_gate_obstacle(PyObject *gate, PyObject *scope) {
    gk_outcome outcome;
    gk_value value = gk_value_object(scope ? scope : PyTuple_GET_ITEM(gate, GATE_SCOPE));
    return gkpy_checker_holds(gkpy_gate_checker(gate), value, &outcome)
               ? NULL
               : obstacle_of(gate, outcome.failed);
}

/* The state of the thread that asked last, which spares the next call a lookup. */
static struct {
    uint64_t thread;
    PyObject *state;
} latest;

/* Find or make this thread's state. CPython's dict for the thread owns it, and its key there is the
 * function that makes it. */
__attribute__((cold)) static PyObject *fetch_thread_state(const PyThreadState *thread) {
    PyObject *own = PyThreadState_GetDict();
    PyObject *make = gkpy_direct.new_thread_state;
    PyObject *state = own ? Py_XNewRef(PyDict_GetItem(own, make)) : NULL;
    if (own && !state && (state = PyObject_CallNoArgs(make)) &&
        PyDict_SetItem(own, make, state) < 0) {
        Py_CLEAR(state);
    }
    if (state) {
        latest.thread = thread->id;
        Py_XSETREF(latest.state, state);
    }
    return state;
}

/* Borrowed, or NULL. */
static PyObject *thread_state(const PyThreadState *thread) {
    return latest.thread == thread->id ? latest.state : fetch_thread_state(thread);
}

__attribute__((cold)) static bool refresh_settings(void) {
    static bool is_refreshing; /* Meanwhile, the calls of other threads go the ordinary way. */
    if (is_refreshing) {
        return false;
    }
    is_refreshing = true;
    uint64_t changes = setting_changes;
    PyObject *reorders = PyObject_CallNoArgs(gkpy_direct.refresh);
    gkpy_dynamo_reorders = reorders == Py_True;
    are_settings_known = reorders && changes == setting_changes;
    is_refreshing = false;
    Py_XDECREF(reorders);
    return are_settings_known;
}

PyObject *gkpy_note_changed_settings(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    setting_changes++;
    are_settings_known = false;
    Py_RETURN_NONE;
}

PyObject *gkpy_thread_obstacle(void) {
    const PyThreadState *thread = PyThreadState_Get();
    if (thread->c_tracefunc || thread->c_profilefunc || thread->tracing) {
        return gkpy_direct.obstacle.traced;
    }
    if (*gkpy_direct.guard_complete_hook) {
        return gkpy_direct.obstacle.guard_collectives;
    }
    if (gkpy_direct.has_profiler_callbacks()) {
        return gkpy_direct.obstacle.profiler;
    }
    PyObject *state = are_settings_known || refresh_settings() ? thread_state(thread) : NULL;
    if (!state) {
        gkpy_drop_own_error();
        return gkpy_direct.obstacle.failure;
    }
    PyObject *obstacle =
        gkpy_gate_obstacle(gkpy_direct.thread_gate, PyTuple_GET_ITEM(state, THREAD_SCOPE));
    /* The check has just copied the keys. jit.trace, functorch and dispatch modes each add one. */
    bool has_more_keys = gkpy_torch.thread_keys.words[0] & ~gkpy_direct.default_keys;
    return !obstacle && has_more_keys ? gkpy_direct.obstacle.dispatch_keys : obstacle;
}

int gkpy_flush_runtime_metrics(void) {
    PyObject *state = thread_state(PyThreadState_Get());
    if (!state) {
        return PyErr_Occurred() ? -1 : 0;
    }
    PyObject *metrics =
        PyDict_GetItem(PyTuple_GET_ITEM(state, THREAD_METRICS_DICT), gkpy_direct.name._metrics);
    if (metrics && PyDict_CheckExact(metrics) && PyDict_GET_SIZE(metrics) == 0) {
        return 0;
    }
    PyObject *result =
        PyObject_CallMethodNoArgs(PyTuple_GET_ITEM(state, THREAD_METRICS), gkpy_direct.name.finish);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

#include "recording.h"

#include "dict_changes.h"

/* From 3.12 the collector waits for the interpreter's loop, or for a check of signals. */
#define COLLECTS_ON_ALLOCATION (PY_VERSION_HEX < 0x030C0000)

#ifdef NDEBUG
#define IS_DEBUG_BUILD false
#else
#define IS_DEBUG_BUILD true
#endif

static struct {
    bool is_active;
    bool paused_collector;
    _PyFrameEvalFunction evaluator; /* The interpreter's own, while it is replaced. */
} recording;

static PyObject *refuse_frame(PyThreadState *thread, struct _PyInterpreterFrame *frame, int raise) {
    (void)thread, (void)frame, (void)raise;
    Py_FatalError("Python code ran while guardkit recorded a witness");
}

static void begin_recording(void *host) {
    (void)host;
    recording.is_active = true;
    recording.paused_collector = COLLECTS_ON_ALLOCATION && PyGC_Disable();
    if (IS_DEBUG_BUILD) {
        recording.evaluator = _PyInterpreterState_GetEvalFrameFunc(PyInterpreterState_Get());
        _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), refuse_frame);
    }
}

static void end_recording(void *host) {
    (void)host;
    if (IS_DEBUG_BUILD) {
        _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), recording.evaluator);
    }
    if (recording.paused_collector) {
        PyGC_Enable();
    }
    recording.is_active = false;
}

/* Where any allocation may run finalizers, a load that calls no Python code may have effects. */
static PyObject *on_collection(PyObject *self, PyObject *const *args, Py_ssize_t count) {
    (void)self, (void)args, (void)count;
    if (IS_DEBUG_BUILD && recording.is_active) {
        Py_FatalError("the collector ran while guardkit recorded a witness");
    }
    gkpy_note_effects();
    Py_RETURN_NONE;
}

static int observe_collections(void) {
    static PyMethodDef definition = {"guardkit_on_collection", _PyCFunction_CAST(on_collection),
                                     METH_FASTCALL, NULL};
    PyObject *gc = PyImport_ImportModule("gc");
    PyObject *callbacks = gc ? PyObject_GetAttrString(gc, "callbacks") : NULL;
    PyObject *callback = callbacks ? PyCFunction_New(&definition, NULL) : NULL;
    int status = callback ? PyList_Append(callbacks, callback) : -1;
    Py_XDECREF(callback);
    Py_XDECREF(callbacks);
    Py_XDECREF(gc);
    return status;
}

static int read_bytes_warning(void) {
    PyObject *flags = PySys_GetObject("flags");
    PyObject *level = flags ? PyObject_GetAttrString(flags, "bytes_warning") : NULL;
    gkpy_host.warns_of_bytes = !level || PyObject_IsTrue(level);
    Py_XDECREF(level);
    return PyErr_Occurred() ? -1 : 0;
}

PyObject *gkpy_watch_dicts(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    if (gkpy_host.watches) {
        Py_RETURN_NONE;
    }
    gk_watches_options options = {.size = sizeof options,
                                  .effects = &gkpy_host.effects,
                                  .serialized = true,
                                  .begin_recording = begin_recording,
                                  .end_recording = end_recording};
    if (read_bytes_warning() < 0 || gkpy_dict_changes_init(&options) < 0 ||
        ((COLLECTS_ON_ALLOCATION || IS_DEBUG_BUILD) && observe_collections() < 0)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    if (gk_watches_create(gkpy_host.runtime, &options, &gkpy_host.watches, &err) != GK_OK) {
        return gkpy_raise(&err);
    }
    Py_RETURN_NONE;
}

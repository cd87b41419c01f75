/* guardkit._fake: fake-mode detection over modes that Python has numbered. No Python code runs
 * while the thread's scopes are entered, so calls cannot nest. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <guardkit/fake_detection.h>
#include <guardkit/tracing.h>

typedef struct detection {
    gk_runtime *runtime;
    gk_fake_mode **modes; /* Each has its number as its object. */
    Py_ssize_t mode_count;
    PyObject *leaves;
} detection;

/* Every GK_ERR_HOST here comes with a Python exception. */

static gk_status read_frames(gk_runtime *runtime, PyObject *frames, gk_traceback **out,
                             gk_error *err) {
    Py_ssize_t count = PyTuple_Size(frames);
    gk_status status = count < 0 ? GK_ERR_HOST : GK_OK;
    for (Py_ssize_t i = 0; status == GK_OK && i < count; i++) {
        gk_frame frame = gk_frame_at(NULL, 0, NULL);
        if (!PyArg_Parse(PyTuple_GET_ITEM(frames, i), "(yIy)", &frame.file, &frame.line,
                         &frame.function)) {
            return GK_ERR_HOST;
        }
        gk_traceback *parent = *out;
        status = gk_traceback_push(runtime, parent, &frame, out, err);
        if (status == GK_OK) {
            gk_traceback_release(parent);
        }
    }
    return status;
}

static gk_status create_modes(detection *state, PyObject *allocations, gk_error *err) {
    gk_status status = GK_OK;
    for (Py_ssize_t i = 0; status == GK_OK && i < state->mode_count; i++) {
        gk_fake_mode_options options = {.size = sizeof options, .object = gk_value_int(i)};
        status = read_frames(state->runtime, PyTuple_GET_ITEM(allocations, i),
                             &options.allocated_at, err);
        if (status == GK_OK) {
            status = gk_fake_mode_create(state->runtime, &options, &state->modes[i], err);
        }
        gk_traceback_release(options.allocated_at);
    }
    return status;
}

static gk_status find_mode(const detection *state, PyObject *number, gk_fake_mode **out) {
    *out = NULL;
    if (number == Py_None) {
        return GK_OK;
    }
    Py_ssize_t index = PyLong_AsSsize_t(number);
    if (index < 0 || index >= state->mode_count) {
        PyErr_SetString(PyExc_ValueError, "expected None or the number of a mode");
        return GK_ERR_HOST;
    }
    *out = state->modes[index];
    return GK_OK;
}

static gk_status flatten(void *inputs, gk_leaves *leaves, gk_error *err) {
    (void)err;
    const detection *state = inputs;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(state->leaves); i++) {
        PyObject *leaf = PyTuple_GET_ITEM(state->leaves, i);
        Py_ssize_t count = PyTuple_Size(leaf);
        if (count < 0) {
            return GK_ERR_HOST;
        }
        for (Py_ssize_t j = 0; j < count; j++) {
            gk_fake_mode *mode = NULL;
            if (find_mode(state, PyTuple_GET_ITEM(leaf, j), &mode) != GK_OK) {
                return GK_ERR_HOST;
            }
            (j == 0 ? gk_leaves_add : gk_leaves_add_wrapped)(leaves, mode);
        }
    }
    return GK_OK;
}

static gk_status detect_under_stack(detection *state, PyObject *stack, gk_fake_mode **out,
                                    gk_error *err) {
    Py_ssize_t depth = PyTuple_GET_SIZE(stack);
    gk_scope *scopes = PyMem_New(gk_scope, depth);
    gk_status status = scopes ? GK_OK : GK_ERR_NO_MEMORY;
    Py_ssize_t entered = 0;
    while (status == GK_OK && entered < depth) {
        gk_fake_mode *mode = NULL;
        status = find_mode(state, PyTuple_GET_ITEM(stack, entered), &mode);
        gk_mode_stack_enter(&scopes[entered++], mode);
    }
    if (status == GK_OK) {
        gk_fake_search search = {.size = sizeof search, .flatten = flatten, .inputs = state};
        status = gk_fake_mode_detect(&search, out, err);
    }
    while (entered > 0) {
        status = gk_scope_exit(&scopes[--entered], status, err);
    }
    PyMem_Free(scopes);
    return status;
}

static gk_status detect_in_context(detection *state, PyObject *context_mode, PyObject *stack,
                                   gk_fake_mode **out, gk_error *err) {
    gk_tracing_fields fields = {.size = sizeof fields};
    gk_tracing_context *context = NULL;
    gk_status status = find_mode(state, context_mode, &fields.fake_mode);
    if (status == GK_OK) {
        status = gk_tracing_context_create(state->runtime, &fields, &context, err);
    }
    if (status == GK_OK) {
        gk_scope scope;
        gk_tracing_context_enter(&scope, context);
        status = gk_scope_exit(&scope, detect_under_stack(state, stack, out, err), err);
    }
    gk_tracing_context_destroy(context);
    return status;
}

static PyObject *make_result(gk_status status, const gk_fake_mode *found, const gk_error *err) {
    switch (status) {
    case GK_OK:
        return found ? PyLong_FromLongLong(gk_fake_mode_object(found).as.integer)
                     : Py_NewRef(Py_None);
    case GK_ERR_NO_MEMORY:
        return PyErr_NoMemory();
    case GK_ERR_HOST:
        return NULL;
    default:
        return PyErr_Format(PyExc_AssertionError, "%s", err->message);
    }
}

static PyObject *detect(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *allocations = NULL;
    PyObject *context_mode = NULL;
    PyObject *stack = NULL;
    detection state = {0};
    if (!PyArg_ParseTuple(args, "O!OO!O!:detect", &PyTuple_Type, &allocations, &context_mode,
                          &PyTuple_Type, &stack, &PyTuple_Type, &state.leaves)) {
        return NULL;
    }
    state.mode_count = PyTuple_GET_SIZE(allocations);
    state.modes = PyMem_Calloc((size_t)state.mode_count, sizeof *state.modes);
    if (!state.modes) {
        return PyErr_NoMemory();
    }
    gk_error err = GK_ERROR_INIT;
    gk_fake_mode *found = NULL;
    gk_status status = gk_runtime_create(NULL, &state.runtime, &err);
    if (status == GK_OK) {
        status = create_modes(&state, allocations, &err);
    }
    if (status == GK_OK) {
        status = detect_in_context(&state, context_mode, stack, &found, &err);
    }
    PyObject *result = make_result(status, found, &err);
    gk_error_clear(&err);
    gk_fake_mode_release(found);
    for (Py_ssize_t i = 0; i < state.mode_count; i++) {
        gk_fake_mode_release(state.modes[i]);
    }
    PyMem_Free(state.modes);
    gk_runtime_destroy(state.runtime);
    return result;
}

static PyMethodDef methods[] = {{"detect", detect, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};

static PyModuleDef_Slot slots[] = {
#ifdef Py_mod_gil
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "guardkit._fake",
                                 .m_methods = methods, .m_slots = slots};

PyMODINIT_FUNC PyInit__fake(void) {
    return PyModuleDef_Init(&definition);
}

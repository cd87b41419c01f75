/* What guardkit.jit does with a Trace beyond adding sources and guards. */
#include "cpython/operands.h"
#include "cpython/trace.h"
#include "jit.h"
#include "reports/report.h"

static const char checkpoint_capsule[] = "guardkit.Checkpoint";

/* ---- Roots ---- */

static PyObject *argument_source(PyObject *module, PyObject *args) {
    (void)module;
    Py_ssize_t index = 0;
    const char *name = NULL;
    if (!PyArg_ParseTuple(args, "ns", &index, &name)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "arguments"};
    gk_source *scope = NULL;
    gk_source *source = NULL;
    bool failed = gk_source_create(gkpy_host.runtime, &spec, &scope, &err) ||
                  gk_source_field(scope, name, (size_t)index * sizeof(PyObject *), GK_FIELD_POINTER,
                                  0, &source, &err);
    gk_source_release(scope);
    return failed ? gkpy_raise(&err) : gkpy_wrap_source(source);
}

static PyObject *root_source(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *object = NULL;
    PyObject *name = NULL;
    PyObject *text = PyArg_ParseTuple(args, "OU", &object, &name) ? gkpy_encode(name) : NULL;
    if (!text) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &gk_source_type_constant,
                           .kind = GK_SOURCE_GLOBAL,
                           .name = PyBytes_AS_STRING(text),
                           .operand = gk_value_pointer(object)};
    gk_source *source = NULL;
    gk_status status = gk_source_create(gkpy_host.runtime, &spec, &source, &err);
    Py_DECREF(text);
    return status == GK_OK ? gkpy_wrap_source(source) : gkpy_raise(&err);
}

static PyObject *expression_nodes(PyObject *module, PyObject *args) {
    (void)module;
    gk_value nodes;
    PyObject *owner = gkpy_convert_operands("e", args, &nodes);
    PyObject *bytes = owner ? Py_NewRef(gkpy_object(nodes)) : NULL;
    Py_XDECREF(owner);
    return bytes;
}

/* ---- Checkpoints ---- */

static int convert_trace(PyObject *trace, void *out) {
    if (!Py_IS_TYPE(trace, &gkpy_trace_type)) {
        PyErr_SetString(PyExc_TypeError, "a Trace is needed");
        return 0;
    }
    *(gk_guard_set **)out = gk_tracing_context_guard_set(gkpy_trace_context(trace));
    return 1;
}

static int convert_checkpoint(PyObject *capsule, void *out) {
    return (*(gk_checkpoint **)out = PyCapsule_GetPointer(capsule, checkpoint_capsule)) != NULL;
}

static void release_checkpoint(PyObject *capsule) {
    gk_checkpoint_release(PyCapsule_GetPointer(capsule, checkpoint_capsule));
}

static PyObject *take_checkpoint(PyObject *module, PyObject *trace) {
    (void)module;
    gk_guard_set *set = NULL;
    gk_checkpoint *checkpoint = NULL;
    gk_error err = GK_ERROR_INIT;
    if (!convert_trace(trace, &set)) {
        return NULL;
    }
    if (gk_guard_set_checkpoint(set, &checkpoint, &err) != GK_OK) {
        return gkpy_raise(&err);
    }
    PyObject *capsule = PyCapsule_New(checkpoint, checkpoint_capsule, release_checkpoint);
    if (!capsule) {
        gk_checkpoint_release(checkpoint);
    }
    return capsule;
}

static PyObject *restore_checkpoint(PyObject *module, PyObject *args) {
    (void)module;
    gk_guard_set *set = NULL;
    gk_checkpoint *checkpoint = NULL;
    gk_error err = GK_ERROR_INIT;
    if (!PyArg_ParseTuple(args, "O&O&", convert_trace, &set, convert_checkpoint, &checkpoint)) {
        return NULL;
    }
    return gk_guard_set_restore(set, checkpoint, &err) == GK_OK ? Py_NewRef(Py_None)
                                                                : gkpy_raise(&err);
}

static PyObject *diff_checkpoints(PyObject *module, PyObject *args) {
    (void)module;
    gk_checkpoint *later = NULL;
    gk_checkpoint *earlier = NULL;
    gk_guard_set *added = NULL;
    gk_error err = GK_ERROR_INIT;
    if (!PyArg_ParseTuple(args, "O&O&", convert_checkpoint, &later, convert_checkpoint, &earlier)) {
        return NULL;
    }
    if (gk_checkpoint_diff_guards(later, earlier, &added, &err) != GK_OK) {
        return gkpy_raise(&err);
    }
    PyObject *list = PyList_New(0);
    size_t cursor = 0;
    for (gk_guard *guard = NULL; list && added && (guard = gk_guard_set_next(added, &cursor));) {
        PyObject *address = PyLong_FromVoidPtr(guard);
        if (!address || PyList_Append(list, address) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(address);
    }
    gk_guard_set_destroy(added);
    return list;
}

/* ---- Checks ---- */

static void release_checks(PyObject *capsule) {
    gk_checks_release(PyCapsule_GetPointer(capsule, GKPY_CHECKS_CAPSULE));
}

static PyObject *lower_guards(PyObject *module, PyObject *trace) {
    (void)module;
    gk_guard_set *set = NULL;
    gk_checks *checks = NULL;
    gk_error err = GK_ERROR_INIT;
    if (!convert_trace(trace, &set)) {
        return NULL;
    }
    if (gk_checks_create(set, &checks, &err) != GK_OK) {
        return gkpy_raise(&err);
    }
    PyObject *capsule = PyCapsule_New(checks, GKPY_CHECKS_CAPSULE, release_checks);
    if (!capsule) {
        gk_checks_release(checks);
    }
    return capsule;
}

static PyObject *evaluate_checks(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *capsule = NULL;
    PyObject *values = NULL;
    gk_checks *checks = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &capsule, &PyTuple_Type, &values) ||
        !(checks = PyCapsule_GetPointer(capsule, GKPY_CHECKS_CAPSULE))) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gkpy_note_effects();
    gk_verdict verdict = gk_checks_evaluate(checks, gkpy_scope_of(values), NULL, &err);
    return verdict == GK_FAILED ? gkpy_raise(&err) : PyBool_FromLong(verdict == GK_PASS);
}

PyMethodDef gkpy_tracing_functions[] = {
    {"argument_source", argument_source, METH_VARARGS, NULL},
    {"root_source", root_source, METH_VARARGS, NULL},
    {"expression_nodes", expression_nodes, METH_VARARGS, NULL},
    {"take_checkpoint", take_checkpoint, METH_O, NULL},
    {"restore_checkpoint", restore_checkpoint, METH_VARARGS, NULL},
    {"diff_checkpoints", diff_checkpoints, METH_VARARGS, NULL},
    {"lower_guards", lower_guards, METH_O, NULL},
    {"evaluate_checks", evaluate_checks, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

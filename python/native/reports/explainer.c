#include "explainer.h"

#include "cpython/operands.h"

int gkpy_finding_init(gkpy_finding *out, PyObject *tuple) {
    gk_finding *finding = &out->finding;
    const char **members[GKPY_FINDING_TEXTS] = {&finding->subject,  &finding->aspect,
                                                &finding->expected, &finding->actual,
                                                &finding->remedy,   &finding->note};
    *out = (gkpy_finding){.finding.size = sizeof *finding};
    if (!PyTuple_Check(tuple) || PyTuple_GET_SIZE(tuple) != GKPY_FINDING_TEXTS + 1) {
        PyErr_SetString(PyExc_TypeError, "a finding is six texts and a stack");
        return -1;
    }
    for (Py_ssize_t i = 0; i < GKPY_FINDING_TEXTS; i++) {
        PyObject *text = PyTuple_GET_ITEM(tuple, i);
        if (text != Py_None && !(out->texts[i] = gkpy_encode(text))) {
            return -1;
        }
        *members[i] = out->texts[i] ? PyBytes_AS_STRING(out->texts[i]) : NULL;
    }
    gk_traceback *stack = NULL;
    if (gkpy_convert_stack(PyTuple_GET_ITEM(tuple, GKPY_FINDING_TEXTS), &stack) < 0) {
        return -1;
    }
    finding->user_stack = stack;
    return 0;
}

void gkpy_finding_clear(gkpy_finding *finding) {
    gk_traceback_release(finding->finding.user_stack);
    for (size_t i = 0; i < GKPY_FINDING_TEXTS; i++) {
        Py_XDECREF(finding->texts[i]);
    }
}

/* Where the explainer raises, the library speaks instead. Ctrl-C is delivered again. */
static void end_call(void) {
    if (PyErr_Occurred()) {
        bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt);
        PyErr_Clear();
        if (is_interrupt) {
            PyErr_SetInterrupt();
        }
    }
    gkpy_note_effects();
}

/* Consume the result of a call. */
static bool copy_answer(PyObject *text, char *buffer, size_t capacity) {
    PyObject *bytes = text ? gkpy_encode(text) : NULL;
    bool is_answered =
        bytes && PyOS_snprintf(buffer, capacity, "%s", PyBytes_AS_STRING(bytes)) >= 0;
    Py_XDECREF(bytes);
    Py_XDECREF(text);
    end_call();
    return is_answered;
}

/* A pointer becomes its address. */
static PyObject *convert_value(gk_value value) {
    switch (value.kind) {
    case GK_VALUE_OBJECT:
        return Py_NewRef(gkpy_object(value));
    case GK_VALUE_BOOL:
        return PyBool_FromLong(value.as.integer);
    case GK_VALUE_FLOAT:
        return PyFloat_FromDouble(value.as.real);
    case GK_VALUE_INT:
    case GK_VALUE_POINTER:
        return PyLong_FromLongLong(value.as.integer);
    default:
        return Py_NewRef(Py_None);
    }
}

static PyObject *convert_name(const gk_source *source) {
    size_t length = gk_source_name(source, NULL, 0);
    char *name = PyMem_Malloc(length + 1);
    if (!name) {
        return PyErr_NoMemory();
    }
    gk_source_name(source, name, length + 1);
    PyObject *text = PyUnicode_DecodeUTF8(name, (Py_ssize_t)length, "replace");
    PyMem_Free(name);
    return text;
}

/* A list of the values, or else of the sources' names. */
static PyObject *convert_all(const gk_value *values, gk_source *const *sources, size_t count) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && (values || sources) && i < count; i++) {
        PyObject *item = values ? convert_value(values[i]) : convert_name(sources[i]);
        if (!item || PyList_Append(list, item) < 0) {
            Py_CLEAR(list);
        }
        Py_XDECREF(item);
    }
    return list;
}

static bool spell(void *explainer, gk_value value, char *buffer, size_t capacity) {
    return copy_answer(PyObject_CallMethod(explainer, "spell", "(N)", convert_value(value)), buffer,
                       capacity);
}

static bool name(void *explainer, const gk_source *source, char *buffer, size_t capacity) {
    return copy_answer(PyObject_CallMethod(explainer, "name", "N", convert_name(source)), buffer,
                       capacity);
}

static bool read_line(void *explainer, const gk_frame *frame, char *buffer, size_t capacity) {
    return copy_answer(PyObject_CallMethod(explainer, "read_line", "sI", frame->file, frame->line),
                       buffer, capacity);
}

static void explain(void *explainer, const gk_inquiry *inquiry, gk_findings *findings) {
    size_t arg_count = 0;
    size_t count = inquiry->test->value_count;
    const gk_value *args = gk_guard_args(inquiry->guard, &arg_count);
    PyObject *arguments = convert_all(args, NULL, arg_count);
    PyObject *names = arguments ? convert_all(NULL, inquiry->sources, count) : NULL;
    PyObject *values = !names            ? NULL
                       : inquiry->values ? convert_all(inquiry->values, NULL, count)
                                         : Py_NewRef(Py_None);
    PyObject *list = values ? PyObject_CallMethod(explainer, "explain", "nnsOOO",
                                                  (Py_ssize_t)(uintptr_t)inquiry->checks,
                                                  (Py_ssize_t)(uintptr_t)inquiry->guard,
                                                  gk_guard_get_type(inquiry->guard)->name,
                                                  arguments, names, values)
                            : NULL;
    for (Py_ssize_t i = 0; list && !PyErr_Occurred() && i < PyList_Size(list); i++) {
        gkpy_finding finding;
        if (gkpy_finding_init(&finding, PyList_GET_ITEM(list, i)) == 0) {
            gk_findings_add(findings, &finding.finding);
        }
        gkpy_finding_clear(&finding);
    }
    Py_XDECREF(list);
    Py_XDECREF(values);
    Py_XDECREF(names);
    Py_XDECREF(arguments);
    end_call();
}

gk_report_host gkpy_explainer_host(PyObject *explainer) {
    return (gk_report_host){sizeof(gk_report_host), explainer, spell, name, explain, read_line};
}

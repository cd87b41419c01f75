#include "report.h"

#include "cpython/checker.h"
#include "cpython/operands.h"
#include "explainer.h"

typedef struct report {
    PyObject base;
    gk_miss *miss;
    PyObject *explainer;
} report;

/* A new reference, as a collection may close the checker at any time. NULL with an exception. */
static gk_checks *checks_of(PyObject *checker) {
    if (PyCapsule_IsValid(checker, GKPY_CHECKS_CAPSULE)) {
        return gk_checks_retain(PyCapsule_GetPointer(checker, GKPY_CHECKS_CAPSULE));
    }
    gk_checks *checks =
        Py_IS_TYPE(checker, &gkpy_checker_type) ? gkpy_checker_checks(checker) : NULL;
    if (!checks) {
        PyErr_SetString(PyExc_ValueError, "a checker that is still open is needed");
        return NULL;
    }
    return gk_checks_retain(checks);
}

static int convert_id(PyObject *text, void *out) {
    gk_error err = GK_ERROR_INIT;
    const char *characters = text == Py_None ? NULL : PyUnicode_AsUTF8(text);
    if (!PyErr_Occurred() && gk_compile_id_parse(characters, out, &err) != GK_OK) {
        gkpy_raise(&err);
    }
    return !PyErr_Occurred();
}

static int convert_entry(PyObject *pair, gk_miss_entry *entry, gkpy_finding *finding) {
    PyObject *given = NULL;
    entry->size = sizeof *entry;
    if (!PyArg_Parse(pair, "(O&O)", convert_id, &entry->id, &given)) {
        return -1;
    }
    if (PyTuple_Check(given)) {
        entry->invalidation = &finding->finding;
        return gkpy_finding_init(finding, given);
    }
    return (entry->checks = checks_of(given)) ? 0 : -1;
}

static void explain(report *self, const gk_miss_spec *spec, PyObject *tuple) {
    size_t count = (size_t)PyTuple_GET_SIZE(tuple);
    gk_miss_entry *entries = PyMem_Calloc(count, sizeof *entries);
    gkpy_finding *findings = entries ? PyMem_Calloc(count, sizeof *findings) : NULL;
    if (!findings) {
        PyMem_Free(entries);
        PyErr_NoMemory();
        return;
    }
    size_t converted = 0;
    while (converted < count && convert_entry(PyTuple_GET_ITEM(tuple, converted),
                                              &entries[converted], &findings[converted]) == 0) {
        converted++;
    }
    gk_error err = GK_ERROR_INIT;
    gkpy_note_effects();
    if (converted == count &&
        gk_miss_create(gkpy_host.runtime, spec, entries, count, &self->miss, &err) != GK_OK) {
        gkpy_raise(&err);
    }
    for (size_t i = 0; i < count; i++) {
        gk_checks_release((gk_checks *)entries[i].checks);
        gkpy_finding_clear(&findings[i]);
    }
    PyMem_Free(findings);
    PyMem_Free(entries);
}

static PyObject *report_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *function = NULL;
    PyObject *scope = NULL;
    PyObject *entries = NULL;
    PyObject *explainer = NULL;
    gk_compile_id id;
    if (!PyArg_ParseTuple(args, "UO&OO!O", &function, convert_id, &id, &scope, &PyTuple_Type,
                          &entries, &explainer)) {
        return NULL;
    }
    PyObject *name = gkpy_encode(function);
    report *self = name ? (report *)type->tp_alloc(type, 0) : NULL;
    if (self) {
        gk_report_host host = gkpy_explainer_host(explainer);
        gk_miss_spec spec = {sizeof spec, PyBytes_AS_STRING(name), &id, gkpy_scope_of(scope),
                             &host};
        self->explainer = Py_NewRef(explainer);
        explain(self, &spec, entries);
    }
    Py_XDECREF(name);
    if (self && !self->miss) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static void report_dealloc(PyObject *self) {
    gk_miss_destroy(((report *)self)->miss);
    Py_DECREF(((report *)self)->explainer);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *take_text(gk_status status, char *text, gk_error *err) {
    if (status != GK_OK) {
        return gkpy_raise(err);
    }
    PyObject *result = PyUnicode_FromString(text);
    gk_runtime_free(gkpy_host.runtime, text);
    return result;
}

static PyObject *format(PyObject *self, gk_report_form form) {
    gk_error err = GK_ERROR_INIT;
    char *text = NULL;
    gk_status status = gk_miss_format(((report *)self)->miss, form, &text, &err);
    return take_text(status, text, &err);
}

static PyObject *report_text(PyObject *self, PyObject *unused) {
    (void)unused;
    return format(self, GK_REPORT_TEXT);
}

static PyObject *report_json(PyObject *self, PyObject *unused) {
    (void)unused;
    return format(self, GK_REPORT_JSON);
}

static PyObject *report_nearest(PyObject *self, PyObject *unused) {
    (void)unused;
    char text[GK_ID_TEXT_SIZE];
    gk_compile_id_format(gk_miss_nearest(((report *)self)->miss), text, sizeof text);
    return PyUnicode_FromString(text);
}

static const char REQUIREMENTS[] = "guardkit._guards.Requirements";

static void free_requirements(PyObject *capsule) {
    gk_requirements_destroy(PyCapsule_GetPointer(capsule, REQUIREMENTS));
}

/* Of the arguments (checker, explainer). A new reference, or NULL with an exception. */
static gk_checks *parse_listing(PyObject *args, gk_report_host *host) {
    PyObject *checker = NULL;
    PyObject *explainer = NULL;
    if (!PyArg_ParseTuple(args, "OO", &checker, &explainer)) {
        return NULL;
    }
    *host = gkpy_explainer_host(explainer);
    return checks_of(checker);
}

static PyObject *report_requirements(PyObject *unused, PyObject *args) {
    (void)unused;
    gk_report_host host;
    gk_checks *checks = parse_listing(args, &host);
    if (!checks) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_requirements *made = NULL;
    gk_status status = gk_requirements_create(checks, &host, &made, &err);
    gk_checks_release(checks);
    PyObject *capsule =
        status == GK_OK ? PyCapsule_New(made, REQUIREMENTS, free_requirements) : gkpy_raise(&err);
    if (!capsule) {
        gk_requirements_destroy(made);
    }
    return capsule;
}

static PyObject *report_compare(PyObject *self, PyObject *args) {
    PyObject *old = NULL;
    PyObject *checker = NULL;
    gk_checks *after = PyArg_ParseTuple(args, "OO", &old, &checker) ? checks_of(checker) : NULL;
    if (!after) {
        return NULL;
    }
    gk_miss *miss = ((report *)self)->miss;
    gk_error err = GK_ERROR_INIT;
    gk_status status = GK_OK;
    if (PyCapsule_IsValid(old, REQUIREMENTS)) {
        status = gk_miss_compare_requirements(miss, PyCapsule_GetPointer(old, REQUIREMENTS), after,
                                              &err);
    } else {
        gk_checks *before = checks_of(old);
        status = before ? gk_miss_compare(miss, before, after, &err) : GK_OK;
        gk_checks_release(before);
    }
    gk_checks_release(after);
    return status != GK_OK ? gkpy_raise(&err) : PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyObject *gkpy_list_guards(PyObject *module, PyObject *args) {
    (void)module;
    gk_report_host host;
    gk_checks *checks = parse_listing(args, &host);
    if (!checks) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    char *text = NULL;
    gk_status status = gk_checks_format(checks, &host, GK_REPORT_JSON, &text, &err);
    gk_checks_release(checks);
    return take_text(status, text, &err);
}

static PyMethodDef report_methods[] = {
    {"nearest", report_nearest, METH_NOARGS, NULL},
    {"requirements", report_requirements, METH_VARARGS | METH_STATIC, NULL},
    {"compare", report_compare, METH_VARARGS, NULL},
    {"text", report_text, METH_NOARGS, NULL},
    {"json", report_json, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

PyTypeObject gkpy_report_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Report",
    .tp_basicsize = sizeof(report),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = report_new,
    .tp_dealloc = report_dealloc,
    .tp_methods = report_methods,
};

#include "entry.h"

#include "bindings.h"
#include "cpython/checker.h"
#include "dynamo/tensor_match.h"

Py_ssize_t gkpy_entry_clock;

/* The position among `parameters` of the local that `source` loads, or -1. */
static Py_ssize_t parameter_of(const gk_source *source, PyObject *parameters) {
    const gk_step *step = gk_source_step(source);
    if (gk_source_base(source) || strcmp(step->type->name, "dict_item") != 0) {
        return -1;
    }
    Py_ssize_t position = PySequence_Index(parameters, gkpy_object(step->operand));
    PyErr_Clear();
    return position;
}

static void find_filters(gkpy_entry *entry, PyObject *parameters) {
    size_t count = 0;
    gk_guard *const *guards = gk_checks_guards(gkpy_checker_checks(entry->checker), &count);
    for (size_t i = 0; i < count && entry->filter_count < GKPY_MOST_SHAPE_FILTERS; i++) {
        const PyObject *match = gkpy_tensor_match_of(guards[i]);
        Py_ssize_t parameter = match ? parameter_of(gk_guard_source(guards[i]), parameters) : -1;
        if (parameter >= 0) {
            entry->filters[entry->filter_count++] = (gkpy_shape_filter){match, parameter};
        }
    }
}

PyObject *gkpy_attach_entry(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *guard_manager = NULL;
    PyObject *checker = NULL;
    PyObject *parameters = NULL;
    int is_verified = 0;
    if (!PyArg_ParseTuple(args, "OO!O!p", &guard_manager, &gkpy_checker_type, &checker,
                          &PyTuple_Type, &parameters, &is_verified)) {
        return NULL;
    }
    if (!gkpy_checker_checks(checker)) {
        return PyErr_Format(PyExc_ValueError, "the checker has been closed");
    }
    gkpy_entry *entry = gkpy_attach(&gkpy_direct_entry_type, guard_manager, false);
    if (entry) {
        entry->checker = Py_NewRef(checker);
        entry->is_verified = is_verified;
        find_filters(entry, parameters);
    }
    return (PyObject *)entry;
}

bool gkpy_entry_rejects(const gkpy_entry *entry, PyObject *const *values) {
    for (int i = 0; i < entry->filter_count; i++) {
        if (gkpy_tensor_match_rejects(entry->filters[i].match,
                                      values[entry->filters[i].parameter])) {
            return true;
        }
    }
    return false;
}

/* `made` is an obstacle, or the members of a gkpy_recipe. Another thread may have been quicker. */
static void take_recipe(gkpy_entry *entry, PyObject *made) {
    if (!entry->checker || entry->recipe.body || entry->refusal) {
        return;
    }
    if (PyUnicode_Check(made)) {
        entry->refusal = Py_NewRef(made);
        return;
    }
    entry->recipe =
        (gkpy_recipe){Py_NewRef(PyTuple_GET_ITEM(made, 0)), Py_NewRef(PyTuple_GET_ITEM(made, 1)),
                      PyTuple_GET_ITEM(made, 2) == Py_True};
}

bool gkpy_entry_prepare(gkpy_entry *entry, PyObject *function, PyObject *code) {
    PyObject *args[] = {Py_NewRef(entry), function, Py_NewRef(code)};
    PyObject *made = PyObject_Vectorcall(gkpy_direct.prepare, args, Py_ARRAY_LENGTH(args), NULL);
    if (made) {
        take_recipe(entry, made);
    } else {
        gkpy_drop_own_error();
    }
    Py_XDECREF(made);
    Py_DECREF(code);
    Py_DECREF(entry);
    return made;
}

static PyObject *entry_close(PyObject *self, PyObject *unused) {
    (void)unused;
    gkpy_entry *entry = (gkpy_entry *)self;
    entry->filter_count = 0;
    Py_CLEAR(entry->checker);
    Py_CLEAR(entry->recipe.body);
    Py_CLEAR(entry->recipe.gate);
    Py_RETURN_NONE;
}

static void entry_dealloc(PyObject *self) {
    const gkpy_entry *entry = (gkpy_entry *)self;
    PyObject *owned[] = {entry->checker, entry->recipe.body, entry->recipe.gate, entry->refusal,
                         entry->obstacle};
    gkpy_free_attachment(self, owned, Py_ARRAY_LENGTH(owned));
}

static PyMethodDef entry_methods[] = {
    {"close", entry_close, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyMemberDef entry_members[] = {
    {"checker", T_OBJECT, offsetof(gkpy_entry, checker), READONLY, NULL},
    {"body", T_OBJECT, offsetof(gkpy_entry, recipe.body), READONLY, NULL},
    {"is_verified", T_BOOL, offsetof(gkpy_entry, is_verified), READONLY, NULL},
    {"obstacle", T_OBJECT, offsetof(gkpy_entry, obstacle), READONLY, NULL},
    {"noted", T_PYSSIZET, offsetof(gkpy_entry, noted), READONLY, NULL},
    {"calls", T_PYSSIZET, offsetof(gkpy_entry, calls), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

PyTypeObject gkpy_direct_entry_type = {
    GKPY_ATTACHMENT_TYPE("DirectEntry", gkpy_entry, entry_dealloc),
    .tp_methods = entry_methods,
    .tp_members = entry_members,
};

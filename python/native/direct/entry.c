#include "entry.h"

#include "body/graph.h"
#include "cpython/checker.h"
#include "gates.h"

Py_ssize_t gkpy_entry_clock;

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
        entry->shapes = gkpy_required_shapes(checker, parameters);
        gkpy_note_changed_entries();
    }
    return (PyObject *)entry;
}

static void add_to_trail(gkpy_entry *entry, const void *start, size_t lines) {
    enum { LINE_SIZE = 64 };
    for (size_t i = 0; i < lines && entry->trail_length < GKPY_ENTRY_TRAIL_LINES; i++) {
        entry->trail[entry->trail_length++] = (const char *)start + i * LINE_SIZE;
    }
}

static void lay_trail(gkpy_entry *entry) {
    enum { OBJECT_LINES = 2, PLAN_LINES = 6, GRAPH_LINES = 3, CODE_LINES = 8 };
    PyObject *gate_checker = gkpy_gate_checker(entry->recipe.gate);
    PyCodeObject *code = (PyCodeObject *)PyFunction_GET_CODE(entry->recipe.body);
    const void *objects[] = {entry->recipe.gate, gate_checker, entry->checker, entry->recipe.body,
                             code->co_consts};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(objects); i++) {
        add_to_trail(entry, objects[i], OBJECT_LINES);
    }
    add_to_trail(entry, gkpy_checker_plan(gate_checker), PLAN_LINES);
    add_to_trail(entry, gkpy_checker_plan(entry->checker), PLAN_LINES);
    add_to_trail(entry, code, CODE_LINES);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(code->co_consts); i++) {
        PyObject *constant = PyTuple_GET_ITEM(code->co_consts, i);
        add_to_trail(entry, constant, Py_IS_TYPE(constant, &gkpy_graph_type) ? GRAPH_LINES : 0);
    }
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
    lay_trail(entry);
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
    gkpy_note_changed_entries();
    Py_CLEAR(entry->checker);
    Py_CLEAR(entry->recipe.body);
    Py_CLEAR(entry->recipe.gate);
    Py_RETURN_NONE;
}

static void entry_dealloc(PyObject *self) {
    const gkpy_entry *entry = (gkpy_entry *)self;
    PyObject *owned[] = {entry->checker, entry->recipe.body, entry->recipe.gate,
                         entry->refusal, entry->obstacle,    entry->index};
    gkpy_note_changed_entries();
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

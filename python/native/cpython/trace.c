#include "trace.h"

#include "checker.h"
#include "operands.h"

static const char source_capsule[] = "guardkit.Source";

typedef struct trace {
    PyObject base;
    gk_tracing_context *context;
    gk_guard_set *earlier; /* The guards of another entry, which this one shares where it can. */
} trace;

static PyObject *trace_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *earlier = NULL;
    if (!PyArg_ParseTuple(args, "|O!", &gkpy_checker_type, &earlier)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    trace *self = (trace *)type->tp_alloc(type, 0);
    if (self && (gk_tracing_context_create(gkpy_host.runtime, NULL, &self->context, &err) ||
                 gk_guard_set_create(gkpy_host.runtime, &self->earlier, &err) ||
                 (earlier && gkpy_checker_add_guards(earlier, self->earlier, &err)))) {
        Py_DECREF(self);
        return gkpy_raise(&err);
    }
    return (PyObject *)self;
}

static void trace_dealloc(PyObject *self) {
    gk_tracing_context_destroy(((trace *)self)->context);
    gk_guard_set_destroy(((trace *)self)->earlier);
    Py_TYPE(self)->tp_free(self);
}

gk_tracing_context *gkpy_trace_context(PyObject *object) {
    return ((trace *)object)->context;
}

/* The rows of all tables of one sort. */
typedef struct registry {
    const char *noun;
    size_t count;
    struct {
        const char *name;
        const void *row;
        gkpy_precondition is_ready;
    } kinds[128];
} registry;

static registry accessors = {.noun = "source"};
static registry leaves = {.noun = "guard"};

static size_t index_of(const registry *known, const char *name) {
    size_t index = 0;
    while (index < known->count && strcmp(known->kinds[index].name, name) != 0) {
        index++;
    }
    return index;
}

static int add_kind(registry *known, const char *name, const void *row,
                    gkpy_precondition is_ready) {
    size_t index = index_of(known, name);
    if (index < known->count || index == Py_ARRAY_LENGTH(known->kinds)) {
        PyErr_Format(PyExc_SystemError, "the %s %s exists already, or is one too many", known->noun,
                     name);
        return -1;
    }
    known->kinds[index].name = name;
    known->kinds[index].row = row;
    known->kinds[index].is_ready = is_ready;
    known->count++;
    return 0;
}

static const void *find_kind(const registry *known, const char *name) {
    size_t index = index_of(known, name);
    if (index == known->count) {
        return PyErr_Format(PyExc_ValueError, "there is no %s of the kind %s", known->noun, name);
    }
    gkpy_precondition is_ready = known->kinds[index].is_ready;
    return !is_ready || is_ready() ? known->kinds[index].row : NULL;
}

int gkpy_add_accessors(const gkpy_accessor *rows, gkpy_precondition is_ready) {
    while (rows->type.name && add_kind(&accessors, rows->type.name, rows, is_ready) == 0) {
        rows++;
    }
    return rows->type.name ? -1 : 0;
}

int gkpy_add_leaves(const gkpy_leaf *rows, gkpy_precondition is_ready) {
    while (rows->type.name && add_kind(&leaves, rows->type.name, rows, is_ready) == 0) {
        rows++;
    }
    return rows->type.name ? -1 : 0;
}

const gkpy_accessor *gkpy_find_accessor(const char *kind) {
    return find_kind(&accessors, kind);
}

const gkpy_leaf *gkpy_find_leaf(const char *kind) {
    return find_kind(&leaves, kind);
}

/* The two roots are the library's own, and every other source is an accessor. */
static const gk_source_type *find_source_type(const char *kind, const char **operand) {
    bool is_scope = strcmp(kind, "scope") == 0;
    if (is_scope || strcmp(kind, "constant") == 0) {
        *operand = is_scope ? "" : "o";
        return is_scope ? &gk_source_type_scope : &gk_source_type_constant;
    }
    const gkpy_accessor *row = gkpy_find_accessor(kind);
    *operand = row ? row->operand : NULL;
    return row ? &row->type : NULL;
}

gk_source *gkpy_unwrap_source(PyObject *capsule) {
    return PyCapsule_GetPointer(capsule, source_capsule);
}

static void release_source(PyObject *capsule) {
    gk_source_release(gkpy_unwrap_source(capsule));
}

PyObject *gkpy_wrap_source(gk_source *source) {
    PyObject *capsule = PyCapsule_New(source, source_capsule, release_source);
    if (!capsule) {
        gk_source_release(source);
    }
    return capsule;
}

static PyObject *create_source(const gk_source_spec *spec) {
    gk_error err = GK_ERROR_INIT;
    gk_source *source = NULL;
    return gk_source_create(gkpy_host.runtime, spec, &source, &err) == GK_OK
               ? gkpy_wrap_source(source)
               : gkpy_raise(&err);
}

static PyObject *trace_source(PyObject *self, PyObject *args) {
    (void)self;
    PyObject *base = NULL;
    PyObject *operands = NULL;
    PyObject *name = NULL;
    const char *kind = NULL;
    const char *format = NULL;
    gk_source_spec spec = {.size = sizeof spec};
    if (!PyArg_ParseTuple(args, "OsO!U", &base, &kind, &PyTuple_Type, &operands, &name) ||
        (base != Py_None && !(spec.base = gkpy_unwrap_source(base))) ||
        !(spec.type = find_source_type(kind, &format))) {
        return NULL;
    }
    spec.kind = spec.type == &gk_source_type_constant ? GK_SOURCE_GLOBAL : GK_SOURCE_LOCAL;
    PyObject *owner = gkpy_convert_operands(format, operands, &spec.operand);
    PyObject *text = owner ? gkpy_encode(name) : NULL;
    spec.name = text ? PyBytes_AS_STRING(text) : NULL;
    PyObject *source = text ? create_source(&spec) : NULL;
    Py_XDECREF(text);
    Py_XDECREF(owner);
    return source;
}

static PyObject *add_guard(trace *self, const gk_guard_spec *spec) {
    gk_error err = GK_ERROR_INIT;
    gk_guard *guard = NULL;
    gk_scope scope;
    gk_tracing_context_enter(&scope, self->context);
    gk_status status = gk_guard_create(spec, &guard, &err);
    if (status == GK_OK) {
        gk_guard *twin = gk_guard_set_find(self->earlier, guard);
        bool is_shared = twin && gk_guard_user_stack(twin) == spec->user_stack;
        status = gk_tracing_add_guard(is_shared ? twin : guard, 0, &err);
    }
    gk_guard_set *set = gk_tracing_context_guard_set(self->context);
    gk_guard *member = status == GK_OK ? gk_guard_set_find(set, guard) : NULL;
    gk_guard_release(guard);
    return gk_scope_exit(&scope, status, &err) == GK_OK ? PyLong_FromVoidPtr(member)
                                                        : gkpy_raise(&err);
}

static gk_source **unwrap_sources(PyObject *list) {
    if (PyList_GET_SIZE(list) == 0) {
        PyErr_SetString(PyExc_ValueError, "a guard needs a source");
        return NULL;
    }
    gk_source **sources = PyMem_New(gk_source *, PyList_GET_SIZE(list));
    if (!sources) {
        PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; sources && i < PyList_GET_SIZE(list); i++) {
        if (!(sources[i] = gkpy_unwrap_source(PyList_GET_ITEM(list, i)))) {
            PyMem_Free(sources);
            return NULL;
        }
    }
    return sources;
}

static PyObject *trace_guard(PyObject *self, PyObject *args) {
    PyObject *list = NULL;
    PyObject *arguments = NULL;
    PyObject *stack = NULL;
    const char *kind = NULL;
    const gkpy_leaf *leaf = NULL;
    gk_source **sources = NULL;
    if (!PyArg_ParseTuple(args, "O!sO!O", &PyList_Type, &list, &kind, &PyTuple_Type, &arguments,
                          &stack) ||
        !(leaf = gkpy_find_leaf(kind)) || !(sources = unwrap_sources(list))) {
        return NULL;
    }
    gk_value values[GKPY_MAX_OPERANDS];
    gk_guard_spec spec = {
        .size = sizeof spec,
        .source = sources[0],
        .type = &leaf->type,
        .args = values,
        .arg_count = strlen(leaf->arguments),
        .others = sources + 1,
        .other_count = (size_t)PyList_GET_SIZE(list) - 1,
    };
    PyObject *result = NULL;
    PyObject *owner = gkpy_convert_operands(leaf->arguments, arguments, values);
    if (owner && gkpy_convert_stack(stack, &spec.user_stack) == 0) {
        result = add_guard((trace *)self, &spec);
        gk_traceback_release(spec.user_stack);
    }
    Py_XDECREF(owner);
    PyMem_Free(sources);
    return result;
}

static PyObject *trace_finish(PyObject *self, PyObject *args) {
    int witnessed = 0;
    int verified = 0;
    if (!PyArg_ParseTuple(args, "pp", &witnessed, &verified)) {
        return NULL;
    }
    return gkpy_checker_create(gk_tracing_context_guard_set(((trace *)self)->context), witnessed,
                               verified);
}

static PyMethodDef trace_methods[] = {
    {"source", trace_source, METH_VARARGS, NULL},
    {"guard", trace_guard, METH_VARARGS, NULL},
    {"finish", trace_finish, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

PyTypeObject gkpy_trace_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Trace",
    .tp_basicsize = sizeof(trace),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = trace_new,
    .tp_dealloc = trace_dealloc,
    .tp_methods = trace_methods,
};

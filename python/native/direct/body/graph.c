#include "graph.h"

#include "direct/gates.h"
#include "inputs.h"
#include "tensors.h"

/* What AOTAutograd's wrapper does around a graph that needs no gradients and no epilogue. */
typedef struct inference {
    PyObject *written; /* A tuple of the indices of the inputs that the graph writes; or NULL. */
    PyObject *marks;   /* A tuple of (index of an output, function that marks it, dimensions). */
    Py_ssize_t output_count;
} inference;

typedef struct graph {
    PyObject base;
    vectorcallfunc call;
    PyObject *target;
    bool is_boxed; /* The target takes one list, which it may empty. */
    bool flushes_metrics;
    bool may_have_callback; /* Dynamo's frame callback may be on, and must not see the target. */
    inference inference;
    gkpy_inputs inputs;
    PyObject *owner; /* The arguments that it was made from, which own all of the above. */
} graph;

/* Autograd learns of a write only by the version counter. */
static int increment_versions(PyObject *written, PyObject *inputs) {
    int status = 0;
    for (Py_ssize_t i = 0; status == 0 && i < PyTuple_GET_SIZE(written); i++) {
        Py_ssize_t index = PyLong_AsSsize_t(PyTuple_GET_ITEM(written, i));
        status = gkpy_increment_version(PyList_GET_ITEM(inputs, index));
    }
    return status;
}

static int mark_dynamic_dimensions(PyObject *marks, PyObject *outputs) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(marks); i++) {
        PyObject *const *mark = &PyTuple_GET_ITEM(PyTuple_GET_ITEM(marks, i), 0);
        PyObject *args[] = {PySequence_Fast_GET_ITEM(outputs, PyLong_AsSsize_t(mark[0])), mark[2]};
        PyObject *result = PyObject_Vectorcall(mark[1], args, Py_ARRAY_LENGTH(args), NULL);
        if (!result) {
            return -1;
        }
        Py_DECREF(result);
    }
    return 0;
}

/* Takes over `outputs`, and gives a list or a tuple. */
static PyObject *finish_outputs(const inference *steps, PyObject *outputs) {
    if (!PyTuple_Check(outputs) && !PyList_Check(outputs)) {
        outputs = Py_BuildValue("[N]", outputs);
    }
    if (outputs && Py_SIZE(outputs) != steps->output_count) {
        PyErr_Format(PyExc_AssertionError, "expected %zd outputs, got %zd", steps->output_count,
                     Py_SIZE(outputs));
        Py_CLEAR(outputs);
    }
    if (outputs && mark_dynamic_dimensions(steps->marks, outputs) < 0) {
        Py_CLEAR(outputs);
    }
    return outputs;
}

static PyObject *call_target(const graph *self, PyObject *inputs) {
    PyObject *args[] = {NULL, inputs}; /* A bound method may put its object in the spare place. */
    PyObject *outputs =
        self->is_boxed
            ? PyObject_Vectorcall(self->target, args + 1, 1 | PY_VECTORCALL_ARGUMENTS_OFFSET, NULL)
            : PyObject_Vectorcall(self->target, PySequence_Fast_ITEMS(inputs),
                                  (size_t)PyList_GET_SIZE(inputs), NULL);
    if (outputs && self->flushes_metrics && gkpy_flush_runtime_metrics() < 0) {
        Py_CLEAR(outputs);
    }
    return outputs;
}

static PyObject *run_inference(const graph *self, PyObject *inputs) {
    if (increment_versions(self->inference.written, inputs) < 0) {
        return NULL;
    }
    bool had_grad = gkpy_direct.is_grad_enabled();
    if (had_grad) {
        gkpy_direct.set_grad_enabled(false);
    }
    PyObject *outputs = call_target(self, inputs);
    if (had_grad) {
        gkpy_direct.set_grad_enabled(true);
    }
    return outputs ? finish_outputs(&self->inference, outputs) : NULL;
}

static PyObject *load_and_run(const graph *self, PyObject *const *args) {
    PyObject *inputs = gkpy_load_inputs(&self->inputs, args);
    if (!inputs) {
        return NULL;
    }
    PyObject *outputs =
        self->inference.written ? run_inference(self, inputs) : call_target(self, inputs);
    Py_DECREF(inputs);
    return outputs;
}

static PyObject *graph_call(PyObject *object, PyObject *const *args, size_t count,
                            PyObject *keywords) {
    (void)count, (void)keywords;
    const graph *self = (graph *)object;
    if (!self->may_have_callback) {
        return load_and_run(self, args);
    }
    PyObject *callback = gkpy_swap_callback(Py_None);
    if (!callback) {
        return NULL;
    }
    PyObject *outputs = load_and_run(self, args);
    gkpy_restore(gkpy_direct.set_callback, callback);
    Py_DECREF(callback);
    return outputs;
}

static int parse_inference(PyObject *given, void *out) {
    inference *steps = out;
    return given == Py_None || PyArg_ParseTuple(given, "O!O!n", &PyTuple_Type, &steps->written,
                                                &PyTuple_Type, &steps->marks, &steps->output_count);
}

static PyObject *graph_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    graph *self = (graph *)type->tp_alloc(type, 0);
    int flags[3] = {0};
    if (!self ||
        !PyArg_ParseTuple(args, "O&OpO&pp", gkpy_parse_inputs, &self->inputs, &self->target,
                          &flags[0], parse_inference, &self->inference, &flags[1], &flags[2])) {
        Py_XDECREF(self);
        return NULL;
    }
    self->call = graph_call;
    self->is_boxed = flags[0];
    self->flushes_metrics = flags[1];
    self->may_have_callback = flags[2];
    self->owner = Py_NewRef(args);
    return (PyObject *)self;
}

static void graph_dealloc(PyObject *self) {
    Py_XDECREF(((graph *)self)->owner);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject gkpy_graph_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Graph",
    .tp_basicsize = sizeof(graph),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(graph, call),
    .tp_call = PyVectorcall_Call,
    .tp_new = graph_new,
    .tp_dealloc = graph_dealloc,
};

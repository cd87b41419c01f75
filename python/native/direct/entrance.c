#include "entrance.h"

#include "call.h"
#include "cpython/arguments.h"
#include "cpython/checker.h"
#include "frame_cache.h"
#include "gates.h"

/* A vectorcall of a function that has been taken over. */
typedef struct request {
    PyObject *callable;
    PyObject *const *args;
    size_t count_and_flag;
    PyObject *keywords;
} request;

enum { COMPILED_MODULE, OPTIMIZED_MODULE };

/* The way from a wrapper to the frame that Dynamo would see. All of it is borrowed. */
typedef struct route {
    PyObject *self;               /* What a bound method puts before the arguments, or NULL. */
    PyObject *modules[2];         /* Those whose _call_impl lies on the way, or NULL. */
    bool asks_compiled_call_impl; /* The way into the compiled module is by its __call__. */
} route;

static PyObject *call_ordinarily(const request *given) {
    return gkpy_direct.call_function(given->callable, given->args, given->count_and_flag,
                                     given->keywords);
}

/* ---- Finding the frame. No Python code runs; a module's gate confirms the lookups. ---- */

static PyObject *closure_value(PyObject *wrapper, uint64_t index) {
    return PyCell_GET(PyTuple_GET_ITEM(PyFunction_GET_CLOSURE(wrapper), index));
}

static PyObject *instance_forward(PyObject *module) {
    PyObject **dict = _PyObject_GetDictPtr(module);
    return dict && *dict ? PyDict_GetItem(*dict, gkpy_direct.name.forward) : NULL;
}

/* The Python function that a call of `callable` comes to, or NULL. */
static PyObject *unbind(PyObject *callable, route *way) {
    if (callable && PyMethod_Check(callable)) {
        way->self = PyMethod_GET_SELF(callable);
        callable = PyMethod_GET_FUNCTION(callable);
    }
    return callable && PyFunction_Check(callable) ? callable : NULL;
}

static PyObject *forward_of(PyObject *module, route *way) {
    PyObject *inherited = _PyType_Lookup(Py_TYPE(module), gkpy_direct.name.forward);
    if (!inherited || !PyFunction_Check(inherited)) {
        return NULL;
    }
    PyObject *own = instance_forward(module);
    way->self = own ? NULL : module;
    return own ? unbind(own, way) : inherited;
}

static PyObject *frame_function(PyObject *wrapper, route *way) {
    PyObject *function = unbind(closure_value(wrapper, gkpy_direct.function_cell), way);
    way->asks_compiled_call_impl = function == gkpy_direct.module_call;
    if (!way->self || !(way->asks_compiled_call_impl || function == gkpy_direct.module_call_impl)) {
        return function;
    }
    way->modules[COMPILED_MODULE] = way->self;
    return forward_of(way->self, way);
}

/* Borrow the first entry that could go direct, or return NULL. It is told why a call did not. */
static gkpy_entry *first_entry(const gkpy_call *call) {
    gkpy_frame_cache cache;
    if (!gkpy_find_frame_cache(call->code, call->entrance->region, &cache)) {
        return NULL;
    }
    gkpy_entry *entry = NULL;
    for (const gkpy_cache_node *node = cache.head->next; !entry && node != cache.head;
         node = node->next) {
        entry = gkpy_entry_of(node->guard_manager);
    }
    return entry;
}

/* ---- Gates ---- */

static PyObject *module_obstacle(gkpy_entrance *entrance, const route *way, int which) {
    if (!way->modules[which]) {
        return NULL;
    }
    if (!entrance->module_gates[which]) {
        bool is_whole_call = which == OPTIMIZED_MODULE || way->asks_compiled_call_impl;
        PyObject *gate =
            PyObject_CallOneArg(gkpy_direct.new_module_gate, is_whole_call ? Py_True : Py_False);
        if (!gate) {
            gkpy_drop_own_error();
            return gkpy_direct.obstacle.failure;
        }
        if (entrance->module_gates[which]) { /* Another thread was quicker, and may be using it. */
            Py_DECREF(gate);
        } else {
            entrance->module_gates[which] = gate;
        }
    }
    return gkpy_gate_obstacle(entrance->module_gates[which], way->modules[which]);
}

static PyObject *modules_obstacle(gkpy_entrance *entrance, const route *way) {
    if (!way->modules[COMPILED_MODULE] && !way->modules[OPTIMIZED_MODULE]) {
        return NULL;
    }
    PyObject *obstacle = gkpy_gate_obstacle(gkpy_direct.modules_gate, NULL);
    obstacle = obstacle ? obstacle : module_obstacle(entrance, way, OPTIMIZED_MODULE);
    return obstacle ? obstacle : module_obstacle(entrance, way, COMPILED_MODULE);
}

static bool is_callback(PyObject *expected) {
    PyObject *callback = PyObject_Vectorcall(gkpy_direct.get_callback, NULL, 0, NULL);
    Py_XDECREF(callback);
    return callback == expected;
}

static PyObject *way_obstacle(const gkpy_call *call, const route *way) {
    if (call->entrance->obstacle) {
        return call->entrance->obstacle;
    }
    if (!call->is_resume && !is_callback(Py_None)) {
        return gkpy_direct.obstacle.nested;
    }
    PyObject *obstacle = gkpy_thread_obstacle();
    return obstacle ? obstacle : modules_obstacle(call->entrance, way);
}

/* ---- The attempt ---- */

/* What has come of an attempt. With neither a result nor an exception, the call is still to be
 * made. */
typedef struct attempt {
    PyObject *result;
    PyObject *obstacle;  /* A new reference, or NULL. */
    PyObject *rehearsal; /* In verify mode: to be called with whether the ordinary call returned. */
} attempt;

static void choose_and_run(const gkpy_call *call, attempt *made) {
    gkpy_choice choice = gkpy_choose(call);
    gkpy_entry *entry = choice.entry;
    made->obstacle = choice.obstacle;
    if (entry && entry->is_verified) {
        made->obstacle = Py_NewRef(gkpy_direct.obstacle.verify_mode);
        made->rehearsal =
            PyObject_CallFunctionObjArgs(gkpy_direct.rehearse, entry, choice.scope, NULL);
    }
    Py_XDECREF(choice.scope);
    if (entry && !entry->is_verified) {
        PyObject *checker = Py_XNewRef(entry->checker);
        gkpy_entry_note(entry, NULL);
        if (checker && gkpy_run_entry(call, entry, &made->result)) {
            gkpy_checker_count(checker, &choice.outcome, choice.misses);
            entry->calls++;
        } else {
            made->obstacle = Py_NewRef(gkpy_direct.obstacle.nested);
        }
        Py_XDECREF(checker);
    }
    Py_XDECREF(entry);
}

/* `args` has the positional arguments, and after them the values of `keywords`. */
static void bind_and_run(gkpy_call *call, PyObject *const *args, Py_ssize_t positional,
                         PyObject *keywords, attempt *made) {
    const PyCodeObject *code = (PyCodeObject *)call->code;
    PyObject *bound[GKPY_MOST_ARGUMENTS];
    call->count = gkpy_parameter_count(code);
    if (gkpy_binds_as_given(code, 0, positional, keywords)) {
        call->values = args;
        choose_and_run(call, made);
    } else if (call->count > GKPY_MOST_ARGUMENTS) {
        made->obstacle = Py_NewRef(gkpy_direct.obstacle.many_arguments);
    } else if (gkpy_bind_arguments(call->function, 0, args, positional, keywords, bound)) {
        call->values = bound;
        choose_and_run(call, made);
        gkpy_release_arguments(bound, call->count);
    }
    call->values = NULL;
}

/* The first argument of an OptimizedModule's call is that module, and is not passed on. */
static void pass_arguments(gkpy_call *call, const route *way, const request *given, attempt *made) {
    Py_ssize_t dropped = way->modules[OPTIMIZED_MODULE] != NULL;
    Py_ssize_t positional = PyVectorcall_NARGS(given->count_and_flag) - dropped;
    Py_ssize_t count = positional + (given->keywords ? PyTuple_GET_SIZE(given->keywords) : 0);
    if (!way->self) {
        bind_and_run(call, given->args + dropped, positional, given->keywords, made);
    } else if (count < GKPY_MOST_ARGUMENTS) {
        PyObject *args[GKPY_MOST_ARGUMENTS];
        args[0] = way->self;
        for (Py_ssize_t i = 0; i < count; i++) {
            args[i + 1] = given->args[i + dropped];
        }
        bind_and_run(call, args, positional + 1, given->keywords, made);
    } else {
        made->obstacle = Py_NewRef(gkpy_direct.obstacle.many_arguments);
    }
}

static void try_direct(gkpy_call *call, const route *way, const request *given, attempt *made) {
    call->code = PyFunction_GET_CODE(call->function);
    gkpy_entry *first = first_entry(call);
    if (!first) {
        return;
    }
    /* From here on Python code may run, and rebind whatever these were found through. */
    PyObject *held[] = {
        (PyObject *)first, (PyObject *)call->entrance,   call->callback, call->function, call->code,
        way->self,         way->modules[COMPILED_MODULE]};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(held); i++) {
        Py_XINCREF(held[i]);
    }
    made->obstacle = Py_XNewRef(way_obstacle(call, way));
    if (!made->obstacle && PyFunction_GET_CODE(call->function) == call->code) {
        pass_arguments(call, way, given, made);
    }
    if (made->obstacle) {
        gkpy_entry_note(first, made->obstacle);
    }
    for (size_t i = 0; i < Py_ARRAY_LENGTH(held); i++) {
        Py_XDECREF(held[i]);
    }
}

/* A rehearsal is Python code, which Dynamo must not compile. */
__attribute__((cold)) static PyObject *end_rehearsal(PyObject *rehearsal, PyObject *result) {
    PyObject *callback = NULL;
    PyObject *raised = PyErr_GetRaisedException();
    PyObject *verdict = (callback = gkpy_swap_callback(Py_None))
                            ? PyObject_CallOneArg(rehearsal, result ? Py_True : Py_False)
                            : NULL;
    if (callback) {
        gkpy_restore(gkpy_direct.set_callback, callback);
    }
    if (raised) {
        PyErr_SetRaisedException(raised);
    }
    if (!verdict) {
        Py_CLEAR(result);
    }
    Py_XDECREF(verdict);
    Py_XDECREF(callback);
    Py_DECREF(rehearsal);
    return result;
}

static PyObject *finish(const attempt *made, const request *given) {
    if (made->result || PyErr_Occurred()) {
        return made->result;
    }
    PyObject *result = call_ordinarily(given);
    return made->rehearsal ? end_rehearsal(made->rehearsal, result) : result;
}

/* ---- The functions that are taken over ---- */

static PyObject *enter(PyObject *wrapper, PyObject *optimized_module, const request *given) {
    attempt made = {0};
    route way = {.modules[OPTIMIZED_MODULE] = optimized_module};
    gkpy_call call = {.entrance = gkpy_attachment_of(wrapper, &gkpy_entrance_type)};
    if (call.entrance && PyFunction_GET_CODE(wrapper) == gkpy_direct.wrapper_code &&
        (call.callback = closure_value(wrapper, gkpy_direct.callback_cell)) &&
        (call.function = frame_function(wrapper, &way))) {
        try_direct(&call, &way, given, &made);
    }
    return finish(&made, given);
}

static PyObject *call_wrapper(PyObject *wrapper, PyObject *const *args, size_t count,
                              PyObject *keywords) {
    return enter(wrapper, NULL, &(request){wrapper, args, count, keywords});
}

/* OptimizedModule.__call__. If this goes the ordinary way, it comes to call_wrapper(), which tries
 * again from there. */
static PyObject *call_optimized_module(PyObject *function, PyObject *const *args, size_t count,
                                       PyObject *keywords) {
    request given = {function, args, count, keywords};
    bool is_plain = PyVectorcall_NARGS(count) > 0 &&
                    Py_IS_TYPE(args[0], (PyTypeObject *)gkpy_direct.optimized_module);
    PyObject *wrapper = is_plain ? instance_forward(args[0]) : NULL;
    return wrapper && PyFunction_Check(wrapper) && PyVectorcall_Function(wrapper) == call_wrapper
               ? enter(wrapper, args[0], &given)
               : call_ordinarily(&given);
}

/* A call of the function that goes on after a graph break. It can go direct only from within a
 * direct call. */
static PyObject *call_resume(PyObject *function, PyObject *const *args, size_t count,
                             PyObject *keywords) {
    request given = {function, args, count, keywords};
    attempt made = {0};
    gkpy_call call = {.entrance = gkpy_running_entrance(), .function = function, .is_resume = true};
    PyObject *wrapper = call.entrance ? call.entrance->wrapper.wr_object : Py_None;
    if (wrapper != Py_None && (call.callback = closure_value(wrapper, gkpy_direct.callback_cell)) &&
        is_callback(call.callback)) {
        PyObject *callback = gkpy_swap_callback(Py_None);
        if (!callback) {
            return NULL;
        }
        try_direct(&call, &(route){0}, &given, &made);
        gkpy_restore(gkpy_direct.set_callback, callback);
        Py_DECREF(callback);
    }
    return finish(&made, &given);
}

/* Have calls of `function` come to `call`, unless another library has replaced its vectorcall. */
static bool take_over(PyObject *function, vectorcallfunc call) {
    bool is_free =
        PyFunction_Check(function) && PyVectorcall_Function(function) == gkpy_direct.call_function;
    if (is_free) {
        PyFunction_SetVectorcall((PyFunctionObject *)function, call);
    }
    return is_free;
}

PyObject *gkpy_take_over_module_call(PyObject *module, PyObject *function) {
    (void)module;
    take_over(function, call_optimized_module);
    Py_RETURN_NONE;
}

PyObject *gkpy_take_over_resume(PyObject *module, PyObject *function) {
    (void)module;
    take_over(function, call_resume);
    Py_RETURN_NONE;
}

PyObject *gkpy_take_over_wrapper(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *wrapper = NULL;
    PyObject *obstacle = NULL;
    PyObject *contexts = NULL;
    long long region = 0;
    int is_fullgraph = 0;
    if (!PyArg_ParseTuple(args, "OOLpO!", &wrapper, &obstacle, &region, &is_fullgraph,
                          &PyTuple_Type, &contexts)) {
        return NULL;
    }
    if (!take_over(wrapper, call_wrapper)) {
        Py_RETURN_NONE;
    }
    PyObject *equal = PyList_New(0);
    PyObject *other = equal ? PyList_New(0) : NULL;
    gkpy_entrance *entrance = other ? gkpy_attach(&gkpy_entrance_type, wrapper, true) : NULL;
    if (!entrance) {
        Py_XDECREF(equal);
        Py_XDECREF(other);
        return NULL;
    }
    entrance->region = region;
    entrance->obstacle = obstacle == Py_None ? NULL : Py_NewRef(obstacle);
    entrance->equal_backends = equal;
    entrance->other_backends = other;
    entrance->contexts = Py_NewRef(contexts);
    entrance->is_fullgraph = is_fullgraph;
    Py_DECREF(entrance);
    Py_RETURN_NONE;
}

static void entrance_dealloc(PyObject *self) {
    const gkpy_entrance *entrance = (gkpy_entrance *)self;
    PyObject *owned[] = {entrance->obstacle,        entrance->equal_backends,
                         entrance->other_backends,  entrance->module_gates[0],
                         entrance->module_gates[1], entrance->contexts};
    gkpy_free_attachment(self, owned, Py_ARRAY_LENGTH(owned));
}

static PyMemberDef entrance_members[] = {
    {"equal_backends", T_OBJECT, offsetof(gkpy_entrance, equal_backends), READONLY, NULL},
    {"other_backends", T_OBJECT, offsetof(gkpy_entrance, other_backends), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

PyTypeObject gkpy_entrance_type = {
    GKPY_ATTACHMENT_TYPE("Entrance", gkpy_entrance, entrance_dealloc),
    .tp_members = entrance_members,
};

#include "checker.h"

#include "proofs/dict_changes.h"

typedef struct checker {
    PyObject base;
    vectorcallfunc call;
    gk_plan *plan; /* NULL once it is closed, and no check is running. */
    Py_ssize_t running;
    Py_ssize_t hits;
    bool is_closed;
} checker;

static struct {
    unsigned long long witness_hits;
    unsigned long long plan_runs;
    unsigned long long misses;
} totals;

PyObject *gkpy_totals(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_BuildValue("KKK", totals.witness_hits, totals.plan_runs, totals.misses);
}

/* Releasing the plan's objects may run code that comes back to this checker. */
static void destroy_plan(checker *self) {
    gk_plan *plan = self->plan;
    self->plan = NULL;
    gk_plan_destroy(plan);
}

static gk_verdict run(checker *self, gk_value scope, gk_outcome *outcome, gk_error *err) {
    if (Py_IsFinalizing()) { /* Changes to dicts may no longer be reported. */
        return gk_checks_evaluate(gk_plan_checks(self->plan), scope, &outcome->failed, err);
    }
    return gk_plan_check(self->plan, scope, outcome, err);
}

/* Between these two, a checker that is closed keeps its plan. */
static void begin_check(checker *self, gk_outcome *outcome, gk_error *err) {
    err->status = GK_OK; /* Its message is large, and is left unwritten. */
    err->user_stack = NULL;
    *outcome = (gk_outcome){0};
    Py_INCREF(self);
    self->running++;
    gkpy_note_effects();
}

static void end_check(checker *self) {
    if (--self->running == 0 && self->is_closed) {
        destroy_plan(self);
    }
    Py_DECREF(self);
}

static void count_check(const gk_outcome *outcome) {
    totals.witness_hits += outcome->witnesses_held > 0;
    totals.plan_runs += !outcome->witnesses_held || outcome->witnesses_broken;
}

bool gkpy_checker_holds(PyObject *object, gk_value scope, gk_outcome *outcome) {
    checker *self = (checker *)object;
    gk_error err;
    begin_check(self, outcome, &err);
    gk_verdict verdict = self->is_closed ? GK_MISS : run(self, scope, outcome, &err);
    if (verdict == GK_FAILED) {
        gk_error_clear(&err);
        outcome->failed = NULL;
    }
    end_check(self);
    return verdict == GK_PASS;
}

const void *gkpy_checker_plan(PyObject *object) {
    return ((checker *)object)->plan;
}

void gkpy_checker_count(PyObject *object, const gk_outcome *outcome, Py_ssize_t misses) {
    count_check(outcome);
    ((checker *)object)->hits++;
    totals.plan_runs += misses;
    totals.misses += misses;
}

/* Returns a new reference to the name of the failed guard, if `wants_name`, or else to a bool. */
static PyObject *check(checker *self, PyObject *locals, bool wants_name) {
    if (self->is_closed) {
        return PyErr_Format(PyExc_RuntimeError, "the entry has been released");
    }
    gk_error err;
    gk_outcome outcome;
    begin_check(self, &outcome, &err);
    gk_verdict verdict = run(self, gk_value_object(locals), &outcome, &err);
    count_check(&outcome);
    totals.misses += verdict == GK_MISS;
    self->hits += verdict == GK_PASS;
    PyObject *result = NULL;
    if (verdict == GK_FAILED) {
        gkpy_raise(&err);
    } else if (wants_name && verdict == GK_MISS) {
        char name[GK_ERROR_MESSAGE_SIZE];
        gk_source_name(gk_guard_source(outcome.failed), name, sizeof name);
        result = PyUnicode_FromFormat("%s of %s", gk_guard_get_type(outcome.failed)->name, name);
    } else {
        result = wants_name ? Py_NewRef(Py_None) : PyBool_FromLong(verdict == GK_PASS);
    }
    end_check(self);
    return result;
}

static PyObject *checker_call(PyObject *self, PyObject *const *args, size_t count,
                              PyObject *keywords) {
    if (PyVectorcall_NARGS(count) != 1 || keywords) {
        return PyErr_Format(PyExc_TypeError, "a checker takes just the locals of a frame");
    }
    return check((checker *)self, args[0], false);
}

static PyObject *checker_failed_guard(PyObject *self, PyObject *locals) {
    return check((checker *)self, locals, true);
}

static PyObject *checker_words(PyObject *object, PyObject *unused) {
    (void)unused;
    const gk_plan *plan = ((checker *)object)->plan;
    size_t count = plan ? gk_plan_list_words(plan, NULL, 0) : 0;
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(void *)));
    if (bytes && count) {
        gk_plan_list_words(plan, (const void **)PyBytes_AS_STRING(bytes), count);
    }
    return bytes;
}

static PyObject *checker_close(PyObject *object, PyObject *unused) {
    (void)unused;
    checker *self = (checker *)object;
    self->is_closed = true;
    if (!self->running) {
        destroy_plan(self);
    }
    Py_RETURN_NONE;
}

static void checker_dealloc(PyObject *self) {
    destroy_plan((checker *)self);
    Py_TYPE(self)->tp_free(self);
}

static gk_status make_plan(checker *self, const gk_guard_set *guards, gk_tier tier, gk_error *err) {
    gk_checks *checks = NULL;
    gk_plan_options options = {.size = sizeof options, .tier = tier, .watches = gkpy_host.watches};
    gk_status status = gk_checks_create(guards, &checks, err);
    status = status ? status : gk_plan_create(checks, &options, &self->plan, err);
    gk_checks_release(checks);
    return status;
}

PyObject *gkpy_checker_create(const gk_guard_set *guards, bool witnessed, bool verified) {
    checker *self = (checker *)gkpy_checker_type.tp_alloc(&gkpy_checker_type, 0);
    if (!self) {
        return NULL;
    }
    self->call = checker_call;
    gkpy_note_end_of_trace();
    gk_error err = GK_ERROR_INIT;
    static const gk_tier tiers[2][2] = {{GK_TIER_PLAN, GK_TIER_VERIFY_PLAN},
                                        {GK_TIER_WITNESS, GK_TIER_VERIFY}};
    if (make_plan(self, guards, tiers[witnessed][verified], &err) != GK_OK) {
        Py_DECREF(self);
        return gkpy_raise(&err);
    }
    return (PyObject *)self;
}

gk_status gkpy_checker_add_guards(PyObject *object, gk_guard_set *set, gk_error *err) {
    const gk_plan *plan = ((checker *)object)->plan;
    size_t count = 0;
    gk_guard *const *guards = plan ? gk_checks_guards(gk_plan_checks(plan), &count) : NULL;
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && i < count; i++) {
        status = gk_guard_set_add(set, guards[i], err);
    }
    return status;
}

gk_checks *gkpy_checker_checks(PyObject *object) {
    const checker *self = (checker *)object;
    return self->is_closed ? NULL : gk_plan_checks(self->plan);
}

static PyMethodDef checker_methods[] = {
    {"failed_guard", checker_failed_guard, METH_O, NULL},
    {"words", checker_words, METH_NOARGS, NULL},
    {"close", checker_close, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyMemberDef checker_members[] = {
    {"running", T_PYSSIZET, offsetof(checker, running), READONLY, NULL},
    {"hits", T_PYSSIZET, offsetof(checker, hits), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

PyTypeObject gkpy_checker_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.Checker",
    .tp_basicsize = sizeof(checker),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_vectorcall_offset = offsetof(checker, call),
    .tp_call = PyVectorcall_Call,
    .tp_dealloc = checker_dealloc,
    .tp_methods = checker_methods,
    .tp_members = checker_members,
};

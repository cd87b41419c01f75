/* Dynamo's lookup, without a frame. Whatever it cannot decide ends the attempt: the ordinary way
 * then decides everything afresh. */
#include "call.h"

#include "cpython/checker.h"
#include "frame_cache.h"
#include "gates.h"

typedef enum step {
    NEXT,    /* This entry is not the one. */
    FOUND,   /* It is. */
    RESTART, /* Something was learnt, by Python code that may have changed the list. */
    GIVE_UP,
} step;

static bool is_listed(PyObject *backends, const PyObject *backend) {
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(backends); i++) {
        PyObject *item = PyList_GET_ITEM(backends, i);
        if (item == backend || (Py_IS_TYPE(item, &_PyWeakref_RefType) &&
                                ((PyWeakReference *)item)->wr_object == backend)) {
            return true;
        }
    }
    return false;
}

__attribute__((cold)) static step learn_backend(const gkpy_call *call, PyObject *backend) {
    PyObject *args[] = {(PyObject *)call->entrance, call->callback, Py_NewRef(backend)};
    PyObject *result =
        PyObject_Vectorcall(gkpy_direct.compare_backend, args, Py_ARRAY_LENGTH(args), NULL);
    if (!result) {
        gkpy_drop_own_error();
    }
    Py_XDECREF(result);
    Py_DECREF(backend);
    return result ? RESTART : GIVE_UP;
}

/* The dict that Dynamo gives to guards: the arguments, and the cells of the closure that are set.
 */
static PyObject *make_scope(const gkpy_call *call) {
    const PyCodeObject *code = (PyCodeObject *)call->code;
    PyObject *const *names = &PyTuple_GET_ITEM(code->co_localsplusnames, 0);
    PyObject *const *free_names = names + code->co_nlocalsplus - code->co_nfreevars;
    PyObject *closure = PyFunction_GET_CLOSURE(call->function);
    PyObject *scope = PyDict_New();
    bool is_whole = scope;
    for (Py_ssize_t i = 0; is_whole && i < call->count; i++) {
        is_whole = PyDict_SetItem(scope, names[i], call->values[i]) == 0;
    }
    for (Py_ssize_t i = 0; is_whole && i < code->co_nfreevars; i++) {
        PyObject *value = PyCell_GET(PyTuple_GET_ITEM(closure, i));
        is_whole = !value || PyDict_SetItem(scope, free_names[i], value) == 0;
    }
    if (!is_whole) {
        PyErr_Clear();
        Py_CLEAR(scope);
    }
    return scope;
}

static step give_up(gkpy_choice *choice, PyObject *obstacle) {
    choice->obstacle = Py_NewRef(obstacle);
    return GIVE_UP;
}

/* The obstacle that holds whether or not the guards do. It is looked for first, so that a call
 * which goes the ordinary way does not pay for its guards twice. */
static PyObject *fixed_obstacle(const gkpy_call *call, const gkpy_frame_cache *cache,
                                const gkpy_entry *entry) {
    if (entry->refusal) {
        return entry->refusal;
    }
    if (PyFunction_GET_GLOBALS(entry->recipe.body) != PyFunction_GET_GLOBALS(call->function)) {
        return gkpy_direct.obstacle.other_globals;
    }
    return entry->recipe.calls_out && cache->restricts_callees ? gkpy_direct.obstacle.callees
                                                               : NULL;
}

/* The gate and the guards. Either may run the user's code, which may close the entry. */
static step check(const gkpy_call *call, gkpy_entry *entry, gkpy_choice *choice) {
    PyObject *gate = Py_NewRef(entry->recipe.gate);
    choice->obstacle = Py_XNewRef(gkpy_gate_obstacle(gate, NULL));
    Py_DECREF(gate);
    if (choice->obstacle || !entry->checker ||
        (!choice->scope && !(choice->scope = make_scope(call)))) {
        return GIVE_UP;
    }
    if (gkpy_checker_holds(entry->checker, gk_value_object(choice->scope), &choice->outcome)) {
        return FOUND;
    }
    choice->misses++;
    return choice->outcome.failed ? NEXT : GIVE_UP;
}

/* Whether Dynamo would still come to `node` by `cache->head`, with the same strategy. */
__attribute__((cold)) static bool is_unchanged(const gkpy_call *call, const gkpy_frame_cache *cache,
                                               const gkpy_cache_node *node,
                                               const gkpy_entry *entry) {
    gkpy_frame_cache now;
    if (!gkpy_find_frame_cache(call->code, call->entrance->region, &now) ||
        now.head != cache->head || now.has_precompiled || now.is_skipped ||
        now.restricts_callees != cache->restricts_callees) {
        return false;
    }
    const gkpy_cache_node *at = now.head->next;
    while (at != now.head && at != node) {
        at = at->next;
    }
    return at == node && node->guard_manager == entry->guard_manager.wr_object;
}

static step try_node(const gkpy_call *call, const gkpy_frame_cache *cache,
                     const gkpy_cache_node *node, gkpy_choice *choice) {
    enum { CHECKS = 2 }; /* The gate and the guards, each of which raises gkpy_host.effects. */
    PyObject *backend = gkpy_backend_of(node);
    if (!PyCode_Check(node->code)) {
        return NEXT;
    }
    if (!is_listed(call->entrance->equal_backends, backend)) {
        return is_listed(call->entrance->other_backends, backend) ? NEXT
                                                                  : learn_backend(call, backend);
    }
    gkpy_entry *entry = gkpy_entry_of(node->guard_manager);
    if (!entry) {
        return give_up(choice, gkpy_direct.obstacle.other_entry);
    }
    if (node->next != node->previous && gkpy_shapes_differ(entry->shapes, call->values)) {
        choice->misses++;
        return NEXT;
    }
    gkpy_entry_prefetch(entry);
    if (!entry->recipe.body && !entry->refusal) {
        return gkpy_entry_prepare(entry, call->function, node->code) ? RESTART : GIVE_UP;
    }
    PyObject *obstacle = fixed_obstacle(call, cache, entry);
    if (obstacle) {
        return give_up(choice, obstacle);
    }
    uint64_t quiet_effects = gkpy_host.effects + CHECKS;
    Py_INCREF(entry);
    step next = check(call, entry, choice);
    if (!gkpy_entry_is_live(entry) ||
        (gkpy_host.effects != quiet_effects && !is_unchanged(call, cache, node, entry))) {
        next = GIVE_UP;
    }
    if (next == FOUND) {
        choice->entry = entry;
    } else {
        Py_DECREF(entry);
    }
    return next;
}

static step search(const gkpy_call *call, gkpy_choice *choice) {
    gkpy_frame_cache cache;
    if (!gkpy_find_frame_cache(call->code, call->entrance->region, &cache)) {
        return GIVE_UP;
    }
    if (cache.has_precompiled || cache.is_skipped) {
        return give_up(choice, cache.is_skipped ? gkpy_direct.obstacle.skipped
                                                : gkpy_direct.obstacle.precompiled);
    }
    choice->misses = 0;
    gkpy_cache_node *only = gkpy_only_candidate(cache.head, call->values);
    for (gkpy_cache_node *node = only ? only : cache.head->next; node != cache.head;
         node = only ? cache.head : node->next) {
        step next = try_node(call, &cache, node, choice);
        if (next == FOUND && gkpy_dynamo_reorders && !choice->entry->is_verified) {
            gkpy_move_to_front(cache.head, node);
        }
        if (next != NEXT) {
            return next;
        }
    }
    return GIVE_UP;
}

gkpy_choice gkpy_choose(const gkpy_call *call) {
    gkpy_choice choice = {0};
    while (search(call, &choice) == RESTART) {
    }
    return choice;
}

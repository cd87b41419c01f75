/* Lists, copies and wires torch.nn.Module objects through their __dict__, so that no __setattr__
 * and no registration hook runs. */
#include "host.h"

enum { TABLE_COUNT = GK_SLOT_BUFFER + 1 };
_Static_assert((int)GK_NAME_CHILDREN == GK_SLOT_CHILD &&
                   (int)GK_NAME_PARAMETERS == GK_SLOT_PARAMETER &&
                   (int)GK_NAME_BUFFERS == GK_SLOT_BUFFER,
               "a slot's kind names its table");

/* The values of Kind in guardkit._replication. */
enum { KIND_FAILED = -1, KIND_ORDINARY, KIND_SPECIAL, KIND_SCRIPT };

static long kind_of(gk_torch_host *host, PyObject *module) {
    if (Py_TYPE(module) == host->last_class) {
        return host->last_kind;
    }
    /* The class is named by its address, as a metaclass may hash and compare as it likes. The
     * walk keeps the module alive, and so its class. */
    PyObject *address = PyLong_FromVoidPtr(Py_TYPE(module));
    PyObject *kind = address ? Py_XNewRef(PyDict_GetItem(host->kinds, address)) : NULL;
    if (address && !kind) {
        kind = PyObject_CallMethod(host->helpers, "classify", "(O)", Py_TYPE(module));
        if (kind && PyDict_SetItem(host->kinds, address, kind) < 0) {
            Py_CLEAR(kind);
        }
    }
    host->last_class = kind ? Py_TYPE(module) : NULL;
    host->last_kind = kind ? PyLong_AsLong(kind) : KIND_FAILED;
    Py_XDECREF(kind);
    Py_XDECREF(address);
    return host->last_kind;
}

static bool is_script(void *context, gk_value module) {
    long kind = kind_of(context, module.as.pointer);
    if (kind == KIND_FAILED) {
        PyErr_Clear(); /* list_slots() comes next, meets the same failure, and can report it. */
    }
    return kind == KIND_SCRIPT;
}

/* Listing */

static gk_status add_slot(const gk_torch_host *host, gk_slot_list *list, gk_slot_kind kind,
                          PyObject *key, PyObject *target, gk_error *err) {
    gk_slot slot = {kind, PyUnicode_AsUTF8(key), gk_value_object(key),
                    target == Py_None ? gk_value_none() : gk_value_object(target)};
    return slot.name ? gk_slot_list_add(list, &slot, err) : gk_torch_fail(host, err);
}

/* A new reference to one of the module's tables, as a dict in the table's own order. */
static PyObject *read_table(const gk_torch_host *host, PyObject *module, PyObject *state,
                            gk_slot_kind kind) {
    PyObject *table = PyDict_GetItem(state, host->names[kind]);
    if (table && PyDict_CheckExact(table)) {
        return Py_NewRef(table);
    }
    return PyObject_CallMethod(host->helpers, "read_table", "OO", module, host->names[kind]);
}

static gk_status list_table(const gk_torch_host *host, PyObject *module, PyObject *state,
                            gk_slot_kind kind, gk_slot_list *list, gk_error *err) {
    PyObject *table = read_table(host, module, state, kind);
    gk_status status = table ? GK_OK : gk_torch_fail(host, err);
    PyObject *key = NULL;
    PyObject *target = NULL;
    for (Py_ssize_t at = 0; status == GK_OK && PyDict_Next(table, &at, &key, &target);) {
        status = add_slot(host, list, kind, key, target, err);
    }
    Py_XDECREF(table);
    return status;
}

/* One slot for each module that the attribute `key` is bound to. */
static gk_status list_callable(const gk_torch_host *host, PyObject *key, PyObject *callable,
                               gk_slot_list *list, gk_error *err) {
    Py_INCREF(key);
    PyObject *modules = PyObject_CallMethod(host->helpers, "bound_modules", "(O)", callable);
    gk_status status = modules ? GK_OK : gk_torch_fail(host, err);
    for (Py_ssize_t i = 0; status == GK_OK && i < PyList_Size(modules); i++) {
        status = add_slot(host, list, GK_SLOT_METHOD, key, PyList_GetItem(modules, i), err);
    }
    Py_XDECREF(modules);
    Py_DECREF(key);
    return status;
}

static gk_status list_slots(void *context, gk_value value, gk_slot_list *list, gk_error *err) {
    gk_torch_host *host = context;
    PyObject *module = value.as.pointer;
    PyObject *state =
        kind_of(host, module) == KIND_FAILED ? NULL : PyObject_GenericGetDict(module, NULL);
    gk_status status = state ? GK_OK : gk_torch_fail(host, err);
    for (unsigned kind = 0; kind < TABLE_COUNT && status == GK_OK; kind++) {
        status = list_table(host, module, state, kind, list, err);
    }
    PyObject *key = NULL;
    PyObject *attribute = NULL;
    for (Py_ssize_t at = 0; status == GK_OK && PyDict_Next(state, &at, &key, &attribute);) {
        if (Py_TYPE(attribute)->tp_call) {
            status = list_callable(host, key, attribute, list, err);
        }
    }
    Py_XDECREF(state);
    return status;
}

/* Copying */

/* A copy of the module's __dict__, to which a replica adds an attribute. Not
 * PyDict_Copy() of it: that shares the class's keys, and one more key then quadruples its size. */
static PyObject *compact_state(PyObject *module) {
    PyObject *state = PyObject_GenericGetDict(module, NULL);
    PyObject *own = state ? PyDict_New() : NULL;
    if (own && PyDict_Update(own, state) < 0) {
        Py_CLEAR(own);
    }
    Py_XDECREF(state);
    return own;
}

static PyObject *copy_ordinary(gk_torch_host *host, PyObject *module) {
    PyObject *state =
        module == host->last_original ? PyDict_Copy(host->last_state) : compact_state(module);
    PyObject *copy = state ? Py_TYPE(module)->tp_alloc(Py_TYPE(module), 0) : NULL;
    /* Not PyObject_GenericSetDict(): on CPython 3.13, attribute lookups do not see that dict. */
    if (copy && PyObject_GenericSetAttr(copy, host->names[GK_NAME_DICT], state) < 0) {
        Py_CLEAR(copy);
    }
    host->last_original = copy ? module : NULL;
    host->last_state = state;
    Py_XDECREF(state);
    return copy;
}

static gk_status copy_module(void *context, gk_value value, size_t replica, gk_value *out,
                             gk_error *err) {
    (void)replica;
    gk_torch_host *host = context;
    PyObject *module = value.as.pointer;
    long kind = kind_of(host, module);
    PyObject *copy = NULL;
    if (kind == KIND_ORDINARY) {
        copy = copy_ordinary(host, module);
    } else if (kind != KIND_FAILED) {
        copy = PyObject_CallMethod(host->helpers, "copy_module", "(O)", module);
    }
    *out = gk_value_object(copy);
    return copy ? GK_OK : gk_torch_fail(host, err);
}

/* Wiring. These steps return false with an exception set. */

static bool fill_tables(PyObject *tables[TABLE_COUNT], const gk_slot *slots,
                        const gk_value *targets, size_t count) {
    bool ok = true;
    for (size_t i = 0; i < TABLE_COUNT && ok; i++) {
        tables[i] = PyDict_New();
        ok = tables[i] != NULL;
    }
    for (size_t i = 0; i < count && ok; i++) {
        PyObject *key = slots[i].key.as.pointer;
        PyObject *target = targets[i].as.pointer;
        if (slots[i].kind != GK_SLOT_METHOD) {
            ok = PyDict_SetItem(tables[slots[i].kind], key, target ? target : Py_None) == 0;
        }
    }
    return ok;
}

/* Module.__setattr__() puts in a parameter's slot only what isinstance() calls a Parameter, which
 * is so of any tensor with this attribute. */
static bool mark_as_parameters(const gk_torch_host *host, PyObject *table) {
    bool ok = true;
    PyObject *copy = NULL;
    for (Py_ssize_t at = 0; ok && PyDict_Next(table, &at, NULL, &copy);) {
        ok = copy == Py_None ||
             PyObject_GenericSetAttr(copy, host->names[GK_NAME_IS_PARAMETER], Py_True) == 0;
    }
    return ok;
}

static bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

static bool install_tables(gk_torch_host *host, PyObject *copy, PyObject *state, size_t replica,
                           PyObject *const tables[TABLE_COUNT]) {
    long kind = kind_of(host, copy);
    bool ok = kind != KIND_FAILED;
    /* A script module's tables are views of its compiled object, which wire_module() fills. */
    for (size_t i = 0; i < TABLE_COUNT && ok && kind != KIND_SCRIPT; i++) {
        ok = PyDict_SetItem(state, host->names[i], tables[i]) == 0;
    }
    if (ok && kind != KIND_SCRIPT) {
        ok = mark_as_parameters(host, tables[GK_SLOT_PARAMETER]);
    }
    if (ok && kind != KIND_ORDINARY) {
        ok = succeeded(PyObject_CallMethod(host->helpers, "wire_module", "OnOOO", copy,
                                           (Py_ssize_t)replica, tables[GK_SLOT_CHILD],
                                           tables[GK_SLOT_PARAMETER], tables[GK_SLOT_BUFFER]));
    }
    return ok;
}

/* Whether a buffer persists belongs with the buffer, so a replica that has any has its own set. */
static bool separate_persistence(const gk_torch_host *host, PyObject *state, PyObject *buffers) {
    if (PyDict_GET_SIZE(buffers) == 0) {
        return true;
    }
    PyObject *name = host->names[GK_NAME_TRANSIENT_BUFFERS];
    PyObject *own = PySet_New(PyDict_GetItem(state, name));
    bool ok = own && PyDict_SetItem(state, name, own) == 0;
    Py_XDECREF(own);
    return ok;
}

/* A table of hooks is shared with the original, unless it is empty. Some models install hooks on
 * first use and note that in an attribute of their own. Each replica would then install them again,
 * and a shared table would run them several times. */
static bool separate_empty_hooks(PyObject *state, PyObject *name) {
    PyObject *hooks = PyDict_GetItem(state, name);
    if (!hooks || !PyODict_CheckExact(hooks) || PyDict_GET_SIZE(hooks) > 0) {
        return true;
    }
    PyObject *own = PyODict_New();
    bool ok = own && PyDict_SetItem(state, name, own) == 0;
    Py_XDECREF(own);
    return ok;
}

static bool rebind_methods(const gk_torch_host *host, PyObject *state, const gk_slot *slots,
                           const gk_value *targets, size_t count) {
    bool ok = true;
    for (size_t i = 0; i < count && ok; i++) {
        if (slots[i].kind == GK_SLOT_METHOD && !gk_value_identical(slots[i].target, targets[i])) {
            ok = succeeded(PyObject_CallMethod(host->helpers, "rebind", "OOOO", state,
                                               slots[i].key.as.pointer, slots[i].target.as.pointer,
                                               targets[i].as.pointer));
        }
    }
    return ok;
}

static gk_status wire_module(void *context, gk_value value, size_t replica, const gk_slot *slots,
                             const gk_value *targets, size_t count, gk_error *err) {
    gk_torch_host *host = context;
    PyObject *copy = value.as.pointer;
    PyObject *tables[TABLE_COUNT] = {NULL};
    PyObject *state = PyObject_GenericGetDict(copy, NULL);
    bool ok = state && PyDict_SetItem(state, host->names[GK_NAME_IS_REPLICA], Py_True) == 0 &&
              fill_tables(tables, slots, targets, count) &&
              separate_persistence(host, state, tables[GK_SLOT_BUFFER]) &&
              separate_empty_hooks(state, host->names[GK_NAME_FORWARD_HOOKS]) &&
              separate_empty_hooks(state, host->names[GK_NAME_FORWARD_PRE_HOOKS]) &&
              install_tables(host, copy, state, replica, tables) &&
              rebind_methods(host, state, slots, targets, count);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        Py_XDECREF(tables[i]);
    }
    Py_XDECREF(state);
    return ok ? GK_OK : gk_torch_fail(host, err);
}

void gk_torch_provide_modules(gk_module_host *callbacks, bool check_scripts) {
    callbacks->list_slots = list_slots;
    callbacks->is_script = check_scripts ? is_script : NULL;
    callbacks->copy_module = copy_module;
    callbacks->wire_module = wire_module;
}

/* An interpreter for the part of CPython's bytecode that only reads, and only jumps forward. Each
 * version's opcodes and stack effects were checked against its own, so a later one gets none. */
#include "bytecode.h"

#if PY_VERSION_HEX >= 0x030C0000 && PY_VERSION_HEX < 0x030F0000

#include "attributes.h"
#include "dicts.h"
#include "operators.h"
#include "pure_call.h"

#include <opcode.h>

enum { MAX_SLOTS = 48, MAX_NESTING = 12, MAX_CALLS = 256 };

typedef struct frame {
    gk_recorder *recorder;
    PyFunctionObject *function;
    PyCodeObject *code;
    const unsigned char *next;
    PyObject **top;
    PyObject *result;
    gkpy_finding finding;       /* Once it has stopped, why. */
    PyObject *slots[MAX_SLOTS]; /* The locals, and then the stack. */
} frame;

/* The functions that carry out an instruction return whether the frame goes on. */

static PyObject *pop(frame *at) {
    return *--at->top;
}

static bool push(frame *at, PyObject *value) {
    *at->top++ = value;
    return value;
}

static bool stop(frame *at, gkpy_finding finding, PyObject *result) {
    /* A handler may catch the exception, and handlers are not followed. */
    bool may_be_caught = finding == GKPY_ABSENT && PyBytes_GET_SIZE(at->code->co_exceptiontable);
    at->finding = may_be_caught ? GKPY_UNKNOWN : finding;
    at->result = result;
    return false;
}

static bool push_finding(frame *at, gkpy_finding finding) {
    return finding == GKPY_FOUND ? push(at, at->result) : stop(at, finding, NULL);
}

/* Add the empty slot that stands for no `self` to the callable on the top. */
static bool add_no_self(frame *at, bool wanted) {
    if (wanted) {
        push(at, NULL);
#if PY_VERSION_HEX < 0x030D0000
        at->top[-1] = at->top[-2];
        at->top[-2] = NULL;
#endif
    }
    return true;
}

/* What belongs to the code is pinned with it. */
static PyObject *from_code(frame *at, PyObject *tuple, unsigned index) {
    gk_recorder_pin(at->recorder, PyTuple_GET_ITEM(tuple, index));
    return PyTuple_GET_ITEM(tuple, index);
}

static PyObject *function_field(frame *at, PyObject *const *field) {
    return gkpy_prove_fixed_field(at->recorder, (PyObject *)at->function, field);
}

static bool load_global(frame *at, PyObject *name) {
    PyObject *const *scopes[] = {&at->function->func_globals, &at->function->func_builtins};
    gkpy_finding finding = GKPY_ABSENT;
    for (size_t i = 0; finding == GKPY_ABSENT && i < Py_ARRAY_LENGTH(scopes); i++) {
        PyObject *scope = function_field(at, scopes[i]);
        finding = PyDict_CheckExact(scope)
                      ? gkpy_prove_dict_item(at->recorder, scope, name, &at->result)
                      : GKPY_UNKNOWN;
    }
    return finding == GKPY_FOUND && push(at, at->result);
}

static bool copy_free_variables(frame *at, unsigned count) {
    PyObject *closure = function_field(at, &at->function->func_closure);
    PyObject **free = at->slots + at->code->co_nlocalsplus - count;
    for (unsigned i = 0; closure && i < count; i++) {
        free[i] = gkpy_prove_element(at->recorder, closure, i);
    }
    return closure;
}

static bool load_cell(frame *at, PyObject *cell) {
    return cell && PyCell_Check(cell) &&
           push(at, gkpy_prove_field(at->recorder, cell, &((PyCellObject *)cell)->ob_ref));
}

static bool load_super_attribute(frame *at, unsigned arg) {
    PyObject *self = pop(at);
    PyObject *owner = pop(at);
    PyObject *name = from_code(at, at->code->co_names, arg >> 2);
    PyObject *found = pop(at) == (PyObject *)&PySuper_Type
                          ? gkpy_prove_inherited(at->recorder, owner, self, name)
                          : NULL;
    if (found && (arg & 1) && (PyFunction_Check(found) || gkpy_wrapped_lookup(found))) {
        return push(at, found) && push(at, self);
    }
    return found &&
           push_finding(
               at, gkpy_prove_binding(at->recorder, found, self, Py_TYPE(self), &at->result)) &&
           add_no_self(at, arg & 1);
}

static bool call(frame *at, size_t count) {
    PyObject **base = at->top -= count + 2;
    bool has_self = base[0] && base[1];
    return push_finding(at, gkpy_prove_call(at->recorder, base[0] ? base[0] : base[1],
                                            base + 2 - has_self, count + has_self, &at->result));
}

static bool subscript(frame *at) {
    PyObject *key = pop(at);
    gkpy_prove_scalar(at->recorder, key);
    return push(at, gkpy_prove_subscript(at->recorder, pop(at), key));
}

static bool push_bool(frame *at, PyObject *truth, bool inverted) {
    return truth && push(at, (truth == Py_True) != inverted ? Py_True : Py_False);
}

static bool jump_if(frame *at, bool condition, unsigned distance) {
    at->next += condition ? 2 * distance : 0;
    return true;
}

static bool branch(frame *at, PyObject *wanted, unsigned distance) {
    PyObject *truth = gkpy_prove_truth(at->recorder, pop(at));
    return truth && jump_if(at, truth == wanted, distance);
}

static bool raise_exception(frame *at, PyObject *exception) {
    bool is_plain = exception == PyExc_AttributeError ||
                    (gkpy_is_temporary(at->recorder, exception) &&
                     Py_IS_TYPE(exception, (PyTypeObject *)PyExc_AttributeError));
    return stop(at, is_plain ? GKPY_ABSENT : GKPY_UNKNOWN, NULL);
}

static bool join_text(frame *at, unsigned count) {
    at->top -= count;
    return push(at, gkpy_prove_text(at->recorder, at->top, count));
}

static bool operate(frame *at, int opcode, unsigned arg) {
    PyObject *right = pop(at);
    PyObject *left = pop(at);
    if (opcode == IS_OP) {
        return push_bool(at, gkpy_prove_identity(at->recorder, left, right), arg);
    }
    if (opcode == CONTAINS_OP) {
        return push_bool(at, gkpy_prove_membership(at->recorder, left, right), arg);
    }
    int comparison = (int)(arg >> (PY_VERSION_HEX < 0x030D0000 ? 4 : 5));
    return push(at, gkpy_prove_comparison(at->recorder, left, right, comparison));
}

/* The opcodes that not every version has. */
static bool step_by_version(frame *at, int opcode, unsigned arg) {
    switch (opcode) {
#if PY_VERSION_HEX < 0x030D0000
    case FORMAT_VALUE:
        return arg == 0 && join_text(at, 1);
#else
    case FORMAT_SIMPLE:
        return join_text(at, 1);
    case TO_BOOL:
        return push(at, gkpy_prove_truth(at->recorder, pop(at)));
    case STORE_FAST_LOAD_FAST:
        at->slots[arg >> 4] = pop(at);
        return push(at, at->slots[arg & 15]);
#if PY_VERSION_HEX >= 0x030E0000
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
#endif
    case LOAD_FAST_LOAD_FAST:
        return push(at, at->slots[arg >> 4]) && push(at, at->slots[arg & 15]);
#endif
#if PY_VERSION_HEX < 0x030E0000
    case BINARY_SUBSCR:
        return subscript(at);
    case RETURN_CONST:
        return stop(at, GKPY_FOUND, from_code(at, at->code->co_consts, arg));
#else
    case BINARY_OP:
        return arg == NB_SUBSCR && subscript(at);
    case LOAD_FAST_BORROW:
        return push(at, at->slots[arg]);
    case LOAD_SMALL_INT:
        return push(at, gkpy_adopt(at->recorder, PyLong_FromUnsignedLong(arg)));
    case NOT_TAKEN:
        return true;
#endif
    default:
        return false;
    }
}

static bool step(frame *at, int opcode, unsigned arg) {
    switch (opcode) {
    case NOP:
    case RESUME:
        return true;
    case COPY_FREE_VARS:
        return copy_free_variables(at, arg);
    case LOAD_CONST:
        return push(at, from_code(at, at->code->co_consts, arg));
    case LOAD_FAST:
    case LOAD_FAST_CHECK:
        return push(at, at->slots[arg]);
    case STORE_FAST:
        return (at->slots[arg] = pop(at));
    case LOAD_DEREF:
        return load_cell(at, at->slots[arg]);
    case LOAD_GLOBAL:
        return load_global(at, from_code(at, at->code->co_names, arg >> 1)) &&
               add_no_self(at, arg & 1);
    case LOAD_ATTR: {
        PyObject *name = from_code(at, at->code->co_names, arg >> 1);
        return push_finding(at, gkpy_prove_attribute(at->recorder, pop(at), name, &at->result)) &&
               add_no_self(at, arg & 1);
    }
    case LOAD_SUPER_ATTR:
        return load_super_attribute(at, arg);
    case PUSH_NULL:
        return !push(at, NULL);
    case POP_TOP:
        return pop(at);
    case COPY:
        return push(at, *(at->top - arg));
    case CALL:
        return call(at, arg);
    case IS_OP:
    case CONTAINS_OP:
    case COMPARE_OP:
        return operate(at, opcode, arg);
    case UNARY_NOT:
        return push_bool(at, gkpy_prove_truth(at->recorder, pop(at)), true);
    case BUILD_STRING:
        return join_text(at, arg);
    case JUMP_FORWARD:
        return jump_if(at, true, arg);
    case POP_JUMP_IF_TRUE:
        return branch(at, Py_True, arg);
    case POP_JUMP_IF_FALSE:
        return branch(at, Py_False, arg);
    case POP_JUMP_IF_NONE:
        return jump_if(at, pop(at) == Py_None, arg);
    case POP_JUMP_IF_NOT_NONE:
        return jump_if(at, pop(at) != Py_None, arg);
    case RAISE_VARARGS:
        return arg == 1 && raise_exception(at, pop(at));
    case RETURN_VALUE:
        return stop(at, GKPY_FOUND, pop(at));
    default:
        return step_by_version(at, opcode, arg);
    }
}

static void interpret(frame *at) {
    PyObject *bytes =
        PyCode_GetCode(at->code); /* Without specializations, and with empty caches. */
    if (!bytes) {
        PyErr_Clear();
        return;
    }
    at->next = (const unsigned char *)PyBytes_AS_STRING(bytes);
    const unsigned char *end = at->next + PyBytes_GET_SIZE(bytes);
    for (unsigned arg = 0; at->next < end;) {
        int opcode = at->next[0];
        arg = arg << 8 | at->next[1];
        do {
            at->next += 2;
        } while (at->next < end && at->next[0] == CACHE);
        if (opcode != EXTENDED_ARG) {
            if (!step(at, opcode, arg)) {
                break;
            }
            arg = 0;
        }
    }
    Py_DECREF(bytes);
}

static bool bind_arguments(frame *at, PyObject *const *args, size_t count) {
    const PyCodeObject *code = at->code;
    size_t wanted = (size_t)code->co_argcount;
    if (count > wanted || code->co_kwonlyargcount ||
        (code->co_flags & (CO_VARARGS | CO_VARKEYWORDS)) ||
        code->co_nlocalsplus + code->co_stacksize + 1 > MAX_SLOTS) {
        return false;
    }
    PyObject *defaults = count < wanted ? gkpy_prove_field(at->recorder, (PyObject *)at->function,
                                                           &at->function->func_defaults)
                                        : NULL;
    for (size_t i = 0; i < wanted; i++) {
        at->slots[i] = i < count  ? args[i]
                       : defaults ? gkpy_prove_element(at->recorder, defaults,
                                                       Py_SIZE(defaults) - (Py_ssize_t)(wanted - i))
                                  : NULL;
        if (!at->slots[i]) {
            return false;
        }
    }
    at->top = at->slots + code->co_nlocalsplus;
    return true;
}

gkpy_finding gkpy_prove_bytecode(gk_recorder *recorder, PyObject *function, PyObject *const *args,
                                 size_t count, PyObject **out) {
    static int nesting;
    static int calls;
    frame at = {.recorder = recorder, .function = (PyFunctionObject *)function};
    at.code = (PyCodeObject *)gkpy_prove_field(recorder, function, &at.function->func_code);
    calls = nesting ? calls + 1 : 1;
    if (nesting == MAX_NESTING || calls > MAX_CALLS || !gkpy_prove_code(recorder, at.code)) {
        return GKPY_UNKNOWN;
    }
    if (bind_arguments(&at, args, count)) {
        nesting++;
        interpret(&at);
        nesting--;
    }
    *out = at.result;
    return at.finding;
}

#else

gkpy_finding gkpy_prove_bytecode(gk_recorder *recorder, PyObject *function, PyObject *const *args,
                                 size_t count, PyObject **out) {
    (void)recorder, (void)function, (void)args, (void)count, (void)out;
    return GKPY_UNKNOWN;
}

#endif

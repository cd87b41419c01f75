/* An interpreter for the part of CPython's bytecode that changes nothing but its own frame. */
#include "bytecode.h"

#include "frame.h"

#if GKPY_HAS_INTERPRETER

#include "cpython/proofs/attributes.h"
#include "cpython/proofs/dicts.h"
#include "operators.h"
#include "pure_call.h"
#include "sequences.h"

#include <opcode.h>

#if PY_VERSION_HEX < 0x030C0000
enum { START_OF_CALL = PRECALL, COMPARISON_SHIFT = 0 };
#else
enum { START_OF_CALL = CALL, COMPARISON_SHIFT = PY_VERSION_HEX < 0x030D0000 ? 4 : 5 };
#endif

/* The limits of one proof, with all that it calls. */
enum { MAX_NESTING = 12, MAX_STEPS = 1 << 17 };
static int nesting;
static uint64_t last_step;

static gkpy_proof_status run(gkpy_frame *at, PyObject *const *args, size_t count);

/* The functions that carry out an instruction return whether the frame goes on. */

static bool stop(gkpy_frame *at, gkpy_proof_status status, PyObject *result) {
    /* A handler may catch the exception, and handlers are not followed. */
    bool may_be_caught = status == GKPY_ABSENT && PyBytes_GET_SIZE(at->code->co_exceptiontable);
    at->status = may_be_caught ? GKPY_UNKNOWN : status;
    at->result = result;
    return false;
}

static bool push_result(gkpy_frame *at, gkpy_proof_status status) {
    return status == GKPY_FOUND ? gkpy_push(at, at->result) : stop(at, status, NULL);
}

/* Add the empty slot that stands for no `self` to the callable on the top. */
static bool add_no_self(gkpy_frame *at, bool wanted) {
    if (wanted) {
        gkpy_push(at, NULL);
#if PY_VERSION_HEX < 0x030D0000
        at->top[-1] = at->top[-2];
        at->top[-2] = NULL;
#endif
    }
    return true;
}

/* A constant or a name of the code. The code has been proved to be the same, so this is too. */
static PyObject *from_code(gkpy_frame *at, PyObject *tuple, unsigned index) {
    gk_recorder_pin(at->recorder, PyTuple_GET_ITEM(tuple, index));
    return PyTuple_GET_ITEM(tuple, index);
}

static bool load_global(gkpy_frame *at, PyObject *name) {
    PyObject *const *scopes[] = {&at->function->func_globals, &at->function->func_builtins};
    gkpy_proof_status status = GKPY_ABSENT;
    for (size_t i = 0; status == GKPY_ABSENT && i < Py_ARRAY_LENGTH(scopes); i++) {
        PyObject *scope = gkpy_function_field(at, scopes[i]);
        status = PyDict_CheckExact(scope)
                     ? gkpy_prove_dict_item(at->recorder, scope, name, &at->result)
                     : GKPY_UNKNOWN;
    }
    return status == GKPY_FOUND && gkpy_push(at, at->result);
}

static bool copy_free_variables(gkpy_frame *at, unsigned count) {
    PyObject *closure = gkpy_function_field(at, &at->function->func_closure);
    PyObject **free = at->slots + at->code->co_nlocalsplus - count;
    for (unsigned i = 0; closure && i < count; i++) {
        free[i] = gkpy_prove_element(at->recorder, closure, i);
    }
    return closure;
}

static bool load_cell(gkpy_frame *at, PyObject *cell) {
    return cell && PyCell_Check(cell) &&
           gkpy_push(at, gkpy_prove_field(at->recorder, cell, &((PyCellObject *)cell)->ob_ref));
}

static bool load_attribute(gkpy_frame *at, unsigned name_index, bool is_method) {
    PyObject *name = from_code(at, at->code->co_names, name_index);
    return push_result(at, gkpy_prove_attribute(at->recorder, gkpy_pop(at), name, &at->result)) &&
           add_no_self(at, is_method);
}

/* Of super(owner, self), whose three parts are on the stack. */
static bool load_super_attribute(gkpy_frame *at, unsigned name_index, bool is_method) {
    PyObject *self = gkpy_pop(at);
    PyObject *owner = gkpy_pop(at);
    PyObject *name = from_code(at, at->code->co_names, name_index);
    PyObject *found = gkpy_pop(at) == (PyObject *)&PySuper_Type
                          ? gkpy_prove_inherited(at->recorder, owner, self, name)
                          : NULL;
    if (found && is_method && (PyFunction_Check(found) || gkpy_wrapped_lookup(found))) {
        return gkpy_push(at, found) && gkpy_push(at, self);
    }
    return found &&
           push_result(at,
                       gkpy_prove_binding(at->recorder, found, self, Py_TYPE(self), &at->result)) &&
           add_no_self(at, is_method);
}

/* The callable, if the next instruction calls it with the value that is about to be pushed. */
static PyObject *next_callee(const gkpy_frame *at) {
    bool is_call =
        at->next[0] == START_OF_CALL && at->next[1] == 1 && !(at->top[-2] && at->top[-1]);
    return !is_call ? NULL : at->top[-2] ? at->top[-2] : at->top[-1];
}

static bool is_generator_expression(const gkpy_frame *at, PyObject *function) {
    if (!PyFunction_Check(function) || !gkpy_is_temporary(at->recorder, function)) {
        return false;
    }
    const PyCodeObject *code = (const PyCodeObject *)PyFunction_GET_CODE(function);
    return (code->co_flags & CO_GENERATOR) &&
           PyUnicode_CompareWithASCIIString(code->co_name, "<genexpr>") == 0;
}

/* Run a generator expression to its end at once, into a list. That gives the same result where it
 * is passed straight to a builtin such as any() or sum(), and none of its items raises. */
static bool generate(gkpy_frame *at, PyObject *function, PyObject *iterator) {
    PyObject *callee = next_callee(at);
    gkpy_frame inner = {.recorder = at->recorder, .function = (PyFunctionObject *)function};
    inner.yielded = gkpy_make_sequence(at->recorder, &PyList_Type, NULL, 0);
    return callee && gkpy_only_takes_items(callee) && inner.yielded &&
           run(&inner, &iterator, 1) == GKPY_FOUND &&
           gkpy_push(at, gkpy_prove_iterator(at->recorder, inner.yielded));
}

static bool call(gkpy_frame *at, size_t count) {
    PyObject **base = at->top -= count + 2;
    bool has_self = base[0] && base[1];
    if (has_self && count == 0 && is_generator_expression(at, base[0])) {
        return generate(at, base[0], base[1]);
    }
    return push_result(at, gkpy_prove_call(at->recorder, base[0] ? base[0] : base[1],
                                           base + 2 - has_self, count + has_self, &at->result));
}

static bool calculate(gkpy_frame *at, unsigned operation) {
    static const gkpy_operation operations[] = {
        [NB_ADD] = GKPY_ADD,
        [NB_SUBTRACT] = GKPY_SUBTRACT,
        [NB_MULTIPLY] = GKPY_MULTIPLY,
        [NB_TRUE_DIVIDE] = GKPY_DIVIDE,
        [NB_FLOOR_DIVIDE] = GKPY_FLOOR_DIVIDE,
        [NB_REMAINDER] = GKPY_REMAINDER,
        [NB_XOR] = GKPY_NO_OPERATION,
    };
    PyObject *right = gkpy_pop(at);
    PyObject *left = gkpy_pop(at);
    /* For a scalar, the operation in place is the same one. */
    operation -= operation >= NB_INPLACE_ADD && gkpy_is_scalar(left) ? NB_INPLACE_ADD : 0;
    return operation < Py_ARRAY_LENGTH(operations) &&
           gkpy_push(at, gkpy_prove_arithmetic(at->recorder, left, right, operations[operation]));
}

static bool subscript(gkpy_frame *at) {
    PyObject *key = gkpy_pop(at);
    gkpy_prove_scalar(at->recorder, key);
    return gkpy_push(at, gkpy_prove_subscript(at->recorder, gkpy_pop(at), key));
}

static bool push_bool(gkpy_frame *at, PyObject *truth, bool inverted) {
    return truth && gkpy_push(at, (truth == Py_True) != inverted ? Py_True : Py_False);
}

static bool jump_if(gkpy_frame *at, bool condition, ptrdiff_t distance) {
    at->next += condition ? 2 * distance : 0;
    return true;
}

static bool branch(gkpy_frame *at, PyObject *wanted, ptrdiff_t distance) {
    PyObject *truth = gkpy_prove_truth(at->recorder, gkpy_pop(at));
    return truth && jump_if(at, truth == wanted, distance);
}

static bool raise_exception(gkpy_frame *at, PyObject *exception) {
    bool is_plain = exception == PyExc_AttributeError ||
                    (gkpy_is_temporary(at->recorder, exception) &&
                     Py_IS_TYPE(exception, (PyTypeObject *)PyExc_AttributeError));
    return stop(at, is_plain ? GKPY_ABSENT : GKPY_UNKNOWN, NULL);
}

static bool join_text(gkpy_frame *at, unsigned count) {
    at->top -= count;
    return gkpy_push(at, gkpy_prove_text(at->recorder, at->top, count));
}

static bool operate(gkpy_frame *at, int opcode, unsigned arg) {
    PyObject *right = gkpy_pop(at);
    PyObject *left = gkpy_pop(at);
    if (opcode == IS_OP) {
        return push_bool(at, gkpy_prove_identity(at->recorder, left, right), arg);
    }
    if (opcode == CONTAINS_OP) {
        return push_bool(at, gkpy_prove_membership(at->recorder, left, right), arg);
    }
    int comparison = (int)(arg >> COMPARISON_SHIFT);
    return gkpy_push(at, gkpy_prove_comparison(at->recorder, left, right, comparison));
}

/* Move past the next instruction and its caches. Returns its opcode. */
static int fetch(gkpy_frame *at, unsigned *arg) {
    int opcode = EXTENDED_ARG;
    for (*arg = 0; opcode == EXTENDED_ARG; at->next += 2) {
        opcode = at->next[0];
        *arg = *arg << 8 | at->next[1];
    }
    while (at->next < at->end && at->next[0] == CACHE) {
        at->next += 2;
    }
    return opcode;
}

#if PY_VERSION_HEX < 0x030C0000

/* Push what super() takes from its frame: the cell __class__, and the first argument. */
static bool push_super_arguments(gkpy_frame *at) {
    enum { IS_CELL = 0x40 };
    const PyCodeObject *code = at->code;
    int slot = code->co_nlocalsplus - code->co_nfreevars;
    while (slot < code->co_nlocalsplus &&
           PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(code->co_localsplusnames, slot),
                                            "__class__") != 0) {
        slot++;
    }
    if (slot == code->co_nlocalsplus || !code->co_argcount || !load_cell(at, at->slots[slot])) {
        return false;
    }
    return PyBytes_AS_STRING(code->co_localspluskinds)[0] & IS_CELL ? load_cell(at, at->slots[0])
                                                                    : gkpy_push(at, at->slots[0]);
}

/* A call of super is proved only together with the lookup that follows it. */
static bool call_or_load_super(gkpy_frame *at, unsigned count) {
    PyObject **base = at->top - count - 2;
    if (base[0] || base[1] != (PyObject *)&PySuper_Type) {
        return call(at, count);
    }
    memmove(base, base + 1, (count + 1) * sizeof(PyObject *));
    at->top--;
    unsigned name_index = 0;
    int opcode = fetch(at, &name_index);
    return (opcode == LOAD_ATTR || opcode == LOAD_METHOD) &&
           (count == 2 || (count == 0 && push_super_arguments(at))) &&
           load_super_attribute(at, name_index, opcode == LOAD_METHOD);
}

/* Of `and` and `or`, which keep the operand that decides. */
static bool short_circuit(gkpy_frame *at, PyObject *wanted, unsigned distance) {
    PyObject *truth = gkpy_prove_truth(at->recorder, at->top[-1]);
    at->top -= truth != wanted;
    return truth && jump_if(at, truth == wanted, distance);
}

#endif

/* The opcodes that not every version has. */
static bool step_by_version(gkpy_frame *at, int opcode, unsigned arg) {
    switch (opcode) {
#if PY_VERSION_HEX < 0x030C0000
    case PRECALL:
        return true;
    case CALL:
        return call_or_load_super(at, arg);
    case LOAD_ATTR:
    case LOAD_METHOD:
        return load_attribute(at, arg, opcode == LOAD_METHOD);
    case JUMP_IF_TRUE_OR_POP:
        return short_circuit(at, Py_True, arg);
    case JUMP_IF_FALSE_OR_POP:
        return short_circuit(at, Py_False, arg);
    case POP_JUMP_FORWARD_IF_TRUE:
        return branch(at, Py_True, arg);
    case POP_JUMP_FORWARD_IF_FALSE:
        return branch(at, Py_False, arg);
    case POP_JUMP_FORWARD_IF_NONE:
        return jump_if(at, gkpy_pop(at) == Py_None, arg);
    case POP_JUMP_FORWARD_IF_NOT_NONE:
        return jump_if(at, gkpy_pop(at) != Py_None, arg);
    case POP_JUMP_BACKWARD_IF_TRUE:
        return branch(at, Py_True, -(ptrdiff_t)arg);
    case POP_JUMP_BACKWARD_IF_FALSE:
        return branch(at, Py_False, -(ptrdiff_t)arg);
    case POP_JUMP_BACKWARD_IF_NONE:
        return jump_if(at, gkpy_pop(at) == Py_None, -(ptrdiff_t)arg);
    case POP_JUMP_BACKWARD_IF_NOT_NONE:
        return jump_if(at, gkpy_pop(at) != Py_None, -(ptrdiff_t)arg);
#else
    case CALL:
        return call(at, arg);
    case LOAD_FAST_CHECK:
        return gkpy_push(at, at->slots[arg]);
    case LOAD_ATTR:
        return load_attribute(at, arg >> 1, arg & 1);
    case LOAD_SUPER_ATTR:
        return load_super_attribute(at, arg >> 2, arg & 1);
    case POP_JUMP_IF_TRUE:
        return branch(at, Py_True, arg);
    case POP_JUMP_IF_FALSE:
        return branch(at, Py_False, arg);
    case POP_JUMP_IF_NONE:
        return jump_if(at, gkpy_pop(at) == Py_None, arg);
    case POP_JUMP_IF_NOT_NONE:
        return jump_if(at, gkpy_pop(at) != Py_None, arg);
#endif
#if PY_VERSION_HEX < 0x030D0000
    case FORMAT_VALUE:
        return arg == 0 && join_text(at, 1);
#else
    case FORMAT_SIMPLE:
        return join_text(at, 1);
    case TO_BOOL:
        return gkpy_push(at, gkpy_prove_truth(at->recorder, gkpy_pop(at)));
    case STORE_FAST_STORE_FAST:
        at->slots[arg >> 4] = gkpy_pop(at);
        at->slots[arg & 15] = gkpy_pop(at);
        return true;
    case STORE_FAST_LOAD_FAST:
        at->slots[arg >> 4] = gkpy_pop(at);
        return gkpy_push(at, at->slots[arg & 15]);
#if PY_VERSION_HEX >= 0x030E0000
    case LOAD_FAST_BORROW_LOAD_FAST_BORROW:
#endif
    case LOAD_FAST_LOAD_FAST:
        return gkpy_push(at, at->slots[arg >> 4]) && gkpy_push(at, at->slots[arg & 15]);
#endif
#if PY_VERSION_HEX < 0x030E0000
    case BINARY_OP:
        return calculate(at, arg);
    case BINARY_SUBSCR:
        return subscript(at);
#if PY_VERSION_HEX >= 0x030C0000
    case RETURN_CONST:
        return stop(at, GKPY_FOUND, from_code(at, at->code->co_consts, arg));
#endif
#else
    case BINARY_OP:
        return arg == NB_SUBSCR ? subscript(at) : calculate(at, arg);
    case LOAD_FAST_BORROW:
        return gkpy_push(at, at->slots[arg]);
    case LOAD_SMALL_INT:
        return gkpy_push(at, gkpy_adopt(at->recorder, PyLong_FromUnsignedLong(arg)));
    case NOT_TAKEN:
        return true;
#endif
    default:
        return gkpy_step_through_loop(at, opcode, arg);
    }
}

static bool step(gkpy_frame *at, int opcode, unsigned arg) {
    switch (opcode) {
    case NOP:
    case RESUME:
        return true;
    case COPY_FREE_VARS:
        return copy_free_variables(at, arg);
    case LOAD_CONST:
        return gkpy_push(at, from_code(at, at->code->co_consts, arg));
    case LOAD_FAST:
        return gkpy_push(at, at->slots[arg]);
    case STORE_FAST:
        at->slots[arg] = gkpy_pop(at);
        return true;
    case LOAD_DEREF:
        return load_cell(at, at->slots[arg]);
    case LOAD_GLOBAL:
        return load_global(at, from_code(at, at->code->co_names, arg >> 1)) &&
               add_no_self(at, arg & 1);
    case PUSH_NULL:
        return !gkpy_push(at, NULL);
    case POP_TOP:
        return gkpy_pop(at);
    case COPY:
        return gkpy_push(at, *(at->top - arg));
    case IS_OP:
    case CONTAINS_OP:
    case COMPARE_OP:
        return operate(at, opcode, arg);
    case UNARY_NOT:
        return push_bool(at, gkpy_prove_truth(at->recorder, gkpy_pop(at)), true);
    case BUILD_STRING:
        return join_text(at, arg);
    case JUMP_FORWARD:
        return jump_if(at, true, arg);
    case RAISE_VARARGS:
        return arg == 1 && raise_exception(at, gkpy_pop(at));
    case RETURN_VALUE:
        return stop(at, GKPY_FOUND, gkpy_pop(at));
    default:
        return step_by_version(at, opcode, arg);
    }
}

static void interpret(gkpy_frame *at) {
    PyObject *bytes =
        PyCode_GetCode(at->code); /* Without specializations, and with empty caches. */
    if (!bytes) {
        PyErr_Clear();
        return;
    }
    at->next = (const unsigned char *)PyBytes_AS_STRING(bytes);
    at->end = at->next + PyBytes_GET_SIZE(bytes);
    for (bool goes_on = true; goes_on && at->next < at->end && gkpy_steps++ < last_step;) {
        unsigned arg = 0;
        int opcode = fetch(at, &arg);
        goes_on = step(at, opcode, arg);
    }
    Py_DECREF(bytes);
}

static bool bind_arguments(gkpy_frame *at, PyObject *const *args, size_t count) {
    const PyCodeObject *code = at->code;
    size_t wanted = (size_t)code->co_argcount;
    if (count > wanted || code->co_kwonlyargcount ||
        (code->co_flags & (CO_VARARGS | CO_VARKEYWORDS)) ||
        code->co_nlocalsplus + code->co_stacksize + 1 > GKPY_MAX_SLOTS) {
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

static gkpy_proof_status run(gkpy_frame *at, PyObject *const *args, size_t count) {
    at->code = (PyCodeObject *)gkpy_prove_field(at->recorder, (PyObject *)at->function,
                                                &at->function->func_code);
    last_step = nesting ? last_step : gkpy_steps + MAX_STEPS;
    if (nesting < MAX_NESTING && gkpy_prove_code(at->recorder, at->code) &&
        bind_arguments(at, args, count)) {
        nesting++;
        interpret(at);
        nesting--;
    }
    return at->status;
}

gkpy_proof_status gkpy_prove_bytecode(gk_recorder *recorder, PyObject *function,
                                      PyObject *const *args, size_t count, PyObject **out) {
    gkpy_frame at = {.recorder = recorder, .function = (PyFunctionObject *)function};
    gkpy_proof_status status = run(&at, args, count);
    *out = at.result;
    return status;
}

#else

gkpy_proof_status gkpy_prove_bytecode(gk_recorder *recorder, PyObject *function,
                                      PyObject *const *args, size_t count, PyObject **out) {
    (void)recorder, (void)function, (void)args, (void)count, (void)out;
    return GKPY_UNKNOWN;
}

#endif

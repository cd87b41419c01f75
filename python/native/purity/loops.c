/* The instructions of loops and comprehensions, and of the sequences and closures that they make.
 * They write only to temporaries. */
#include "frame.h"

#if GKPY_HAS_INTERPRETER

#include "cpython/proofs/dicts.h"
#include "sequences.h"

#include <opcode.h>

enum { WITH_CLOSURE = 8 };

static bool build(gkpy_frame *at, PyTypeObject *type, unsigned count) {
    at->top -= count;
    return gkpy_push(at, gkpy_make_sequence(at->recorder, type, at->top, count));
}

static bool unpack(gkpy_frame *at, unsigned count) {
    PyObject *items = gkpy_prove_items(at->recorder, gkpy_pop(at));
    bool fits = items && PyList_GET_SIZE(items) == count;
    while (fits && count-- > 0) {
        gkpy_push(at, PyList_GET_ITEM(items, count));
    }
    return fits;
}

/* At the end it drops the iterator, or from 3.12 jumps to END_FOR, which drops one more value. */
static bool advance(gkpy_frame *at, unsigned distance) {
    PyObject *item = gkpy_next_item(at->top[-1]);
    at->next += item ? 0 : 2 * distance;
    if (PY_VERSION_HEX < 0x030C0000 && !item) {
        return gkpy_pop(at);
    }
    return gkpy_push(at, item ? item : Py_None);
}

static bool swap(gkpy_frame *at, unsigned depth) {
    PyObject *deep = *(at->top - depth);
    *(at->top - depth) = at->top[-1];
    at->top[-1] = deep;
    return true;
}

/* Only the frame that made a cell may store into it, and only once. Generator expressions are run
 * early and to their end, which must change neither what they read nor what others do. */
static bool fill_cell(gkpy_frame *at, unsigned slot) {
    PyObject *cell = at->slots[slot];
    bool is_own = (int)slot < at->code->co_nlocalsplus - at->code->co_nfreevars;
    return is_own && cell && PyCell_Check(cell) && gkpy_is_temporary(at->recorder, cell) &&
           !PyCell_GET(cell) && PyCell_Set(cell, gkpy_pop(at)) == 0;
}

static bool prove_global(gk_recorder *recorder, PyObject *globals, const char *name) {
    PyObject *key = gkpy_adopt(recorder, PyUnicode_InternFromString(name));
    PyObject *value = NULL;
    return key && gkpy_prove_dict_item(recorder, globals, key, &value) == GKPY_FOUND;
}

/* A new function takes its builtins and the name of its module from the globals. */
static PyObject *make_function(gkpy_frame *at, PyObject *code) {
    PyObject *globals = gkpy_function_field(at, &at->function->func_globals);
    return PyDict_CheckExact(globals) && prove_global(at->recorder, globals, "__builtins__") &&
                   prove_global(at->recorder, globals, "__name__")
               ? gkpy_adopt(at->recorder, PyFunction_New(code, globals))
               : NULL;
}

/* The function is not on the stack yet, and its closure is on the top. */
static bool enclose(gkpy_frame *at, PyObject *function, unsigned parts) {
    return function && parts == WITH_CLOSURE &&
           PyFunction_SetClosure(function, gkpy_pop(at)) == 0 && gkpy_push(at, function);
}

/* The opcodes that not every version has. */
static bool step_by_version(gkpy_frame *at, int opcode, unsigned arg) {
    switch (opcode) {
#if PY_VERSION_HEX >= 0x030C0000
    case LOAD_FAST_AND_CLEAR:
        gkpy_push(at, at->slots[arg]);
        at->slots[arg] = NULL;
        return true;
    case END_FOR:
        return gkpy_pop(at) && (PY_VERSION_HEX >= 0x030D0000 || gkpy_pop(at));
#endif
#if PY_VERSION_HEX < 0x030D0000
    case LOAD_CLOSURE:
        return gkpy_push(at, at->slots[arg]);
    case MAKE_FUNCTION: {
        PyObject *function = make_function(at, gkpy_pop(at));
        return arg ? enclose(at, function, arg) : gkpy_push(at, function);
    }
#else
    case MAKE_FUNCTION:
        return gkpy_push(at, make_function(at, gkpy_pop(at)));
    case SET_FUNCTION_ATTRIBUTE:
        return enclose(at, gkpy_pop(at), arg);
#if PY_VERSION_HEX >= 0x030E0000
    /* 3.14 compares the names tuple, all and any with these constants, and takes an inlined loop
     * if they match and a plain call if not. Both do the same, so this makes it take the call. */
    case LOAD_COMMON_CONSTANT: {
        static struct { PyObject_HEAD } something_else = {PyObject_HEAD_INIT(&PyBaseObject_Type)};
        return 2 <= arg && arg <= 4 && gkpy_push(at, (PyObject *)&something_else);
    }
    case POP_ITER:
        return gkpy_pop(at);
#endif
#endif
    default:
        return false;
    }
}

bool gkpy_step_through_loop(gkpy_frame *at, int opcode, unsigned arg) {
    PyObject *value = NULL;
    switch (opcode) {
    case BUILD_LIST:
        return build(at, &PyList_Type, arg);
    case BUILD_TUPLE:
        return build(at, &PyTuple_Type, arg);
    case LIST_APPEND:
        value = gkpy_pop(at);
        return gkpy_append(*(at->top - arg), value);
    case LIST_EXTEND:
        value = gkpy_pop(at);
        return gkpy_prove_extension(at->recorder, *(at->top - arg), value);
    case UNPACK_SEQUENCE:
        return unpack(at, arg);
    case GET_ITER:
        return gkpy_push(at, gkpy_prove_iterator(at->recorder, gkpy_pop(at)));
    case FOR_ITER:
        return advance(at, arg);
    case JUMP_BACKWARD:
        at->next -= (size_t)2 * arg;
        return true;
    case SWAP:
        return swap(at, arg);
    case MAKE_CELL:
        return (at->slots[arg] = gkpy_adopt(at->recorder, PyCell_New(at->slots[arg])));
    case STORE_DEREF:
        return fill_cell(at, arg);
    case RETURN_GENERATOR:
        return at->yielded && gkpy_push(at, Py_None);
    case YIELD_VALUE:
        return gkpy_append(at->yielded, gkpy_pop(at)) && gkpy_push(at, Py_None);
    default:
        return step_by_version(at, opcode, arg);
    }
}

#endif

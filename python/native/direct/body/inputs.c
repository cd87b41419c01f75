#include "inputs.h"

#include "cpython/checker.h"

/* An operand is an index, times SPACES, plus the space that it is in. */
enum { SLOTS, ARGUMENTS, CONSTANTS, SPACES = 4 };
enum { MOST_OPERANDS = 8 };

/* The scope of the checker. */
typedef struct loading {
    PyObject *const *args;
    const uint32_t *places;
    PyObject *slots;
} loading;

GKPY_LOAD(load_local) {
    const loading *scope = base.as.pointer;
    *out = gk_value_object(Py_NewRef(scope->args[step->operand.as.integer]));
    return GK_PASS;
}

/* A guard that always passes, and stores the values of its sources in the slots. The first source
 * is the scope, and is not stored. One check may run it twice. */
GKPY_TEST(test_hand_on) {
    const loading *scope = values[0].as.pointer;
    PyObject **slots = PySequence_Fast_ITEMS(scope->slots);
    for (uint32_t i = 1; i < test->value_count; i++) {
        Py_XSETREF(slots[scope->places[i - 1]], Py_NewRef(gkpy_object(values[i])));
    }
    return GK_PASS;
}

const gkpy_accessor gkpy_input_accessors[] = {
    GKPY_ACCESSOR("local", "i", load_local, NULL),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

const gkpy_leaf gkpy_input_leaves[] = {
    GKPY_LEAF_WITH("hand_on", "", gkpy_create_relation, test_hand_on, NULL),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

/* A step is its slot, the count of a call's operands, and those: the function, then its arguments.
 * With a count of zero, it copies one operand. */
static bool run_steps(const gkpy_load_program *program, PyObject **const spaces[]) {
    for (const uint32_t *word = program->words; word < program->end;) {
        PyObject **slot = &spaces[SLOTS][*word++];
        uint32_t count = *word++;
        PyObject *operands[MOST_OPERANDS];
        for (uint32_t i = 0; i == 0 || i < count; i++, word++) {
            operands[i] = spaces[*word % SPACES][*word / SPACES];
        }
        *slot = count ? PyObject_Vectorcall(operands[0], operands + 1, count - 1, NULL)
                      : Py_NewRef(operands[0]);
        if (!*slot) {
            return false;
        }
    }
    return true;
}

PyObject *gkpy_load_inputs(const gkpy_inputs *inputs, PyObject *const *args) {
    const gkpy_load_program *program = &inputs->rest;
    PyObject *slots = PyList_New(program->slot_count);
    if (slots && inputs->checker != Py_None) {
        gk_outcome outcome;
        loading scope = {args, inputs->places, slots};
        if (!gkpy_checker_holds(inputs->checker, gk_value_pointer(&scope), &outcome)) {
            program = &inputs->whole;
            Py_SETREF(slots, PyList_New(program->slot_count));
        }
    }
    if (!slots) {
        return NULL;
    }
    PyObject **const spaces[] = {PySequence_Fast_ITEMS(slots), (PyObject **)args,
                                 PySequence_Fast_ITEMS(inputs->constants)};
    if (!run_steps(program, spaces) ||
        (program->slot_count > inputs->count &&
         PyList_SetSlice(slots, inputs->count, program->slot_count, NULL) < 0)) {
        Py_CLEAR(slots);
    }
    return slots;
}

static int parse_program(PyObject *tuple, void *out) {
    gkpy_load_program *program = out;
    PyObject *words = NULL;
    if (!PyArg_ParseTuple(tuple, "Sn", &words, &program->slot_count)) {
        return 0;
    }
    program->words = (const uint32_t *)PyBytes_AS_STRING(words);
    program->end = program->words + (size_t)PyBytes_GET_SIZE(words) / sizeof(uint32_t);
    return 1;
}

int gkpy_parse_inputs(PyObject *tuple, void *out) {
    gkpy_inputs *inputs = out;
    PyObject *places = NULL;
    if (!PyArg_ParseTuple(tuple, "nO!OSO&O&", &inputs->count, &PyTuple_Type, &inputs->constants,
                          &inputs->checker, &places, parse_program, &inputs->rest, parse_program,
                          &inputs->whole)) {
        return 0;
    }
    inputs->places = (const uint32_t *)PyBytes_AS_STRING(places);
    return 1;
}

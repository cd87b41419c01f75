/* Guards on the state of the thread and the process. They see torch functions as the caller left
 * them, and none has a proof. */
#include "ambient.h"

#include "arrays/torch.h"

static gk_verdict ask_as_root(gk_value function, gk_value scope) {
    gk_verdict verdict =
        gkpy_truth_of(PyObject_CallOneArg(gkpy_object(function), gkpy_object(scope)));
    gkpy_note_effects();
    return verdict;
}

GKPY_TEST(test_ambient) {
    return ask_as_root(test->args[0], values[0]);
}

/* (GlobalStateGuard.check), which is C++ that only reads. */
GKPY_TEST(test_global_state) {
    return gkpy_truth_of(PyObject_CallNoArgs(gkpy_object(test->args[0])));
}

GKPY_TEST(test_no_function_modes) {
    return gkpy_verdict(gkpy_torch.function_mode_count() == 0);
}

/* (a module's dict, name, expected, ask) */
GKPY_TEST(test_setting) {
    PyObject *value = PyDict_GetItem(gkpy_object(test->args[0]), gkpy_object(test->args[1]));
    return value == gkpy_object(test->args[2]) ? GK_PASS : ask_as_root(test->args[3], values[0]);
}

/* (ask), which is known to pass while there are none. */
GKPY_TEST(test_saved_tensors_hooks) {
    return gkpy_torch_has_saved_tensors_hooks() ? ask_as_root(test->args[0], values[0]) : GK_PASS;
}

const gkpy_leaf gkpy_ambient_leaves[] = {
    GKPY_LEAF("ambient", "o", test_ambient, NULL),
    GKPY_LEAF("global_state", "o", test_global_state, NULL),
    GKPY_LEAF("no_function_modes", "", test_no_function_modes, NULL),
    GKPY_LEAF("setting", "onoo", test_setting, NULL),
    GKPY_LEAF("saved_tensors_hooks", "o", test_saved_tensors_hooks, NULL),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

#include "jit.h"

#include "cpython/operands.h"
#include "cpython/trace.h"

bool gkpy_add_jit(PyObject *module) {
    gkpy_add_operand_type('A', &gkpy_array_pattern_type);
    gkpy_add_operand_type('S', &PySet_Type);
    return gkpy_add_accessors(gkpy_jit_accessors, NULL) == 0 &&
           gkpy_add_accessors(gkpy_array_accessors, NULL) == 0 &&
           gkpy_add_leaves(gkpy_jit_leaves, NULL) == 0 &&
           gkpy_add_leaves(gkpy_array_leaves, NULL) == 0 &&
           PyModule_AddFunctions(module, gkpy_tracing_functions) == 0 &&
           PyModule_AddFunctions(module, gkpy_array_functions) == 0 &&
           PyModule_AddType(module, &gkpy_array_pattern_type) == 0 &&
           PyModule_AddType(module, &gkpy_cache_type) == 0 &&
           PyModule_AddType(module, &gkpy_jit_entry_type) == 0 &&
           PyModule_AddType(module, &gkpy_dispatcher_type) == 0;
}

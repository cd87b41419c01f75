/* guardkit._guards. Its interface is documented in _guards.pyi. */
#include "arrays/tensor_accessors.h"
#include "arrays/tensor_fields.h"
#include "cpython/checker.h"
#include "cpython/operands.h"
#include "cpython/proofs/attributes.h"
#include "cpython/proofs/recording.h"
#include "cpython/trace.h"
#include "direct/direct.h"
#include "dynamo/ambient.h"
#include "dynamo/strict.h"
#include "dynamo/tensor_match.h"
#include "jit/jit.h"
#include "purity/pure_call.h"
#include "reports/report.h"

#include "reports/sigterm.h"
#include <guardkit/version.h>

/* Each room adds its types, and its kinds of source and guard. False with an exception. */

static bool add_cpython(PyObject *module) {
    return gkpy_host_init(module) == 0 && gkpy_attributes_init() == 0 && gkpy_purity_init() == 0 &&
           gkpy_add_accessors(gkpy_object_accessors, NULL) == 0 &&
           gkpy_add_leaves(gkpy_value_leaves, NULL) == 0 &&
           gkpy_add_leaves(gkpy_relation_leaves, NULL) == 0 &&
           PyModule_AddType(module, &gkpy_trace_type) == 0 &&
           PyModule_AddType(module, &gkpy_checker_type) == 0;
}

static bool add_arrays(void) {
    return gkpy_add_accessors(gkpy_tensor_accessors, gkpy_require_torch) == 0;
}

static bool add_reports(PyObject *module) {
    return PyModule_AddType(module, &gkpy_report_type) == 0 &&
           PyModule_AddFunctions(module, gkpy_sigterm_functions) == 0;
}

static bool add_dynamo(PyObject *module) {
    gkpy_add_operand_type('t', &gkpy_tensor_match_type);
    return gkpy_strict_init() == 0 && gkpy_add_leaves(gkpy_strict_leaves, NULL) == 0 &&
           gkpy_add_leaves(gkpy_tensor_leaves, gkpy_require_torch) == 0 &&
           gkpy_add_leaves(gkpy_ambient_leaves, gkpy_require_torch) == 0 &&
           PyModule_AddType(module, &gkpy_tensor_match_type) == 0;
}

static PyMethodDef functions[] = {
    {"bind_torch", gkpy_bind_torch, METH_VARARGS, NULL},
    {"watch_dicts", gkpy_watch_dicts, METH_NOARGS, NULL},
    {"tensor_fields", gkpy_tensor_fields, METH_O, NULL},
    {"list_guards", gkpy_list_guards, METH_VARARGS, NULL},
    {"totals", gkpy_totals, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "guardkit._guards",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__guards(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        !(PyModule_AddStringConstant(module, "__version__", gk_version()) == 0 &&
          add_cpython(module) && add_arrays() && add_reports(module) && gkpy_add_jit(module) &&
          add_dynamo(module) && gkpy_add_direct(module) && gkpy_keep_gil_off(module) == 0)) {
        Py_CLEAR(module);
    }
    return module;
}

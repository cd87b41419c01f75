/* guardkit._guards. Its interface is documented in _guards.pyi. */
#include "arrays/tensor_fields.h"
#include "cpython/attributes.h"
#include "cpython/checker.h"
#include "cpython/dicts.h"
#include "cpython/trace.h"
#include "dynamo/strict.h"
#include "dynamo/tensor_match.h"
#include "purity/pure_call.h"
#include "reports/report.h"

static PyMethodDef functions[] = {
    {"bind_torch", gkpy_bind_torch, METH_VARARGS, NULL},
    {"watch_dicts", gkpy_watch_dicts, METH_NOARGS, NULL},
    {"tensor_fields", gkpy_tensor_fields, METH_O, NULL},
    {"allocated_bytes", gkpy_allocated_bytes, METH_NOARGS, NULL},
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
    if (gkpy_host_init() < 0 || gkpy_attributes_init() < 0 || gkpy_pure_call_init() < 0 ||
        gkpy_strict_init() < 0) {
        return NULL;
    }
    PyObject *module = PyModule_Create(&definition);
    if (module &&
        (PyModule_AddType(module, &gkpy_trace_type) < 0 ||
         PyModule_AddType(module, &gkpy_checker_type) < 0 ||
         PyModule_AddType(module, &gkpy_report_type) < 0 ||
         PyModule_AddType(module, &gkpy_tensor_match_type) < 0 ||
         PyModule_AddObjectRef(module, "DisagreementError", gkpy_disagreement_error) < 0)) {
        Py_CLEAR(module);
    }
    return module;
}

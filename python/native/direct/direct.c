#include "direct.h"

#include "body/graph.h"
#include "body/inputs.h"
#include "body/tensors.h"
#include "call.h"
#include "cpython/trace.h"
#include "frame_cache.h"
#include "gates.h"
#include "observer.h"

static PyMethodDef functions[] = {
    {"attach_entry", gkpy_attach_entry, METH_VARARGS, NULL},
    {"bind_direct", gkpy_bind_direct, METH_O, NULL},
    {"bind_frame_cache", gkpy_bind_frame_cache, METH_VARARGS, NULL},
    {"direct_calls", gkpy_direct_calls, METH_NOARGS, NULL},
    {"forget_indexes", gkpy_forget_indexes, METH_O, NULL},
    {"note_changed_settings", gkpy_note_changed_settings, METH_O, NULL},
    {"observe", gkpy_observe, METH_VARARGS, NULL},
    {"read_frame_cache", gkpy_read_frame_cache, METH_VARARGS, NULL},
    {"take_over_module_call", gkpy_take_over_module_call, METH_O, NULL},
    {"take_over_resume", gkpy_take_over_resume, METH_O, NULL},
    {"take_over_wrapper", gkpy_take_over_wrapper, METH_VARARGS, NULL},
    {"tensor_size", _PyCFunction_CAST(gkpy_tensor_size), METH_FASTCALL, NULL},
    {NULL, NULL, 0, NULL},
};

bool gkpy_add_direct(PyObject *module) {
    return PyModule_AddFunctions(module, functions) == 0 &&
           gkpy_add_accessors(gkpy_input_accessors, NULL) == 0 &&
           gkpy_add_leaves(gkpy_input_leaves, NULL) == 0 &&
           PyModule_AddType(module, &gkpy_entrance_type) == 0 &&
           PyModule_AddType(module, &gkpy_direct_entry_type) == 0 &&
           PyModule_AddType(module, &gkpy_graph_type) == 0 &&
           PyType_Ready(&gkpy_observer_type) == 0;
}

#include "tensors.h"

#include "arrays/tensor_fields.h"
#include "direct/bindings.h"

#include <stdatomic.h>

/* Whether no subclass, attribute or mode has a say in what size() returns. */
static bool has_own_size(PyObject *tensor) {
    PyTypeObject *type = Py_TYPE(tensor);
    if ((PyObject *)type != gkpy_direct.tensor || type->tp_getattro != PyObject_GenericGetAttr ||
        _PyType_Lookup(type, gkpy_direct.name.size) != gkpy_direct.tensor_size) {
        return false;
    }
    PyObject **dict = _PyObject_GetDictPtr(tensor);
    return !(dict && *dict && PyDict_GetItem(*dict, gkpy_direct.name.size)) &&
           gkpy_torch.function_mode_count() == 0;
}

PyObject *gkpy_tensor_size(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != 2) {
        return PyErr_Format(PyExc_TypeError, "a tensor and a dimension are needed");
    }
    size_t dimension = PyLong_AsSize_t(args[1]);
    if (dimension == (size_t)-1) {
        PyErr_Clear();
    }
    gkpy_impl impl = has_own_size(args[0]) ? gkpy_plain_impl(args[0]) : NULL;
    return impl && dimension < gkpy_shape_of(impl).rank
               ? PyLong_FromLongLong(gkpy_shape_of(impl).sizes[dimension])
               : PyObject_CallMethodOneArg(args[0], gkpy_direct.name.size, args[1]);
}

int gkpy_increment_version(PyObject *tensor) {
    gkpy_impl impl =
        PyObject_TypeCheck(tensor, gkpy_torch.tensor_base) ? gkpy_plain_impl(tensor) : NULL;
    char *counter = impl ? *(char *const *)(impl + gkpy_direct.version_counter) : NULL;
    /* A tensor that was made in inference mode has neither the key nor a counter. */
    bool has_key = impl && *GKPY_IMPL_FIELD(impl, keys) & gkpy_direct.default_keys;
    if (impl && has_key == (counter != NULL)) {
        if (counter) {
            atomic_fetch_add((_Atomic uint32_t *)(counter + gkpy_direct.version), 1);
        }
        return 0;
    }
    PyObject *result = PyObject_CallFunction(gkpy_direct.increment_version, "((O))", tensor);
    Py_XDECREF(result);
    return result ? 0 : -1;
}

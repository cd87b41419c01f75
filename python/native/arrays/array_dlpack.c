/* The capsule is only looked into. Dropping it unconsumed makes its producer free the export. */
#include "array.h"

#include <dlpack/dlpack.h>

/* DLManagedTensorVersioned of major version 1, which the headers before DLPack 1.0 lack. */
typedef struct versioned_export {
    uint32_t major;
    uint32_t minor;
    void *context;
    void (*deleter)(struct versioned_export *self);
    uint64_t flags;
    DLTensor tensor;
} versioned_export;

/* Read-only memory has only a versioned export, and older producers take no `max_version`. */
static PyObject *export(PyObject *value) {
    static PyObject *constants;
    if (!constants &&
        !(constants = Py_BuildValue("N(N)(ii)", PyUnicode_InternFromString("__dlpack__"),
                                    PyUnicode_InternFromString("max_version"), 1, 0))) {
        return NULL;
    }
    PyObject *name = PyTuple_GET_ITEM(constants, 0);
    PyObject *args[] = {value, PyTuple_GET_ITEM(constants, 2)};
    PyObject *capsule = PyObject_VectorcallMethod(name, args, 1, PyTuple_GET_ITEM(constants, 1));
    if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        capsule = PyObject_CallMethodNoArgs(value, name);
    }
    return capsule;
}

static const DLTensor *tensor_in(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        const versioned_export *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
        return managed->major == 1 ? &managed->tensor : NULL;
    }
    const DLManagedTensor *managed =
        PyCapsule_IsValid(capsule, "dltensor") ? PyCapsule_GetPointer(capsule, "dltensor") : NULL;
    return managed ? &managed->dl_tensor : NULL;
}

bool gkpy_read_dlpack(PyObject *value, gkpy_array *out) {
    PyObject *capsule = export(value);
    const DLTensor *tensor = capsule ? tensor_in(capsule) : NULL;
    if (!tensor || tensor->ndim < 0 || tensor->ndim > GK_MAX_RANK) {
        if (capsule) {
            Py_DECREF(capsule);
            PyErr_Format(PyExc_BufferError,
                         "__dlpack__ gave no tensor of DLPack 0 or 1 with at most %d dimensions",
                         GK_MAX_RANK);
        }
        return false;
    }
    uint64_t row_major = 1;
    for (int i = tensor->ndim; i-- > 0;) {
        out->room[0][i] = tensor->shape[i];
        out->room[1][i] = tensor->strides ? tensor->strides[i] : (int64_t)row_major;
        row_major *= (uint64_t)Py_MAX(tensor->shape[i], 1);
    }
    out->code[0] = tensor->dtype.code | (uint64_t)tensor->dtype.bits << 8 |
                   (uint64_t)tensor->dtype.lanes << 16;
    out->code[1] =
        (uint32_t)tensor->device.device_type | (uint64_t)(uint32_t)tensor->device.device_id << 32;
    out->dtype = out->owner = NULL;
    out->rank = (uint64_t)tensor->ndim;
    out->sizes = out->room[0];
    out->strides = out->room[1];
    out->address = (uintptr_t)tensor->data + tensor->byte_offset;
    Py_DECREF(capsule);
    return true;
}

/* Hands the library's plan to PyTorch, which owns the memory and records the gradients. */
#include "host.h"

static gk_status resolve_cuda_index(void *context, int32_t *index, gk_error *err) {
    const gk_torch_host *host = context;
    PyObject *resolved = PyObject_CallMethod(host->helpers, "resolve_cuda_index", "i", *index);
    bool ok = resolved && PyArg_Parse(resolved, "i", index);
    Py_XDECREF(resolved);
    return ok ? GK_OK : gk_torch_fail(host, err);
}

static gk_status measure_tensor(void *context, gk_value tensor, gk_tensor_footprint *out,
                                gk_error *err) {
    const gk_torch_host *host = context;
    PyObject *facts =
        PyObject_CallMethodOneArg(host->helpers, host->names[GK_NAME_MEASURE], tensor.as.pointer);
    int cuda_index = 0;
    Py_ssize_t bytes = 0;
    int requires_grad = 0;
    bool ok = facts && PyArg_ParseTuple(facts, "inp", &cuda_index, &bytes, &requires_grad);
    Py_XDECREF(facts);
    out->device =
        cuda_index < 0 ? (gk_device){GK_DEVICE_CPU, 0} : (gk_device){GK_DEVICE_CUDA, cuda_index};
    out->bytes = (size_t)bytes;
    out->requires_grad = requires_grad;
    return ok ? GK_OK : gk_torch_fail(host, err);
}

/* Each makes item `i` of one of the arguments of broadcast(). */
typedef PyObject *(*item_fn)(const gk_broadcast *plan, size_t i);

static PyObject *device_item(const gk_broadcast *plan, size_t i) {
    gk_device device = plan->devices[i];
    return device.type == GK_DEVICE_CUDA ? PyUnicode_FromFormat("cuda:%d", device.index)
                                         : PyUnicode_FromString("cpu");
}

static PyObject *tensor_item(const gk_broadcast *plan, size_t i) {
    return Py_NewRef(plan->tensors[i].as.pointer);
}

static PyObject *bucket_item(const gk_broadcast *plan, size_t i) {
    size_t bucket = plan->placements[i].bucket;
    return bucket == GK_NO_BUCKET ? Py_NewRef(Py_None) : PyLong_FromSize_t(bucket);
}

static PyObject *offset_item(const gk_broadcast *plan, size_t i) {
    return PyLong_FromSize_t(plan->placements[i].offset);
}

static PyObject *linked_item(const gk_broadcast *plan, size_t i) {
    return PyBool_FromLong(plan->placements[i].linked);
}

static PyObject *make_list(const gk_broadcast *plan, size_t count, item_fn make_item) {
    PyObject *list = PyErr_Occurred() ? NULL : PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = make_item(plan, i);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) < 0) {
            Py_CLEAR(list);
        }
    }
    return list;
}

static gk_status broadcast(void *context, const gk_broadcast *plan, gk_value *copies,
                           gk_error *err) {
    const gk_torch_host *host = context;
    PyObject *made = PyObject_CallMethod(host->helpers, "broadcast", "NNNNNN",
                                         make_list(plan, plan->device_count, device_item),
                                         make_list(plan, plan->tensor_count, tensor_item),
                                         make_list(plan, plan->tensor_count, bucket_item),
                                         make_list(plan, plan->tensor_count, offset_item),
                                         make_list(plan, plan->tensor_count, linked_item),
                                         PyBool_FromLong(plan->group != GK_BROADCAST_PARAMETERS));
    bool ok = made != NULL;
    for (size_t i = 0; ok && i < plan->device_count * plan->tensor_count; i++) {
        PyObject *copy = PySequence_GetItem(made, (Py_ssize_t)i);
        ok = copy != NULL;
        copies[i] = ok ? gk_value_object(copy) : gk_value_none();
    }
    Py_XDECREF(made);
    return ok ? GK_OK : gk_torch_fail(host, err);
}

void gk_torch_provide_tensors(gk_module_host *callbacks) {
    callbacks->resolve_cuda_index = resolve_cuda_index;
    callbacks->measure_tensor = measure_tensor;
    callbacks->broadcast = broadcast;
}

/* Storages as Python objects, the ways to make them, and views of them. */
#include "native.h"

#include <guardkit/dlpack.h>

#include <dlpack/dlpack.h>
#include <fcntl.h>

/* Below this, handing over the GIL costs more than the copy. */
enum { LONG_COPY_BYTES = 128 << 10 };

PyObject *gk_py_hosts;

static gk_storage *storage_of(PyObject *object) {
    return ((gk_py_storage *)object)->storage;
}

PyObject *gk_py_storage_new(gk_storage *storage) {
    gk_py_storage *self = PyObject_New(gk_py_storage, &gk_py_storage_type);
    if (self) {
        self->storage = storage;
        self->key = self->host = NULL;
    } else {
        gk_storage_release(storage);
    }
    return (PyObject *)self;
}

static void storage_dealloc(PyObject *object) {
    gk_py_storage *self = (gk_py_storage *)object;
    if (self->host && PyDict_GetItem(gk_py_hosts, self->key) == self->host) {
        PyDict_DelItem(gk_py_hosts, self->key);
    }
    Py_XDECREF(self->key);
    Py_XDECREF(self->host);
    PyThreadState *thread =
        gk_py_release_gil_if(gk_storage_device(self->storage).type == GK_DEVICE_CUDA);
    gk_storage_release(self->storage);
    gk_py_retake_gil(thread);
    PyObject_Free(self);
}

static PyObject *get_address(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromVoidPtr(gk_storage_data(storage_of(self)));
}

static PyObject *get_nbytes(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromSize_t(gk_storage_bytes(storage_of(self)));
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure)) {
    gk_device device = gk_storage_device(storage_of(self));
    return Py_BuildValue("ii", device.type, device.index);
}

static PyObject *get_key(PyObject *self, void *Py_UNUSED(closure)) {
    gk_storage *storage = storage_of(self);
    unsigned long long bytes = gk_storage_bytes(storage);
    gk_location where;
    if (gk_storage_locate(storage, &where) && where.strategy != GK_SHARE_POOLED) {
        return Py_BuildValue("yKKK", where.name, where.device, where.inode, bytes);
    }
    if (gk_storage_device(storage).type == GK_DEVICE_CUDA && bytes > 0) {
        return Py_BuildValue("KK", (uintptr_t)gk_storage_data(storage), bytes);
    }
    return PyLong_FromVoidPtr(storage);
}

static PyObject *bind(PyObject *object, PyObject *host) {
    gk_py_storage *self = (gk_py_storage *)object;
    Py_XSETREF(self->key, get_key(object, NULL));
    Py_XSETREF(self->host, self->key ? PyWeakref_NewRef(host, NULL) : NULL);
    return self->host && PyDict_SetItem(gk_py_hosts, self->key, self->host) == 0
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *find_host(PyObject *self, PyObject *Py_UNUSED(args)) {
    PyObject *key = get_key(self, NULL);
    if (!key) {
        return NULL;
    }
    PyObject *host = PyDict_GetItem(gk_py_hosts, key);
    Py_DECREF(key);
    return host ? PyObject_CallNoArgs(host) : Py_NewRef(Py_None);
}

PyTypeObject gk_py_storage_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._sharing.Storage",
    .tp_basicsize = sizeof(gk_py_storage),
    .tp_dealloc = storage_dealloc,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_methods = (PyMethodDef[]){{"bind", bind, METH_O, NULL},
                                  {"find_host", find_host, METH_NOARGS, NULL},
                                  {0}},
    .tp_getset = (PyGetSetDef[]){{.name = "address", .get = get_address},
                                 {.name = "nbytes", .get = get_nbytes},
                                 {.name = "device", .get = get_device},
                                 {.name = "key", .get = get_key},
                                 {0}},
};

/* ---- Making storages ---- */

static PyObject *result(gk_status status, gk_storage *storage, gk_error *err) {
    if (status != GK_OK) {
        gk_storage_release(storage);
        return gk_py_raise(err);
    }
    return gk_py_storage_new(storage);
}

static void release_owner(void *owner) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF((PyObject *)owner);
        PyGILState_Release(state);
    }
}

static PyObject *wrap(PyObject *Py_UNUSED(module), PyObject *args) {
    unsigned long long address = 0;
    Py_ssize_t bytes = 0;
    gk_device device;
    PyObject *owner = NULL;
    if (!PyArg_ParseTuple(args, "Kn(ii)O", &address, &bytes, &device.type, &device.index, &owner)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_storage *storage = NULL;
    gk_status status = gk_storage_wrap(gk_py_runtime, device, (void *)(uintptr_t)address,
                                       (size_t)bytes, release_owner, owner, &storage, &err);
    if (status == GK_OK) {
        Py_INCREF(owner);
    }
    return result(status, storage, &err);
}

static PyObject *allocate(PyObject *Py_UNUSED(module), PyObject *args) {
    int strategy = 0;
    Py_ssize_t bytes = 0;
    unsigned long long content = 0;
    int zeros = 0;
    if (!PyArg_ParseTuple(args, "in|Kp", &strategy, &bytes, &content, &zeros)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_storage *storage = NULL;
    gk_status status = GK_OK;
    PyThreadState *thread = gk_py_release_gil_if(bytes >= LONG_COPY_BYTES);
    if (zeros) {
        status = gk_sharing_allocate_zeros(gk_py_sharing, strategy, (size_t)bytes, &storage, &err);
    } else if (!content) {
        status = gk_sharing_allocate(gk_py_sharing, strategy, (size_t)bytes, &storage, &err);
    } else if ((status = gk_storage_wrap(gk_py_runtime, (gk_device){0}, (void *)(uintptr_t)content,
                                         (size_t)bytes, NULL, NULL, &storage, &err)) == GK_OK) {
        status = gk_sharing_share(gk_py_sharing, strategy, storage, &err);
    }
    gk_py_retake_gil(thread);
    return result(status, storage, &err);
}

static PyObject *open_descriptor(PyObject *Py_UNUSED(module), PyObject *args) {
    int descriptor = -1;
    Py_ssize_t bytes = 0;
    if (!PyArg_ParseTuple(args, "in", &descriptor, &bytes)) {
        return NULL;
    }
    int duplicate = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (duplicate < 0) {
        return PyErr_SetFromErrno(PyExc_OSError);
    }
    gk_error err = GK_ERROR_INIT;
    gk_storage *storage = NULL;
    gk_status status =
        gk_sharing_open_descriptor(gk_py_sharing, duplicate, (size_t)bytes, &storage, &err);
    return result(status, storage, &err);
}

static PyObject *open_name(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *manager = NULL;
    const char *name = NULL;
    Py_ssize_t bytes = 0;
    if (!PyArg_ParseTuple(args, "yyn", &manager, &name, &bytes)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_storage *storage = NULL;
    gk_status status = gk_sharing_open_name(gk_py_sharing, manager, name, (size_t)bytes,
                                            GK_DTYPE_UINT8, &storage, &err);
    return result(status, storage, &err);
}

/* ---- Views ---- */

Py_ssize_t gk_py_numbers_read(PyObject *tuple, int64_t *numbers, Py_ssize_t capacity) {
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > capacity) {
        PyErr_Format(PyExc_RuntimeError, "a tensor with more than %zd dimensions cannot be sent",
                     capacity);
        return -1;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        numbers[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(tuple, i));
        if (numbers[i] == -1 && PyErr_Occurred()) {
            return -1;
        }
    }
    return count;
}

PyObject *gk_py_numbers_new(const int64_t *numbers, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (number) {
            PyTuple_SET_ITEM(tuple, i, number);
        } else {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

gk_tensor *gk_py_part_read(PyObject *part) {
    PyObject *storage = NULL;
    PyObject *sizes = NULL;
    PyObject *strides = NULL;
    int64_t numbers[2][GK_MAX_RANK];
    gk_tensor_desc desc = {.size = sizeof desc, .sizes = numbers[0], .strides = numbers[1]};
    if (!PyArg_ParseTuple(part, "O!iIOOL", &gk_py_storage_type, &storage, &desc.dtype, &desc.flags,
                          &sizes, &strides, &desc.offset)) {
        return NULL;
    }
    Py_ssize_t rank = gk_py_numbers_read(sizes, numbers[0], GK_MAX_RANK);
    if (rank < 0 || gk_py_numbers_read(strides, numbers[1], GK_MAX_RANK) != rank) {
        if (!PyErr_Occurred()) {
            PyErr_SetString(PyExc_ValueError, "a tensor needs as many strides as sizes");
        }
        return NULL;
    }
    desc.rank = (size_t)rank;
    desc.device = gk_storage_device(storage_of(storage));
    gk_error err = GK_ERROR_INIT;
    gk_tensor *tensor = NULL;
    if (gk_tensor_create(storage_of(storage), &desc, &tensor, &err) != GK_OK) {
        gk_py_raise(&err);
    }
    return tensor;
}

PyObject *gk_py_part_new(const gk_tensor *tensor) {
    const gk_tensor_desc *desc = gk_tensor_describe(tensor);
    return Py_BuildValue("NiINNL", gk_py_storage_new(gk_storage_retain(gk_tensor_storage(tensor))),
                         desc->dtype, desc->flags, gk_py_numbers_new(desc->sizes, desc->rank),
                         gk_py_numbers_new(desc->strides, desc->rank), desc->offset);
}

/* A consumer renames the capsule when it takes over the tensor. */
static void delete_unconsumed(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        DLManagedTensor *managed = PyCapsule_GetPointer(capsule, "dltensor");
        managed->deleter(managed);
    }
}

static PyObject *to_dlpack(PyObject *Py_UNUSED(module), PyObject *part) {
    gk_error err = GK_ERROR_INIT;
    DLManagedTensor *managed = NULL;
    gk_tensor *tensor = gk_py_part_read(part);
    bool exported = tensor && gk_tensor_to_dlpack(tensor, &managed, &err) == GK_OK;
    gk_tensor_release(tensor);
    if (!exported) {
        return gk_py_raise(&err);
    }
    PyObject *capsule = PyCapsule_New(managed, "dltensor", delete_unconsumed);
    if (!capsule) {
        managed->deleter(managed);
    }
    return capsule;
}

PyMethodDef gk_py_storage_functions[] = {
    {"wrap", wrap, METH_VARARGS, NULL},
    {"allocate", allocate, METH_VARARGS, NULL},
    {"open_descriptor", open_descriptor, METH_VARARGS, NULL},
    {"open_name", open_name, METH_VARARGS, NULL},
    {"to_dlpack", to_dlpack, METH_O, NULL},
    {0},
};

/* Messages as Python objects. */
#include "native.h"

typedef struct message_object {
    PyObject_HEAD gk_message *message;
    size_t added;
} message_object;

static gk_message *message_of(PyObject *object) {
    return ((message_object *)object)->message;
}

/* Takes over the message. */
static PyObject *adopt(gk_status status, gk_message *message, gk_error *err) {
    message_object *self =
        status == GK_OK ? PyObject_New(message_object, &gk_py_message_type) : NULL;
    if (!self) {
        gk_message_destroy(message);
        return gk_py_raise(err);
    }
    self->message = message;
    self->added = 0;
    return (PyObject *)self;
}

static PyObject *create(PyObject *Py_UNUSED(module), PyObject *args) {
    int strategy = 0;
    if (!PyArg_ParseTuple(args, "i", &strategy)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    gk_status status = gk_message_create(gk_py_sharing, strategy, &message, &err);
    return adopt(status, message, &err);
}

static void message_dealloc(PyObject *self) {
    PyThreadState *thread = gk_py_release_gil_if(gk_message_uses_gpu(message_of(self)));
    gk_message_destroy(message_of(self));
    gk_py_retake_gil(thread);
    PyObject_Free(self);
}

/* ---- Building ---- */

/* The levels borrow from bytes objects of native int64. The caller frees the array. */
static bool read_levels(PyObject *tuple, gk_item *item) {
    Py_ssize_t count = PyTuple_Size(tuple);
    gk_lod_level *levels = count < 0 ? NULL : PyMem_New(gk_lod_level, (size_t)count);
    if (count >= 0 && !levels) {
        PyErr_NoMemory();
    }
    item->levels = levels;
    for (Py_ssize_t i = 0; levels && i < count; i++) {
        char *bytes = NULL;
        Py_ssize_t size = 0;
        if (PyBytes_AsStringAndSize(PyTuple_GET_ITEM(tuple, i), &bytes, &size) < 0) {
            return false;
        }
        levels[item->level_count++] = (gk_lod_level){(size_t)size / sizeof(int64_t), (void *)bytes};
    }
    return levels;
}

static bool read_detail(PyObject *detail, gk_item *item, int64_t *shape) {
    PyObject *first = NULL;
    int number = 0;
    switch (item->kind) {
    case GK_ITEM_DENSE:
    case GK_ITEM_NESTED:
        return true;
    case GK_ITEM_LOD:
        return read_levels(detail, item);
    case GK_ITEM_STORAGE:
    case GK_ITEM_TYPED_STORAGE:
        if (!PyArg_ParseTuple(detail, "O!i", &gk_py_storage_type, &first, &item->dtype)) {
            return false;
        }
        item->storage = ((gk_py_storage *)first)->storage;
        return true;
    case GK_ITEM_EVENT: {
        const char *handle = NULL;
        Py_ssize_t size = 0;
        if (!PyArg_ParseTuple(detail, "iy#", &item->event.device, &handle, &size)) {
            return false;
        }
        memcpy(item->event.handle, handle, Py_MIN((size_t)size, sizeof item->event.handle));
        return true;
    }
    default: {
        Py_ssize_t rank = PyArg_ParseTuple(detail, "Op", &first, &number)
                              ? gk_py_numbers_read(first, shape, GK_MAX_RANK)
                              : -1;
        item->rank = (size_t)rank;
        item->shape = shape;
        item->coalesced = number;
        return rank >= 0;
    }
    }
}

static PyObject *add(PyObject *self, PyObject *args) {
    gk_item item = {.size = sizeof item};
    PyObject *parts = NULL;
    PyObject *detail = NULL;
    unsigned long long stream = 0;
    if (!PyArg_ParseTuple(args, "iIO!O|K", &item.kind, &item.flags, &PyTuple_Type, &parts, &detail,
                          &stream)) {
        return NULL;
    }
    item.stream = (void *)(uintptr_t)stream;
    int64_t shape[GK_MAX_RANK];
    gk_error err = GK_ERROR_INIT;
    bool on_gpu = false;
    bool ok = read_detail(detail, &item, shape);
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(parts) && i < GK_ITEM_MAX_PARTS; i++) {
        item.parts[i] = gk_py_part_read(PyTuple_GET_ITEM(parts, i));
        ok = item.parts[i];
        on_gpu |= ok && gk_tensor_describe(item.parts[i])->device.type == GK_DEVICE_CUDA;
    }
    PyThreadState *thread = gk_py_release_gil_if(on_gpu);
    ok = ok && gk_message_add(message_of(self), &item, &err) == GK_OK;
    gk_py_retake_gil(thread);
    for (size_t i = 0; i < GK_ITEM_MAX_PARTS; i++) {
        gk_tensor_release(item.parts[i]);
    }
    PyMem_Free((void *)item.levels);
    return ok ? PyLong_FromSize_t(((message_object *)self)->added++) : gk_py_raise(&err);
}

static PyObject *set_payload(PyObject *self, PyObject *payload) {
    Py_buffer view;
    if (PyObject_GetBuffer(payload, &view, PyBUF_SIMPLE) < 0) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_status status = gk_message_set_payload(message_of(self), view.buf, (size_t)view.len, &err);
    PyBuffer_Release(&view);
    return status == GK_OK ? Py_NewRef(Py_None) : gk_py_raise(&err);
}

/* ---- Reading ---- */

static PyObject *payload(PyObject *self, PyObject *Py_UNUSED(args)) {
    size_t size = 0;
    const char *bytes = gk_message_payload(message_of(self), &size);
    return PyBytes_FromStringAndSize(bytes, (Py_ssize_t)size);
}

/* Takes over `element`, and leaves `*list` NULL after a failure. */
static void append(PyObject **list, PyObject *element) {
    if (!element || PyList_Append(*list, element) < 0) {
        Py_CLEAR(*list);
    }
    Py_XDECREF(element);
}

static PyObject *new_detail(const gk_item *item) {
    if (item->storage) {
        return Py_BuildValue("Ni", gk_py_storage_new(gk_storage_retain(item->storage)),
                             item->dtype);
    }
    if (item->shape) {
        return Py_BuildValue("NN", gk_py_numbers_new(item->shape, item->rank),
                             PyBool_FromLong(item->coalesced));
    }
    if (item->kind == GK_ITEM_EVENT) {
        return Py_BuildValue("iy#", item->event.device, item->event.handle,
                             (Py_ssize_t)sizeof item->event.handle);
    }
    PyObject *levels = item->levels ? PyList_New(0) : Py_NewRef(Py_None);
    for (size_t i = 0; item->levels && levels && i < item->level_count; i++) {
        append(&levels, gk_py_numbers_new(item->levels[i].offsets, item->levels[i].count));
    }
    return levels;
}

static PyObject *new_item(const gk_item *item) {
    PyObject *parts = PyList_New(0);
    for (size_t i = 0; parts && i < GK_ITEM_MAX_PARTS && item->parts[i]; i++) {
        append(&parts, gk_py_part_new(item->parts[i]));
    }
    return parts ? Py_BuildValue("iINN", item->kind, item->flags, parts, new_detail(item)) : NULL;
}

static PyObject *map(PyObject *self, PyObject *Py_UNUSED(args)) {
    gk_error err = GK_ERROR_INIT;
    return gk_message_map(message_of(self), &err) == GK_OK ? Py_NewRef(Py_None) : gk_py_raise(&err);
}

static PyObject *decode(PyObject *self, PyObject *Py_UNUSED(args)) {
    gk_error err = GK_ERROR_INIT;
    PyThreadState *thread = gk_py_release_gil_if(gk_message_uses_gpu(message_of(self)));
    gk_status status = gk_message_decode(message_of(self), NULL, &err);
    gk_py_retake_gil(thread);
    if (status != GK_OK) {
        return gk_py_raise(&err);
    }
    PyObject *items = PyList_New(0);
    const gk_item *item = NULL;
    for (size_t i = 0; items && (item = gk_message_item(message_of(self), i)); i++) {
        append(&items, new_item(item));
    }
    return items;
}

/* ---- Carrying ---- */

static bool run_signal_handlers(void *thread) {
    PyEval_RestoreThread(thread);
    bool resume = PyErr_CheckSignals() == 0;
    PyEval_SaveThread();
    return resume;
}

static PyObject *send_message(PyObject *self, PyObject *args) {
    int socket = -1;
    gk_overflow *overflow = NULL;
    Py_ssize_t lane = 0;
    if (!PyArg_ParseTuple(args, "i|O&n", &socket, gk_py_overflow_read, &overflow, &lane)) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    PyThreadState *thread = PyEval_SaveThread();
    gk_status status = gk_overflow_send(overflow, (size_t)lane, message_of(self), socket,
                                        run_signal_handlers, thread, &err);
    PyEval_RestoreThread(thread);
    return status == GK_OK ? Py_NewRef(Py_None) : gk_py_raise(&err);
}

static PyObject *try_send(PyObject *self, PyObject *args) {
    int socket = -1;
    gk_overflow *overflow = NULL;
    Py_ssize_t lane = 0;
    gk_error err = GK_ERROR_INIT;
    bool sent = false;
    if (!PyArg_ParseTuple(args, "i|O&n", &socket, gk_py_overflow_read, &overflow, &lane) ||
        gk_overflow_try_send(overflow, (size_t)lane, message_of(self), socket, &sent, &err) !=
            GK_OK) {
        return gk_py_raise(&err);
    }
    return PyBool_FromLong(sent);
}

static PyObject *receive(PyObject *Py_UNUSED(module), PyObject *socket) {
    int descriptor = PyObject_AsFileDescriptor(socket);
    if (descriptor < 0) {
        return NULL;
    }
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    gk_status status =
        gk_message_receive(gk_py_sharing, descriptor, run_signal_handlers, thread, &message, &err);
    PyEval_RestoreThread(thread);
    if (status == GK_ERR_STATE) {
        PyErr_SetNone(PyExc_EOFError);
    }
    return adopt(status, message, &err);
}

static PyObject *export_parts(PyObject *self, PyObject *Py_UNUSED(args)) {
    gk_error err = GK_ERROR_INIT;
    gk_message_parts parts;
    if (gk_message_export(message_of(self), &parts, &err) != GK_OK) {
        return gk_py_raise(&err);
    }
    PyObject *descriptors = PyList_New(0);
    for (size_t i = 0; descriptors && i < parts.descriptor_count; i++) {
        append(&descriptors, PyLong_FromLong(parts.descriptors[i]));
    }
    return Py_BuildValue("y#N", parts.bytes, (Py_ssize_t)parts.byte_count, descriptors);
}

static PyObject *import_parts(PyObject *Py_UNUSED(module), PyObject *args) {
    const char *bytes = NULL;
    const char *descriptors = NULL;
    Py_ssize_t sizes[2];
    if (!PyArg_ParseTuple(args, "y#y#", &bytes, &sizes[0], &descriptors, &sizes[1])) {
        return NULL;
    }
    gk_message_parts parts = {bytes, (size_t)sizes[0], (const void *)descriptors,
                              (size_t)sizes[1] / sizeof(int)};
    gk_error err = GK_ERROR_INIT;
    gk_message *message = NULL;
    gk_status status = gk_message_import(gk_py_sharing, &parts, &message, &err);
    return adopt(status, message, &err);
}

PyTypeObject gk_py_message_type = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._sharing.Message",
    .tp_basicsize = sizeof(message_object),
    .tp_dealloc = message_dealloc,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_methods = (PyMethodDef[]){{"add", add, METH_VARARGS, NULL},
                                  {"set_payload", set_payload, METH_O, NULL},
                                  {"payload", payload, METH_NOARGS, NULL},
                                  {"map", map, METH_NOARGS, NULL},
                                  {"decode", decode, METH_NOARGS, NULL},
                                  {"send", send_message, METH_VARARGS, NULL},
                                  {"try_send", try_send, METH_VARARGS, NULL},
                                  {"export", export_parts, METH_NOARGS, NULL},
                                  {0}},
};

PyMethodDef gk_py_message_functions[] = {
    {"create_message", create, METH_VARARGS, NULL},
    {"receive_message", receive, METH_O, NULL},
    {"import_message", import_parts, METH_VARARGS, NULL},
    {0},
};

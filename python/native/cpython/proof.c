#include "proof.h"

#include "dicts.h"

gkpy_finding (*gkpy_prove_call)(gk_recorder *recorder, PyObject *callable, PyObject *const *args,
                                size_t count, PyObject **out);

static bool is_pinned(const gk_recorder *recorder, const void *object) {
    return gk_recorder_standing(recorder, object) == GK_STANDING_PINNED;
}

static void note(gk_recorder *recorder, PyObject *owner, const void *field, size_t size) {
    if (!gkpy_is_temporary(recorder, owner)) {
        gk_recorder_memory(recorder, field, field, size);
    }
}

void gkpy_prove_type(gk_recorder *recorder, PyObject *object) {
    /* Of the instances of immutable types, only modules allow __class__ to be assigned. */
    if (PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_IMMUTABLETYPE) && !PyModule_Check(object)) {
        if (gk_recorder_standing(recorder, object) != GK_STANDING_ADDRESS ||
            (PyDict_Check(object) && gk_recorder_watch(recorder, object, GK_WATCH_WHOLE))) {
            return;
        }
    }
    note(recorder, object, &object->ob_type, sizeof object->ob_type);
}

static bool gets_from(PyTypeObject *type, PyTypeObject *base, const char *name) {
    if (type == base) {
        return true;
    }
    PyObject *key = PyUnicode_InternFromString(name);
    bool same = key && _PyType_Lookup(type, key) == _PyType_Lookup(base, key);
    Py_XDECREF(key);
    PyErr_Clear();
    return same;
}

bool gkpy_prove_class(gk_recorder *recorder, PyTypeObject *type) {
    /* A tag is never reused, and is cleared by any change to the type or its bases. A metaclass's
     * own mro() may add classes that are neither. */
    if (!gets_from(Py_TYPE(type), &PyType_Type, "mro") || !PyUnstable_Type_AssignVersionTag(type) ||
        !type->tp_version_tag) {
        return false;
    }
    gk_recorder_memory(recorder, &type->tp_version_tag, &type->tp_version_tag,
                       sizeof type->tp_version_tag);
    gk_recorder_pin(recorder, type);
    return true;
}

bool gkpy_prove_behaviour(gk_recorder *recorder, PyObject *object) {
    gkpy_prove_type(recorder, object);
    return gkpy_prove_class(recorder, Py_TYPE(object));
}

bool gkpy_prove_code(gk_recorder *recorder, PyCodeObject *code) {
    /* Holding the code instead would keep its entries alive. */
    const uint32_t *version = gkpy_code_version(code);
    if (version) {
        note(recorder, (PyObject *)code, version, sizeof *version);
    }
    return version;
}

PyObject *gkpy_prove_field(gk_recorder *recorder, PyObject *owner, PyObject *const *field) {
    note(recorder, owner, field, sizeof *field);
    return *field;
}

PyObject *gkpy_prove_fixed_field(gk_recorder *recorder, PyObject *owner, PyObject *const *field) {
    if (!is_pinned(recorder, owner)) {
        return gkpy_prove_field(recorder, owner, field);
    }
    gk_recorder_pin(recorder, *field);
    return *field;
}

Py_ssize_t gkpy_prove_size(gk_recorder *recorder, PyObject *sequence) {
    bool is_list = PyList_Check(sequence);
    /* A class that was freed may have left its address to one of another layout. */
    if (!(is_list || PyTuple_Check(sequence)) || !gkpy_prove_behaviour(recorder, sequence)) {
        return -1;
    }
    if (is_list || !is_pinned(recorder, sequence)) {
        note(recorder, sequence, &((PyVarObject *)sequence)->ob_size, sizeof(Py_ssize_t));
    }
    return Py_SIZE(sequence);
}

PyObject *gkpy_prove_element(gk_recorder *recorder, PyObject *sequence, Py_ssize_t index) {
    if (index < 0 || index >= gkpy_prove_size(recorder, sequence)) {
        return NULL;
    }
    if (PyTuple_Check(sequence)) {
        return gkpy_prove_fixed_field(recorder, sequence,
                                      ((PyTupleObject *)sequence)->ob_item + index);
    }
    PyListObject *list = (PyListObject *)sequence;
    note(recorder, sequence, &list->ob_item, sizeof list->ob_item);
    return gkpy_prove_field(recorder, sequence, list->ob_item + index);
}

bool gkpy_prove_inherits(gk_recorder *recorder, PyObject *object, PyTypeObject *base,
                         const char *name) {
    return PyObject_TypeCheck(object, base) && gkpy_prove_behaviour(recorder, object) &&
           gets_from(Py_TYPE(object), base, name);
}

Py_ssize_t gkpy_prove_length(gk_recorder *recorder, PyObject *object) {
    if (gkpy_prove_inherits(recorder, object, &PyList_Type, "__len__") ||
        gkpy_prove_inherits(recorder, object, &PyTuple_Type, "__len__")) {
        return gkpy_prove_size(recorder, object);
    }
    if (PyAnySet_CheckExact(object)) {
        gkpy_prove_type(recorder, object);
        note(recorder, object, &((PySetObject *)object)->used, sizeof(Py_ssize_t));
        return PySet_GET_SIZE(object);
    }
    return -1;
}

PyObject *gkpy_prove_subscript(gk_recorder *recorder, PyObject *object, PyObject *key) {
    PyObject *item = NULL;
    if (gkpy_prove_inherits(recorder, object, &PyDict_Type, "__getitem__")) {
        return gkpy_prove_dict_item(recorder, object, key, &item) == GKPY_FOUND ? item : NULL;
    }
    if (!PyLong_CheckExact(key) ||
        !(gkpy_prove_inherits(recorder, object, &PyList_Type, "__getitem__") ||
          gkpy_prove_inherits(recorder, object, &PyTuple_Type, "__getitem__"))) {
        return NULL;
    }
    Py_ssize_t index = PyNumber_AsSsize_t(key, NULL);
    return gkpy_prove_element(recorder, object, index < 0 ? index + Py_SIZE(object) : index);
}

bool gkpy_prove_scalar(gk_recorder *recorder, PyObject *object) {
    if (!gkpy_is_scalar(object)) {
        return false;
    }
    gk_recorder_hold(recorder, gk_value_object(object));
    return true;
}

PyObject *gkpy_adopt(gk_recorder *recorder, PyObject *reference) {
    if (!reference) {
        PyErr_Clear();
        return NULL;
    }
    /* CPython may have handed out a scalar that it shares, which is no temporary. */
    if (Py_REFCNT(reference) > 1 && gkpy_prove_scalar(recorder, reference)) {
        Py_DECREF(reference);
        return reference;
    }
    return gk_recorder_adopt(recorder, gk_value_object(reference)) ? reference : NULL;
}

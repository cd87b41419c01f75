#include "proof.h"

#include "dict_changes.h"
#include "dicts.h"

gkpy_proof_status (*gkpy_prove_call)(gk_recorder *recorder, PyObject *callable,
                                     PyObject *const *args, size_t count, PyObject **out);

static bool is_pinned(const gk_recorder *recorder, const void *object) {
    return gk_recorder_standing(recorder, object) == GK_STANDING_PINNED;
}

static void note(gk_recorder *recorder, PyObject *owner, const void *field, size_t size) {
    if (!gkpy_is_temporary(recorder, owner)) {
        gk_recorder_memory(recorder, field, field, size);
    }
}

void gkpy_prove_type(gk_recorder *recorder, PyObject *object) {
    /* An instance of an immutable type cannot be given another class, unless it is a module. So
     * it needs no word if it is known to be the same object. */
    if (PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_IMMUTABLETYPE) && !PyModule_Check(object)) {
        if (gk_recorder_standing(recorder, object) != GK_STANDING_ADDRESS ||
            (PyDict_Check(object) && gkpy_note_life(recorder, object))) {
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

static bool has_only_names(PyTypeObject *type) {
    PyObject *dict = PyType_GetDict(type);
    PyObject *key = NULL;
    bool are_names = dict;
    for (Py_ssize_t at = 0; are_names && PyDict_Next(dict, &at, &key, NULL);) {
        are_names = PyUnicode_CheckExact(key);
    }
    Py_XDECREF(dict);
    return are_names;
}

/* Give the type a version tag, unless a lookup in it may run code: type() takes any keys for a
 * class's dict, such as one with an __eq__ of its own. */
static bool tag_plain_class(PyTypeObject *type) {
    static unsigned int approved_tags[256];
    unsigned int tag = type->tp_version_tag;
    bool is_approved = tag && approved_tags[tag % Py_ARRAY_LENGTH(approved_tags)] == tag;
    for (Py_ssize_t i = 0; !is_approved && type->tp_mro && i < PyTuple_GET_SIZE(type->tp_mro);
         i++) {
        if (!has_only_names((PyTypeObject *)PyTuple_GET_ITEM(type->tp_mro, i))) {
            return false;
        }
    }
    if (!type->tp_mro || !PyUnstable_Type_AssignVersionTag(type) || !type->tp_version_tag) {
        return false;
    }
    approved_tags[type->tp_version_tag % Py_ARRAY_LENGTH(approved_tags)] = type->tp_version_tag;
    return true;
}

bool gkpy_prove_class(gk_recorder *recorder, PyTypeObject *type) {
    /* A tag is never reused, and is cleared by any change to the type or its bases. It does not
     * cover the classes that a metaclass's own mro() may add. */
    PyTypeObject *metaclass = Py_TYPE(type);
    if ((metaclass != &PyType_Type &&
         !(tag_plain_class(metaclass) && gets_from(metaclass, &PyType_Type, "mro"))) ||
        !tag_plain_class(type)) {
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
    /* Holding the code itself would keep its entries alive. */
#if PY_VERSION_HEX >= 0x030C0000
    note(recorder, (PyObject *)code, &code->co_version, sizeof code->co_version);
    return code->co_version; /* No other code object has it. */
#else
    PyObject *bytes = PyCode_GetCode(code); /* It makes these once, and shares them with none. */
    if (!bytes) {
        PyErr_Clear();
        return false;
    }
    gk_recorder_hold(recorder, gk_value_object(bytes));
    Py_DECREF(bytes);
    return gkpy_prove_field(recorder, (PyObject *)code, &code->_co_code) == bytes;
#endif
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
    /* The class is proved too: a new one, of another layout, may get the address of a freed one. */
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

#include "attributes.h"

#include "dicts.h"

/* CPython does not export these, so they are read off classes that are made for the purpose. */
static getattrofunc hooked_lookup;     /* Of a class with __getattr__. */
static getattrofunc overridden_lookup; /* Of a class with __getattribute__ alone. */
static getter class_dict_getter;       /* __dict__ of a class defined in Python. */
static PyObject *tuple_field_type;     /* Of the fields of a named tuple. */

static PyObject *getattr_name;
static PyObject *getattribute_name;
static PyObject *fget_name;
static PyObject *func_name;
static PyObject *annotations_name; /* From 3.14, reading this of a function evaluates them. */

static int read_private_slots(void) {
    PyObject *probe = PyObject_CallFunction((PyObject *)&PyType_Type, "s(){sO}", "Probe",
                                            "__getattribute__", &PyUnicode_Type);
    if (!probe) {
        return -1;
    }
    PyTypeObject *type = (PyTypeObject *)probe;
    hooked_lookup = type->tp_getattro;
    class_dict_getter =
        ((PyGetSetDescrObject *)PyDict_GetItemString(type->tp_dict, "__dict__"))->d_getset->get;
    /* The first lookup finds that there is no __getattr__, and installs the simpler slot. */
    PyObject *instance = PyObject_CallNoArgs(probe);
    PyObject *result = instance ? PyObject_GetAttr(instance, fget_name) : NULL;
    overridden_lookup = type->tp_getattro;
    Py_XDECREF(result);
    Py_XDECREF(instance);
    Py_DECREF(probe);
    return result ? 0 : -1;
}

int gkpy_attributes_init(void) {
    getattr_name = PyUnicode_InternFromString("__getattr__");
    getattribute_name = PyUnicode_InternFromString("__getattribute__");
    fget_name = PyUnicode_InternFromString("fget");
    func_name = PyUnicode_InternFromString("__func__");
    annotations_name = PyUnicode_InternFromString("__annotations__");
    PyObject *collections = PyImport_ImportModule("_collections");
    tuple_field_type = collections ? PyObject_GetAttrString(collections, "_tuplegetter") : NULL;
    Py_XDECREF(collections);
    return tuple_field_type && getattr_name && getattribute_name && fget_name && func_name &&
                   annotations_name
               ? read_private_slots()
               : -1;
}

static gkpy_proof_status found(PyObject *object, PyObject **out) {
    *out = object;
    return object ? GKPY_FOUND : GKPY_UNKNOWN;
}

/* The caller has proved `type`, which therefore keeps what is found. */
static PyObject *find_in_class(gk_recorder *recorder, PyTypeObject *type, PyObject *name) {
    PyObject *attribute = _PyType_Lookup(type, name);
    gk_recorder_pin(recorder, attribute);
    return attribute;
}

/* The caller has proved the object's behaviour. */
static gkpy_proof_status prove_dict_pointer(gk_recorder *recorder, PyObject *object,
                                            PyObject **out) {
    PyTypeObject *type = Py_TYPE(object);
    if (!type->tp_dictoffset && !PyType_HasFeature(type, Py_TPFLAGS_MANAGED_DICT)) {
        return GKPY_ABSENT;
    }
    /* A negative offset counts from the end of an object of variable size, so it is no fixed place.
     * _PyObject_GetDictPtr() makes a dict for inline attributes, whose changes can then be seen. */
    bool is_movable = type->tp_dictoffset < 0 && !PyType_HasFeature(type, Py_TPFLAGS_MANAGED_DICT);
    PyObject **field = is_movable ? NULL : _PyObject_GetDictPtr(object);
    if (!field) {
        return GKPY_UNKNOWN;
    }
    *out = gkpy_prove_field(recorder, object, field);
    if (PY_VERSION_HEX < 0x030C0000 && !*out && PyType_HasFeature(type, Py_TPFLAGS_MANAGED_DICT)) {
        /* Another object at this address could have inline values, which the word before has. */
        gkpy_prove_field(recorder, object, field - 1);
    }
    return *out ? GKPY_FOUND : GKPY_ABSENT;
}

PyObject *gkpy_prove_instance_dict(gk_recorder *recorder, PyObject *object) {
    PyObject *dict = NULL;
    return gkpy_prove_behaviour(recorder, object) &&
                   prove_dict_pointer(recorder, object, &dict) == GKPY_FOUND
               ? dict
               : NULL;
}

static gkpy_proof_status prove_member(gk_recorder *recorder, const PyMemberDef *member,
                                      PyObject *object, PyObject **out) {
    if (member->type != T_OBJECT && member->type != T_OBJECT_EX) {
        return GKPY_UNKNOWN;
    }
    *out = gkpy_prove_field(recorder, object, (PyObject **)((char *)object + member->offset));
    if (!*out && member->type == T_OBJECT) {
        *out = Py_None;
    }
    return *out ? GKPY_FOUND : GKPY_ABSENT;
}

/* The getters that just read a pointer, as members do. */
static const struct {
    PyTypeObject *owner;
    PyMemberDef member;
} plain_getters[] = {
#define FIELD(name, owner, layout, field, if_null)          \
    {                                                       \
        &owner, {                                           \
            name, if_null, offsetof(layout, field), 0, NULL \
        }                                                   \
    }
    FIELD("__code__", PyFunction_Type, PyFunctionObject, func_code, T_OBJECT_EX),
    FIELD("__defaults__", PyFunction_Type, PyFunctionObject, func_defaults, T_OBJECT),
    FIELD("__kwdefaults__", PyFunction_Type, PyFunctionObject, func_kwdefaults, T_OBJECT),
    FIELD("__name__", PyFunction_Type, PyFunctionObject, func_name, T_OBJECT_EX),
    FIELD("__qualname__", PyFunction_Type, PyFunctionObject, func_qualname, T_OBJECT_EX),
    FIELD("cell_contents", PyCell_Type, PyCellObject, ob_ref, T_OBJECT_EX),
    FIELD("__name__", PyType_Type, PyHeapTypeObject, ht_name, T_OBJECT_EX),
    FIELD("__qualname__", PyType_Type, PyHeapTypeObject, ht_qualname, T_OBJECT_EX),
    FIELD("__mro__", PyType_Type, PyTypeObject, tp_mro, T_OBJECT),
    FIELD("__bases__", PyType_Type, PyTypeObject, tp_bases, T_OBJECT_EX),
#undef FIELD
};

static gkpy_proof_status prove_getter(gk_recorder *recorder, PyGetSetDescrObject *descriptor,
                                      PyObject *object, PyObject **out) {
    const PyGetSetDef *getset = descriptor->d_getset;
    PyTypeObject *owner = PyDescr_TYPE(descriptor);
    if ((getset->get == class_dict_getter && !PyType_Check(object)) ||
        getset->get == PyObject_GenericGetDict) {
        return found(gkpy_prove_instance_dict(recorder, object), out);
    }
    if (owner == &PyBaseObject_Type && strcmp(getset->name, "__class__") == 0) {
        return found((PyObject *)Py_TYPE(object), out);
    }
    if (owner == &PyType_Type && !(PyType_HasFeature((PyTypeObject *)object, Py_TPFLAGS_HEAPTYPE) &&
                                   gkpy_prove_class(recorder, (PyTypeObject *)object))) {
        return GKPY_UNKNOWN;
    }
    for (size_t i = 0; i < Py_ARRAY_LENGTH(plain_getters); i++) {
        const PyMemberDef *member = &plain_getters[i].member;
        if (plain_getters[i].owner == owner && strcmp(member->name, getset->name) == 0) {
            /* Where the pointer is null, these raise other things than AttributeError. */
            return prove_member(recorder, member, object, out) == GKPY_FOUND ? GKPY_FOUND
                                                                             : GKPY_UNKNOWN;
        }
    }
    return GKPY_UNKNOWN;
}

/* Whether the descriptor reads a part of a code object that never changes: any co_ attribute but
 * co_lnotab, which warns. _co_code_adaptive changes as the code is specialized. */
static bool is_fixed_part_of_code(PyObject *descriptor) {
    if (!(Py_IS_TYPE(descriptor, &PyMemberDescr_Type) ||
          Py_IS_TYPE(descriptor, &PyGetSetDescr_Type)) ||
        PyDescr_TYPE(descriptor) != &PyCode_Type) {
        return false;
    }
    PyObject *name = PyDescr_NAME(descriptor);
    return PyUnicode_READ_CHAR(name, 0) == 'c' &&
           PyUnicode_CompareWithASCIIString(name, "co_lnotab") != 0;
}

static PyObject *prove_own_attribute(gk_recorder *recorder, PyObject *descriptor, PyObject *name) {
    PyObject *value = NULL;
    return gkpy_prove_attribute(recorder, descriptor, name, &value) == GKPY_FOUND ? value : NULL;
}

/* A field of a named tuple. Its descriptor keeps the index private, so all the items are proved. */
static gkpy_proof_status prove_tuple_field(gk_recorder *recorder, PyObject *descriptor,
                                           PyObject *tuple, PyObject **out) {
    Py_ssize_t size = PyTuple_Check(tuple) ? gkpy_prove_size(recorder, tuple) : -1;
    for (Py_ssize_t i = 0; i < size; i++) {
        gkpy_prove_element(recorder, tuple, i);
    }
    PyObject *item = size < 0 ? NULL : Py_TYPE(descriptor)->tp_descr_get(descriptor, tuple, NULL);
    Py_XDECREF(item);
    PyErr_Clear();
    return found(item, out);
}

gkpy_proof_status gkpy_prove_binding(gk_recorder *recorder, PyObject *descriptor, PyObject *object,
                                     PyTypeObject *owner, PyObject **out) {
    if (!gkpy_prove_behaviour(recorder, descriptor)) {
        return GKPY_UNKNOWN;
    }
    PyTypeObject *kind = Py_TYPE(descriptor);
    if (!kind->tp_descr_get) {
        return found(descriptor, out);
    }
    if (kind == &PyStaticMethod_Type || kind == &PyClassMethod_Type) {
        PyObject *function = prove_own_attribute(recorder, descriptor, func_name);
        if (!function || kind == &PyStaticMethod_Type) {
            return found(function, out);
        }
        return gkpy_prove_behaviour(recorder, function) && PyFunction_Check(function)
                   ? found(gkpy_adopt(recorder, PyMethod_New(function, (PyObject *)owner)), out)
                   : GKPY_UNKNOWN;
    }
    if ((PyObject *)kind == tuple_field_type && object) {
        return prove_tuple_field(recorder, descriptor, object, out);
    }
    bool makes_method =
        kind == &PyFunction_Type || kind == &PyMethodDescr_Type || kind == &PyWrapperDescr_Type;
    bool reads_field = kind == &PyMemberDescr_Type || kind == &PyGetSetDescr_Type;
    if (!makes_method && !reads_field && kind != &PyProperty_Type) {
        return GKPY_UNKNOWN;
    }
    if (!object) {
        return found(descriptor, out);
    }
    if (makes_method) {
        return found(
            gkpy_adopt(recorder, kind->tp_descr_get(descriptor, object, (PyObject *)owner)), out);
    }
    if (kind == &PyProperty_Type) {
        PyObject *fget = prove_own_attribute(recorder, descriptor, fget_name);
        return fget ? gkpy_prove_call(recorder, fget, &object, 1, out) : GKPY_UNKNOWN;
    }
    if (!PyObject_TypeCheck(object, PyDescr_TYPE(descriptor))) {
        return GKPY_UNKNOWN;
    }
    if (is_fixed_part_of_code(descriptor)) {
        return gkpy_prove_code(recorder, (PyCodeObject *)object)
                   ? found(gkpy_adopt(recorder, kind->tp_descr_get(descriptor, object, NULL)), out)
                   : GKPY_UNKNOWN;
    }
    return kind == &PyMemberDescr_Type
               ? prove_member(recorder, ((PyMemberDescrObject *)descriptor)->d_member, object, out)
               : prove_getter(recorder, (PyGetSetDescrObject *)descriptor, object, out);
}

static gkpy_proof_status prove_in_instance(gk_recorder *recorder, PyObject *object, PyObject *name,
                                           PyObject **out) {
    PyObject *dict = NULL;
    gkpy_proof_status status = prove_dict_pointer(recorder, object, &dict);
    return status == GKPY_FOUND ? gkpy_prove_dict_item(recorder, dict, name, out) : status;
}

static gkpy_proof_status prove_in_bases(gk_recorder *recorder, PyObject *object, PyObject *name,
                                        PyObject **out) {
    PyTypeObject *type = (PyTypeObject *)object;
    if (!gkpy_prove_class(recorder, type)) {
        return GKPY_UNKNOWN;
    }
    PyObject *attribute = find_in_class(recorder, type, name);
    return attribute ? gkpy_prove_binding(recorder, attribute, NULL, type, out) : GKPY_ABSENT;
}

typedef gkpy_proof_status (*own_lookup)(gk_recorder *, PyObject *, PyObject *, PyObject **);

/* A data descriptor of the class, then the object's own attribute, then the class's. */
static gkpy_proof_status prove_by_precedence(gk_recorder *recorder, own_lookup prove_own,
                                             PyObject *object, PyObject *name, PyObject **out) {
    PyObject *inherited = find_in_class(recorder, Py_TYPE(object), name);
    if (inherited && !gkpy_prove_behaviour(recorder, inherited)) {
        return GKPY_UNKNOWN;
    }
    if (!inherited || !Py_TYPE(inherited)->tp_descr_get || !Py_TYPE(inherited)->tp_descr_set) {
        gkpy_proof_status status = prove_own(recorder, object, name, out);
        if (status != GKPY_ABSENT || !inherited) {
            return status;
        }
    }
    return gkpy_prove_binding(recorder, inherited, object, Py_TYPE(object), out);
}

gkpy_proof_status gkpy_prove_lookup(gk_recorder *recorder, getattrofunc lookup, PyObject *object,
                                    PyObject *name, PyObject **out) {
    if (!gkpy_prove_behaviour(recorder, object)) {
        return GKPY_UNKNOWN;
    }
    if (lookup == PyObject_GenericGetAttr) {
        return prove_by_precedence(recorder, prove_in_instance, object, name, out);
    }
    if (lookup == PyType_Type.tp_getattro && PyType_Check(object)) {
        return prove_by_precedence(recorder, prove_in_bases, object, name, out);
    }
    if (lookup == PyModule_Type.tp_getattro && PyModule_Check(object)) {
        PyObject *hook = NULL;
        gkpy_proof_status status =
            prove_by_precedence(recorder, prove_in_instance, object, name, out);
        if (status == GKPY_ABSENT) {
            status = prove_in_instance(recorder, object, getattr_name, &hook);
        }
        return hook ? gkpy_prove_call(recorder, hook, &name, 1, out) : status;
    }
    if (lookup == PyMethod_Type.tp_getattro && PyMethod_Check(object)) {
        PyObject *own = find_in_class(recorder, &PyMethod_Type, name);
        PyObject *function =
            gkpy_prove_fixed_field(recorder, object, &((PyMethodObject *)object)->im_func);
        if (own) {
            return gkpy_prove_binding(recorder, own, object, &PyMethod_Type, out);
        }
        return PyFunction_Check(function) ? gkpy_prove_attribute(recorder, function, name, out)
                                          : GKPY_UNKNOWN;
    }
    return GKPY_UNKNOWN;
}

getattrofunc gkpy_wrapped_lookup(PyObject *method) {
    getattrofunc lookup = NULL;
    if (Py_IS_TYPE(method, &PyWrapperDescr_Type) && PyDescr_NAME(method) == getattribute_name) {
        memcpy(&lookup, &((PyWrapperDescrObject *)method)->d_wrapped, sizeof lookup);
    }
    return lookup;
}

/* What the special method `method` of the object's class gives for `name`. */
static gkpy_proof_status prove_hook(gk_recorder *recorder, PyObject *method, PyObject *object,
                                    PyObject *name, PyObject **out) {
    getattrofunc lookup = method ? gkpy_wrapped_lookup(method) : NULL;
    if (lookup && PyObject_TypeCheck(object, PyDescr_TYPE(method))) {
        return gkpy_prove_lookup(recorder, lookup, object, name, out);
    }
    PyObject *args[] = {object, name};
    return method && PyFunction_Check(method) ? gkpy_prove_call(recorder, method, args, 2, out)
                                              : GKPY_UNKNOWN;
}

gkpy_proof_status gkpy_prove_attribute(gk_recorder *recorder, PyObject *object, PyObject *name,
                                       PyObject **out) {
    PyTypeObject *type = Py_TYPE(object);
    if (type->tp_getattro != hooked_lookup && type->tp_getattro != overridden_lookup) {
        return gkpy_prove_lookup(recorder, type->tp_getattro, object, name, out);
    }
    if (!gkpy_prove_behaviour(recorder, object)) {
        return GKPY_UNKNOWN;
    }
    gkpy_proof_status status =
        prove_hook(recorder, find_in_class(recorder, type, getattribute_name), object, name, out);
    PyObject *fallback = status == GKPY_ABSENT ? find_in_class(recorder, type, getattr_name) : NULL;
    return fallback ? prove_hook(recorder, fallback, object, name, out) : status;
}

bool gkpy_lookup_is_quiet(getattrofunc lookup, PyObject *object, PyObject *name) {
    if (lookup != PyObject_GenericGetAttr) {
        return PyModule_CheckExact(object) && !_PyType_Lookup(&PyModule_Type, name) &&
               PyDict_GetItem(PyModule_GetDict(object), name);
    }
    PyObject *inherited = _PyType_Lookup(Py_TYPE(object), name);
    return !inherited || !Py_TYPE(inherited)->tp_descr_get || PyFunction_Check(inherited) ||
           Py_IS_TYPE(inherited, &PyMemberDescr_Type) || PyCell_Check(object) ||
           (PyFunction_Check(object) && name != annotations_name) ||
           is_fixed_part_of_code(inherited);
}

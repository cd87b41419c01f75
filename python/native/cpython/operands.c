#include "operands.h"

static int convert_node(PyObject *pair, gk_expr_node *node) {
    static const char *const names[] = {
#define GKPY_ROW(name, arity, spelling) #name,
        GK_EXPR_OPS(GKPY_ROW)
#undef GKPY_ROW
    };
    const char *name = NULL;
    PyObject *value = NULL;
    if (!PyArg_Parse(pair, "(sO)", &name, &value)) {
        return -1;
    }
    size_t op = 0;
    while (op < Py_ARRAY_LENGTH(names) && strcmp(names[op], name) != 0) {
        op++;
    }
    memset(node, 0, sizeof *node);
    node->op = (gk_expr_op)op; /* The builder refuses one that does not exist. */
    if (value != Py_None) {
        node->value = PyBool_Check(value)    ? gk_value_bool(value == Py_True)
                      : PyFloat_Check(value) ? gk_value_float(PyFloat_AS_DOUBLE(value))
                                             : gk_value_int(PyLong_AsLongLong(value));
    }
    return PyErr_Occurred() ? -1 : 0;
}

static PyObject *convert_expression(PyObject *list) {
    Py_ssize_t count = PyList_GET_SIZE(list);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(gk_expr_node));
    for (Py_ssize_t i = 0; bytes && i < count; i++) {
        if (convert_node(PyList_GET_ITEM(list, i), (gk_expr_node *)PyBytes_AS_STRING(bytes) + i) <
            0) {
            Py_CLEAR(bytes);
        }
    }
    return bytes;
}

static PyTypeObject *required_types['z' + 1] = {
    ['d'] = &PyGetSetDescr_Type,
    ['e'] = &PyList_Type,
    ['m'] = &PyDict_Type,
    ['n'] = &PyUnicode_Type,
};

void gkpy_add_operand_type(char letter, PyTypeObject *type) {
    required_types[(size_t)letter] = type;
}

/* Returns a new reference to whatever `out` borrows. */
static PyObject *convert(char letter, PyObject *given, gk_value *out) {
    PyTypeObject *type = required_types[(size_t)letter];
    if (type && !Py_IS_TYPE(given, type)) {
        return PyErr_Format(PyExc_TypeError, "an operand is a %s, not a %s",
                            Py_TYPE(given)->tp_name, type->tp_name);
    }
    if (letter == 'i' || letter == 'p') {
        *out = letter == 'i' ? gk_value_int(PyLong_AsLongLong(given))
                             : gk_value_pointer(PyLong_AsVoidPtr(given));
        return PyErr_Occurred() ? NULL : Py_NewRef(given);
    }
    PyObject *object = letter == 'e' ? convert_expression(given) : Py_NewRef(given);
    if ((letter == 'k' || letter == 'n') && PyUnicode_CheckExact(object)) {
        PyUnicode_InternInPlace(&object);
    }
    *out = gk_value_object(object);
    return object;
}

PyObject *gkpy_convert_operands(const char *format, PyObject *tuple, gk_value *out) {
    Py_ssize_t count = (Py_ssize_t)strlen(format);
    if (PyTuple_GET_SIZE(tuple) != count) {
        return PyErr_Format(PyExc_TypeError, "%zd operands are needed, not %zd", count,
                            PyTuple_GET_SIZE(tuple));
    }
    PyObject *owner = PyTuple_New(count);
    for (Py_ssize_t i = 0; owner && i < count; i++) {
        PyObject *kept = convert(format[i], PyTuple_GET_ITEM(tuple, i), &out[i]);
        if (!kept) {
            Py_DECREF(owner);
            return NULL;
        }
        PyTuple_SET_ITEM(owner, i, kept);
    }
    return owner;
}

PyObject *gkpy_encode(PyObject *text) {
    return PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
}

static PyObject *encoded_attribute(PyObject *object, PyObject *name) {
    PyObject *text = PyObject_GetAttr(object, name);
    PyObject *bytes = text ? gkpy_encode(text) : NULL;
    Py_XDECREF(text);
    return bytes;
}

static int push_frame(PyObject *summary, PyObject *const *names, gk_traceback **stack) {
    PyObject *file = encoded_attribute(summary, names[0]);
    PyObject *function = file ? encoded_attribute(summary, names[1]) : NULL;
    PyObject *line = function ? PyObject_GetAttr(summary, names[2]) : NULL;
    unsigned long number = line && line != Py_None ? PyLong_AsUnsignedLongMask(line) : 0;
    if (line && !PyErr_Occurred()) {
        gk_error err = GK_ERROR_INIT;
        gk_traceback *parent = *stack;
        gk_frame frame =
            gk_frame_at(PyBytes_AS_STRING(file), (uint32_t)number, PyBytes_AS_STRING(function));
        if (gk_traceback_push(gkpy_host.runtime, parent, &frame, stack, &err) == GK_OK) {
            gk_traceback_release(parent);
        } else {
            gkpy_raise(&err);
        }
    }
    Py_XDECREF(file);
    Py_XDECREF(function);
    Py_XDECREF(line);
    return PyErr_Occurred() ? -1 : 0;
}

int gkpy_convert_stack(PyObject *summary, gk_traceback **out) {
    static PyObject *names;
    if (!names && !(names = Py_BuildValue("NNN", PyUnicode_InternFromString("filename"),
                                          PyUnicode_InternFromString("name"),
                                          PyUnicode_InternFromString("lineno")))) {
        return -1;
    }
    *out = NULL;
    for (Py_ssize_t i = 0; PyList_Check(summary) && i < PyList_GET_SIZE(summary); i++) {
        if (push_frame(PyList_GET_ITEM(summary, i), &PyTuple_GET_ITEM(names, 0), out) < 0) {
            gk_traceback_release(*out);
            return -1;
        }
    }
    return 0;
}

/* The guard on an array's layout, and the source that gives one of its sizes. */
#include "arrays/array.h"
#include "jit.h"
#include "user_code.h"

/* How an array is read. The numbers are those of guardkit.jit._arrays.Reader. */
typedef enum reader { TENSOR, NDARRAY, DLPACK, DESCRIBED } reader;

enum { ANY_SIZE = -1, NO_DIMENSION = -1 };

typedef struct dimension {
    int64_t size;
    int64_t stride;
    int64_t encloses; /* The dimension whose whole span is this one's stride, or NO_DIMENSION. */
} dimension;

typedef struct array_pattern {
    PyVarObject base; /* Its size is the rank. */
    const void *type;
    reader reader;
    bool is_aligned; /* Whether the address's bits in `address_mask` are to equal `address`. */
    size_t element_bytes;
    uint64_t code[2];
    PyObject *dtype;
    uintptr_t address_mask;
    uintptr_t address;
    PyObject *describe;
    dimension dimensions[];
} array_pattern;

/* ---- Reading ---- */

static bool copy_numbers(PyObject *tuple, int64_t *out) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple) && !PyErr_Occurred(); i++) {
        out[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(tuple, i));
    }
    return !PyErr_Occurred();
}

/* For a tensor whose fields are not the truth. `describe` returns what read_array() does. */
static bool read_described(PyObject *describe, PyObject *value, gkpy_array *out) {
    PyObject *sizes = NULL;
    PyObject *strides = NULL;
    PyObject *facts = PyObject_CallOneArg(describe, value);
    if (!facts ||
        !PyArg_Parse(facts, "((kk)OO!O!k)", &out->code[0], &out->code[1], &out->dtype,
                     &PyTuple_Type, &sizes, &PyTuple_Type, &strides, &out->address) ||
        Py_SIZE(sizes) > GK_MAX_RANK || Py_SIZE(strides) != Py_SIZE(sizes) ||
        !copy_numbers(sizes, out->room[0]) || !copy_numbers(strides, out->room[1])) {
        Py_XDECREF(facts);
        return false;
    }
    out->rank = (uint64_t)Py_SIZE(sizes);
    out->sizes = out->room[0];
    out->strides = out->room[1];
    out->owner = facts;
    return true;
}

static PyObject *as_tuple(const int64_t *numbers, uint64_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (uint64_t i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        PyTuple_SET_ITEM(tuple, i, number);
        if (!number) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

static PyObject *read_array(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *value = NULL;
    int how = 0;
    Py_ssize_t element_bytes = 0;
    gkpy_array array;
    if (!PyArg_ParseTuple(args, "Oin", &value, &how, &element_bytes)) {
        return NULL;
    }
    bool is_read = how == TENSOR    ? gkpy_read_tensor(value, (size_t)element_bytes, &array)
                   : how == NDARRAY ? gkpy_read_ndarray(value, &array)
                                    : gkpy_read_dlpack(value, &array);
    if (!is_read || array.rank > GK_MAX_RANK) {
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    /* Making the tuples may start a collection, whose finalizers may change the array. */
    for (uint64_t i = 0; i < array.rank; i++) {
        array.room[0][i] = array.sizes[i];
        array.room[1][i] = array.strides[i];
    }
    PyObject *dtype = Py_NewRef(array.dtype ? array.dtype : Py_None);
    return Py_BuildValue("(kk)NNNk", array.code[0], array.code[1], dtype,
                         as_tuple(array.room[0], array.rank), as_tuple(array.room[1], array.rank),
                         array.address);
}

PyMethodDef gkpy_array_functions[] = {
    {"bind_numpy", gkpy_bind_numpy, METH_O, NULL},
    {"read_array", read_array, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

/* ---- The guard ---- */

static inline bool has_strides(const array_pattern *pattern, const gkpy_array *array) {
    for (uint64_t i = 0; i < array->rank; i++) {
        int64_t inner = pattern->dimensions[i].encloses;
        uint64_t expected = inner == NO_DIMENSION ? (uint64_t)pattern->dimensions[i].stride
                                                  : (uint64_t)array->strides[inner] *
                                                        (uint64_t)Py_MAX(array->sizes[inner], 1);
        if ((uint64_t)array->strides[i] != expected) {
            return false;
        }
    }
    return true;
}

static bool is_empty(const gkpy_array *array) {
    bool found = false;
    for (uint64_t i = 0; i < array->rank; i++) {
        found |= array->sizes[i] == 0;
    }
    return found;
}

/* All but the strides and the dtype object. */
static inline bool has_outline(const array_pattern *pattern, const gkpy_array *array) {
    bool fits =
        array->code[0] == pattern->code[0] && array->code[1] == pattern->code[1] &&
        array->rank == (uint64_t)Py_SIZE(pattern) &&
        ((array->address & pattern->address_mask) == pattern->address) == pattern->is_aligned;
    for (uint64_t i = 0; fits && i < array->rank; i++) {
        int64_t size = pattern->dimensions[i].size;
        fits = size == array->sizes[i] || size == ANY_SIZE;
    }
    return fits;
}

static inline bool read_quietly(const array_pattern *pattern, PyObject *value, gkpy_array *out) {
    return pattern->reader == TENSOR ? gkpy_read_tensor(value, pattern->element_bytes, out)
                                     : pattern->reader == NDARRAY && gkpy_read_ndarray(value, out);
}

static bool has_equal_dtype(const array_pattern *pattern, PyObject *dtype) {
    Py_INCREF(dtype);
    bool is_equal = PyObject_RichCompareBool(dtype, pattern->dtype, Py_EQ) == 1;
    Py_DECREF(dtype);
    gkpy_after_user_code();
    return is_equal;
}

/* The strides of an array without elements mean nothing, and libraries differ on them. */
static inline bool fits(const array_pattern *pattern, const gkpy_array *array) {
    return has_outline(pattern, array) && (has_strides(pattern, array) || is_empty(array)) &&
           (!array->dtype || array->dtype == pattern->dtype ||
            has_equal_dtype(pattern, array->dtype));
}

GKPY_TEST(test_array) {
    const array_pattern *pattern = test->args[0].as.pointer;
    PyObject *value = gkpy_object(values[0]);
    gkpy_array array;
    if (Py_TYPE(value) != pattern->type) {
        return GK_MISS;
    }
    if (pattern->reader <= NDARRAY) {
        return gkpy_verdict(read_quietly(pattern, value, &array) && fits(pattern, &array));
    }
    bool is_read = pattern->reader == DLPACK ? gkpy_read_dlpack(value, &array)
                                             : read_described(pattern->describe, value, &array);
    bool passes = is_read && fits(pattern, &array);
    Py_XDECREF(is_read ? array.owner : NULL);
    gkpy_after_user_code();
    return gkpy_verdict(passes);
}

static void prove_number(gk_recorder *recorder, const int64_t *number) {
    gk_recorder_memory(recorder, number, number, sizeof *number);
}

GKPY_PROVE_TEST(prove_array) {
    const array_pattern *pattern = test->args[0].as.pointer;
    PyObject *value = gkpy_object(values[0]);
    gkpy_array array;
    if (Py_TYPE(value) != pattern->type || gkpy_is_temporary(recorder, value) ||
        !read_quietly(pattern, value, &array) || !has_outline(pattern, &array) ||
        !has_strides(pattern, &array) || (array.dtype && array.dtype != pattern->dtype) ||
        !(pattern->reader == TENSOR ? gkpy_prove_tensor : gkpy_prove_ndarray)(
            recorder, value, pattern->address_mask != 0)) {
        return false;
    }
    for (uint64_t i = 0; i < array.rank; i++) {
        const dimension *expected = &pattern->dimensions[i];
        if (expected->size != ANY_SIZE) {
            prove_number(recorder, &array.sizes[i]);
        }
        if (expected->encloses != NO_DIMENSION) {
            prove_number(recorder, &array.sizes[expected->encloses]);
        }
        prove_number(recorder, &array.strides[i]);
    }
    return true;
}

const gkpy_leaf gkpy_array_leaves[] = {
    GKPY_LEAF("array", "A", test_array, prove_array),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

/* ---- Sizes. The operand is the dimension, and a negative one counts from the end. ---- */

static const int64_t *find_size(const gk_step *step, const gkpy_array *array) {
    uint64_t index = step->operand.as.bits + (step->operand.as.integer < 0 ? array->rank : 0);
    return index < array->rank ? &array->sizes[index] : NULL;
}

static gk_verdict give_size(const int64_t *size, gk_value *out) {
    *out = gk_value_int(size ? *size : 0);
    return gkpy_verdict(size);
}

GKPY_LOAD(load_extent) {
    gkpy_array array;
    bool is_read = gkpy_read_ndarray(gkpy_object(base), &array) ||
                   gkpy_read_tensor(gkpy_object(base), 0, &array);
    return give_size(is_read ? find_size(step, &array) : NULL, out);
}

GKPY_PROVE_LOAD(prove_extent) {
    PyObject *value = gkpy_object(base);
    gkpy_array array;
    bool is_proved =
        !gkpy_is_temporary(recorder, value) &&
        (gkpy_read_ndarray(value, &array)
             ? gkpy_prove_ndarray(recorder, value, false)
             : gkpy_read_tensor(value, 0, &array) && gkpy_prove_tensor(recorder, value, false));
    const int64_t *size = is_proved ? find_size(step, &array) : NULL;
    if (size) {
        prove_number(recorder, size);
    }
    return give_size(size, out) == GK_PASS;
}

GKPY_LOAD(load_exported_extent) {
    gkpy_array array;
    bool is_read = gkpy_read_dlpack(gkpy_object(base), &array);
    gkpy_after_user_code();
    return give_size(is_read ? find_size(step, &array) : NULL, out);
}

const gkpy_accessor gkpy_array_accessors[] = {
    GKPY_ACCESSOR("extent", "i", load_extent, prove_extent),
    GKPY_ACCESSOR("exported_extent", "i", load_exported_extent, NULL),
    GKPY_ACCESSOR(NULL, NULL, NULL, NULL),
};

/* ---- ArrayPattern ---- */

static bool parse_dimensions(array_pattern *pattern, PyObject *tuple) {
    for (Py_ssize_t i = 0; i < Py_SIZE(pattern); i++) {
        dimension *out = &pattern->dimensions[i];
        if (!PyArg_Parse(PyTuple_GET_ITEM(tuple, i), "(lll)", &out->size, &out->stride,
                         &out->encloses)) {
            return false;
        }
        if (out->encloses < NO_DIMENSION || out->encloses >= Py_SIZE(pattern)) {
            PyErr_SetString(PyExc_ValueError, "a dimension encloses one that does not exist");
            return false;
        }
    }
    return true;
}

static PyObject *pattern_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    array_pattern given = {0};
    PyObject *dimensions = NULL;
    int how = 0;
    int is_aligned = 0;
    if (!PyArg_ParseTuple(args, "kiOk(kk)OO!(kkp)", &given.type, &how, &given.describe,
                          &given.element_bytes, &given.code[0], &given.code[1], &given.dtype,
                          &PyTuple_Type, &dimensions, &given.address_mask, &given.address,
                          &is_aligned)) {
        return NULL;
    }
    array_pattern *pattern = (array_pattern *)type->tp_alloc(type, Py_SIZE(dimensions));
    if (!pattern) {
        return NULL;
    }
    given.base = pattern->base;
    given.reader = (reader)how;
    given.is_aligned = is_aligned;
    *pattern = given;
    Py_INCREF(pattern->describe);
    Py_INCREF(pattern->dtype);
    if (!parse_dimensions(pattern, dimensions)) {
        Py_CLEAR(pattern);
    }
    return (PyObject *)pattern;
}

static void pattern_dealloc(PyObject *self) {
    Py_DECREF(((array_pattern *)self)->describe);
    Py_DECREF(((array_pattern *)self)->dtype);
    Py_TYPE(self)->tp_free(self);
}

PyTypeObject gkpy_array_pattern_type = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "guardkit._guards.ArrayPattern",
    .tp_basicsize = sizeof(array_pattern),
    .tp_itemsize = sizeof(dimension),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = pattern_new,
    .tp_dealloc = pattern_dealloc,
};

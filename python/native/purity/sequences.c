#include "sequences.h"

/* Far above the layers of a model. Code that goes through more is left to run. */
enum { MAX_ITEMS = 4096 };

uint64_t gkpy_steps;

PyObject *gkpy_make_sequence(gk_recorder *recorder, PyTypeObject *type, PyObject *const *items,
                             size_t count) {
    PyObject *list = gkpy_adopt(recorder, PyList_New(0));
    for (size_t i = 0; list && i < count; i++) {
        list = gkpy_append(list, items[i]) ? list : NULL;
    }
    return gkpy_as_sequence(recorder, type, list);
}

bool gkpy_append(PyObject *list, PyObject *item) {
    if (!item || PyList_GET_SIZE(list) == MAX_ITEMS || PyList_Append(list, item) < 0) {
        PyErr_Clear();
        return false;
    }
    gkpy_steps++;
    return true;
}

static bool is_own_iterator(const gk_recorder *recorder, PyObject *object) {
    return Py_IS_TYPE(object, &PyListIter_Type) && gkpy_is_temporary(recorder, object);
}

/* The recording keeps the list, and so its items. */
PyObject *gkpy_next_item(PyObject *iterator) {
    PyObject *item = PyIter_Next(iterator);
    Py_XDECREF(item);
    return item;
}

bool gkpy_prove_extension(gk_recorder *recorder, PyObject *list, PyObject *iterable) {
    bool is_proved = true;
    if (is_own_iterator(recorder, iterable)) {
        for (PyObject *item = NULL; is_proved && (item = gkpy_next_item(iterable));) {
            is_proved = gkpy_append(list, item);
        }
        return is_proved;
    }
    bool is_exact = PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable);
    Py_ssize_t size = is_exact ? gkpy_prove_size(recorder, iterable) : -1;
    is_proved = 0 <= size && size <= MAX_ITEMS;
    for (Py_ssize_t i = 0; is_proved && i < size; i++) {
        is_proved = gkpy_append(list, gkpy_prove_element(recorder, iterable, i));
    }
    return is_proved;
}

PyObject *gkpy_prove_items(gk_recorder *recorder, PyObject *iterable) {
    PyObject *list = gkpy_make_sequence(recorder, &PyList_Type, NULL, 0);
    return list && gkpy_prove_extension(recorder, list, iterable) ? list : NULL;
}

PyObject *gkpy_prove_iterator(gk_recorder *recorder, PyObject *iterable) {
    if (is_own_iterator(recorder, iterable)) {
        return iterable;
    }
    PyObject *list = gkpy_prove_items(recorder, iterable);
    return list ? gkpy_adopt(recorder, PyObject_GetIter(list)) : NULL;
}

PyObject *gkpy_as_sequence(gk_recorder *recorder, PyTypeObject *type, PyObject *list) {
    return list && type == &PyTuple_Type ? gkpy_adopt(recorder, PyList_AsTuple(list)) : list;
}

PyObject *gkpy_prove_repetition(gk_recorder *recorder, PyObject *sequence, PyObject *times) {
    PyObject *once = gkpy_prove_items(recorder, sequence);
    if (!once || !PyLong_CheckExact(times) || !gkpy_prove_scalar(recorder, times)) {
        return NULL;
    }
    Py_ssize_t count = PyNumber_AsSsize_t(times, NULL);
    PyObject *list = -MAX_ITEMS <= count && count <= MAX_ITEMS
                         ? gkpy_make_sequence(recorder, &PyList_Type, NULL, 0)
                         : NULL;
    for (Py_ssize_t i = 0; list && i < count; i++) {
        list = gkpy_prove_extension(recorder, list, once) ? list : NULL;
    }
    return gkpy_as_sequence(recorder, Py_TYPE(sequence), list);
}

PyObject *gkpy_prove_concatenation(gk_recorder *recorder, PyObject *first, PyObject *second) {
    PyObject *list = Py_IS_TYPE(second, Py_TYPE(first)) ? gkpy_prove_items(recorder, first) : NULL;
    return list && gkpy_prove_extension(recorder, list, second)
               ? gkpy_as_sequence(recorder, Py_TYPE(first), list)
               : NULL;
}

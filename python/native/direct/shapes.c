#include "shapes.h"

#include "cpython/checker.h"
#include "dynamo/tensor_match.h"
#include "entry.h"

enum { KEYED_PARAMETERS = 64, LEAST_INDEXED_ENTRIES = 8 };

/* The keys of all the entries in one of Dynamo's lists, in one array, since a walk of the list
 * touches five pages for each entry. It lies in a bytes object, which those entries share. */
typedef struct shape_index {
    uint64_t epoch;
    const gkpy_cache_node *head;
    size_t length;       /* The list's. Stock's entries change this, and not the epoch. */
    uint64_t parameters; /* Those in the keys. Zero unless all entries agree on them. */
    size_t count;
    struct {
        uint64_t hash;
        gkpy_cache_node *node;
    } rows[];
} shape_index;

static uint64_t epoch; /* Rises when an entry comes or goes, which outdates every index. */

void gkpy_note_changed_entries(void) {
    epoch++;
}

PyObject *gkpy_forget_indexes(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    gkpy_note_changed_entries();
    Py_RETURN_NONE;
}

static uint64_t term(Py_ssize_t parameter, uint64_t hash_of_sizes) {
    return hash_of_sizes * (2 * (uint64_t)parameter + 1);
}

/* The position among `names` of the local that `source` loads, or -1. */
static Py_ssize_t parameter_of(const gk_source *source, PyObject *names) {
    const gk_step *step = gk_source_step(source);
    if (gk_source_base(source) || strcmp(step->type->name, "dict_item") != 0) {
        return -1;
    }
    Py_ssize_t position = PySequence_Index(names, gkpy_object(step->operand));
    PyErr_Clear();
    return position;
}

gkpy_shape_key gkpy_required_shapes(PyObject *checker, PyObject *names) {
    gkpy_shape_key key = {0};
    size_t count = 0;
    gk_guard *const *guards = gk_checks_guards(gkpy_checker_checks(checker), &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = 0;
        Py_ssize_t at = gkpy_hash_guarded_sizes(guards[i], &hash)
                            ? parameter_of(gk_guard_source(guards[i]), names)
                            : -1;
        if (at >= 0 && at < KEYED_PARAMETERS && !(key.parameters >> at & 1)) {
            key.parameters |= UINT64_C(1) << at;
            key.hash += term(at, hash);
        }
    }
    return key;
}

static bool hash_arguments(uint64_t parameters, PyObject *const *values, uint64_t *sum) {
    for (*sum = 0; parameters; parameters &= parameters - 1) {
        uint64_t hash = 0;
        int at = __builtin_ctzll(parameters);
        if (!gkpy_hash_sizes(values[at], &hash)) {
            return false;
        }
        *sum += term(at, hash);
    }
    return true;
}

bool gkpy_shapes_differ(gkpy_shape_key key, PyObject *const *values) {
    uint64_t hash = 0;
    return hash_arguments(key.parameters, values, &hash) && hash != key.hash;
}

__attribute__((cold)) static void build_index(gkpy_cache_node *head, uint64_t parameters) {
    size_t length = gkpy_list_length(head);
    size_t size = sizeof(shape_index) + length * sizeof(((shape_index *)NULL)->rows[0]);
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (!bytes) {
        PyErr_Clear();
        return;
    }
    shape_index *index = (shape_index *)PyBytes_AS_STRING(bytes);
    *index = (shape_index){epoch, head, length, parameters, 0};
    for (gkpy_cache_node *node = head->next; node != head; node = node->next) {
        gkpy_entry *entry = gkpy_entry_of(node->guard_manager);
        if (entry) {
            Py_XSETREF(entry->index, Py_NewRef(bytes));
            index->rows[index->count].hash = entry->shapes.hash;
            index->rows[index->count++].node = node;
        }
        if (entry ? entry->shapes.parameters != parameters : PyCode_Check(node->code)) {
            index->parameters = 0;
        }
    }
    Py_DECREF(bytes);
}

static const shape_index *current_index(const gkpy_entry *entry, const gkpy_cache_node *head) {
    const shape_index *index = entry->index ? (shape_index *)PyBytes_AS_STRING(entry->index) : NULL;
    return index && index->epoch == epoch && index->head == head &&
                   index->length == gkpy_list_length(head)
               ? index
               : NULL;
}

gkpy_cache_node *gkpy_only_candidate(gkpy_cache_node *head, PyObject *const *values) {
    const gkpy_entry *first = gkpy_list_length(head) >= LEAST_INDEXED_ENTRIES
                                  ? gkpy_entry_of(head->next->guard_manager)
                                  : NULL;
    if (first && !current_index(first, head)) {
        build_index(head, first->shapes.parameters);
    }
    const shape_index *index = first ? current_index(first, head) : NULL;
    uint64_t hash = 0;
    if (!index || !index->parameters || !hash_arguments(index->parameters, values, &hash)) {
        return NULL;
    }
    size_t matches = 0;
    gkpy_cache_node *found = NULL;
    for (size_t i = 0; i < index->count; i++) {
        matches += index->rows[i].hash == hash;
        found = index->rows[i].hash == hash ? index->rows[i].node : found;
    }
    return matches == 1 ? found : NULL;
}

#include "frame_cache.h"

#include "arrays/torch.h"

enum { DEFAULT_REGION = -1, MOST_EXTRA_INDICES = 255 };

/* Dynamo's FrameAction and FrameExecStrategy. */
enum { ACTION_DEFAULT, ACTION_SKIP };
typedef struct strategy {
    int32_t for_frame;
    int32_t for_callees;
} strategy;

/* A std::unordered_map with integer keys, whose items are all on one chain. */
typedef struct map_item {
    struct map_item *next;
    int64_t key;
    char value[];
} map_item;
typedef struct map {
    void *buckets;
    size_t bucket_count;
    map_item *first;
} map;

gkpy_frame_cache_state gkpy_cache_layout;

static char *extra_state_of(PyObject *code, Py_ssize_t index) {
    void *state = NULL;
    PyUnstable_Code_GetExtra(code, index, &state);
    return state;
}

static void *find_in_map(const char *address, int64_t key) {
    map_item *item = ((const map *)address)->first;
    while (item && item->key != key) {
        item = item->next;
    }
    return item ? item->value : NULL;
}

static gkpy_cache_node *unless_empty(gkpy_cache_node *head) {
    return head && head->next != head ? head : NULL;
}

static gkpy_cache_node *first_list(char *state, int64_t region) {
    char *entries = state + gkpy_cache_layout.entries;
    if (!gkpy_cache_layout.region_strategies) { /* This PyTorch has no regions, and one list. */
        return unless_empty((gkpy_cache_node *)entries);
    }
    gkpy_cache_node *own = unless_empty(find_in_map(entries, region));
    return own || region == DEFAULT_REGION ? own
                                           : unless_empty(find_in_map(entries, DEFAULT_REGION));
}

static void apply_strategy(gkpy_frame_cache *cache, const strategy *chosen) {
    if (chosen) {
        cache->is_skipped |= chosen->for_frame == ACTION_SKIP;
        cache->restricts_callees |= chosen->for_callees != ACTION_DEFAULT;
    }
}

bool gkpy_find_frame_cache(PyObject *code, int64_t region, gkpy_frame_cache *out) {
    char *state = extra_state_of(code, gkpy_cache_layout.extra_index);
    gkpy_cache_node *head = state ? first_list(state, region) : NULL;
    if (!head) {
        return false;
    }
    *out = (gkpy_frame_cache){
        .head = head,
        .has_precompiled = unless_empty((gkpy_cache_node *)(state + gkpy_cache_layout.precompiled)),
    };
    apply_strategy(out, (const strategy *)(state + gkpy_cache_layout.strategy));
    if (region != DEFAULT_REGION) {
        apply_strategy(out, find_in_map(state + gkpy_cache_layout.region_strategies, region));
    }
    return true;
}

PyObject *gkpy_bind_frame_cache(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *layout = NULL;
    PyObject *code = NULL;
    if (!PyArg_ParseTuple(args, "OO!", &layout, &PyCode_Type, &code)) {
        return NULL;
    }
#define GKPY_ROW(name)                                             \
    if (!gkpy_read_fact(layout, #name, &gkpy_cache_layout.name)) { \
        return NULL;                                               \
    }
    GKPY_CACHE_LAYOUT(GKPY_ROW)
#undef GKPY_ROW
    for (Py_ssize_t index = 0; index < MOST_EXTRA_INDICES; index++) {
        if (extra_state_of(code, index)) {
            gkpy_cache_layout.extra_index = index;
            Py_RETURN_NONE;
        }
    }
    return PyErr_Format(PyExc_RuntimeError, "Dynamo keeps nothing in the code object");
}

PyObject *gkpy_read_frame_cache(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *code = NULL;
    long long region = 0;
    gkpy_frame_cache cache;
    if (!PyArg_ParseTuple(args, "O!L", &PyCode_Type, &code, &region)) {
        return NULL;
    }
    if (!gkpy_find_frame_cache(code, region, &cache)) {
        Py_RETURN_NONE;
    }
    PyObject *entries = PyList_New(0);
    for (const gkpy_cache_node *node = cache.head->next; entries && node != cache.head;
         node = node->next) {
        PyObject *addresses =
            Py_BuildValue("nnn", (Py_ssize_t)node->guard_manager, (Py_ssize_t)node->code,
                          (Py_ssize_t)gkpy_backend_of(node));
        if (!addresses || PyList_Append(entries, addresses) < 0) {
            Py_CLEAR(entries);
        }
        Py_XDECREF(addresses);
    }
    return Py_BuildValue("Nniii", entries, (Py_ssize_t)gkpy_list_length(cache.head),
                         cache.has_precompiled, cache.is_skipped, cache.restricts_callees);
}

/* Guards that span sources. The first is gk_guard_source(), and the rest are gk_guard_others(). */
#include "leaves.h"

typedef gk_status (*lowering)(gk_builder *builder, gk_guard *guard, gk_source *const *sources,
                              size_t count, gk_error *err);

static gk_status lower(lowering with_sources, gk_builder *builder, gk_guard *guard, gk_error *err) {
    size_t count = 0;
    gk_source *const *others = gk_guard_others(guard, &count);
    gk_source **sources = PyMem_New(gk_source *, count + 1);
    if (!sources) {
        return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for %zu sources", count + 1);
    }
    sources[0] = gk_guard_source(guard);
    for (size_t i = 0; i < count; i++) {
        sources[i + 1] = others[i];
    }
    gk_status status = with_sources(builder, guard, sources, count + 1, err);
    PyMem_Free(sources);
    return status;
}

#define CREATE(name)                                                                               \
    static gk_status lower_##name(gk_builder *builder, gk_guard *guard, gk_source *const *sources, \
                                  size_t count, gk_error *err);                                    \
    static gk_status create_##name(gk_builder *builder, gk_guard *guard, gk_error *err) {          \
        return lower(lower_##name, builder, guard, err);                                           \
    }                                                                                              \
    static gk_status lower_##name(gk_builder *builder, __attribute__((unused)) gk_guard *guard,    \
                                  gk_source *const *sources, size_t count, gk_error *err)

static const gk_predicate *predicate_of(const gk_guard *guard) {
    return &((const gkpy_leaf *)gk_guard_get_type(guard))->predicate;
}

CREATE(same) {
    return gk_builder_require_same(builder, sources[0], sources[count - 1], err);
}

CREATE(distinct) {
    return gk_builder_require_distinct(builder, sources, count, err);
}

static gk_status lower_relation(gk_builder *builder, gk_guard *guard, gk_source *const *sources,
                                size_t count, gk_error *err) {
    size_t arg_count = 0;
    const gk_value *args = gk_guard_args(guard, &arg_count);
    return gk_builder_require_predicate(builder, predicate_of(guard), sources, count, args,
                                        arg_count, err);
}

gk_status gkpy_create_relation(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return lower(lower_relation, builder, guard, err);
}

/* (ask), which is given a list of the values. */
GKPY_TEST(test_related) {
    int entered = gkpy_enter_user_code();
    PyObject *list = PyList_New(test->value_count);
    for (uint32_t i = 0; list && i < test->value_count; i++) {
        PyList_SET_ITEM(list, i, Py_NewRef(gkpy_object(values[i])));
    }
    gk_verdict verdict =
        list ? gkpy_truth_of(PyObject_CallOneArg(gkpy_object(test->args[0]), list)) : GK_MISS;
    Py_XDECREF(list);
    gkpy_leave_user_code(entered);
    return verdict;
}

/* (the expression as a Python function, its nodes as bytes). The function decides where the nodes
 * cannot. It is given the scope, which is the last source. */
CREATE(expression) {
    const gk_value *args = gk_guard_args(guard, NULL);
    PyObject *nodes = gkpy_object(args[1]);
    gk_expr_spec spec = {
        .size = sizeof spec,
        .nodes = (const gk_expr_node *)PyBytes_AS_STRING(nodes),
        .node_count = (size_t)PyBytes_GET_SIZE(nodes) / sizeof(gk_expr_node),
        .sources = sources,
        .source_count = count,
        .fallback = predicate_of(guard),
        .args = args,
        .arg_count = 1,
    };
    return gk_builder_require_expr(builder, &spec, err);
}

GKPY_TEST(test_clause) {
    return gkpy_ask(gkpy_object(test->args[0]), gkpy_object(values[test->value_count - 1]));
}

const gkpy_leaf gkpy_relation_leaves[] = {
    GKPY_LEAF_WITH("same", "", create_same, NULL, NULL),
    GKPY_LEAF_WITH("distinct", "", create_distinct, NULL, NULL),
    GKPY_LEAF_WITH("related", "o", gkpy_create_relation, test_related, NULL),
    GKPY_LEAF_WITH("expression", "oe", create_expression, test_clause, NULL),
    GKPY_LEAF(NULL, NULL, NULL, NULL),
};

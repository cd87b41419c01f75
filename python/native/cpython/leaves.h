/* A leaf is a kind of guard on Python objects, such as a test of their type. Each is a row of a
 * table, with a function that tests and one that proves. */
#ifndef GKPY_LEAVES_H
#define GKPY_LEAVES_H

#include "host.h"

typedef struct gkpy_leaf {
    gk_guard_type type; /* First, so that a guard's type leads back here. */
    gk_predicate predicate;
    const char *arguments; /* How to convert them: see gkpy_convert_operands(). */
} gkpy_leaf;

/* A table ends with a row that has no name. */
extern const gkpy_leaf gkpy_value_leaves[];
extern const gkpy_leaf gkpy_relation_leaves[];

/* Whether getattr(object, name) raises anything at all. It may run user code. */
bool gkpy_lacks_attribute(PyObject *object, PyObject *name);

/* Lowers a guard to its leaf's predicate. */
gk_status gkpy_create_predicate(gk_builder *builder, gk_guard *guard, gk_error *err);

/* Likewise, for a predicate that takes the values of all of the guard's sources. */
gk_status gkpy_create_relation(gk_builder *builder, gk_guard *guard, gk_error *err);

#define GKPY_LEAF_WITH(label, arguments, creator, tester, prover)                           \
    {                                                                                       \
        {.size = sizeof(gk_guard_type), .name = label, .create = creator},                  \
            {.size = sizeof(gk_predicate), .name = label, .test = tester, .prove = prover}, \
            arguments                                                                       \
    }
#define GKPY_LEAF(label, arguments, tester, prover) \
    GKPY_LEAF_WITH(label, arguments, gkpy_create_predicate, tester, prover)

/* The signatures are long, and most callbacks need only a part of them. */
#define GKPY_TEST(name)                                                    \
    static gk_verdict name(__attribute__((unused)) const gk_test *test,    \
                           __attribute__((unused)) const gk_value *values, \
                           __attribute__((unused)) gk_error *err)
#define GKPY_PROVE_TEST(name)                                     \
    static bool name(__attribute__((unused)) const gk_test *test, \
                     __attribute__((unused)) gk_recorder *recorder, const gk_value *values)

#endif

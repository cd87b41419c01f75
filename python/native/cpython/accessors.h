/* An accessor is a kind of source: one step from a Python object to another value, such as reading
 * an attribute. Each is a row of a table, with a function that loads and one that proves. */
#ifndef GKPY_ACCESSORS_H
#define GKPY_ACCESSORS_H

#include "host.h"

typedef struct gkpy_accessor {
    gk_source_type type;
    const char *operand; /* How to convert it: see gkpy_convert_operands(). */
} gkpy_accessor;

/* A table ends with a row that has no name. */
extern const gkpy_accessor gkpy_object_accessors[];

/* The proofs of getattr(base, operand), base[operand] and operand(base), for other rooms' loads. */
bool gkpy_prove_attribute_load(const gk_step *step, gk_recorder *recorder, gk_value base,
                               gk_value *out);
bool gkpy_prove_subscript_load(const gk_step *step, gk_recorder *recorder, gk_value base,
                               gk_value *out);
bool gkpy_prove_applied_load(const gk_step *step, gk_recorder *recorder, gk_value base,
                             gk_value *out);

#define GKPY_ACCESSOR(label, operand, loader, prover) \
    { {.size = sizeof(gk_source_type), .name = label, .load = loader, .prove = prover}, operand }

/* The signatures are long, and most callbacks need only a part of them. */
#define GKPY_LOAD(name)                                                          \
    static gk_verdict name(__attribute__((unused)) const gk_step *step,          \
                           __attribute__((unused)) gk_value base, gk_value *out, \
                           __attribute__((unused)) gk_error *err)
#define GKPY_PROVE_LOAD(name)                                                            \
    static bool name(__attribute__((unused)) const gk_step *step, gk_recorder *recorder, \
                     gk_value base, gk_value *out)

#endif

/* The layout of a signature. */
#ifndef GK_DISPATCH_FOREIGN_SIGNATURE_H
#define GK_DISPATCH_FOREIGN_SIGNATURE_H

#include "base/runtime.h"

#include <guardkit/foreign.h>

#include <ffi.h>
#include <stdatomic.h>

/* The field type of what no gk_value holds: void, a struct, a complex number, a long double. */
enum { GK_NOT_A_FIELD = -1 };

typedef struct gk_parameter {
    ffi_type *type;
    int field; /* A gk_field_type, or GK_NOT_A_FIELD. */
} gk_parameter;

struct gk_signature {
    atomic_size_t references;
    gk_runtime *runtime;
    ffi_cif cif;
    bool is_variadic;
    gk_parameter result;
    gk_parameter *parameters; /* As many as `cif.nargs`. */
    ffi_type *structs;
    ffi_type **lists; /* The members of each struct, ended by NULL, and the parameters' types. */
};

static inline bool gk_parameter_is_integer(gk_parameter parameter) {
    return parameter.field >= GK_FIELD_BOOL && parameter.field <= GK_FIELD_U64;
}

/* libffi takes a cif that is not const, but only reads it once it is prepared. */
static inline ffi_cif *gk_signature_cif(const gk_signature *signature) {
    return (ffi_cif *)&signature->cif;
}

#endif

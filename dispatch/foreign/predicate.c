/* A C function as a predicate. */
#include "dispatch/foreign/signature.h"
#include "guards/check.h"
#include "sources/field.h"

typedef struct foreign_predicate {
    gk_typed_predicate typed; /* First, so that a test finds the rest. */
    gk_signature *signature;
    gk_function function;
    char name[];
} foreign_predicate;

typedef union argument {
    uint64_t bits;
    float single;
    double real;
    long double wide;
} argument;

static bool convert_real(const ffi_type *type, gk_value value, bool is_large, argument *out) {
    long double number = value.as.real; /* Holds every double and every integer exactly. */
    if (value.kind == GK_VALUE_INT) {
        number = is_large ? (long double)value.as.bits : (long double)value.as.integer;
    } else if (value.kind != GK_VALUE_FLOAT) {
        return false;
    }
    long double held = type == &ffi_type_float    ? (out->single = (float)number)
                       : type == &ffi_type_double ? (out->real = (double)number)
                                                  : (out->wide = number);
    return held == number || __builtin_isnan(number);
}

/* The address of `value` as the parameter's type, or NULL if it does not suit. `source`, which
 * may be NULL, says whether an integer with its top bit set is negative or large. */
static void *convert(gk_parameter parameter, const gk_source *source, gk_value value,
                     argument *room) {
    bool is_large = source && value.as.integer < 0 && gk_source_is_field_of(source, GK_FIELD_U64);
    const ffi_type *type = parameter.type;
    room->bits = value.as.bits;
    bool suits = false;
    if (gk_parameter_is_integer(parameter)) {
        suits = (value.kind == GK_VALUE_INT || value.kind == GK_VALUE_BOOL) &&
                gk_field_read(&room->bits, parameter.field).as.bits == value.as.bits &&
                (!is_large || parameter.field == GK_FIELD_U64);
    } else if (parameter.field == GK_FIELD_POINTER) {
        suits = value.kind == GK_VALUE_NONE || value.kind == GK_VALUE_POINTER ||
                value.kind == GK_VALUE_OBJECT || value.kind == GK_VALUE_TEXT;
    } else if (gk_field_has_base(value) && parameter.field == GK_NOT_A_FIELD) {
        return value.as.pointer;
    } else if (type->type != FFI_TYPE_STRUCT && type->type != FFI_TYPE_COMPLEX) {
        suits = convert_real(type, value, is_large, room);
    }
    return suits ? room : NULL;
}

static gk_verdict run_test(const gk_test *test, gk_source *const *sources, const gk_value *values,
                           gk_error *err) {
    const foreign_predicate *self = (const foreign_predicate *)test->predicate;
    const gk_signature *signature = self->signature;
    size_t count = (size_t)test->value_count + test->arg_count;
    if (count != signature->cif.nargs) {
        gk_error_set(err, GK_ERR_ARGUMENT, "%s takes %u values, and was given %zu", self->name,
                     signature->cif.nargs, count);
        return GK_FAILED;
    }
    argument rooms[GK_SIGNATURE_MAX_PARAMETERS];
    void *args[GK_SIGNATURE_MAX_PARAMETERS];
    for (uint32_t i = 0; i < signature->cif.nargs; i++) {
        gk_value value = i < test->value_count ? values[i] : test->args[i - test->value_count];
        const gk_source *source = sources && i < test->value_count ? sources[i] : NULL;
        args[i] = convert(signature->parameters[i], source, value, &rooms[i]);
        if (!args[i]) {
            return GK_MISS;
        }
    }
    ffi_arg result = 0;
    ffi_call(gk_signature_cif(signature), self->function, &result, args);
    return result ? GK_PASS : GK_MISS;
}

gk_status gk_foreign_predicate_create(gk_signature *signature, const char *name,
                                      gk_function function, gk_predicate **out, gk_error *err) {
    if (!signature || !name || !function) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a predicate needs a signature, a name and a function");
    }
    if (!gk_parameter_is_integer(signature->result) || !signature->cif.nargs) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "%s must take a value, and return a bool or an integer", name);
    }
    size_t name_size = strlen(name) + 1;
    foreign_predicate *self = gk_allocate(signature->runtime, 1, sizeof *self + name_size, err);
    if (!self) {
        return GK_ERR_NO_MEMORY;
    }
    memcpy(self->name, name, name_size);
    self->typed = (gk_typed_predicate){
        {.size = sizeof(gk_predicate), .name = self->name, .test = gk_typed_predicate_test},
        run_test};
    self->signature = gk_signature_retain(signature);
    self->function = function;
    *out = &self->typed.predicate;
    return GK_OK;
}

void gk_foreign_predicate_destroy(gk_predicate *predicate) {
    if (predicate) {
        gk_signature *signature = ((foreign_predicate *)predicate)->signature;
        gk_free(signature->runtime, predicate);
        gk_signature_release(signature);
    }
}

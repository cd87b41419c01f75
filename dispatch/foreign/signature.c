/* Reads the text of a signature into libffi's types. */
#include "dispatch/foreign/signature.h"

static const struct {
    const char *name;
    gk_parameter parameter;
} named_types[] = {
    {"void", {&ffi_type_void, GK_NOT_A_FIELD}},
    {"bool", {&ffi_type_uint8, GK_FIELD_BOOL}},
    {"i8", {&ffi_type_sint8, GK_FIELD_I8}},
    {"u8", {&ffi_type_uint8, GK_FIELD_U8}},
    {"i16", {&ffi_type_sint16, GK_FIELD_I16}},
    {"u16", {&ffi_type_uint16, GK_FIELD_U16}},
    {"i32", {&ffi_type_sint32, GK_FIELD_I32}},
    {"u32", {&ffi_type_uint32, GK_FIELD_U32}},
    {"i64", {&ffi_type_sint64, GK_FIELD_I64}},
    {"u64", {&ffi_type_uint64, GK_FIELD_U64}},
    {"f32", {&ffi_type_float, GK_FIELD_F32}},
    {"f64", {&ffi_type_double, GK_FIELD_F64}},
    {"ptr", {&ffi_type_pointer, GK_FIELD_POINTER}},
    {"longdouble", {&ffi_type_longdouble, GK_NOT_A_FIELD}},
    {"c64", {&ffi_type_complex_float, GK_NOT_A_FIELD}},
    {"c128", {&ffi_type_complex_double, GK_NOT_A_FIELD}},
};

typedef struct parser {
    const char *text;
    const char *at;
    ffi_type *next_struct;
    ffi_type **next_list;
    ffi_type **pending; /* The top of a stack of the members of the structs that are open. */
    gk_error *err;
} parser;

static gk_status refuse(const parser *state, const char *expected) {
    return gk_error_set(state->err, GK_ERR_FORMAT,
                        "expected %s at offset %td of the signature '%s'", expected,
                        state->at - state->text, state->text);
}

static bool accept(parser *state, const char *token) {
    state->at += strspn(state->at, " \t\r\n");
    bool found = strncmp(state->at, token, strlen(token)) == 0;
    state->at += found ? strlen(token) : 0;
    return found;
}

static gk_status read_name(parser *state, bool may_be_void, gk_parameter *out) {
    size_t length = strspn(state->at, "abcdefghijklmnopqrstuvwxyz0123456789");
    for (size_t i = may_be_void ? 0 : 1; i < sizeof named_types / sizeof *named_types; i++) {
        if (strlen(named_types[i].name) == length && accept(state, named_types[i].name)) {
            *out = named_types[i].parameter;
            return GK_OK;
        }
    }
    return refuse(state, "a type");
}

/* The members from `first` up become a struct. */
static gk_parameter close_struct(parser *state, ffi_type **first) {
    size_t count = (size_t)(state->pending - first);
    ffi_type *type = state->next_struct++;
    type->type = FFI_TYPE_STRUCT;
    type->elements = memcpy(state->next_list, first, count * sizeof *first);
    state->next_list += count + 1;
    state->pending = first;
    return (gk_parameter){type, GK_NOT_A_FIELD};
}

static gk_status read_type(parser *state, bool may_be_void, gk_parameter *out) {
    ffi_type **open[GK_SIGNATURE_MAX_DEPTH];
    size_t depth = 0;
    for (;;) {
        for (; accept(state, "{"); open[depth++] = state->pending) {
            if (depth == GK_SIGNATURE_MAX_DEPTH) {
                return gk_error_set(state->err, GK_ERR_LIMIT,
                                    "a signature nests structs at most %d deep",
                                    GK_SIGNATURE_MAX_DEPTH);
            }
        }
        gk_status status = read_name(state, may_be_void && !depth, out);
        for (; status == GK_OK && depth; *out = close_struct(state, open[--depth])) {
            *state->pending++ = out->type;
            if (!accept(state, "}")) {
                break;
            }
        }
        if (status != GK_OK || !depth) {
            return status;
        }
        if (!accept(state, ",")) {
            return refuse(state, "',' or '}'");
        }
    }
}

/* `*fixed` is left alone unless the signature is variadic. */
static gk_status read_parameters(parser *state, gk_signature *signature, unsigned *count,
                                 unsigned *fixed) {
    if (!accept(state, "(")) {
        return refuse(state, "'('");
    }
    if (accept(state, ")")) {
        return GK_OK;
    }
    do {
        gk_status status = GK_OK;
        if (*count && !signature->is_variadic && accept(state, "...")) {
            signature->is_variadic = true;
            *fixed = *count;
        } else if (*count == GK_SIGNATURE_MAX_PARAMETERS) {
            status = gk_error_set(state->err, GK_ERR_LIMIT, "a signature has at most %d parameters",
                                  GK_SIGNATURE_MAX_PARAMETERS);
        } else {
            status = read_type(state, false, &signature->parameters[(*count)++]);
        }
        if (status != GK_OK) {
            return status;
        }
    } while (accept(state, ","));
    return accept(state, ")") ? GK_OK : refuse(state, "',' or ')'");
}

static gk_status read_signature(parser *state, gk_signature *signature) {
    unsigned count = 0;
    unsigned fixed = 0;
    gk_status status = read_type(state, true, &signature->result);
    if (status == GK_OK) {
        status = read_parameters(state, signature, &count, &fixed);
    }
    if (status != GK_OK) {
        return status;
    }
    if (accept(state, "") && *state->at) {
        return refuse(state, "the end");
    }
    ffi_type **types = state->next_list;
    for (unsigned i = 0; i < count; i++) {
        types[i] = signature->parameters[i].type;
    }
    ffi_type *result = signature->result.type;
    ffi_status prepared =
        signature->is_variadic
            ? ffi_prep_cif_var(&signature->cif, FFI_DEFAULT_ABI, fixed, count, result, types)
            : ffi_prep_cif(&signature->cif, FFI_DEFAULT_ABI, count, result, types);
    if (prepared != FFI_OK) {
        return gk_error_set(state->err, GK_ERR_UNSUPPORTED,
                            "libffi cannot call '%s'; after '...', C promotes f32 to f64 and "
                            "narrow integers to i32",
                            state->text);
    }
    return GK_OK;
}

gk_status gk_signature_create(gk_runtime *runtime, const char *text, gk_signature **out,
                              gk_error *err) {
    if (!text) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a signature needs text");
    }
    size_t length = strnlen(text, GK_SIGNATURE_MAX_LENGTH + 1);
    if (length > GK_SIGNATURE_MAX_LENGTH) {
        return gk_error_set(err, GK_ERR_LIMIT, "a signature has at most %d characters",
                            GK_SIGNATURE_MAX_LENGTH);
    }
    gk_signature *signature = gk_allocate(runtime, 1, sizeof *signature, err);
    if (!signature) {
        return GK_ERR_NO_MEMORY;
    }
    atomic_init(&signature->references, 1);
    signature->runtime = runtime;
    /* Every type takes two characters or more, and a struct needs two places in the lists. */
    size_t most_types = length / 2 + 1;
    signature->parameters = gk_allocate(runtime, most_types, sizeof(gk_parameter), err);
    signature->structs = gk_allocate(runtime, most_types, sizeof(ffi_type), err);
    signature->lists = gk_allocate(runtime, 2 * most_types, sizeof(ffi_type *), err);
    ffi_type **stack = gk_allocate(runtime, most_types, sizeof(ffi_type *), err);
    parser state = {text, text, signature->structs, signature->lists, stack, err};
    gk_status status = signature->parameters && signature->structs && signature->lists && stack
                           ? read_signature(&state, signature)
                           : GK_ERR_NO_MEMORY;
    gk_free(runtime, stack);
    if (status != GK_OK) {
        gk_signature_release(signature);
        return status;
    }
    *out = signature;
    return GK_OK;
}

gk_signature *gk_signature_retain(gk_signature *signature) {
    atomic_fetch_add_explicit(&signature->references, 1, memory_order_relaxed);
    return signature;
}

void gk_signature_release(gk_signature *signature) {
    if (signature && atomic_fetch_sub(&signature->references, 1) == 1) {
        gk_free(signature->runtime, signature->parameters);
        gk_free(signature->runtime, signature->structs);
        gk_free(signature->runtime, signature->lists);
        gk_free(signature->runtime, signature);
    }
}

size_t gk_signature_parameter_count(const gk_signature *signature) {
    return signature->cif.nargs;
}

void gk_signature_call(const gk_signature *signature, gk_function function, void *result,
                       void *const *args) {
    /* libffi may overwrite the array, and writes a whole register for a narrower result. */
    void *copies[GK_SIGNATURE_MAX_PARAMETERS];
    for (unsigned i = 0; i < signature->cif.nargs; i++) {
        copies[i] = args[i];
    }
    const ffi_type *type = signature->result.type;
    ffi_arg widened[2] = {0};
    bool is_narrow = type->size < sizeof widened;
    ffi_call(gk_signature_cif(signature), function, is_narrow ? widened : result, copies);
    if (is_narrow && type != &ffi_type_void) {
        memcpy(result, widened, type->size);
    }
}

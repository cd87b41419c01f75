/* A libffi closure that checks and dispatches. Its scope points to a word for each argument, so
 * that the arguments are plain fields of one base, which a plan tests together. */
#include "base/callback.h"
#include "dispatch/foreign/signature.h"

struct gk_dispatcher {
    gk_dispatcher_spec spec;
    ffi_closure *closure;
    gk_function function;
};

static inline uint64_t word_of(gk_parameter parameter, const void *argument) {
    uint64_t word = 0;
    switch (parameter.field == GK_NOT_A_FIELD ? 0 : parameter.type->size) {
    case 1:
        return *(const uint8_t *)argument;
    case 2:
        return *(const uint16_t *)argument;
    case 4:
        memcpy(&word, argument, 4);
        return word;
    case 8:
        memcpy(&word, argument, 8);
        return word;
    default:
        return (uintptr_t)argument;
    }
}

/* A new reference to the entry for `scope`, or NULL. */
static gk_cache_entry *choose_entry(const gk_dispatcher_spec *spec, gk_value scope) {
    gk_error err; /* GK_ERROR_INIT would fill the whole message on every call. */
    err.status = GK_OK;
    err.origin = GK_ORIGIN_UNSET;
    err.user_stack = NULL;
    err.message[0] = '\0';
    gk_cache_entry *entry = NULL;
    gk_verdict verdict = gk_cache_lookup(spec->cache, scope, &entry, &err);
    if (verdict == GK_PASS) {
        return entry;
    }
    if (verdict == GK_MISS && spec->miss) {
        gk_status status = spec->miss(spec->context, scope, &entry, &err);
        verdict = gk_callback_result(status, "the miss handler", &err, &err) ? GK_FAILED : verdict;
    }
    if (verdict == GK_FAILED && spec->report) {
        spec->report(spec->context, &err);
    }
    gk_error_clear(&err);
    return entry;
}

static void dispatch(ffi_cif *cif, void *result, void **args, void *dispatcher) {
    const gk_dispatcher_spec *spec = &((const gk_dispatcher *)dispatcher)->spec;
    uint64_t words[GK_SIGNATURE_MAX_PARAMETERS];
    for (unsigned i = 0; i < cif->nargs; i++) {
        words[i] = word_of(spec->signature->parameters[i], args[i]);
    }
    gk_cache_entry *entry =
        choose_entry(spec, gk_value_from_bits(GK_VALUE_POINTER, (uintptr_t)words));
    gk_function code = entry ? gk_cache_entry_code(entry) : NULL;
    ffi_call(cif, code ? code : spec->fallback, result, args);
    gk_cache_entry_release(entry);
}

gk_status gk_dispatcher_create(const gk_dispatcher_spec *spec, gk_dispatcher **out, gk_error *err) {
    gk_dispatcher_spec given;
    gk_status status = gk_read_sized(&given, sizeof given, spec, "gk_dispatcher_spec", err);
    if (status != GK_OK) {
        return status;
    }
    if (!given.cache || !given.signature || !given.fallback) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a dispatcher needs a cache, a signature and a fallback");
    }
    if (given.signature->is_variadic) {
        return gk_error_set(err, GK_ERR_UNSUPPORTED, "a dispatcher cannot be variadic");
    }
    gk_dispatcher *self = gk_allocate(given.signature->runtime, 1, sizeof *self, err);
    if (!self) {
        return GK_ERR_NO_MEMORY;
    }
    self->spec = given;
    gk_signature_retain(given.signature);
    void *stub = NULL;
    self->closure = ffi_closure_alloc(sizeof *self->closure, &stub);
    if (!self->closure || ffi_prep_closure_loc(self->closure, gk_signature_cif(given.signature),
                                               dispatch, self, stub) != FFI_OK) {
        gk_dispatcher_destroy(self);
        return gk_error_set(err, GK_ERR_SYSTEM, "libffi could not make an executable stub");
    }
    memcpy(&self->function, &stub, sizeof stub);
    *out = self;
    return GK_OK;
}

void gk_dispatcher_destroy(gk_dispatcher *dispatcher) {
    if (!dispatcher) {
        return;
    }
    gk_signature *signature = dispatcher->spec.signature;
    if (dispatcher->closure) {
        ffi_closure_free(dispatcher->closure);
    }
    gk_free(signature->runtime, dispatcher);
    gk_signature_release(signature);
}

gk_function gk_dispatcher_function(const gk_dispatcher *dispatcher) {
    return dispatcher->function;
}

gk_status gk_signature_argument(const gk_signature *signature, size_t index, const char *name,
                                gk_source **out, gk_error *err) {
    if (index >= signature->cif.nargs) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a signature of %u parameters has no index %zu",
                            signature->cif.nargs, index);
    }
    gk_source_spec spec = {.size = sizeof spec,
                           .type = &gk_source_type_scope,
                           .kind = GK_SOURCE_LOCAL,
                           .name = "arguments"};
    gk_source *scope = NULL;
    gk_status status = gk_source_create(signature->runtime, &spec, &scope, err);
    if (status == GK_OK) {
        int field = signature->parameters[index].field;
        status = gk_source_field(scope, name, index * sizeof(uint64_t),
                                 field == GK_NOT_A_FIELD ? GK_FIELD_POINTER : field, 0, out, err);
    }
    gk_source_release(scope);
    return status;
}

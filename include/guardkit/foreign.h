/* C functions whose signatures are known only at run time: predicates as guards, compiled code, and
 * a plain function pointer that checks and dispatches. The host need not include or link libffi.
 * Everything here is immutable, and any number of threads may use it at once. */
#ifndef GUARDKIT_FOREIGN_H
#define GUARDKIT_FOREIGN_H

#include <guardkit/cache.h>

GK_BEGIN_DECLS

/* Signatures */

typedef struct gk_signature gk_signature;

enum {
    GK_SIGNATURE_MAX_PARAMETERS = 127,
    GK_SIGNATURE_MAX_DEPTH = 64, /* Of structs in structs. */
    GK_SIGNATURE_MAX_LENGTH = 1 << 16,
};

/* Read text such as "f64(ptr, i32, {f32, f32})": the result, then the parameters.
 *
 * The types are void (as the result), bool, i8 to i64, u8 to u64, f32, f64, longdouble, the complex
 * c64 and c128, ptr, and a struct's members in braces. An array in a struct is that many members.
 * In a variadic call, "..." follows the fixed parameters, as in "i32(ptr, ..., f64)".
 * GK_ERR_FORMAT says where the text is wrong. */
GK_API GK_NODISCARD gk_status gk_signature_create(gk_runtime *runtime, const char *text,
                                                  gk_signature **out, gk_error *err);
GK_API gk_signature *gk_signature_retain(gk_signature *signature);
GK_API void gk_signature_release(gk_signature *signature);

GK_API size_t gk_signature_parameter_count(const gk_signature *signature);

/* Call `function`. Each of `args` points to an argument of the parameter's type, and `result` to
 * one of the result's; it is ignored for void. Host code: `function`. */
GK_API void gk_signature_call(const gk_signature *signature, gk_function function, void *result,
                              void *const *args);

/* Predicates */

/* A predicate, for gk_guard_predicate() or a builder, that calls `function`. That returns a bool or
 * an integer, and passes unless it is zero. Its parameters are the values of the check's sources,
 * and then the bound arguments; with any other number of these, the check fails with an error.
 *
 * An integer or a bool suits an integer parameter whose range holds it (any suits u64), a float or
 * an integer suits a real one that holds it exactly, and a pointer, an object, text or none suits
 * ptr. What no value can hold, such as a struct, is copied from a pointer. Any other value is a
 * miss. */
GK_API GK_NODISCARD gk_status gk_foreign_predicate_create(gk_signature *signature, const char *name,
                                                          gk_function function, gk_predicate **out,
                                                          gk_error *err);

/* The guards and checks that use it must have been released. */
GK_API void gk_foreign_predicate_destroy(gk_predicate *predicate);

/* Dispatchers */

typedef struct gk_dispatcher gk_dispatcher;

typedef struct gk_dispatcher_spec {
    size_t size;
    gk_cache *cache;         /* It must outlive the dispatcher. */
    gk_signature *signature; /* Of the entries' code and the fallback. Retained; not variadic. */
    /* Runs the calls that have no entry, or whose entry has no code: the host's interpreter. */
    gk_function fallback;
    void *context;
    /* Optional. Called on a miss, perhaps by several threads at once. It may compile for `scope`,
     * and give the entry for this call as a new reference, as gk_cache_add() does. If it leaves
     * `out` alone, the fallback runs. */
    gk_status (*miss)(void *context, gk_value scope, gk_cache_entry **out, gk_error *err);
    /* Optional. Told when a lookup or `miss` fails, before the fallback runs. */
    void (*report)(void *context, const gk_error *err);
} gk_dispatcher_spec;

/* The executable stub comes from libffi, not from the runtime's allocator. */
GK_API GK_NODISCARD gk_status gk_dispatcher_create(const gk_dispatcher_spec *spec,
                                                   gk_dispatcher **out, gk_error *err);

/* No call of its function may be running. */
GK_API void gk_dispatcher_destroy(gk_dispatcher *dispatcher);

/* A function of the signature. It looks its arguments up in the cache, and calls the entry's code
 * with them. It holds the entry meanwhile, so do not longjmp() or throw through it. */
GK_API gk_function gk_dispatcher_function(const gk_dispatcher *dispatcher);

/* The source for the argument at `index`, from zero, in the scope that a dispatcher of `signature`
 * gives. That of a struct, a complex number or a long double is a pointer to it. */
GK_API GK_NODISCARD gk_status gk_signature_argument(const gk_signature *signature, size_t index,
                                                    const char *name, gk_source **out,
                                                    gk_error *err);

GK_END_DECLS

#endif

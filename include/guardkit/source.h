/* A source says where a value comes from, as `config.size` does. It is a chain of *links*. The
 * first, the *root*, loads its value from the *scope*, which is the value that a check is given.
 * Each later link loads from the value of the one before it, its *base*.
 *
 * Sources are immutable and interned: equal sources are one pointer. */
#ifndef GUARDKIT_SOURCE_H
#define GUARDKIT_SOURCE_H

#include <guardkit/runtime.h>

GK_BEGIN_DECLS

typedef struct gk_source gk_source;
typedef struct gk_source_type gk_source_type;
typedef struct gk_recorder gk_recorder;

/* A source's *kind* is where its root lies in the traced program, as PyTorch classifies that. Other
 * hosts need only GK_SOURCE_LOCAL, which is the default, and perhaps GK_SOURCE_GLOBAL. These traits
 * group the kinds; "specialized" and "FSDP" are ways in which PyTorch traces a module. */
enum {
    GK_TRAIT_LOCAL = 1 << 0,
    GK_TRAIT_SPECIALIZED = 1 << 1,
    GK_TRAIT_FSDP = 1 << 2,
    GK_TRAIT_UNSPECIALIZED = 1 << 3,
    GK_TRAIT_BUILTIN = 1 << 4,
    GK_TRAIT_NO_SUBGUARDS = 1 << 5, /* Guards on the values inside it are not wanted. */
    /* Test this for "specialized" in a host that specializes FSDP modules too. */
    GK_TRAIT_MODULE = GK_TRAIT_SPECIALIZED | GK_TRAIT_FSDP,
};

/* Which of a frame's namespaces a kind of source belongs to. */
typedef enum gk_namespace {
    GK_NAMESPACE_NONE,
    GK_NAMESPACE_LOCAL,
    GK_NAMESPACE_GLOBAL,
} gk_namespace;

/* Name, text, namespace, traits. The numbers, from 0, are those of torch._guards.GuardSource. */
#define GK_SOURCE_KINDS(X)                                                                        \
    X(LOCAL, "local", LOCAL, GK_TRAIT_LOCAL)                                                      \
    X(GLOBAL, "global", GLOBAL, 0)                                                                \
    X(LOCAL_SPECIALIZED_MODULE, "local_specialized_module", LOCAL,                                \
      GK_TRAIT_LOCAL | GK_TRAIT_SPECIALIZED)                                                      \
    X(GLOBAL_SPECIALIZED_MODULE, "global_specialized_module", GLOBAL, GK_TRAIT_SPECIALIZED)       \
    X(CONSTANT, "constant", NONE, 0)                                                              \
    X(RANDOM_VALUE, "random_value", LOCAL, 0)                                                     \
    X(SHAPE_ENV, "shape_env", LOCAL, 0)                                                           \
    X(LOCAL_FSDP_MODULE, "local_fsdp_module", LOCAL, GK_TRAIT_LOCAL | GK_TRAIT_FSDP)              \
    X(GLOBAL_FSDP_MODULE, "global_fsdp_module", GLOBAL, GK_TRAIT_FSDP)                            \
    X(BACKWARD_STATE, "backward_state", LOCAL, 0)                                                 \
    X(EPHEMERAL, "ephemeral", LOCAL, 0)                                                           \
    X(SYNTHETIC_LOCAL, "synthetic_local", LOCAL, GK_TRAIT_NO_SUBGUARDS)                           \
    X(LOCAL_UNSPECIALIZED_MODULE, "local_unspecialized_module", LOCAL,                            \
      GK_TRAIT_LOCAL | GK_TRAIT_UNSPECIALIZED)                                                    \
    X(GLOBAL_UNSPECIALIZED_MODULE, "global_unspecialized_module", GLOBAL, GK_TRAIT_UNSPECIALIZED) \
    X(LOCAL_UNSPECIALIZED_BUILTIN_MODULE, "local_unspecialized_builtin_module", LOCAL,            \
      GK_TRAIT_LOCAL | GK_TRAIT_UNSPECIALIZED | GK_TRAIT_BUILTIN)                                 \
    X(GLOBAL_UNSPECIALIZED_BUILTIN_MODULE, "global_unspecialized_builtin_module", GLOBAL,         \
      GK_TRAIT_UNSPECIALIZED | GK_TRAIT_BUILTIN)                                                  \
    X(TEMP_LOCAL, "temp_local", LOCAL, 0)

typedef enum gk_source_kind {
#define GK_ROW(name, text, space, traits) GK_SOURCE_##name,
    GK_SOURCE_KINDS(GK_ROW)
#undef GK_ROW
} gk_source_kind;

/* Static text in lower case, or NULL if `kind` is none of the above. */
GK_API const char *gk_source_kind_text(gk_source_kind kind);

/* Whether `kind` has any of `traits`. */
GK_API bool gk_source_kind_is(gk_source_kind kind, uint32_t traits);

/* Give the namespace of `kind`. GK_SOURCE_CONSTANT has none, and is refused. */
GK_API GK_NODISCARD gk_status gk_source_kind_select(gk_source_kind kind, gk_namespace *out,
                                                    gk_error *err);

/* One link of a source, as its callbacks see it. */
typedef struct gk_step {
    const gk_source_type *type;
    void *host;
    gk_value operand;
    gk_runtime *runtime;
} gk_step;

/* How a host loads one sort of source. It must outlive the sources that use it. */
struct gk_source_type {
    size_t size;
    const char *name;
    /* Read the value out of `base`, which for a root is the scope given to the check. On GK_PASS,
     * `out` is a new reference. GK_MISS means that there is no such value. */
    gk_verdict (*load)(const gk_step *step, gk_value base, gk_value *out, gk_error *err);
    /* Optional: see witness.h. Load without running code that could change anything, and note in
     * `recorder` all that the result depends on. `out` is borrowed. False where it cannot. */
    bool (*prove)(const gk_step *step, gk_recorder *recorder, gk_value base, gk_value *out);
    /* Optional: see gk_source_emit(). Emit code that loads the value, after its base's code. */
    gk_status (*emit)(const gk_step *step, void *codegen, gk_error *err);
};

enum {
    /* Its value says which other parts of its base can be read, as the tag of a union or the length
     * of an array does. Those are loaded only after every check of the tag, and of what is chained
     * on it, has passed. checks.h has the whole order. */
    GK_SOURCE_IS_TAG = 1 << 0,
    /* Marks for the host's own use, as PyTorch has them. Chained sources inherit them. */
    GK_SOURCE_IS_DICT_KEY = 1 << 1,
    GK_SOURCE_IS_EPHEMERAL = 1 << 2,
};

/* The most bases that a source may have. */
enum { GK_SOURCE_MAX_DEPTH = 65535 };

typedef struct gk_source_spec {
    size_t size;
    const gk_source_type *type;
    gk_source *base;     /* NULL for a root. */
    gk_source_kind kind; /* Of a root. A chained source has its base's. */
    /* Of a root, its text. Of a chained source, a template whose first "{}" is the base's name;
     * one without it is the whole name. */
    const char *name;
    gk_value operand; /* The source retains an object and copies text. */
    uint32_t flags;
} gk_source_spec;

/* Built-in types. `scope` gives the value that the check was given, and `constant` the operand of
 * its spec. `field` reads C data through a pointer or an object, and misses on null or on any other
 * value; make one with gk_source_field(). */
GK_API extern const gk_source_type gk_source_type_scope;
GK_API extern const gk_source_type gk_source_type_constant;
GK_API extern const gk_source_type gk_source_type_field;

/* Name, width in bytes, kind of the value, and whether it is sign-extended. A float is widened.
 * A U64 gives a GK_VALUE_INT with the same bits, so read it from `as.bits`. Expressions, C
 * predicates and reports know that it is unsigned. */
#define GK_FIELD_TYPES(X)   \
    X(BOOL, 1, BOOL, false) \
    X(I8, 1, INT, true)     \
    X(U8, 1, INT, false)    \
    X(I16, 2, INT, true)    \
    X(U16, 2, INT, false)   \
    X(I32, 4, INT, true)    \
    X(U32, 4, INT, false)   \
    X(I64, 8, INT, true)    \
    X(U64, 8, INT, false)   \
    X(F32, 4, FLOAT, false) \
    X(F64, 8, FLOAT, false) \
    X(POINTER, 8, POINTER, false)

typedef enum gk_field_type {
#define GK_ROW(name, width, kind, is_signed) GK_FIELD_##name,
    GK_FIELD_TYPES(GK_ROW)
#undef GK_ROW
} gk_field_type;

/* Specs that agree in every member give the same source. GK_ERR_LIMIT past GK_SOURCE_MAX_DEPTH. */
GK_API GK_NODISCARD gk_status gk_source_create(gk_runtime *runtime, const gk_source_spec *spec,
                                               gk_source **out, gk_error *err);

/* Plain C data at `offset` from the pointer that `base` gives. `name` is a template, as in
 * gk_source_spec. A base that is a field must be a GK_FIELD_POINTER. */
GK_API GK_NODISCARD gk_status gk_source_field(gk_source *base, const char *name, size_t offset,
                                              gk_field_type type, uint32_t flags, gk_source **out,
                                              gk_error *err);

GK_API gk_source *gk_source_retain(gk_source *source);
GK_API void gk_source_release(gk_source *source);

/* Borrowed; NULL for a root. */
GK_API gk_source *gk_source_base(const gk_source *source);
/* Borrowed; a root is its own. */
GK_API gk_source *gk_source_root(gk_source *source);
/* The number of its bases. */
GK_API size_t gk_source_depth(const gk_source *source);
/* Whether `source` is `base`, or is chained on it at any depth. */
GK_API bool gk_source_derives_from(const gk_source *source, const gk_source *base);
GK_API gk_runtime *gk_source_runtime(const gk_source *source);
GK_API gk_source_kind gk_source_get_kind(const gk_source *source);
/* A hash of its type's name and the members of its spec, bases included. */
GK_API uint64_t gk_source_hash(const gk_source *source);
GK_API const gk_step *gk_source_step(const gk_source *source);
GK_API uint32_t gk_source_flags(const gk_source *source);

/* Write the name as snprintf() would, and return its full length. The length alone, with a
 * capacity of zero, takes constant time. */
GK_API size_t gk_source_name(const gk_source *source, char *buffer, size_t capacity);

/* Call the emit hook of each link, root first. GK_ERR_UNSUPPORTED, before any call, if a link has
 * none, as the built-in types do not.
 *
 * Host code: the hooks. */
GK_API GK_NODISCARD gk_status gk_source_emit(const gk_source *source, void *codegen, gk_error *err);

/* Give a new reference to what should stand for `source`, which may be `source`. */
typedef gk_status (*gk_source_transform_fn)(void *context, gk_source *source, gk_source **out,
                                            gk_error *err);

/* Rebuild `source` from the root up: each link is put on its transformed base, then transformed.
 *
 * Host code: `transform`. */
GK_API GK_NODISCARD gk_status gk_source_clone(const gk_source *source,
                                              gk_source_transform_fn transform, void *context,
                                              gk_source **out, gk_error *err);

/* A lookup gives the values of sources in one scope, and loads each only once. It retains the
 * scope, and every source and value that it has found. */
typedef struct gk_lookup gk_lookup;

GK_API GK_NODISCARD gk_status gk_lookup_create(gk_runtime *runtime, gk_value scope, gk_lookup **out,
                                               gk_error *err);
GK_API void gk_lookup_destroy(gk_lookup *lookup);

/* On GK_PASS, `out` is borrowed from `lookup`. Misses and failures are not remembered.
 *
 * Host code: the loads of the links that have no value yet, bases first. */
GK_API gk_verdict gk_lookup_value(gk_lookup *lookup, gk_source *source, gk_value *out,
                                  gk_error *err);

GK_END_DECLS

#endif

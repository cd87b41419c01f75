/* Sources say where a value comes from. They are immutable and interned: equal sources are one
 * pointer, and the sources of a function form a trie. */
#ifndef GUARDKIT_SOURCE_H
#define GUARDKIT_SOURCE_H

#include <guardkit/runtime.h>

GK_BEGIN_DECLS

typedef struct gk_source gk_source;
typedef struct gk_source_type gk_source_type;
typedef struct gk_recorder gk_recorder;

/* The numbers are those of torch._guards.GuardSource. */
typedef enum gk_source_kind {
    GK_SOURCE_LOCAL = 0,
    GK_SOURCE_GLOBAL = 1,
} gk_source_kind;

/* One link of a source, as its callbacks see it. */
typedef struct gk_step {
    const gk_source_type *type;
    void *host;
    gk_value operand;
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
};

enum {
    /* Its value says what its base is, as the tag of a union does. A load may rely on the checks
     * of its bases, and of their tags, and on no others. */
    GK_SOURCE_IS_TAG = 1 << 0,
};

typedef struct gk_source_spec {
    size_t size;
    const gk_source_type *type;
    gk_source *base;     /* NULL for a root. */
    gk_source_kind kind; /* Of a root. A chained source has its base's. */
    /* Of a root, its text. Of a chained source, a template whose first "{}" is the base's name. */
    const char *name;
    gk_value operand;
    uint32_t flags;
} gk_source_spec;

/* Built-in types. The scope is the value given to the check, and a constant is its own operand.
 * A field is read from a pointer, and misses where that is null: see gk_source_field(). */
GK_API extern const gk_source_type gk_source_type_scope;
GK_API extern const gk_source_type gk_source_type_constant;
GK_API extern const gk_source_type gk_source_type_field;

/* Name, width in bytes, kind of the value, and whether it is sign-extended. A float is widened. */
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

GK_API GK_NODISCARD gk_status gk_source_create(gk_runtime *runtime, const gk_source_spec *spec,
                                               gk_source **out, gk_error *err);

/* Plain C data at `offset` from the pointer that `base` gives. `name` is a template. */
GK_API GK_NODISCARD gk_status gk_source_field(gk_source *base, const char *name, size_t offset,
                                              gk_field_type type, uint32_t flags, gk_source **out,
                                              gk_error *err);

GK_API gk_source *gk_source_retain(gk_source *source);
GK_API void gk_source_release(gk_source *source);

/* Borrowed; NULL for a root. */
GK_API gk_source *gk_source_base(const gk_source *source);
GK_API const gk_step *gk_source_step(const gk_source *source);
GK_API uint32_t gk_source_flags(const gk_source *source);

/* Write the name as snprintf() would, and return its full length. */
GK_API size_t gk_source_name(const gk_source *source, char *buffer, size_t capacity);

GK_END_DECLS

#endif

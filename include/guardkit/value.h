/* The values that guards look at. */
#ifndef GUARDKIT_VALUE_H
#define GUARDKIT_VALUE_H

#include <guardkit/error.h>

GK_BEGIN_DECLS

typedef enum gk_value_kind {
    GK_VALUE_NONE,
    GK_VALUE_BOOL,
    GK_VALUE_INT,
    GK_VALUE_FLOAT,
    GK_VALUE_POINTER, /* A plain address, which keeps nothing alive. */
    GK_VALUE_OBJECT,  /* A counted reference: see the runtime's retain and release. */
    /* A C string. The library copies text that it is given for a source or a guard. Text that a
     * load returns stays the host's, and must outlive the check, lookup or report that asked for
     * it. */
    GK_VALUE_TEXT,
} gk_value_kind;

/* Values are compared byte by byte, so make values with the functions below. */
typedef struct gk_value {
    uint32_t kind; /* A gk_value_kind. */
    uint32_t tag;  /* The host's own, such as a type code. Zero unless the host sets it. */
    union {
        uint64_t bits;
        int64_t integer; /* Also 0 or 1 for a bool. */
        double real;
        void *pointer; /* Also an object. */
        const char *text;
    } as;
} gk_value;

static inline gk_value gk_value_from_bits(gk_value_kind kind, uint64_t bits) {
    gk_value value = {(uint32_t)kind, 0, {bits}};
    return value;
}

static inline gk_value gk_value_none(void) {
    return gk_value_from_bits(GK_VALUE_NONE, 0);
}

static inline gk_value gk_value_bool(bool truth) {
    return gk_value_from_bits(GK_VALUE_BOOL, truth ? 1 : 0);
}

static inline gk_value gk_value_int(int64_t integer) {
    return gk_value_from_bits(GK_VALUE_INT, (uint64_t)integer);
}

static inline gk_value gk_value_float(double real) {
    gk_value value = gk_value_from_bits(GK_VALUE_FLOAT, 0);
    value.as.real = real;
    return value;
}

static inline gk_value gk_value_pointer(const void *pointer) {
    return gk_value_from_bits(GK_VALUE_POINTER, (uintptr_t)pointer);
}

static inline gk_value gk_value_object(void *object) {
    return gk_value_from_bits(GK_VALUE_OBJECT, (uintptr_t)object);
}

static inline gk_value gk_value_text(const char *text) {
    return gk_value_from_bits(GK_VALUE_TEXT, (uintptr_t)text);
}

/* The same kind, tag and bits. So 0.0 is not -0.0, and a NaN is itself. */
static inline bool gk_value_identical(gk_value a, gk_value b) {
    return a.as.bits == b.as.bits && a.kind == b.kind && a.tag == b.tag;
}

GK_END_DECLS

#endif

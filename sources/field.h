/* Fields of plain C data. The plan reads them without a call. */
#ifndef GK_SOURCES_FIELD_H
#define GK_SOURCES_FIELD_H

#include <guardkit/source.h>

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a field is the low bytes of its value");

/* A field's operand is its offset, tagged with its type. */
static inline size_t gk_field_offset(const gk_step *step) {
    return (size_t)step->operand.as.integer;
}

static inline gk_field_type gk_field_get_type(const gk_step *step) {
    return (gk_field_type)step->operand.tag;
}

static inline bool gk_source_is_field_of(const gk_source *source, gk_field_type type) {
    const gk_step *step = gk_source_step(source);
    return step->type == &gk_source_type_field && gk_field_get_type(step) == type;
}

/* Such as "U8". */
const char *gk_field_type_name(gk_field_type type);

/* The kind of the values of `source` if it is a field, and otherwise GK_VALUE_NONE. */
gk_value_kind gk_field_kind(const gk_source *source);

/* Whether a field of `type` can give a value that is identical to `value`. If so, `*bytes` are
 * bytes that give it. */
bool gk_field_encode(gk_field_type type, gk_value value, uint64_t *bytes);

/* Any other base makes a field miss. */
static inline bool gk_field_has_base(gk_value base) {
    return (base.kind == GK_VALUE_POINTER || base.kind == GK_VALUE_OBJECT) && base.as.pointer;
}

size_t gk_field_width(gk_field_type type);

static inline gk_value gk_field_widen(const void *address, size_t width, gk_value_kind kind,
                                      bool is_signed) {
    if (kind == GK_VALUE_FLOAT && width == sizeof(float)) {
        float narrow = 0;
        memcpy(&narrow, address, sizeof narrow);
        return gk_value_float(narrow);
    }
    uint64_t bits = 0;
    uint64_t sign = is_signed ? UINT64_C(1) << (8 * width - 1) : 0;
    memcpy(&bits, address, width);
    return gk_value_from_bits(kind, kind == GK_VALUE_BOOL ? bits != 0 : (bits ^ sign) - sign);
}

/* `address` need not be aligned. Each case has a constant width, and so is a single load. */
static inline gk_value gk_field_read(const void *address, gk_field_type type) {
    switch (type) {
#define GK_ROW(name, width, kind, is_signed) \
    case GK_FIELD_##name:                    \
        return gk_field_widen(address, width, GK_VALUE_##kind, is_signed);
        GK_FIELD_TYPES(GK_ROW)
#undef GK_ROW
    }
    return gk_value_none();
}

#endif

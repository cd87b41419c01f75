/* Fields of plain C data. The plan reads them without a call. */
#ifndef GK_SOURCES_FIELD_H
#define GK_SOURCES_FIELD_H

#include <guardkit/source.h>

/* A field's operand is its offset, tagged with its type. */
static inline size_t gk_field_offset(const gk_step *step) {
    return (size_t)step->operand.as.integer;
}

static inline gk_field_type gk_field_get_type(const gk_step *step) {
    return (gk_field_type)step->operand.tag;
}

/* Any other base makes a field miss. */
static inline bool gk_field_has_base(gk_value base) {
    return (base.kind == GK_VALUE_POINTER || base.kind == GK_VALUE_OBJECT) && base.as.pointer;
}

size_t gk_field_width(gk_field_type type);

/* `address` need not be aligned. */
gk_value gk_field_read(const void *address, gk_field_type type);

#endif

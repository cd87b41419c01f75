/* The layout of a source. */
#ifndef GK_SOURCES_SOURCE_H
#define GK_SOURCES_SOURCE_H

#include <guardkit/source.h>

/* Interned by its bytes, so it has no padding, and its text is interned too. */
struct gk_source {
    gk_step step;
    gk_source *base;
    const char *name; /* A root's text, or a template. */
    uint64_t hash;
    uint32_t name_length; /* Of the whole name. */
    uint16_t depth;
    uint8_t kind;
    uint8_t own_flags : 4;
    uint8_t inherited_flags : 4;
};

#endif

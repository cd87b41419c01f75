/* The layout of a source. */
#ifndef GK_SOURCES_SOURCE_H
#define GK_SOURCES_SOURCE_H

#include <guardkit/source.h>

/* Sources are interned by comparing their bytes. So this has no padding, and `name` and any text
 * in the operand are interned themselves. */
struct gk_source {
    gk_step step;
    gk_source *base;
    const char *name; /* A root's text, or a template. */
    uint64_t hash;
    uint32_t name_length; /* Of the whole name. */
    uint16_t depth;
    uint8_t kind;
    uint8_t own_flags : 4;
    uint8_t inherited_flags : 3;
    uint8_t is_in_tag : 1; /* It is a tag, or is chained on one. */
};

/* The outermost source whose other loads rely on the checks of `source`: the base of the first tag
 * on its chain, or `source` itself if there is no tag. NULL stands for the base of the roots. */
static inline const gk_source *gk_source_protected_base(const gk_source *source) {
    while (source && source->is_in_tag) {
        source = source->base;
    }
    return source;
}

/* Run the load of `source` on the value of its base. A failure always comes with a message. */
gk_verdict gk_source_load(const gk_source *source, gk_value base, gk_value *out, gk_error *err);

#endif

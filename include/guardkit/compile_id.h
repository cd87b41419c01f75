/* Names for compilations, as PyTorch's logs print them. They are plain values. */
#ifndef GUARDKIT_COMPILE_ID_H
#define GUARDKIT_COMPILE_ID_H

#include <guardkit/error.h>

GK_BEGIN_DECLS

enum {
    GK_ID_ABSENT = -1,
    GK_ID_TEXT_SIZE = 80, /* Holds the text of any compile id or trace id. */
};

/* "3/1" is the second compilation of frame 3, "!7" is compiled autograd's graph 7, and "!7/3/1" is
 * both. With every member absent, it is no id at all. */
typedef struct gk_compile_id {
    int64_t autograd_id;
    int64_t frame_id;
    int64_t frame_compile_id;
} gk_compile_id;

/* One attempt at a compilation: "3/1" at first, then "3/1_1". */
typedef struct gk_trace_id {
    gk_compile_id compile_id;
    uint32_t attempt;
} gk_trace_id;

static inline gk_compile_id gk_compile_id_none(void) {
    gk_compile_id id = {GK_ID_ABSENT, GK_ID_ABSENT, GK_ID_ABSENT};
    return id;
}

static inline bool gk_compile_id_equal(gk_compile_id a, gk_compile_id b) {
    return a.autograd_id == b.autograd_id && a.frame_id == b.frame_id &&
           a.frame_compile_id == b.frame_compile_id;
}

static inline bool gk_compile_id_is_none(gk_compile_id id) {
    return gk_compile_id_equal(id, gk_compile_id_none());
}

/* Each part is GK_ID_ABSENT or not negative. Either both of the frame's are set, or neither is and
 * `autograd_id` is. */
GK_API GK_NODISCARD gk_status gk_compile_id_make(int64_t autograd_id, int64_t frame_id,
                                                 int64_t frame_compile_id, gk_compile_id *out,
                                                 gk_error *err);

/* Read one of the three forms, in ASCII digits with nothing around them. NULL gives none.
 * GK_ERR_FORMAT for any other text, and GK_ERR_OVERFLOW for a part above INT64_MAX. */
GK_API GK_NODISCARD gk_status gk_compile_id_parse(const char *text, gk_compile_id *out,
                                                  gk_error *err);

/* Write the text as snprintf() would, and return its full length. That of none is empty. */
GK_API size_t gk_compile_id_format(gk_compile_id id, char *buffer, size_t capacity);
GK_API size_t gk_trace_id_format(gk_trace_id id, char *buffer, size_t capacity);

GK_END_DECLS

#endif

/* Where something happened. A traceback is an immutable frame linked to its caller's, and is
 * interned: equal tracebacks are one pointer. NULL is the empty traceback, and is valid wherever
 * one is taken. */
#ifndef GUARDKIT_TRACEBACK_H
#define GUARDKIT_TRACEBACK_H

#include <guardkit/runtime.h>

GK_BEGIN_DECLS

typedef struct gk_frame {
    size_t size;
    const char *file;     /* NULL is taken as empty. */
    const char *function; /* NULL is taken as empty. */
    uint32_t line;
    /* From zero, with the end excluded. Both are zero where the columns are unknown. */
    uint32_t column_begin;
    uint32_t column_end;
} gk_frame;

static inline gk_frame gk_frame_at(const char *file, uint32_t line, const char *function) {
    gk_frame frame = {sizeof(gk_frame), file, function, line, 0, 0};
    return frame;
}

/* The frames of `parent`, and then `frame`, whose text is copied. */
GK_API GK_NODISCARD gk_status gk_traceback_push(gk_runtime *runtime, gk_traceback *parent,
                                                const gk_frame *frame, gk_traceback **out,
                                                gk_error *err);
GK_API gk_traceback *gk_traceback_retain(gk_traceback *traceback);
GK_API void gk_traceback_release(gk_traceback *traceback);

/* The number of frames. */
GK_API size_t gk_traceback_depth(const gk_traceback *traceback);

/* Borrowed: the innermost frame, or NULL if there is none, and all the frames outside it. */
GK_API const gk_frame *gk_traceback_frame(const gk_traceback *traceback);
GK_API gk_traceback *gk_traceback_parent(const gk_traceback *traceback);

/* Write the innermost `limit` frames (SIZE_MAX for all) as snprintf() would, and return the full
 * length. The outermost comes first, and each is a line such as "  script.lua:5 in area\n".
 * Control characters in names are written as '?'. */
GK_API size_t gk_traceback_format(const gk_traceback *traceback, size_t limit, char *buffer,
                                  size_t capacity);

/* The return addresses of a thread's C stack: immutable, and cheap until it is symbolized. NULL,
 * which a guard has unless its context captured one, is the empty stack. */
typedef struct gk_native_stack gk_native_stack;

/* Frames further out than this are left off. */
enum { GK_NATIVE_STACK_MAX_DEPTH = 128 };

/* The stack of the calling function, less its `skip` innermost frames. */
GK_API GK_NODISCARD gk_status gk_native_stack_capture(gk_runtime *runtime, size_t skip,
                                                      gk_native_stack **out, gk_error *err);
GK_API gk_native_stack *gk_native_stack_retain(gk_native_stack *stack);
GK_API void gk_native_stack_release(gk_native_stack *stack);

/* Borrowed, innermost first. */
GK_API void *const *gk_native_stack_addresses(const gk_native_stack *stack, size_t *count);

/* Look up files, lines and functions. Code without debug information gets its binary's path, line
 * zero, and the nearest exported name. The first call in a process reads the debug information,
 * which is slow, and keeps it in memory that is not the runtime's. */
GK_API GK_NODISCARD gk_status gk_native_stack_symbolize(const gk_native_stack *stack,
                                                        gk_traceback **out, gk_error *err);

GK_END_DECLS

#endif

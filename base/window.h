/* Text that is written out of order into a buffer that may be too small, with the result that
 * snprintf() would leave. Names and tracebacks need it: their chains are linked from the last
 * part to the first. */
#ifndef GK_BASE_WINDOW_H
#define GK_BASE_WINDOW_H

#include <string.h>

typedef struct gk_window {
    char *buffer;
    size_t length; /* Of the part of the text that fits. */
} gk_window;

/* Terminate `buffer` for a text of `length` characters. */
static inline gk_window gk_window_open(char *buffer, size_t capacity, size_t length) {
    gk_window window = {buffer, 0};
    if (capacity > 0) {
        window.length = length < capacity ? length : capacity - 1;
        buffer[window.length] = '\0';
    }
    return window;
}

static inline void gk_window_put(gk_window window, size_t offset, const char *text, size_t length) {
    if (offset < window.length) {
        size_t room = window.length - offset;
        memcpy(window.buffer + offset, text, length < room ? length : room);
    }
}

#endif

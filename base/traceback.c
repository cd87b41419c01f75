#include <guardkit/traceback.h>

#include "base/intern.h"
#include "base/window.h"

#include <stdio.h>
#include <xxhash.h>

/* Interned by its bytes, so padding is zero and the frame's text is interned too. */
struct gk_traceback {
    gk_runtime *runtime;
    gk_traceback *parent;
    size_t depth;
    gk_frame frame;
};

gk_status gk_traceback_push(gk_runtime *runtime, gk_traceback *parent, const gk_frame *frame,
                            gk_traceback **out, gk_error *err) {
    if (!frame) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the frame is NULL");
    }
    if (parent && parent->runtime != runtime) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the traceback belongs to another runtime");
    }
    gk_frame given;
    gk_status status = gk_read_sized(&given, sizeof given, frame, "gk_frame", err);
    if (status != GK_OK) {
        return status;
    }
    gk_traceback key;
    memset(&key, 0, sizeof key);
    key.runtime = runtime;
    key.parent = parent;
    key.depth = gk_traceback_depth(parent) + 1;
    key.frame.size = sizeof key.frame;
    key.frame.file = gk_text_intern(runtime, given.file ? given.file : "", err);
    key.frame.function = gk_text_intern(runtime, given.function ? given.function : "", err);
    key.frame.line = given.line;
    key.frame.column_begin = given.column_begin;
    key.frame.column_end = given.column_end;

    gk_traceback *traceback = NULL;
    bool is_new = false;
    if (key.frame.file && key.frame.function) {
        traceback = gk_intern(runtime, GK_POOL_FRAMES, &key, sizeof key,
                              XXH3_64bits(&key, sizeof key), &is_new, err);
    }
    if (traceback && is_new) {
        gk_traceback_retain(parent);
    } else {
        gk_text_release(runtime, key.frame.file);
        gk_text_release(runtime, key.frame.function);
    }
    if (!traceback) {
        return GK_ERR_NO_MEMORY;
    }
    *out = traceback;
    return GK_OK;
}

gk_traceback *gk_traceback_retain(gk_traceback *traceback) {
    if (traceback) {
        gk_interned_retain(traceback);
    }
    return traceback;
}

void gk_traceback_release(gk_traceback *traceback) {
    while (traceback && gk_interned_release(traceback->runtime, GK_POOL_FRAMES, traceback)) {
        gk_traceback *parent = traceback->parent;
        gk_text_release(traceback->runtime, traceback->frame.file);
        gk_text_release(traceback->runtime, traceback->frame.function);
        gk_interned_free(traceback->runtime, traceback);
        traceback = parent;
    }
}

size_t gk_traceback_depth(const gk_traceback *traceback) {
    return traceback ? traceback->depth : 0;
}

const gk_frame *gk_traceback_frame(const gk_traceback *traceback) {
    return traceback ? &traceback->frame : NULL;
}

gk_traceback *gk_traceback_parent(const gk_traceback *traceback) {
    return traceback ? traceback->parent : NULL;
}

/* Returns the length of the frame's line. */
static size_t put_frame(gk_window window, size_t start, const gk_frame *frame) {
    char line[sizeof ":4294967295 in "];
    (void)snprintf(line, sizeof line, ":%u%s", frame->line, *frame->function ? " in " : "");
    const char *parts[] = {"  ", frame->file, line, frame->function};
    size_t offset = start;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        for (const char *c = parts[i]; *c; c++) {
            bool is_control = (unsigned char)*c < ' ' || *c == '\x7f';
            gk_window_put(window, offset++, is_control ? "?" : c, 1);
        }
    }
    gk_window_put(window, offset++, "\n", 1);
    return offset - start;
}

static size_t frame_length(const gk_frame *frame) {
    return put_frame(gk_window_open(NULL, 0, 0), 0, frame);
}

size_t gk_traceback_format(const gk_traceback *traceback, size_t limit, char *buffer,
                           size_t capacity) {
    size_t length = 0;
    for (const gk_traceback *at = traceback; at && limit > 0; at = at->parent, limit--) {
        length += frame_length(&at->frame);
    }
    gk_window window = gk_window_open(buffer, capacity, length);
    size_t offset = length;
    for (const gk_traceback *at = traceback; at && offset > 0; at = at->parent) {
        offset -= frame_length(&at->frame);
        put_frame(window, offset, &at->frame);
    }
    return length;
}

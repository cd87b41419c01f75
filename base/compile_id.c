#include <guardkit/compile_id.h>

#include <inttypes.h>
#include <stdio.h>

gk_status gk_compile_id_make(int64_t autograd_id, int64_t frame_id, int64_t frame_compile_id,
                             gk_compile_id *out, gk_error *err) {
    const char *fault = NULL;
    if (autograd_id < GK_ID_ABSENT || frame_id < GK_ID_ABSENT || frame_compile_id < GK_ID_ABSENT) {
        fault = "has a negative part";
    } else if ((frame_id == GK_ID_ABSENT) != (frame_compile_id == GK_ID_ABSENT)) {
        fault = "needs both its frame and that frame's compile count, or neither";
    } else if (frame_id == GK_ID_ABSENT && autograd_id == GK_ID_ABSENT) {
        fault = "needs a frame or an autograd id";
    }
    if (fault) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a compile id %s", fault);
    }
    *out = (gk_compile_id){autograd_id, frame_id, frame_compile_id};
    return GK_OK;
}

/* Reads `prefix`, unless it is zero, and then a number. */
static gk_status read_part(const char **cursor, char prefix, int64_t *part) {
    if (prefix && *(*cursor)++ != prefix) {
        return GK_ERR_FORMAT;
    }
    const char *start = *cursor;
    for (*part = 0; **cursor >= '0' && **cursor <= '9'; ++*cursor) {
        if (__builtin_mul_overflow(*part, 10, part) ||
            __builtin_add_overflow(*part, **cursor - '0', part)) {
            return GK_ERR_OVERFLOW;
        }
    }
    return *cursor == start ? GK_ERR_FORMAT : GK_OK;
}

static gk_status read_id(const char *cursor, gk_compile_id *id) {
    bool has_autograd = *cursor == '!';
    gk_status status = has_autograd ? read_part(&cursor, '!', &id->autograd_id) : GK_OK;
    if (status != GK_OK || (has_autograd && !*cursor)) {
        return status;
    }
    status = read_part(&cursor, has_autograd ? '/' : '\0', &id->frame_id);
    if (status == GK_OK) {
        status = read_part(&cursor, '/', &id->frame_compile_id);
    }
    return status == GK_OK && *cursor ? GK_ERR_FORMAT : status;
}

gk_status gk_compile_id_parse(const char *text, gk_compile_id *out, gk_error *err) {
    gk_compile_id id = gk_compile_id_none();
    gk_status status = text ? read_id(text, &id) : GK_OK;
    if (status != GK_OK) {
        return gk_error_set(err, status, "'%.100s' is not a compile id: %s", text,
                            status == GK_ERR_OVERFLOW
                                ? "a part is too large"
                                : "expected a form such as 3/1, !7 or !7/3/1");
    }
    *out = id;
    return GK_OK;
}

size_t gk_compile_id_format(gk_compile_id id, char *buffer, size_t capacity) {
    return gk_trace_id_format((gk_trace_id){id, 0}, buffer, capacity);
}

size_t gk_trace_id_format(gk_trace_id id, char *buffer, size_t capacity) {
    char autograd[GK_ID_TEXT_SIZE] = "";
    char frame[GK_ID_TEXT_SIZE] = "";
    char attempt[GK_ID_TEXT_SIZE] = "";
    if (id.compile_id.autograd_id != GK_ID_ABSENT) {
        (void)snprintf(autograd, sizeof autograd, "!%" PRId64, id.compile_id.autograd_id);
    }
    if (id.compile_id.frame_id != GK_ID_ABSENT) {
        (void)snprintf(frame, sizeof frame, "%s%" PRId64 "/%" PRId64, *autograd ? "/" : "",
                       id.compile_id.frame_id, id.compile_id.frame_compile_id);
    }
    if (id.attempt > 0 && !gk_compile_id_is_none(id.compile_id)) {
        (void)snprintf(attempt, sizeof attempt, "_%" PRIu32, id.attempt);
    }
    return (size_t)snprintf(buffer, capacity, "%s%s%s", autograd, frame, attempt);
}

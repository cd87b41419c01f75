#include <guardkit/traceback.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *gk_status_text(gk_status status) {
    static const char *const texts[] = {
#define GK_ROW(name, text) text,
        GK_STATUSES(GK_ROW)
#undef GK_ROW
    };
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

gk_status gk_error_set(gk_error *err, gk_status status, const char *format, ...) {
    if (!err) {
        return status;
    }
    char message[GK_ERROR_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    gk_error_clear(err);
    err->status = status;
    memcpy(err->message, message, strlen(message) + 1);
    return status;
}

void gk_error_clear(gk_error *err) {
    if (err) {
        err->status = GK_OK;
        err->origin = GK_ORIGIN_UNSET;
        gk_traceback_release(err->user_stack);
        err->user_stack = NULL;
        err->message[0] = '\0';
    }
}

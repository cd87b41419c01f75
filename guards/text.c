#include "guards/text.h"

#include "base/runtime.h"

#include <stdarg.h>
#include <stdio.h>

/* Room for `length` more characters and a terminator, which the caller writes; or NULL. */
static char *extend(gk_text *text, size_t length) {
    text->failed = text->failed || gk_reserve(text->runtime, &text->characters, &text->capacity,
                                              text->length + length + 1, 1, NULL) != GK_OK;
    if (text->failed) {
        return NULL;
    }
    text->length += length;
    return text->characters + text->length - length;
}

void gk_text_printf(gk_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    text->failed = text->failed || length < 0;
    char *room = extend(text, (size_t)length);
    if (room) {
        va_start(args, format);
        (void)vsnprintf(room, (size_t)length + 1, format, args);
        va_end(args);
    }
}

void gk_text_quote(gk_text *text, const char *raw) {
    int quote = strchr(raw, '\'') && !strchr(raw, '"') ? '"' : '\'';
    gk_text_printf(text, "%c", quote);
    for (const unsigned char *at = (const unsigned char *)raw; *at; at++) {
        if (*at < ' ' || *at == '\x7f') {
            gk_text_printf(text, "\\x%02x", *at);
        } else {
            gk_text_printf(text, *at == quote || *at == '\\' ? "\\%c" : "%c", *at);
        }
    }
    gk_text_printf(text, "%c", quote);
}

void gk_text_source(gk_text *text, const gk_source *source) {
    size_t length = gk_source_name(source, NULL, 0);
    char *room = extend(text, length);
    if (room) {
        gk_source_name(source, room, length + 1);
    }
}

void gk_text_quote_source(gk_text *text, const gk_source *source) {
    gk_text name = {.runtime = text->runtime};
    gk_text_source(&name, source);
    if (name.failed) {
        text->failed = true;
    } else {
        gk_text_quote(text, name.characters);
    }
    gk_free(name.runtime, name.characters);
}

gk_status gk_text_finish(gk_text *text, char **out, gk_error *err) {
    char *end = extend(text, 0);
    if (!end) {
        gk_free(text->runtime, text->characters);
        gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for text");
        return GK_ERR_NO_MEMORY;
    }
    *end = '\0';
    *out = text->characters;
    return GK_OK;
}

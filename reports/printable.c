#include "reports/printable.h"

#include <string.h>

static bool is_continuation(unsigned char byte) {
    return (byte & 0xC0) == 0x80;
}

/* The length of the character at `at`, or zero if it is malformed. */
static size_t decode(const unsigned char *at, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *at < 0x80 ? 1 : *at < 0xC0 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    *code = length == 1 ? *at : *at & (0xFFU >> length);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(at[i])) {
            return 0;
        }
        *code = *code << 6 | (at[i] & 0x3FU);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

/* Controls, line separators, and the marks that reorder text. */
static bool steers_the_display(uint32_t code) {
    return code < ' ' || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static void escape(gk_text *text, const unsigned char *at, const unsigned char *end) {
    while (at < end) {
        const unsigned char *start = at;
        uint32_t code = 0;
        size_t length = 0;
        while (at < end && (length = decode(at, &code)) && !steers_the_display(code)) {
            at += length;
        }
        gk_text_printf(text, "%.*s", (int)(at - start), start);
        if (at < end) {
            code = length ? code : *at;
            gk_text_printf(text, code > 0xFF ? "\\u%04x" : "\\x%02x", code);
            at += length ? length : 1;
        }
    }
}

void gk_text_printable(gk_text *text, const char *raw, size_t limit) {
    const unsigned char *start = (const unsigned char *)raw;
    const unsigned char *end = start + strlen(raw);
    if ((size_t)(end - start) > limit) {
        escape(text, start, start + limit / 4 * 3);
        gk_text_printf(text, "...");
        start = end - limit / 4;
        while (is_continuation(*start)) {
            start++;
        }
    }
    escape(text, start, end);
}

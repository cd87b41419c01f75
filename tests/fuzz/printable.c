/* Any bytes, as a value or as a line of source, become one line of UTF-8 without controls. The C
 * library's decoder is the judge. */
#include "reports/printable.h"
#include "reports/miss.h"

#include <assert.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool give_line(void *raw, const gk_frame *frame, char *buffer, size_t capacity) {
    (void)frame;
    return snprintf(buffer, capacity, "%s", (const char *)raw) >= 0;
}

static void finish_and_judge(gk_text *text) {
    char *shown = NULL;
    assert(gk_text_finish(text, &shown, NULL) == GK_OK);
    for (const char *at = shown, *end = at + strlen(at); at < end;) {
        wchar_t code = 0;
        int length = mbtowc(&code, at, (size_t)(end - at));
        assert(length > 0 && code <= 0x10FFFF && !iswcntrl((wint_t)code));
        at += length;
    }
    gk_runtime_free(text->runtime, shown);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static gk_runtime *runtime;
    if (!runtime) {
        assert(setlocale(LC_CTYPE, "C.UTF-8"));
        assert(gk_runtime_create(NULL, &runtime, NULL) == GK_OK);
    }
    if (size == 0) {
        return 0;
    }
    char *raw = strndup((const char *)data + 1, size - 1);
    assert(raw);
    gk_text value = {.runtime = runtime};
    gk_text_printable(&value, raw, data[0]);
    finish_and_judge(&value);

    gk_report_host host = {.size = sizeof host, .context = raw, .read_line = give_line};
    gk_frame frame = gk_frame_at("", 1, "");
    gk_text line = {.runtime = runtime};
    gk_text_line(&line, &host, &frame);
    finish_and_judge(&line);
    free(raw);
    return 0;
}

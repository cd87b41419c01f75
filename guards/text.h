/* Text that grows. A failure to allocate is remembered, so a writer tests for it once, at the end.
 */
#ifndef GK_GUARDS_TEXT_H
#define GK_GUARDS_TEXT_H

#include <guardkit/source.h>

/* Start with only `runtime` set. */
typedef struct gk_text {
    gk_runtime *runtime;
    char *characters;
    size_t length;
    size_t capacity;
    bool failed;
} gk_text;

void gk_text_printf(gk_text *text, const char *format, ...) GK_PRINTF(2);

/* In single quotes, with control characters and backslashes escaped. As in Python, text that has
 * single quotes and no double ones goes in double quotes. */
void gk_text_quote(gk_text *text, const char *raw);

/* The name of `source`, as it is or quoted. */
void gk_text_source(gk_text *text, const gk_source *source);
void gk_text_quote_source(gk_text *text, const gk_source *source);

/* Hand the characters to the caller, or free them and give GK_ERR_NO_MEMORY. */
GK_NODISCARD gk_status gk_text_finish(gk_text *text, char **out, gk_error *err);

#endif

/* Makes anybody's text safe to show. */
#ifndef GK_REPORTS_PRINTABLE_H
#define GK_REPORTS_PRINTABLE_H

#include "guards/text.h"

/* In bytes of the raw text. */
enum { GK_LONGEST_VALUE = 240, GK_LONGEST_TEXT = 1000 };

/* Append `raw` as one line of valid UTF-8. If it is longer than `limit`, leave out its middle. */
void gk_text_printable(gk_text *text, const char *raw, size_t limit);

#endif

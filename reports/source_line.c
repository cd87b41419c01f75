/* The text of a frame's line. */
#include "reports/miss.h"

#include <stdio.h>
#include <sys/stat.h>

static bool read_from_file(const gk_frame *frame, char *buffer, size_t capacity) {
    /* Reading a pipe or a terminal would take the program's own input. */
    struct stat facts;
    FILE *file =
        stat(frame->file, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(frame->file, "re") : NULL;
    if (!file) {
        return false;
    }
    size_t length = 0;
    for (int line = 1, next = 0; (uint32_t)line <= frame->line && (next = getc(file)) != EOF;) {
        if (next == '\n') {
            line++;
        } else if ((uint32_t)line == frame->line && length + 1 < capacity) {
            buffer[length++] = (char)next;
        }
    }
    buffer[length] = '\0';
    (void)fclose(file);
    return true;
}

void gk_text_line(gk_text *text, const gk_report_host *host, const gk_frame *frame) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    char buffer[GK_LONGEST_TEXT];
    if (!(host->read_line && host->read_line(host->context, frame, buffer, sizeof buffer)) &&
        !read_from_file(frame, buffer, sizeof buffer)) {
        return;
    }
    buffer[sizeof buffer - 1] = '\0';
    char *start = buffer;
    if (strncmp(start, byte_order_mark, strlen(byte_order_mark)) == 0) {
        start += strlen(byte_order_mark);
    }
    for (char *at = start; (at = strpbrk(at, "\t\r\n"));) {
        *at = ' ';
    }
    start += strspn(start, " ");
    for (char *end = start + strlen(start); end > start && end[-1] == ' ';) {
        *--end = '\0';
    }
    gk_text_printable(text, start, GK_LONGEST_VALUE);
}

/* The layout of a miss. */
#ifndef GK_REPORTS_MISS_H
#define GK_REPORTS_MISS_H

#include "reports/findings.h"

struct gk_miss {
    gk_runtime *runtime;
    gk_report_host host;
    char *function;
    gk_compile_id id;
    gk_compile_id nearest;
    size_t entry_count;
    gk_findings causes;
    gk_findings changes;
    bool is_compared;
};

GK_NODISCARD gk_status gk_report_form_check(gk_report_form form, gk_error *err);

void gk_text_miss(gk_text *text, const gk_miss *miss);
void gk_text_miss_json(gk_text *text, const gk_miss *miss);

/* `findings` say only what is expected. */
void gk_text_requirements(gk_text *text, const gk_findings *findings);
void gk_text_requirements_json(gk_text *text, const gk_findings *findings);

/* Append the line of `frame`, printable and trimmed, or nothing if it cannot be had. */
void gk_text_line(gk_text *text, const gk_report_host *host, const gk_frame *frame);

#endif

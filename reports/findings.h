/* A list of findings, and the causes into which they are grouped. report.h defines both. */
#ifndef GK_REPORTS_FINDINGS_H
#define GK_REPORTS_FINDINGS_H

#include "base/pair_map.h"
#include "guards/check.h"
#include "reports/printable.h"

#include <guardkit/report.h>

/* The strings of `finding` lie in `text`. It has a subject, and owns its stack. */
typedef struct gk_kept_finding {
    gk_finding finding;
    char *text;
} gk_kept_finding;

/* Start with `runtime` and `host` set. After a failure, additions do nothing. */
struct gk_findings {
    gk_runtime *runtime;
    const gk_report_host *host;
    gk_kept_finding *items;
    size_t count;
    size_t capacity;
    gk_cause *causes; /* Set by gk_findings_group(). Each owns its pattern. */
    size_t cause_count;
    gk_status status;
    const gk_checks *checks; /* Those that are being explained. */
    /* The defaults for a finding that has no subject, or no stack. Either may be NULL. */
    const gk_source *source;
    gk_traceback *user_stack;
};

void gk_findings_clear(gk_findings *findings);

/* The status, described in `err`. */
GK_NODISCARD gk_status gk_findings_status(const gk_findings *findings, gk_error *err);

/* Borrow the characters of `text`. If writing it ran out of memory, note that and give NULL. */
const char *gk_findings_borrow(gk_findings *findings, gk_text *text);

/* Append the host's name for `source`, or its spelling of `value`. */
void gk_text_name(gk_text *text, const gk_report_host *host, const gk_source *source);
void gk_text_value(gk_text *text, const gk_report_host *host, gk_value value);

/* strcmp(), with NULL first. */
int gk_compare_texts(const char *a, const char *b);

/* Make the causes, in the order of their first findings. No finding may be added afterwards. */
void gk_findings_group(gk_findings *findings);

#endif

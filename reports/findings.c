#include "reports/findings.h"

#include "guards/expr_text.h"

#include <inttypes.h>

/* Longer than any text is kept, so that a callback that fills it is seen to be cut short. */
enum { BUFFER_SIZE = 2 * GK_LONGEST_TEXT };

void gk_findings_clear(gk_findings *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        gk_traceback_release(findings->items[i].finding.user_stack);
        gk_free(findings->runtime, findings->items[i].text);
    }
    for (size_t i = 0; i < findings->cause_count; i++) {
        gk_free(findings->runtime, (char *)findings->causes[i].pattern);
    }
    gk_free(findings->runtime, findings->items);
    gk_free(findings->runtime, findings->causes);
    *findings = (gk_findings){.runtime = findings->runtime, .host = findings->host};
}

gk_status gk_findings_status(const gk_findings *findings, gk_error *err) {
    if (findings->status == GK_OK) {
        return GK_OK;
    }
    return gk_error_set(err, findings->status,
                        findings->status == GK_ERR_ARGUMENT ? "a gk_finding lacks its size"
                                                            : "out of memory for a report");
}

const char *gk_findings_borrow(gk_findings *findings, gk_text *text) {
    if (text->failed) {
        findings->status = GK_ERR_NO_MEMORY;
    }
    return text->failed ? NULL : text->characters;
}

void gk_text_name(gk_text *text, const gk_report_host *host, const gk_source *source) {
    char buffer[BUFFER_SIZE];
    if (host->name && host->name(host->context, source, buffer, sizeof buffer)) {
        gk_text_printf(text, "%.*s", BUFFER_SIZE - 1, buffer);
    } else {
        gk_text_source(text, source);
    }
}

void gk_text_value(gk_text *text, const gk_report_host *host, gk_value value) {
    char buffer[BUFFER_SIZE];
    if (host->spell && host->spell(host->context, value, buffer, sizeof buffer)) {
        gk_text_printf(text, "%.*s", BUFFER_SIZE - 1, buffer);
        return;
    }
    if (value.kind == GK_VALUE_NONE) {
        gk_text_printf(text, "none");
    } else if (value.kind == GK_VALUE_BOOL) {
        gk_text_printf(text, value.as.bits ? "true" : "false");
    } else if (value.kind == GK_VALUE_INT) {
        gk_text_printf(text, "%" PRId64, value.as.integer);
    } else if (value.kind == GK_VALUE_FLOAT) {
        gk_text_real(text, value.as.real);
    } else if (!value.as.pointer) {
        gk_text_printf(text, "NULL");
    } else if (value.kind == GK_VALUE_TEXT) {
        gk_text_printf(text, "\"%.*s\"", BUFFER_SIZE, value.as.text);
    } else {
        gk_text_printf(text, "%#" PRIx64, value.as.bits);
    }
    if (value.tag) {
        gk_text_printf(text, " (tag %" PRIu32 ")", value.tag);
    }
}

int gk_compare_texts(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

/* Copy the strings of `finding` into one block, each with its terminator, and point it there. */
static char *keep_strings(gk_runtime *runtime, gk_finding *finding) {
    const char **strings[] = {&finding->subject, &finding->aspect, &finding->expected,
                              &finding->actual,  &finding->remedy, &finding->note};
    enum { STRING_COUNT = sizeof strings / sizeof *strings };
    size_t starts[STRING_COUNT];
    gk_text text = {.runtime = runtime};
    for (size_t i = 0; i < STRING_COUNT; i++) {
        bool is_value = finding->expected &&
                        (strings[i] == &finding->expected || strings[i] == &finding->actual);
        starts[i] = text.length;
        if (*strings[i]) {
            gk_text_printable(&text, *strings[i], is_value ? GK_LONGEST_VALUE : GK_LONGEST_TEXT);
            gk_text_printf(&text, "%c", '\0');
        }
    }
    char *block = NULL;
    if (gk_text_finish(&text, &block, NULL) != GK_OK) {
        return NULL;
    }
    for (size_t i = 0; i < STRING_COUNT; i++) {
        *strings[i] = *strings[i] ? block + starts[i] : NULL;
    }
    return block;
}

void gk_findings_add(gk_findings *findings, const gk_finding *finding) {
    gk_kept_finding kept = {0};
    if (findings->status ||
        (findings->status = gk_read_sized(&kept.finding, sizeof *finding, finding, "", NULL)) ||
        (findings->status = gk_reserve(findings->runtime, &findings->items, &findings->capacity,
                                       findings->count + 1, sizeof kept, NULL))) {
        return;
    }
    gk_text name = {.runtime = findings->runtime};
    if (!kept.finding.subject && findings->source) {
        gk_text_name(&name, findings->host, findings->source);
        kept.finding.subject = gk_findings_borrow(findings, &name);
    }
    kept.finding.size = sizeof kept.finding;
    kept.finding.subject = kept.finding.subject ? kept.finding.subject : "the entry";
    kept.text = keep_strings(findings->runtime, &kept.finding);
    gk_free(findings->runtime, name.characters);
    if (!kept.text) {
        findings->status = GK_ERR_NO_MEMORY;
        return;
    }
    kept.finding.user_stack = gk_traceback_retain(kept.finding.user_stack ? kept.finding.user_stack
                                                                          : findings->user_stack);
    findings->items[findings->count++] = kept;
}

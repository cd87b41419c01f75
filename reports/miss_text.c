/* Reports as lines for people. The JSON leaves nothing out, where these do. */
#include "reports/miss.h"

enum { MOST_FRAMES = 8, MOST_CHANGES = 20 };

static void write_topic(gk_text *text, const gk_finding *finding) {
    gk_text_printf(text, "%s", finding->subject);
    if (finding->aspect) {
        gk_text_printf(text, " (%s)", finding->aspect);
    }
    gk_text_printf(text, ": ");
}

static void end_line(gk_text *text, const gk_cause *cause) {
    if (cause->count > 1) {
        gk_text_printf(text, " [%zu times%s: %s]", cause->count,
                       cause->values_vary ? ", with various values" : "", cause->pattern);
    }
    gk_text_printf(text, "\n");
}

static void write_frame(gk_text *text, const gk_report_host *host, const gk_frame *frame) {
    gk_text_printf(text, "       ");
    gk_text_printable(text, frame->file, GK_LONGEST_TEXT);
    gk_text_printf(text, ":%u%s", frame->line, frame->function[0] ? " in " : "");
    gk_text_printable(text, frame->function, GK_LONGEST_VALUE);
    gk_text line = {.runtime = text->runtime};
    gk_text_line(&line, host, frame);
    text->failed |= line.failed;
    if (line.length) {
        gk_text_printf(text, "\n         %s", line.characters);
    }
    gk_free(line.runtime, line.characters);
    gk_text_printf(text, "\n");
}

static void write_stack(gk_text *text, const gk_report_host *host, const gk_traceback *stack) {
    const gk_frame *frames[MOST_FRAMES];
    size_t count = 0;
    for (; stack && count < MOST_FRAMES; stack = gk_traceback_parent(stack)) {
        frames[count++] = gk_traceback_frame(stack);
    }
    if (stack) {
        gk_text_printf(text, "       (outer frames: %zu)\n", gk_traceback_depth(stack));
    }
    while (count > 0) {
        write_frame(text, host, frames[--count]);
    }
}

static void write_cause(gk_text *text, const gk_report_host *host, const gk_cause *cause) {
    const gk_finding *finding = cause->first;
    write_topic(text, finding);
    if (finding->expected) {
        gk_text_printf(text, "expected %s%s", finding->expected, finding->actual ? ", got " : "");
    }
    gk_text_printf(text, "%s",
                   finding->actual     ? finding->actual
                   : finding->expected ? ""
                                       : "changed");
    end_line(text, cause);
    write_stack(text, host, finding->user_stack);
    if (finding->note) {
        gk_text_printf(text, "     Note: %s\n", finding->note);
    }
    if (finding->remedy) {
        gk_text_printf(text, "     Remedy: %s\n", finding->remedy);
    }
}

static void write_change(gk_text *text, const gk_cause *change) {
    const char *old = change->first->expected;
    const char *new = change->first->actual;
    gk_text_printf(text, "    %s ", old && new ? "~" : old ? "-" : "+");
    write_topic(text, change->first);
    gk_text_printf(text, "%s%s%s", old ? old : "", old && new ? " -> " : "", new ? new : "");
    end_line(text, change);
}

static void write_changes(gk_text *text, const gk_findings *changes) {
    size_t added = 0;
    size_t dropped = 0;
    for (size_t i = 0; i < changes->count; i++) {
        added += !changes->items[i].finding.expected;
        dropped += !changes->items[i].finding.actual;
    }
    gk_text_printf(text, "  Guards after the recompile: %zu added, %zu dropped, %zu changed\n",
                   added, dropped, changes->count - added - dropped);
    size_t shown = 0;
    /* Those that changed say the most, and come first. */
    for (int wants_changed = 1; wants_changed >= 0; wants_changed--) {
        for (size_t i = 0; i < changes->cause_count && shown < MOST_CHANGES; i++) {
            const gk_finding *first = changes->causes[i].first;
            if ((first->expected && first->actual) == wants_changed) {
                write_change(text, &changes->causes[i]);
                shown++;
            }
        }
    }
    if (shown < changes->cause_count) {
        gk_text_printf(text, "    (more differences: %zu)\n", changes->cause_count - shown);
    }
}

void gk_text_miss(gk_text *text, const gk_miss *miss) {
    char id[GK_ID_TEXT_SIZE];
    size_t count = miss->causes.cause_count;
    gk_text_printf(text, "%s missed", miss->function);
    if (gk_compile_id_format(miss->id, id, sizeof id)) {
        gk_text_printf(text, " (compile %s)", id);
    }
    if (gk_compile_id_format(miss->nearest, id, sizeof id)) {
        gk_text_printf(text, ": entry %s", id);
        if (miss->entry_count > 1) {
            gk_text_printf(text, ", the nearest of %zu,", miss->entry_count);
        }
        gk_text_printf(text, " failed for %zu %s", count, count == 1 ? "cause" : "causes");
    }
    gk_text_printf(text, "\n");
    for (size_t i = 0; i < count; i++) {
        gk_text_printf(text, "  %zu. ", i + 1);
        write_cause(text, &miss->host, &miss->causes.causes[i]);
    }
    if (miss->is_compared) {
        write_changes(text, &miss->changes);
    }
}

void gk_text_requirements(gk_text *text, const gk_findings *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        const gk_finding *finding = &findings->items[i].finding;
        write_topic(text, finding);
        gk_text_printf(text, "%s\n", finding->expected ? finding->expected : "");
    }
}

/* Reports as JSON. Jansson takes NULL, which stands for a failed allocation, at every step. */
#include "reports/miss.h"

#include <jansson.h>

/* Takes over `item`. Returns the array, or NULL once either is. */
static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *take_text(gk_text *text) {
    json_t *string = text->failed ? NULL : json_string(text->length ? text->characters : "");
    gk_free(text->runtime, text->characters);
    return string;
}

static json_t *printable(gk_runtime *runtime, const char *raw) {
    gk_text text = {.runtime = runtime};
    gk_text_printable(&text, raw, GK_LONGEST_TEXT);
    return take_text(&text);
}

static json_t *frame_json(gk_runtime *runtime, const gk_frame *frame) {
    return json_pack("{so sI so}", "file", printable(runtime, frame->file), "line",
                     (json_int_t)frame->line, "function", printable(runtime, frame->function));
}

/* Outermost first, with the text of each line. */
static json_t *stack_json(const gk_findings *findings, const gk_traceback *stack) {
    json_t *frames = json_array();
    for (; frames && stack; stack = gk_traceback_parent(stack)) {
        gk_text line = {.runtime = findings->runtime};
        gk_text_line(&line, findings->host, gk_traceback_frame(stack));
        json_t *frame = frame_json(findings->runtime, gk_traceback_frame(stack));
        int failed = json_object_set_new(frame, "text", take_text(&line));
        if (json_array_insert_new(frames, 0, frame) != 0 || failed) {
            json_decref(frames);
            frames = NULL;
        }
    }
    return frames;
}

static json_t *cause_json(const gk_findings *findings, const gk_cause *cause) {
    const gk_finding *first = cause->first;
    return json_pack("{ss ss? ss? ss? sI ss sb ss? ss? so}", "source", first->subject, "aspect",
                     first->aspect, "expected", first->expected, "actual", first->actual, "count",
                     (json_int_t)cause->count, "pattern", cause->pattern, "values_vary",
                     cause->values_vary, "remedy", first->remedy, "note", first->note, "stack",
                     stack_json(findings, first->user_stack));
}

static json_t *change_json(const gk_findings *findings, const gk_cause *change) {
    (void)findings;
    const gk_finding *first = change->first;
    return json_pack("{ss ss? ss? ss? sI ss}", "source", first->subject, "aspect", first->aspect,
                     "before", first->expected, "after", first->actual, "count",
                     (json_int_t)change->count, "pattern", change->pattern);
}

static json_t *causes_json(const gk_findings *findings,
                           json_t *(*convert)(const gk_findings *, const gk_cause *)) {
    json_t *array = json_array();
    for (size_t i = 0; array && i < findings->cause_count; i++) {
        array = append(array, convert(findings, &findings->causes[i]));
    }
    return array;
}

static json_t *id_json(gk_compile_id id) {
    char text[GK_ID_TEXT_SIZE];
    return gk_compile_id_format(id, text, sizeof text) ? json_string(text) : json_null();
}

static int write_chunk(const char *chunk, size_t size, void *text) {
    gk_text_printf(text, "%.*s", (int)size, chunk);
    return 0;
}

/* Takes over `json`. */
static void dump(gk_text *text, json_t *json) {
    if (!json || json_dump_callback(json, write_chunk, text, JSON_COMPACT) != 0) {
        text->failed = true;
    }
    json_decref(json);
}

void gk_text_miss_json(gk_text *text, const gk_miss *miss) {
    dump(text,
         json_pack("{ss so so sI so so}", "function", miss->function, "compile_id",
                   id_json(miss->id), "nearest", id_json(miss->nearest), "entries",
                   (json_int_t)miss->entry_count, "causes", causes_json(&miss->causes, cause_json),
                   "changes",
                   miss->is_compared ? causes_json(&miss->changes, change_json) : json_null()));
}

void gk_text_requirements_json(gk_text *text, const gk_findings *findings) {
    json_t *array = json_array();
    for (size_t i = 0; array && i < findings->count; i++) {
        const gk_finding *finding = &findings->items[i].finding;
        const gk_frame *frame = gk_traceback_frame(finding->user_stack);
        array =
            append(array, json_pack("{ss ss? ss? so}", "source", finding->subject, "aspect",
                                    finding->aspect, "expected", finding->expected, "frame",
                                    frame ? frame_json(findings->runtime, frame) : json_null()));
    }
    dump(text, array);
}

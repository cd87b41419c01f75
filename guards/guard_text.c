#include "guards/guard_text.h"

#include "base/runtime.h"
#include "guards/guard.h"
#include "guards/text.h"

#include <inttypes.h>
#include <stdio.h>

static void put_list(gk_text *text, const char *const *items, size_t count, bool is_set) {
    gk_text_printf(text, is_set ? "[" : "none");
    for (size_t i = 0; i < count; i++) {
        gk_text_printf(text, "%s", i > 0 ? ", " : "");
        gk_text_quote(text, items[i]);
    }
    gk_text_printf(text, "%s", is_set ? "]" : "");
}

static void put_weak_ref(gk_text *text, gk_weak_ref ref) {
    gk_value target = gk_value_none();
    const char *type_name = NULL;
    if (!ref.handle) {
        gk_text_printf(text, "none");
    } else if (ref.type->peek(text->runtime->options.host, ref.handle, &target, &type_name)) {
        gk_text_printf(text, "<weakref to ");
        gk_text_quote(text, type_name ? type_name : "");
        gk_text_printf(text, " at 0x%" PRIx64 ">", target.as.bits);
    } else {
        gk_text_printf(text, "<weakref, dead>");
    }
}

gk_status gk_guard_format(const gk_guard *guard, gk_guard_form form, char **out, gk_error *err) {
    /* What goes before each of the seven fields, and after the last. */
    static const char *const short_labels[] = {
        "", " ", " ", " {guard types: ", ", code: ", ", object: ", ", class: ", "}"};
    static const char *const long_labels[] = {
        "Name: ",       "\n    Source: ", "\n    Create function: ", "\n    Guard types: ",
        "\n    Code: ", "\n    Object: ", "\n    Class: ",           "\n"};
    const char *const *labels = form == GK_GUARD_LONG ? long_labels : short_labels;
    const gk_source *source = gk_guard_source(guard);
    const gk_export_info *exported = gk_guard_export_info(guard);
    gk_export_info info = exported ? *exported : (gk_export_info){0};

    gk_text text = {.runtime = gk_guard_runtime(guard)};
    gk_text_printf(&text, "%s", labels[0]);
    gk_text_quote_source(&text, source);
    gk_text_printf(&text, "%s%s%s%s%s", labels[1], gk_source_kind_text(gk_source_get_kind(source)),
                   labels[2], guard->type->name, labels[3]);
    put_list(&text, info.guard_types, info.guard_type_count, exported);
    gk_text_printf(&text, "%s", labels[4]);
    put_list(&text, info.code, info.code_count, exported);
    gk_text_printf(&text, "%s", labels[5]);
    put_weak_ref(&text, info.object);
    gk_text_printf(&text, "%s", labels[6]);
    put_weak_ref(&text, info.guarded_class);
    gk_text_printf(&text, "%s", labels[7]);
    return gk_text_finish(&text, out, err);
}

/* gk_error_set() would drop the user stack that the error carries. */
static void append(gk_error *err, const char *label, const char *detail) {
    size_t length = strlen(err->message);
    (void)snprintf(err->message + length, sizeof err->message - length, "%s%s", label, detail);
}

static void append_frames(gk_error *err, const char *label, const gk_traceback *frames) {
    enum { FRAMES_SHOWN = 4 };
    char lines[GK_ERROR_MESSAGE_SIZE];
    size_t length = gk_traceback_format(frames, FRAMES_SHOWN, lines, sizeof lines);
    if (length > 0) {
        lines[(length < sizeof lines ? length : sizeof lines) - 1] = '\0';
        append(err, label, lines);
    }
}

void gk_guard_blame(const gk_guard *guard, gk_status status, gk_error *err) {
    if (!err) {
        return;
    }
    if (err->status != status) { /* The create function did not describe its failure. */
        gk_error_set(err, status, "%s", gk_status_text(status));
    }
    /* A detail for which there is no memory is left out: the first cause matters more. */
    char *described = NULL;
    if (gk_guard_format(guard, GK_GUARD_SHORT, &described, NULL) == GK_OK) {
        append(err, "\nwhile lowering the guard ", described);
        gk_free(gk_guard_runtime(guard), described);
    }
    append_frames(err, "\nmade for:\n", guard->user_stack);
    gk_traceback *native_frames = NULL;
    if (guard->native_stack &&
        gk_native_stack_symbolize(guard->native_stack, &native_frames, NULL) == GK_OK) {
        append_frames(err, "\nmade by:\n", native_frames);
        gk_traceback_release(native_frames);
    }
    if (err->origin == GK_ORIGIN_UNSET && guard->user_stack) {
        err->origin = GK_ORIGIN_KNOWN;
        err->user_stack = gk_traceback_retain(guard->user_stack);
    }
}

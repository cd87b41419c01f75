/* Guards over an array of integers, and the reports of their misses. */
#ifndef GK_TESTS_REPORTS_FIXTURE_H
#define GK_TESTS_REPORTS_FIXTURE_H

#include "tests/support/test_host.h"

#include <guardkit/guardkit.h>

#include <stdio.h>
#include <string.h>

enum { SLOT_COUNT = 64, MOST_ENTRIES = 8 };

typedef struct bench {
    test_host host;
    int64_t slots[SLOT_COUNT];
    gk_source *scope;
    gk_source *sources[4 * SLOT_COUNT];
    size_t source_count;
    gk_guard_set *set;
    gk_traceback *stack; /* Given to each guard of expect(). */
    gk_miss_entry entries[MOST_ENTRIES];
    size_t entry_count;
    gk_report_host speech;
    gk_miss *miss;
    char *text;
} bench;

static bench rig;

static inline void rig_open(void) {
    test_host_open(&rig.host);
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "frame"};
    ASSERT_OK(gk_source_create(rig.host.runtime, &spec, &rig.scope, NULL));
    ASSERT_OK(gk_guard_set_create(rig.host.runtime, &rig.set, NULL));
    rig.speech.size = sizeof rig.speech;
}

static inline void rig_close(void) {
    gk_runtime_free(rig.host.runtime, rig.text);
    gk_miss_destroy(rig.miss);
    for (size_t i = 0; i < rig.entry_count; i++) {
        gk_checks_release((gk_checks *)rig.entries[i].checks);
    }
    for (size_t i = 0; i < rig.source_count; i++) {
        gk_source_release(rig.sources[i]);
    }
    gk_traceback_release(rig.stack);
    gk_guard_set_destroy(rig.set);
    gk_source_release(rig.scope);
    test_host_close(&rig.host);
}

static inline gk_source *field(gk_source *base, const char *name, size_t index,
                               gk_field_type type) {
    gk_source **source = &rig.sources[rig.source_count++];
    ASSERT_OK(gk_source_field(base, name, index * sizeof(int64_t), type, 0, source, NULL));
    return *source;
}

static inline gk_source *slot(const char *name, size_t index) {
    return field(rig.scope, name, index, GK_FIELD_I64);
}

/* Takes over `guard`. */
static inline void add(gk_guard *guard) {
    ASSERT_OK(gk_guard_set_add(rig.set, guard, NULL));
    gk_guard_release(guard);
}

static inline void expect(gk_source *source, gk_value value) {
    gk_guard *guard = NULL;
    gk_guard_spec spec = {.size = sizeof spec,
                          .source = source,
                          .type = &gk_guard_type_identical,
                          .args = &value,
                          .arg_count = 1,
                          .user_stack = rig.stack};
    ASSERT_OK(gk_guard_create(&spec, &guard, NULL));
    add(guard);
}

static inline void call_from(const char *file, uint32_t line, const char *function) {
    gk_frame frame = gk_frame_at(file, line, function);
    gk_traceback *outer = rig.stack;
    ASSERT_OK(gk_traceback_push(rig.host.runtime, outer, &frame, &rig.stack, NULL));
    gk_traceback_release(outer);
}

static inline gk_miss_entry *new_entry(void) {
    gk_compile_id id = {GK_ID_ABSENT, 0, (int64_t)rig.entry_count};
    rig.entries[rig.entry_count] = (gk_miss_entry){.size = sizeof(gk_miss_entry), .id = id};
    return &rig.entries[rig.entry_count++];
}

/* Make the guards so far an entry, and start afresh. */
static inline gk_checks *compile(void) {
    gk_checks *checks = NULL;
    ASSERT_OK(gk_checks_create(rig.set, &checks, NULL));
    gk_guard_set_clear(rig.set);
    new_entry()->checks = checks;
    return checks;
}

static inline gk_miss_spec miss_spec(void) {
    return (gk_miss_spec){sizeof(gk_miss_spec), "area", NULL, gk_value_pointer(rig.slots),
                          &rig.speech};
}

static inline const char *format(gk_report_form form) {
    gk_runtime_free(rig.host.runtime, rig.text);
    ASSERT_OK(gk_miss_format(rig.miss, form, &rig.text, NULL));
    return rig.text;
}

/* Explain a miss of all the entries, as text. */
static inline const char *explain(void) {
    gk_miss_spec spec = miss_spec();
    gk_miss_destroy(rig.miss);
    ASSERT_OK(
        gk_miss_create(rig.host.runtime, &spec, rig.entries, rig.entry_count, &rig.miss, NULL));
    return format(GK_REPORT_TEXT);
}

#define ASSERT_TEXT(found, wanted)                                                      \
    do {                                                                                \
        const char *text = (found);                                                     \
        cr_assert(strcmp(text, wanted) == 0, "got:\n%s\nand not:\n%s", text, (wanted)); \
    } while (0)

#define ASSERT_MENTIONS(found, part)                                           \
    do {                                                                       \
        const char *text = (found);                                            \
        cr_assert(strstr(text, part), "got:\n%s\nwithout:\n%s", text, (part)); \
    } while (0)

#endif

/* Why a call missed: the entry that came nearest to matching, and all of its guards that failed.
 *
 * A report is made on request, after no entry has matched, so a hit pays nothing for it. It holds
 * text and tracebacks, and no value of the host's. Its text is valid UTF-8 in which control
 * characters are escaped, and whatever is too long has its middle cut out. */
#ifndef GUARDKIT_REPORT_H
#define GUARDKIT_REPORT_H

#include <guardkit/cache.h>

GK_BEGIN_DECLS

/* One thing that a check requires, or that was wrong. Any member but the size may be NULL. It
 * reads "subject (aspect): expected E, got A", or without `expected`, "subject: A". */
typedef struct gk_finding {
    size_t size;
    const char *subject; /* NULL for the name of the source. */
    const char *aspect;  /* Which part of it, such as "dtype". */
    const char *expected;
    const char *actual;
    const char *remedy;
    const char *note;         /* Anything else that the reader should know about the guard. */
    gk_traceback *user_stack; /* NULL for the guard's, or else that of a guard near it. */
} gk_finding;

typedef struct gk_findings gk_findings;

/* Copy `finding`. A failure is remembered, and fails the call that asked for the findings. */
GK_API void gk_findings_add(gk_findings *findings, const gk_finding *finding);

/* A check that is to be explained. */
typedef struct gk_inquiry {
    const gk_checks *checks; /* Those of its entry. */
    const gk_guard *guard;
    const gk_test *test; /* Its predicate is NULL where the library does the testing. */
    gk_source *const *sources;
    /* One for each source of a check that missed. NULL to say only what is expected. */
    const gk_value *values;
} gk_inquiry;

/* How a report shows the host's values, names and checks. Every callback is optional, and one that
 * returns false, or adds no finding, leaves the job to the library. Those with a buffer write a C
 * string to it. */
typedef struct gk_report_host {
    size_t size;
    void *context;
    /* The library spells numbers and text, and gives the address of anything else. */
    bool (*spell)(void *context, gk_value value, char *buffer, size_t capacity);
    /* The source as the user would write it, if that is not its name. */
    bool (*name)(void *context, const gk_source *source, char *buffer, size_t capacity);
    /* The library explains its own checks, and shows the name and arguments of a predicate. */
    void (*explain)(void *context, const gk_inquiry *inquiry, gk_findings *findings);
    /* The text of the frame's line. The library reads it from the frame's file. */
    bool (*read_line)(void *context, const gk_frame *frame, char *buffer, size_t capacity);
} gk_report_host;

/* An entry that did not match. It has checks, or else a finding that says what became of it. */
typedef struct gk_miss_entry {
    size_t size;
    gk_compile_id id;
    const gk_checks *checks;
    const gk_finding *invalidation;
} gk_miss_entry;

typedef struct gk_miss_spec {
    size_t size;
    const char *function;
    const gk_compile_id *id; /* Of the compilation that the miss leads to, or NULL. */
    gk_value scope;
    const gk_report_host *host; /* May be NULL. Copied; its context must outlive the report. */
} gk_miss_spec;

typedef struct gk_miss gk_miss;

/* Explain why none of `entries`, oldest first, matches. There may be none.
 *
 * A failed guard *hides* those that cannot safely be checked without it. The nearest entry has the
 * fewest causes (see gk_cause), then the fewest failed guards, then the fewest hidden ones, and is
 * the newest of equals. One with most of its guards hidden comes last. An invalidated entry has one
 * cause, and is ignored if a newer entry is still valid. A load or a predicate that fails becomes a
 * cause.
 *
 * Host code: loads, predicates and the callbacks of `host`. */
GK_API GK_NODISCARD gk_status gk_miss_create(gk_runtime *runtime, const gk_miss_spec *spec,
                                             const gk_miss_entry *entries, size_t entry_count,
                                             gk_miss **out, gk_error *err);

/* Likewise, for the entries of `cache` and the invalidations that it remembers. */
GK_API GK_NODISCARD gk_status gk_miss_from_cache(gk_runtime *runtime, const gk_miss_spec *spec,
                                                 gk_cache *cache, gk_miss **out, gk_error *err);

GK_API void gk_miss_destroy(gk_miss *miss);

/* None if there was no entry. */
GK_API gk_compile_id gk_miss_nearest(const gk_miss *miss);

/* A cause is a group of findings whose subjects differ only in their numbers, as the layers of a
 * model do. */
typedef struct gk_cause {
    size_t count;
    const char *pattern; /* The subject, with a star for each number that varies. */
    bool values_vary;    /* The others' expected or actual values are not those of the first. */
    const gk_finding *first;
} gk_cause;

/* Borrow the cause at `index`, from zero, or NULL past the last. There is at least one. */
GK_API const gk_cause *gk_miss_cause(const gk_miss *miss, size_t index);

/* After the recompile, note how its guards differ from those of the nearest entry.
 *
 * Host code: the callbacks of the report's host. */
GK_API GK_NODISCARD gk_status gk_miss_compare(gk_miss *miss, const gk_checks *before,
                                              const gk_checks *after, gk_error *err);

/* What a set of checks requires, as text. It keeps no value of the host's alive, so it can stand
 * for an entry that has been invalidated. Immutable. */
typedef struct gk_requirements gk_requirements;

/* `host` may be NULL. Host code: its callbacks. */
GK_API GK_NODISCARD gk_status gk_requirements_create(const gk_checks *checks,
                                                     const gk_report_host *host,
                                                     gk_requirements **out, gk_error *err);
GK_API void gk_requirements_destroy(gk_requirements *requirements);

/* As gk_miss_compare(), where the checks of the nearest entry are gone. */
GK_API GK_NODISCARD gk_status gk_miss_compare_requirements(gk_miss *miss,
                                                           const gk_requirements *before,
                                                           const gk_checks *after, gk_error *err);

/* Borrow a difference, as gk_miss_cause() does. `expected` is what the old guard required, or NULL
 * if the guard was added; `actual` is what the new one requires, or NULL if it was dropped. */
GK_API const gk_cause *gk_miss_change(const gk_miss *miss, size_t index);

typedef enum gk_report_form {
    GK_REPORT_TEXT, /* Lines for people. */
    GK_REPORT_JSON, /* As in docs/report-format.md. Jansson allocates for it with malloc(). */
} gk_report_form;

/* Free `*out` with gk_runtime_free(). Host code: `read_line`. */
GK_API GK_NODISCARD gk_status gk_miss_format(const gk_miss *miss, gk_report_form form, char **out,
                                             gk_error *err);

/* List what each of `checks` requires. `host` may be NULL. Free `*out` with gk_runtime_free().
 *
 * Host code: the callbacks of `host`. */
GK_API GK_NODISCARD gk_status gk_checks_format(const gk_checks *checks, const gk_report_host *host,
                                               gk_report_form form, char **out, gk_error *err);

GK_END_DECLS

#endif

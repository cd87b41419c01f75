/* Folds the findings that repeat across the layers of a model into one cause each. */
#include "reports/findings.h"

#include <stdlib.h>

/* From this many findings, one line is clearer than a line for each pair of values. */
enum { CROWD = 4 };

static const char digits[] = "0123456789";

/* The numbers in a subject's first word, as in the arguments x1 and x2, are no indices. */
static size_t first_word_length(const char *subject) {
    return strcspn(subject, ".[-( ");
}

/* Orders subjects as if all of their numbers were one. */
static int compare_patterns(const char *a, const char *b) {
    size_t word = first_word_length(a);
    for (size_t i = 0; *a || *b; i++) {
        size_t in_a = i < word ? 0 : strspn(a, digits);
        size_t in_b = i < word ? 0 : strspn(b, digits);
        if (in_a && in_b) {
            a += in_a;
            b += in_b;
        } else if (*a++ != *b++) {
            return (unsigned char)a[-1] - (unsigned char)b[-1];
        }
    }
    return 0;
}

static int compare_sorts(const gk_finding *a, const gk_finding *b) {
    int order = compare_patterns(a->subject, b->subject);
    order = order ? order : gk_compare_texts(a->aspect, b->aspect);
    order = order ? order : gk_compare_texts(a->note, b->note);
    order = order ? order : !a->expected - !b->expected;
    return order ? order : !a->actual - !b->actual;
}

static int compare_values(const gk_finding *a, const gk_finding *b) {
    int order = compare_sorts(a, b);
    order = order ? order : gk_compare_texts(a->expected, b->expected);
    return order ? order : gk_compare_texts(a->actual, b->actual);
}

static int by_finding(const void *left, const void *right) {
    const gk_finding *a = *(const gk_finding *const *)left;
    const gk_finding *b = *(const gk_finding *const *)right;
    int order = compare_values(a, b);
    return order ? order : strcmp(a->subject, b->subject);
}

static int by_first_finding(const void *left, const void *right) {
    const gk_finding *a = ((const gk_cause *)left)->first;
    const gk_finding *b = ((const gk_cause *)right)->first;
    return (a > b) - (a < b);
}

/* Bit i is set if the subjects differ in their number i. The last bit stands for all the rest. */
static uint64_t varying_numbers(const char *a, const char *b) {
    uint64_t varying = 0;
    for (uint64_t bit = 1; *(a += strcspn(a, digits)); bit = bit << 1 ? bit << 1 : bit) {
        b += strcspn(b, digits);
        size_t in_a = strspn(a, digits);
        size_t in_b = strspn(b, digits);
        varying |= in_a == in_b && memcmp(a, b, in_a) == 0 ? 0 : bit;
        a += in_a;
        b += in_b;
    }
    return varying;
}

static char *make_pattern(gk_runtime *runtime, const char *subject, uint64_t varying) {
    gk_text text = {.runtime = runtime};
    for (uint64_t bit = 1; *subject; bit = bit << 1 ? bit << 1 : bit) {
        int others = (int)strcspn(subject, digits);
        int number = (int)strspn(subject + others, digits);
        bool varies = number && (varying & bit);
        gk_text_printf(&text, "%.*s%s", others + (varies ? 0 : number), subject, varies ? "*" : "");
        subject += others + number;
    }
    char *pattern = NULL;
    return gk_text_finish(&text, &pattern, NULL) == GK_OK ? pattern : NULL;
}

/* Checks that found the same thing count once. */
static size_t count_different(const gk_finding *const *sorted, size_t count) {
    size_t different = 1;
    for (size_t i = 1; i < count; i++) {
        different += by_finding(&sorted[i - 1], &sorted[i]) != 0;
    }
    return different;
}

static void add_cause(gk_findings *findings, const gk_finding *const *members, size_t count) {
    gk_cause cause = {.count = count_different(members, count), .first = members[0]};
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++) {
        varying |= varying_numbers(members[0]->subject, members[i]->subject);
        cause.first = members[i] < cause.first ? members[i] : cause.first;
    }
    cause.values_vary = compare_values(members[0], members[count - 1]) != 0;
    cause.pattern = make_pattern(findings->runtime, cause.first->subject, varying);
    findings->status = cause.pattern ? findings->status : GK_ERR_NO_MEMORY;
    findings->causes[findings->cause_count++] = cause;
}

static size_t run_length(const gk_finding *const *sorted, size_t count,
                         int (*compare)(const gk_finding *, const gk_finding *)) {
    size_t length = 1;
    while (length < count && compare(sorted[0], sorted[length]) == 0) {
        length++;
    }
    return length;
}

/* Findings about one subject are no crowd. */
static bool is_crowd(const gk_finding *const *sorted, size_t count) {
    size_t at = 1;
    while (at < count && strcmp(sorted[0]->subject, sorted[at]->subject) == 0) {
        at++;
    }
    return at < count && count_different(sorted, count) >= CROWD;
}

void gk_findings_group(gk_findings *findings) {
    size_t count = findings->count;
    const gk_finding **sorted = gk_allocate(findings->runtime, count, sizeof *sorted, NULL);
    findings->causes = gk_allocate(findings->runtime, count, sizeof(gk_cause), NULL);
    if (!sorted || !findings->causes) {
        findings->status = GK_ERR_NO_MEMORY;
        gk_free(findings->runtime, sorted);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &findings->items[i].finding;
    }
    qsort(sorted, count, sizeof *sorted, by_finding);
    for (size_t at = 0; at < count;) {
        size_t end = at + run_length(sorted + at, count - at, compare_sorts);
        bool is_one = is_crowd(sorted + at, end - at);
        for (size_t length = 0; at < end; at += length) {
            length = is_one ? end - at : run_length(sorted + at, end - at, compare_values);
            add_cause(findings, sorted + at, length);
        }
    }
    qsort(findings->causes, findings->cause_count, sizeof(gk_cause), by_first_finding);
    gk_free(findings->runtime, sorted);
}

/* What a set of checks requires, and how two sets differ in that.
 *
 * Guards are compared by their descriptions, because a host may bind an equal requirement to new
 * objects in each compilation. Equal guards are set aside first, which saves describing most. */
#include "reports/explain.h"
#include "reports/miss.h"

#include <stdlib.h>

/* Note the sources whose presence goes without saying, as some other check loads them. */
static bool find_loaded(const gk_runtime *runtime, gk_pair_map *loaded, const gk_check *check) {
    const gk_source *source = check->sources[0];
    source = check->kind == GK_CHECK_PRESENT ? gk_source_base(source) : source;
    for (; source && !gk_pair_map_get(loaded, source, 0); source = gk_source_base(source)) {
        uint64_t *is_loaded = gk_pair_map_at(runtime, loaded, source, 0, NULL);
        if (!is_loaded) {
            return false;
        }
        *is_loaded = true;
    }
    return true;
}

/* Add what `checks` expect, but for the guards in `known`, which may be NULL. */
static void describe(gk_findings *findings, const gk_checks *checks, const gk_guard_set *known) {
    size_t count = 0;
    const gk_check *items = gk_checks_items(checks, &count);
    gk_pair_map loaded = {0};
    findings->checks = checks;
    for (size_t i = 0; i < count && findings->status == GK_OK; i++) {
        findings->status =
            find_loaded(findings->runtime, &loaded, &items[i]) ? GK_OK : GK_ERR_NO_MEMORY;
    }
    for (const gk_check *check = items; check < items + count && !findings->status; check++) {
        bool is_implied =
            check->kind == GK_CHECK_PRESENT && gk_pair_map_get(&loaded, check->sources[0], 0);
        if (!is_implied && !(known && gk_guard_set_find(known, check->guard))) {
            findings->user_stack = gk_guard_user_stack(check->guard);
            gk_explain_check(findings, check, NULL);
        }
    }
    gk_pair_map_clear(findings->runtime, &loaded);
}

gk_status gk_checks_format(const gk_checks *checks, const gk_report_host *host, gk_report_form form,
                           char **out, gk_error *err) {
    gk_report_host given;
    if (gk_report_form_check(form, err) ||
        gk_read_sized(&given, sizeof given, host, "gk_report_host", err)) {
        return GK_ERR_ARGUMENT;
    }
    gk_findings findings = {.runtime = gk_checks_runtime(checks), .host = &given};
    describe(&findings, checks, NULL);
    gk_status status = gk_findings_status(&findings, err);
    if (status == GK_OK) {
        gk_text text = {.runtime = findings.runtime};
        (form == GK_REPORT_JSON ? gk_text_requirements_json : gk_text_requirements)(&text,
                                                                                    &findings);
        status = gk_text_finish(&text, out, err);
    }
    gk_findings_clear(&findings);
    return status;
}

static int compare_topics(const gk_finding *a, const gk_finding *b) {
    int order = strverscmp(a->subject, b->subject);
    return order ? order : gk_compare_texts(a->aspect, b->aspect);
}

static int by_requirement(const void *left, const void *right) {
    const gk_finding *a = &((const gk_kept_finding *)left)->finding;
    const gk_finding *b = &((const gk_kept_finding *)right)->finding;
    int order = compare_topics(a, b);
    return order ? order : gk_compare_texts(a->expected, b->expected);
}

/* Describe, in order, the guards of `checks` that `others` lacks. */
static void describe_own(gk_findings *findings, const gk_checks *checks, const gk_checks *others) {
    gk_guard_set *known = NULL;
    size_t count = 0;
    const gk_check *items = gk_checks_items(others, &count);
    findings->status = gk_guard_set_create(findings->runtime, &known, NULL);
    for (size_t i = 0; i < count && findings->status == GK_OK; i++) {
        findings->status = gk_guard_set_add(known, (gk_guard *)items[i].guard, NULL);
    }
    describe(findings, checks, known);
    gk_guard_set_destroy(known);
    if (findings->count) {
        qsort(findings->items, findings->count, sizeof *findings->items, by_requirement);
    }
}

/* A requirement that both sides have is cancelled by forgetting what it expects. */
static void cancel_common(gk_findings *before, gk_findings *after) {
    for (size_t i = 0, j = 0; i < before->count && j < after->count;) {
        int order = by_requirement(&before->items[i], &after->items[j]);
        if (order == 0) {
            before->items[i].finding.expected = after->items[j].finding.expected = NULL;
        }
        i += order <= 0;
        j += order >= 0;
    }
}

static const gk_finding *next_left(const gk_findings *findings, size_t *at) {
    while (*at < findings->count && !findings->items[*at].finding.expected) {
        ++*at;
    }
    return *at < findings->count ? &findings->items[*at].finding : NULL;
}

static void pair_up(gk_findings *changes, const gk_findings *before, const gk_findings *after) {
    for (size_t i = 0, j = 0;;) {
        const gk_finding *old = next_left(before, &i);
        const gk_finding *new = next_left(after, &j);
        if (!old && !new) {
            return;
        }
        int order = old && new ? compare_topics(old, new) : old ? -1 : 1;
        gk_finding change = order < 0 ? *old : *new;
        change.expected = order <= 0 ? old->expected : NULL;
        change.actual = order >= 0 ? new->expected : NULL;
        gk_findings_add(changes, &change);
        i += order <= 0;
        j += order >= 0;
    }
}

gk_status gk_miss_compare(gk_miss *miss, const gk_checks *before, const gk_checks *after,
                          gk_error *err) {
    if (!before || !after || gk_checks_runtime(before) != miss->runtime ||
        gk_checks_runtime(after) != miss->runtime) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "a comparison needs checks of the miss's runtime");
    }
    gk_findings changes = {.runtime = miss->runtime, .host = &miss->host};
    gk_findings old = changes;
    gk_findings new = changes;
    describe_own(&old, before, after);
    describe_own(&new, after, before);
    changes.status = old.status ? old.status : new.status;
    cancel_common(&old, &new);
    pair_up(&changes, &old, &new);
    gk_findings_group(&changes);
    gk_findings_clear(&old);
    gk_findings_clear(&new);
    gk_status status = gk_findings_status(&changes, err);
    gk_findings_clear(status == GK_OK ? &miss->changes : &changes);
    if (status == GK_OK) {
        miss->changes = changes;
        miss->is_compared = true;
    }
    return status;
}

/* How the requirements of two sets of checks differ.
 *
 * Guards are compared by their descriptions, because a host may bind an equal requirement to new
 * objects in each compilation. Equal guards are set aside first, which saves describing most. */
#include "reports/explain.h"
#include "reports/miss.h"

#include <stdlib.h>

struct gk_requirements {
    gk_findings findings; /* Sorted, and without a host. */
};

/* As strcmp(), but with numbers in their order: layers[9] comes before layers[10]. */
static int compare_names(const char *a, const char *b) {
    static const char digits[] = "0123456789";
    for (;;) {
        size_t length = strspn(a, digits);
        size_t other_length = strspn(b, digits);
        if (length && other_length && length != other_length) {
            return length < other_length ? -1 : 1;
        }
        length = length && other_length ? length : 1;
        int order = strncmp(a, b, length);
        if (order || !*a) {
            return order;
        }
        a += length;
        b += length;
    }
}

static int compare_topics(const gk_finding *a, const gk_finding *b) {
    int order = compare_names(a->subject, b->subject);
    return order ? order : gk_compare_texts(a->aspect, b->aspect);
}

static int by_requirement(const void *left, const void *right) {
    const gk_finding *a = &((const gk_kept_finding *)left)->finding;
    const gk_finding *b = &((const gk_kept_finding *)right)->finding;
    int order = compare_topics(a, b);
    return order ? order : gk_compare_texts(a->expected, b->expected);
}

/* Describe, in order, the guards of `checks` that `others`, which may be NULL, lacks. */
static gk_findings describe(const gk_checks *checks, const gk_checks *others,
                            const gk_report_host *host) {
    gk_findings findings = {.runtime = gk_checks_runtime(checks), .host = host};
    gk_guard_set *known = NULL;
    size_t count = 0;
    const gk_check *items = others ? gk_checks_items(others, &count) : NULL;
    findings.status = gk_guard_set_create(findings.runtime, &known, NULL);
    for (size_t i = 0; i < count && findings.status == GK_OK; i++) {
        findings.status = gk_guard_set_add(known, (gk_guard *)items[i].guard, NULL);
    }
    gk_explain_requirements(&findings, checks, known);
    gk_guard_set_destroy(known);
    if (findings.count) {
        qsort(findings.items, findings.count, sizeof *findings.items, by_requirement);
    }
    return findings;
}

/* Walks the requirements of `own` that `other` does not share. Both are sorted. */
typedef struct side {
    const gk_findings *own;
    const gk_findings *other;
    size_t at;
    size_t other_at;
} side;

static const gk_finding *next_unshared(side *walk) {
    while (walk->at < walk->own->count) {
        const gk_kept_finding *item = &walk->own->items[walk->at];
        int order = walk->other_at < walk->other->count
                        ? by_requirement(item, &walk->other->items[walk->other_at])
                        : -1;
        walk->at += order <= 0;
        walk->other_at += order >= 0;
        if (order < 0 && item->finding.expected) {
            return &item->finding;
        }
    }
    return NULL;
}

static void pair_up(gk_findings *changes, const gk_findings *before, const gk_findings *after) {
    side dropped = {.own = before, .other = after};
    side added = {.own = after, .other = before};
    const gk_finding *old = next_unshared(&dropped);
    const gk_finding *new = next_unshared(&added);
    while (old || new) {
        int order = old && new ? compare_topics(old, new) : old ? -1 : 1;
        gk_finding change = order < 0 ? *old : *new;
        change.expected = order <= 0 ? old->expected : NULL;
        change.actual = order >= 0 ? new->expected : NULL;
        gk_findings_add(changes, &change);
        old = order <= 0 ? next_unshared(&dropped) : old;
        new = order >= 0 ? next_unshared(&added) : new;
    }
}

/* `known`, which may be NULL, has the guards that `old` leaves out as being in `after` too. */
static gk_status compare(gk_miss *miss, const gk_findings *old, const gk_checks *known,
                         const gk_checks *after, gk_error *err) {
    gk_findings new = describe(after, known, &miss->host);
    gk_findings changes = {.runtime = miss->runtime, .host = &miss->host};
    changes.status = old->status ? old->status : new.status;
    pair_up(&changes, old, &new);
    gk_findings_group(&changes);
    gk_findings_clear(&new);
    gk_status status = gk_findings_status(&changes, err);
    gk_findings_clear(status == GK_OK ? &miss->changes : &changes);
    if (status == GK_OK) {
        miss->changes = changes;
        miss->is_compared = true;
    }
    return status;
}

static bool is_comparable(const gk_miss *miss, const gk_checks *checks) {
    return checks && gk_checks_runtime(checks) == miss->runtime;
}

static gk_status refuse(gk_error *err) {
    return gk_error_set(err, GK_ERR_ARGUMENT, "a comparison needs checks of the miss's runtime");
}

gk_status gk_miss_compare(gk_miss *miss, const gk_checks *before, const gk_checks *after,
                          gk_error *err) {
    if (!is_comparable(miss, before) || !is_comparable(miss, after)) {
        return refuse(err);
    }
    gk_findings old = describe(before, after, &miss->host);
    gk_status status = compare(miss, &old, before, after, err);
    gk_findings_clear(&old);
    return status;
}

gk_status gk_miss_compare_requirements(gk_miss *miss, const gk_requirements *before,
                                       const gk_checks *after, gk_error *err) {
    if (!before || before->findings.runtime != miss->runtime || !is_comparable(miss, after)) {
        return refuse(err);
    }
    return compare(miss, &before->findings, NULL, after, err);
}

gk_status gk_requirements_create(const gk_checks *checks, const gk_report_host *host,
                                 gk_requirements **out, gk_error *err) {
    gk_report_host given;
    if (gk_read_sized(&given, sizeof given, host, "gk_report_host", err)) {
        return GK_ERR_ARGUMENT;
    }
    gk_requirements *made = gk_allocate(gk_checks_runtime(checks), 1, sizeof *made, err);
    if (!made) {
        return GK_ERR_NO_MEMORY;
    }
    made->findings = describe(checks, NULL, &given);
    made->findings.host = NULL;
    gk_status status = gk_findings_status(&made->findings, err);
    if (status == GK_OK) {
        *out = made;
    } else {
        gk_requirements_destroy(made);
    }
    return status;
}

void gk_requirements_destroy(gk_requirements *requirements) {
    if (requirements) {
        gk_findings_clear(&requirements->findings);
        gk_free(requirements->findings.runtime, requirements);
    }
}

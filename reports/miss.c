#include "reports/miss.h"

#include "reports/explain.h"

/* How far an entry is from matching. The first member that differs decides. */
typedef struct distance {
    bool is_mostly_hidden;
    size_t causes;
    size_t findings;
    size_t hidden;
} distance;

static bool is_nearer(distance a, distance b) {
    if (a.is_mostly_hidden != b.is_mostly_hidden) {
        return b.is_mostly_hidden;
    }
    if (a.causes != b.causes) {
        return a.causes < b.causes;
    }
    return a.findings != b.findings ? a.findings < b.findings : a.hidden < b.hidden;
}

static gk_status read_entry(gk_miss_entry *entry, const gk_runtime *runtime,
                            const gk_miss_entry *entries, size_t index, gk_error *err) {
    const char *given = (const char *)entries + index * entries->size;
    gk_status status = gk_read_sized(entry, sizeof *entry, given, "gk_miss_entry", err);
    if (status == GK_OK && !entry->checks == !entry->invalidation) {
        return gk_error_set(err, GK_ERR_ARGUMENT,
                            "entry %zu needs either checks or an invalidation", index);
    }
    if (status == GK_OK && entry->checks && gk_checks_runtime(entry->checks) != runtime) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "entry %zu belongs to another runtime", index);
    }
    return status;
}

static distance explain_entry(gk_findings *findings, const gk_miss_entry *entry, gk_value scope) {
    size_t hidden = 0;
    size_t check_count = 0;
    if (entry->checks) {
        gk_checks_items(entry->checks, &check_count);
        hidden = gk_explain_failures(findings, entry->checks, scope);
    } else {
        gk_findings_add(findings, entry->invalidation);
    }
    gk_findings_group(findings);
    return (distance){hidden > check_count / 2, findings->cause_count, findings->count, hidden};
}

static gk_status find_nearest(gk_miss *miss, const gk_miss_entry *entries, gk_value scope,
                              gk_error *err) {
    distance least = {true, SIZE_MAX, SIZE_MAX, SIZE_MAX};
    bool has_later_checks = false;
    for (size_t i = miss->entry_count; i-- > 0;) {
        gk_miss_entry entry;
        gk_status status = read_entry(&entry, miss->runtime, entries, i, err);
        if (status != GK_OK) {
            return status;
        }
        if (!entry.checks && has_later_checks) {
            continue;
        }
        has_later_checks |= entry.checks != NULL;
        gk_findings findings = {.runtime = miss->runtime, .host = &miss->host};
        distance found = explain_entry(&findings, &entry, scope);
        status = gk_findings_status(&findings, err);
        if (status == GK_OK && is_nearer(found, least)) {
            gk_findings_clear(&miss->causes);
            miss->causes = findings;
            miss->nearest = entry.id;
            least = found;
        } else {
            gk_findings_clear(&findings);
        }
        if (status != GK_OK) {
            return status;
        }
    }
    return GK_OK;
}

static gk_status explain_no_entry(gk_miss *miss, gk_error *err) {
    gk_finding finding = {
        .size = sizeof finding, .subject = miss->function, .actual = "it has not been compiled"};
    gk_findings_add(&miss->causes, &finding);
    gk_findings_group(&miss->causes);
    return gk_findings_status(&miss->causes, err);
}

gk_status gk_miss_create(gk_runtime *runtime, const gk_miss_spec *spec,
                         const gk_miss_entry *entries, size_t entry_count, gk_miss **out,
                         gk_error *err) {
    gk_miss_spec given;
    gk_report_host host;
    if (gk_read_sized(&given, sizeof given, spec, "gk_miss_spec", err) ||
        gk_read_sized(&host, sizeof host, given.host, "gk_report_host", err)) {
        return GK_ERR_ARGUMENT;
    }
    if (!given.function || (entry_count && !entries)) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a miss needs a function's name and its entries");
    }
    gk_miss *miss = gk_allocate(runtime, 1, sizeof *miss, err);
    if (!miss) {
        return GK_ERR_NO_MEMORY;
    }
    *miss = (gk_miss){.runtime = runtime,
                      .host = host,
                      .id = given.id ? *given.id : gk_compile_id_none(),
                      .nearest = gk_compile_id_none(),
                      .entry_count = entry_count};
    miss->causes = miss->changes = (gk_findings){.runtime = runtime, .host = &miss->host};
    gk_text name = {.runtime = runtime};
    gk_text_printable(&name, given.function, GK_LONGEST_TEXT);
    gk_status status = gk_text_finish(&name, &miss->function, err);
    if (status == GK_OK) {
        status = entry_count ? find_nearest(miss, entries, given.scope, err)
                             : explain_no_entry(miss, err);
    }
    if (status != GK_OK) {
        gk_miss_destroy(miss);
        return status;
    }
    *out = miss;
    return GK_OK;
}

void gk_miss_destroy(gk_miss *miss) {
    if (miss) {
        gk_findings_clear(&miss->causes);
        gk_findings_clear(&miss->changes);
        gk_free(miss->runtime, miss->function);
        gk_free(miss->runtime, miss);
    }
}

gk_compile_id gk_miss_nearest(const gk_miss *miss) {
    return miss->nearest;
}

const gk_cause *gk_miss_cause(const gk_miss *miss, size_t index) {
    return index < miss->causes.cause_count ? &miss->causes.causes[index] : NULL;
}

const gk_cause *gk_miss_change(const gk_miss *miss, size_t index) {
    return index < miss->changes.cause_count ? &miss->changes.causes[index] : NULL;
}

gk_status gk_report_form_check(gk_report_form form, gk_error *err) {
    if (form != GK_REPORT_TEXT && form != GK_REPORT_JSON) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "%d is not a form of report", (int)form);
    }
    return GK_OK;
}

gk_status gk_miss_format(const gk_miss *miss, gk_report_form form, char **out, gk_error *err) {
    if (gk_report_form_check(form, err) != GK_OK) {
        return GK_ERR_ARGUMENT;
    }
    gk_text text = {.runtime = miss->runtime};
    (form == GK_REPORT_JSON ? gk_text_miss_json : gk_text_miss)(&text, miss);
    return gk_text_finish(&text, out, err);
}

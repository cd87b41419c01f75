/* What a set of checks requires. */
#include "reports/explain.h"
#include "reports/miss.h"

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

void gk_explain_requirements(gk_findings *findings, const gk_checks *checks,
                             const gk_guard_set *known) {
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
        if (!is_implied && !gk_guard_set_find(known, check->guard)) {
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
    gk_explain_requirements(&findings, checks, NULL);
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

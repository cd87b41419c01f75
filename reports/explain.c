#include "reports/explain.h"

#include "guards/expr_text.h"
#include "guards/tensor_guards.h"

/* A list is cut short in any case, so there is no use in spelling more of it. */
enum { MOST_LISTED = 32 };

void gk_draft_submit(gk_draft *draft, const char *aspect, const char *remedy) {
    gk_findings *findings = draft->findings;
    gk_finding finding = {.size = sizeof finding,
                          .aspect = aspect,
                          .expected = gk_findings_borrow(findings, &draft->expected),
                          .actual = gk_findings_borrow(findings, &draft->actual),
                          .remedy = remedy};
    gk_findings_add(findings, &finding);
    gk_free(findings->runtime, draft->expected.characters);
    gk_free(findings->runtime, draft->actual.characters);
    *draft = gk_draft_for(findings);
}

/* The values, each with its source's name if there are several. Either array may be NULL. */
static void list(gk_text *text, const gk_report_host *host, gk_source *const *sources,
                 const gk_value *values, size_t count) {
    for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
        gk_text_printf(text, "%s", i ? ", " : "");
        if (sources && (count > 1 || !values)) {
            gk_text_name(text, host, sources[i]);
            gk_text_printf(text, "%s", values ? " = " : "");
        }
        if (values) {
            gk_text_value(text, host, values[i]);
        }
    }
    if (count > MOST_LISTED) {
        gk_text_printf(text, " and %zu more", count - MOST_LISTED);
    }
}

/* A finding for each value that is also an earlier source's. */
static void explain_duplicates(gk_findings *findings, const gk_check *check,
                               const gk_value *values) {
    gk_pair_map seen = {0};
    for (size_t i = 0; i < check->test.value_count && findings->status == GK_OK; i++) {
        uintptr_t sort = ((uintptr_t)values[i].tag << 8 | values[i].kind) + 1;
        uint64_t *first =
            gk_pair_map_at(findings->runtime, &seen, (void *)sort, values[i].as.bits, NULL);
        if (!first) {
            findings->status = GK_ERR_NO_MEMORY;
        } else if (!*first) {
            *first = i + 1;
        } else {
            gk_draft draft = gk_draft_for(findings);
            gk_text_printf(&draft.expected, "no alias");
            gk_text_printf(&draft.actual, "an alias of ");
            gk_text_name(&draft.actual, findings->host, check->sources[*first - 1]);
            findings->source = check->sources[i];
            gk_draft_submit(&draft, "aliasing", NULL);
        }
    }
    gk_pair_map_clear(findings->runtime, &seen);
}

/* Returns the aspect. */
static const char *write_expected(gk_text *text, const gk_report_host *host,
                                  const gk_check *check) {
    const gk_test *test = &check->test;
    switch (check->kind) {
    case GK_CHECK_PRESENT:
        gk_text_printf(text, "to exist");
        return "presence";
    case GK_CHECK_IDENTICAL:
        gk_text_value(text, host, test->args[0]);
        return NULL;
    case GK_CHECK_SAME:
        gk_text_printf(text, "an alias of ");
        gk_text_name(text, host, check->sources[1]);
        return "aliasing";
    case GK_CHECK_DISTINCT:
        gk_text_printf(text, "no aliases among ");
        list(text, host, check->sources, NULL, test->value_count);
        return "aliasing";
    case GK_CHECK_EXPR:
        gk_text_expr(text, check->nodes, check->node_count, check->sources);
        return "condition";
    case GK_CHECK_PREDICATE:
        break;
    }
    if (test->predicate == &gk_predicate_text) {
        gk_text_value(text, host, test->args[0]);
        return NULL;
    }
    if (test->predicate == &gk_predicate_overlap) {
        gk_text_printf(text, "the same overlaps among ");
        list(text, host, check->sources, NULL, test->value_count);
        return "storage";
    }
    gk_text_printf(text, "%s(", test->predicate->name);
    list(text, host, NULL, test->args, test->arg_count);
    gk_text_printf(text, ")");
    return NULL;
}

static void explain_plainly(gk_findings *findings, const gk_check *check, const gk_value *values) {
    gk_draft draft = gk_draft_for(findings);
    const char *aspect = NULL;
    if (check->test.predicate == &gk_predicate_tensor) {
        gk_text_printf(&draft.expected, "a tensor");
    } else {
        aspect = write_expected(&draft.expected, findings->host, check);
    }
    if (values) {
        list(&draft.actual, findings->host, check->sources, values, check->test.value_count);
    }
    gk_draft_submit(&draft, aspect, NULL);
}

void gk_explain_check(gk_findings *findings, const gk_check *check, const gk_value *values) {
    const gk_report_host *host = findings->host;
    size_t before = findings->count;
    findings->source = check->sources[0];
    if (host->explain) {
        gk_inquiry inquiry = {findings->checks, check->guard, &check->test, check->sources, values};
        host->explain(host->context, &inquiry, findings);
    }
    if (findings->count == before && check->test.predicate == &gk_predicate_tensor) {
        gk_explain_tensor(findings, &check->test, values);
    } else if (findings->count == before && check->kind == GK_CHECK_DISTINCT && values) {
        explain_duplicates(findings, check, values);
    }
    if (findings->count == before) {
        explain_plainly(findings, check, values);
    }
}

#include "reports/explain.h"

#include "guards/expr_text.h"
#include "sources/field.h"

#include <inttypes.h>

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

/* A value of `source`, which may be NULL. A host would take a large unsigned one for negative. */
static void write_value(gk_text *text, const gk_report_host *host, const gk_source *source,
                        gk_value value) {
    if (source && gk_source_is_field_of(source, GK_FIELD_U64) && value.as.integer < 0) {
        gk_text_printf(text, "%" PRIu64, value.as.bits);
    } else {
        gk_text_value(text, host, value);
    }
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
            write_value(text, host, sources ? sources[i] : NULL, values[i]);
        }
    }
    if (count > MOST_LISTED) {
        gk_text_printf(text, " and %zu more", count - MOST_LISTED);
    }
}

/* Add the draft, whose `expected` is written, with the values of `check` as what was found. */
static void submit_values(gk_draft *draft, const char *aspect, const gk_check *check,
                          const gk_value *values) {
    if (values) {
        list(&draft->actual, draft->findings->host, check->sources, values,
             check->test.value_count);
    }
    gk_draft_submit(draft, aspect, NULL);
}

/* The function of each row of GK_CHECK_KINDS. It is given an empty draft, and submits at least one
 * finding. `values` is NULL where only what is expected is asked for. */

static void explain_present(gk_draft *draft, const gk_check *check, const gk_value *values) {
    gk_text_printf(&draft->expected, "to exist");
    submit_values(draft, "presence", check, values);
}

static void explain_identical(gk_draft *draft, const gk_check *check, const gk_value *values) {
    write_value(&draft->expected, draft->findings->host, check->sources[0], check->test.args[0]);
    submit_values(draft, NULL, check, values);
}

static void explain_text(gk_draft *draft, const gk_check *check, const gk_value *values) {
    gk_value found = values ? values[0] : gk_value_none();
    found.kind = values && gk_text_of(check->sources[0], found) ? GK_VALUE_TEXT : found.kind;
    explain_identical(draft, check, values ? &found : NULL);
}

static void explain_predicate(gk_draft *draft, const gk_check *check, const gk_value *values) {
    gk_text_printf(&draft->expected, "%s(", check->test.predicate->name);
    list(&draft->expected, draft->findings->host, NULL, check->test.args, check->test.arg_count);
    gk_text_printf(&draft->expected, ")");
    submit_values(draft, NULL, check, values);
}

static void explain_typed_predicate(gk_draft *draft, const gk_check *check,
                                    const gk_value *values) {
    explain_predicate(draft, check, values);
}

static void explain_same(gk_draft *draft, const gk_check *check, const gk_value *values) {
    gk_text_printf(&draft->expected, "an alias of ");
    gk_text_name(&draft->expected, draft->findings->host, check->sources[1]);
    submit_values(draft, "aliasing", check, values);
}

/* A finding for each value that is also an earlier source's. */
static void add_duplicates(gk_findings *findings, const gk_check *check, const gk_value *values) {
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

static void explain_distinct(gk_draft *draft, const gk_check *check, const gk_value *values) {
    if (values) {
        add_duplicates(draft->findings, check, values);
        return;
    }
    gk_text_printf(&draft->expected, "no aliases among ");
    list(&draft->expected, draft->findings->host, check->sources, NULL, check->test.value_count);
    gk_draft_submit(draft, "aliasing", NULL);
}

static void explain_expr(gk_draft *draft, const gk_check *check, const gk_value *values) {
    gk_text_expr(&draft->expected, check->nodes, check->node_count, check->sources);
    submit_values(draft, "condition", check, values);
}

static void explain_tensor(gk_draft *draft, const gk_check *check, const gk_value *values) {
    size_t before = draft->findings->count;
    gk_explain_tensor(draft->findings, &check->test, values);
    if (draft->findings->count == before) {
        gk_text_printf(&draft->expected, "a tensor");
        submit_values(draft, NULL, check, values);
    }
}

static void explain_overlap(gk_draft *draft, const gk_check *check, const gk_value *values) {
    gk_text_printf(&draft->expected, "the same overlaps among ");
    list(&draft->expected, draft->findings->host, check->sources, NULL, check->test.value_count);
    submit_values(draft, "storage", check, values);
}

void gk_explain_check(gk_findings *findings, const gk_check *check, const gk_value *values) {
    static void (*const by_kind[])(gk_draft *, const gk_check *, const gk_value *) = {
#define GK_ROW(kind, name, dereferences) explain_##name,
        GK_CHECK_KINDS(GK_ROW)
#undef GK_ROW
    };
    const gk_report_host *host = findings->host;
    size_t before = findings->count;
    findings->source = check->sources[0];
    if (host->explain) {
        gk_inquiry inquiry = {findings->checks, check->guard, &check->test, check->sources, values};
        host->explain(host->context, &inquiry, findings);
    }
    if (findings->count == before) {
        gk_draft draft = gk_draft_for(findings);
        by_kind[check->kind](&draft, check, values);
    }
}

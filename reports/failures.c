/* Explains every check of an entry that misses, and finds a place in the user's code for each. */
#include "guards/reference.h"
#include "reports/explain.h"

/* The facts in `stacks`: that of a guard on the source itself, and of one on a part of it. */
enum { OWN, INNER };

typedef struct walk {
    gk_findings *findings;
    const gk_checks *checks;
    gk_pair_map stacks; /* Filled when a guard first turns out to have no stack. */
    bool has_stacks;
} walk;

/* False if the source had one already. */
static bool note_stack(walk *state, const gk_source *source, uint64_t fact, gk_traceback *stack) {
    uint64_t *place = gk_pair_map_at(state->findings->runtime, &state->stacks, source, fact, NULL);
    if (!place) {
        state->findings->status = GK_ERR_NO_MEMORY;
    }
    return place && !*place && (*place = (uintptr_t)stack);
}

static void index_stacks(walk *state) {
    size_t count = 0;
    const gk_check *items = gk_checks_items(state->checks, &count);
    state->has_stacks = true;
    for (const gk_check *check = items; check < items + count; check++) {
        gk_traceback *stack = gk_guard_user_stack(check->guard);
        const gk_source *source = check->sources[0];
        for (uint64_t fact = OWN; stack && source && note_stack(state, source, fact, stack);
             fact = INNER) {
            source = gk_source_base(source);
        }
    }
}

static gk_traceback *noted_stack(const walk *state, const gk_source *source, uint64_t fact) {
    return (gk_traceback *)(uintptr_t)gk_pair_map_get(&state->stacks, source, fact);
}

/* That of another guard on `source`, on a part of it, or on the nearest of its bases. */
static gk_traceback *nearby_stack(walk *state, const gk_source *source) {
    if (!state->has_stacks) {
        index_stacks(state);
    }
    gk_traceback *stack = noted_stack(state, source, OWN);
    stack = stack ? stack : noted_stack(state, source, INNER);
    while (!stack && (source = gk_source_base(source))) {
        stack = noted_stack(state, source, OWN);
    }
    return stack;
}

static gk_status visit(void *context, const gk_failure *failure, gk_error *err) {
    walk *state = context;
    gk_findings *findings = state->findings;
    const gk_check *check = failure->check;
    findings->user_stack = gk_guard_user_stack(check->guard);
    if (!findings->user_stack) {
        findings->user_stack =
            nearby_stack(state, failure->missing ? failure->missing : check->sources[0]);
    }
    if (failure->missing) {
        findings->source = failure->missing;
        gk_findings_add(
            findings,
            &(gk_finding){.size = sizeof(gk_finding), .expected = "to exist", .actual = "nothing"});
    } else {
        gk_explain_check(findings, check, failure->values);
    }
    return gk_findings_status(findings, err);
}

size_t gk_explain_failures(gk_findings *findings, const gk_checks *checks, gk_value scope) {
    walk state = {.findings = findings, .checks = checks};
    gk_error err = GK_ERROR_INIT;
    size_t hidden = 0;
    findings->checks = checks;
    gk_verdict verdict = gk_checks_walk_failures(checks, scope, visit, &state, &hidden, &err);
    gk_finding last = {.size = sizeof last};
    findings->source = NULL;
    findings->user_stack = NULL;
    if (verdict == GK_PASS) {
        last.actual = "every guard holds now: either another thread made this entry meanwhile, "
                      "or a value has changed back since it was checked";
    } else if (verdict == GK_FAILED && err.status != GK_ERR_NO_MEMORY) {
        last.subject = "a guard that could not be checked";
        last.actual = err.message[0] ? err.message : gk_status_text(GK_ERR_HOST);
        last.user_stack = err.user_stack;
    } else if (verdict == GK_FAILED) {
        findings->status = GK_ERR_NO_MEMORY;
    }
    if (last.actual) {
        gk_findings_add(findings, &last);
    }
    gk_error_clear(&err);
    gk_pair_map_clear(findings->runtime, &state.stacks);
    return hidden;
}

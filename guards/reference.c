/* Each check loads its sources from the scope afresh, and shares nothing with any other. This is
 * the definition that the fast evaluators are compared with, so it stays plain. */
#include "guards/reference.h"

#include "base/callback.h"
#include "base/pair_map.h"
#include "guards/checks.h"
#include "sources/source.h"

typedef struct evaluation {
    gk_runtime *runtime;
    gk_value scope;
    gk_source **path;
    size_t path_capacity;
    gk_value *values; /* Of the check's sources. */
    size_t value_capacity;
    /* Every link's value is held until the check is over: a child may point into its base. */
    gk_value *held;
    size_t held_count;
    size_t held_capacity;
    /* Of a check with several sources. A base that they share is loaded once, since a second load
     * may make other objects. */
    gk_lookup *lookup;
    const gk_source *missing;
} evaluation;

static void release_held(evaluation *run) {
    gk_lookup_destroy(run->lookup);
    run->lookup = NULL;
    while (run->held_count > 0) {
        gk_value_release(run->runtime, run->held[--run->held_count]);
    }
}

static void finish(evaluation *run) {
    release_held(run);
    gk_free(run->runtime, run->path);
    gk_free(run->runtime, run->values);
    gk_free(run->runtime, run->held);
}

static gk_verdict load_chain(evaluation *run, gk_source *source, gk_value *out, gk_error *err) {
    size_t length = gk_source_depth(source) + 1;
    if (gk_reserve(run->runtime, &run->path, &run->path_capacity, length, sizeof *run->path, err) ||
        gk_reserve(run->runtime, &run->held, &run->held_capacity, run->held_count + length,
                   sizeof *run->held, err)) {
        return GK_FAILED;
    }
    for (size_t i = length; i-- > 0; source = gk_source_base(source)) {
        run->path[i] = source;
    }
    gk_value value = run->scope;
    for (size_t i = 0; i < length; i++) {
        gk_verdict verdict = run->lookup ? gk_lookup_value(run->lookup, run->path[i], &value, err)
                                         : gk_source_load(run->path[i], value, &value, err);
        if (verdict != GK_PASS) {
            run->missing = run->path[i];
            return verdict;
        }
        if (!run->lookup) {
            run->held[run->held_count++] = value;
        }
    }
    *out = value;
    return GK_PASS;
}

/* The values stay valid until the next check. */
static gk_verdict run_check(evaluation *run, const gk_check *check, gk_error *err) {
    release_held(run);
    run->missing = NULL;
    if (gk_reserve(run->runtime, &run->values, &run->value_capacity, check->test.value_count,
                   sizeof *run->values, err) ||
        (check->test.value_count > 1 &&
         gk_lookup_create(run->runtime, run->scope, &run->lookup, err))) {
        return GK_FAILED;
    }
    for (size_t i = 0; i < check->test.value_count; i++) {
        gk_verdict verdict = load_chain(run, check->sources[i], &run->values[i], err);
        if (verdict != GK_PASS) {
            return verdict;
        }
    }
    gk_error spare;
    gk_error *lent = gk_error_lend(err, &spare);
    gk_verdict verdict = gk_check_apply(run->runtime, check, run->values, lent);
    if (verdict == GK_FAILED) {
        gk_guard_describe_failure(check->guard, lent);
    }
    gk_error_take_back(err, lent, verdict == GK_FAILED);
    return verdict;
}

gk_verdict gk_checks_evaluate(const gk_checks *checks, gk_value scope, const gk_guard **failed,
                              gk_error *err) {
    evaluation run = {.runtime = checks->runtime, .scope = scope};
    gk_verdict verdict = GK_PASS;
    for (size_t i = 0; verdict == GK_PASS && i < checks->count; i++) {
        const gk_check *check = &checks->items[checks->order[i]];
        verdict = run_check(&run, check, err);
        if (verdict == GK_MISS && failed) {
            *failed = check->guard;
        }
    }
    finish(&run);
    return verdict;
}

/* The walk over all failures */

/* What is known of a source. */
enum {
    TRIED = 1 << 0,    /* A check of it has missed, so loading it again is safe. */
    UNPROVED = 1 << 1, /* A check of it has missed or was left out: nothing may read through it. */
    TAG_FAILED = 1 << 2, /* Likewise a check in one of its tags: its other children are unsafe. */
};

/* The marks of the base of the roots, NULL, are kept under the address of the map itself. */
static uint64_t marks_of(const gk_pair_map *marks, const gk_source *source) {
    return gk_pair_map_get(marks, source ? (const void *)source : marks, 0);
}

static bool add_marks(const gk_runtime *runtime, gk_pair_map *marks, const gk_source *source,
                      uint64_t added, gk_error *err) {
    uint64_t *place = gk_pair_map_at(runtime, marks, source ? (const void *)source : marks, 0, err);
    if (place) {
        *place |= added;
    }
    return place;
}

static bool mark_unproved(const gk_runtime *runtime, gk_pair_map *marks, const gk_source *source,
                          uint64_t tried, gk_error *err) {
    return add_marks(runtime, marks, source, UNPROVED | tried, err) &&
           (!source->is_in_tag ||
            add_marks(runtime, marks, gk_source_protected_base(source), TAG_FAILED, err));
}

/* `check` has missed on all of its values if `was_run`, and otherwise never saw them. */
static bool mark_operands(const gk_runtime *runtime, gk_pair_map *marks, const gk_check *check,
                          bool was_run, gk_error *err) {
    /* What keeps a check of one source from running also hides all that relies on it. */
    bool matters = !check->is_late && (was_run || check->test.value_count > 1);
    for (uint32_t i = 0; matters && i < check->test.value_count; i++) {
        if (!mark_unproved(runtime, marks, check->sources[i], was_run ? TRIED : 0, err)) {
            return false;
        }
    }
    return true;
}

static bool is_hidden(const gk_pair_map *marks, const gk_check *check, bool has_missed) {
    for (size_t i = 0; has_missed && i < check->test.value_count; i++) {
        const gk_source *source = check->sources[i];
        uint64_t own = marks_of(marks, source);
        bool is_in_doubt = own & (UNPROVED | TAG_FAILED);
        if (is_in_doubt && gk_check_dereferences(check)) {
            return true;
        }
        uint64_t hiding = own & TRIED ? UNPROVED : UNPROVED | TAG_FAILED;
        do {
            source = source->base;
            if (marks_of(marks, source) & hiding) {
                return true;
            }
        } while (source);
    }
    return false;
}

gk_verdict gk_checks_walk_failures(const gk_checks *checks, gk_value scope, gk_failure_fn visit,
                                   void *context, size_t *hidden, gk_error *err) {
    evaluation run = {.runtime = checks->runtime, .scope = scope};
    gk_pair_map marks = {0};
    gk_verdict overall = GK_PASS;
    for (size_t i = 0; overall != GK_FAILED && i < checks->count; i++) {
        const gk_check *check = &checks->items[checks->order[i]];
        if (is_hidden(&marks, check, overall == GK_MISS)) {
            if (hidden) {
                ++*hidden;
            }
            overall = mark_operands(run.runtime, &marks, check, false, err) ? overall : GK_FAILED;
            continue;
        }
        gk_verdict verdict = run_check(&run, check, err);
        if (verdict == GK_MISS) {
            gk_failure failure = {check, run.missing ? NULL : run.values, run.missing};
            bool goes_on =
                visit(context, &failure, err) == GK_OK &&
                mark_operands(run.runtime, &marks, check, !run.missing, err) &&
                (!run.missing || mark_unproved(run.runtime, &marks, run.missing, TRIED, err));
            verdict = goes_on ? GK_MISS : GK_FAILED;
        }
        overall = verdict == GK_PASS ? overall : verdict;
    }
    gk_pair_map_clear(run.runtime, &marks);
    finish(&run);
    return overall;
}

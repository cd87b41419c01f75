/* Each check loads its sources from the scope afresh, and shares nothing with any other. This is
 * the definition that the fast evaluators are compared with, so it stays plain. */
#include "guards/reference.h"

#include "base/table.h"
#include "guards/checks.h"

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
        const gk_step *step = gk_source_step(run->path[i]);
        gk_verdict verdict = run->lookup ? gk_lookup_value(run->lookup, run->path[i], &value, err)
                                         : step->type->load(step, value, &value, err);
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
    return gk_check_apply(run->runtime, check, run->values, err);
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

enum { FAILED = 1 << 0, TAG_FAILED = 1 << 1 };

typedef struct mark {
    const gk_source *source;
    unsigned flags;
    UT_hash_handle hh;
} mark;

static mark *find_mark(mark *marks, const gk_source *source) {
    mark *found = NULL;
    HASH_FIND_PTR(marks, &source, found);
    return found;
}

static unsigned flags_of(mark *marks, const gk_source *source) {
    const mark *found = find_mark(marks, source);
    return found ? found->flags : 0;
}

static gk_status add_mark(const gk_runtime *runtime, mark **marks, const gk_source *source,
                          unsigned flag, gk_error *err) {
    mark *item = find_mark(*marks, source);
    if (!item) {
        item = gk_allocate(runtime, 1, sizeof *item, err);
        if (!item) {
            return GK_ERR_NO_MEMORY;
        }
        item->source = source;
        HASH_ADD_PTR(*marks, source, item);
        if (!GK_TABLE_ADDED(item)) {
            gk_free(runtime, item);
            return gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory for the failed sources");
        }
    }
    item->flags |= flag;
    return GK_OK;
}

static gk_status mark_failed(const gk_runtime *runtime, mark **marks, const gk_source *source,
                             gk_error *err) {
    gk_status status = add_mark(runtime, marks, source, FAILED, err);
    if (status == GK_OK && (gk_source_flags(source) & GK_SOURCE_IS_TAG) && gk_source_base(source)) {
        status = add_mark(runtime, marks, gk_source_base(source), TAG_FAILED, err);
    }
    return status;
}

static bool is_hidden(mark *marks, const gk_check *check) {
    for (size_t i = 0; marks && i < check->test.value_count; i++) {
        const gk_source *source = check->sources[i];
        unsigned flags = flags_of(marks, source);
        if ((flags & FAILED) && check->test.predicate) {
            return true;
        }
        for (source = gk_source_base(source); source; source = gk_source_base(source)) {
            /* The tag that failed can itself be loaded again. */
            unsigned hiding = flags & FAILED ? FAILED : FAILED | TAG_FAILED;
            flags = flags_of(marks, source);
            if (flags & hiding) {
                return true;
            }
        }
    }
    return false;
}

static void free_marks(const gk_runtime *runtime, mark *marks) {
    mark *item = marks;
    HASH_CLEAR(hh, marks);
    while (item) {
        mark *next = item->hh.next;
        gk_free(runtime, item);
        item = next;
    }
}

gk_verdict gk_checks_walk_failures(const gk_checks *checks, gk_value scope, gk_failure_fn visit,
                                   void *context, size_t *hidden, gk_error *err) {
    evaluation run = {.runtime = checks->runtime, .scope = scope};
    mark *marks = NULL;
    gk_verdict overall = GK_PASS;
    for (size_t i = 0; overall != GK_FAILED && i < checks->count; i++) {
        const gk_check *check = &checks->items[checks->order[i]];
        bool is_unsafe = is_hidden(marks, check);
        if (is_unsafe && hidden) {
            ++*hidden;
        }
        gk_verdict verdict = is_unsafe ? GK_PASS : run_check(&run, check, err);
        if (verdict == GK_MISS) {
            gk_failure failure = {check, run.missing ? NULL : run.values, run.missing};
            gk_status status = visit(context, &failure, err);
            if (status == GK_OK && (run.missing || !gk_check_is_late(check))) {
                status = mark_failed(run.runtime, &marks,
                                     run.missing ? run.missing : check->sources[0], err);
            }
            verdict = status == GK_OK ? GK_MISS : GK_FAILED;
        }
        overall = verdict == GK_PASS ? overall : verdict;
    }
    free_marks(run.runtime, marks);
    finish(&run);
    return overall;
}

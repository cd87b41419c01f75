#include "guards/operands.h"

#include "base/intern.h"

#include <stdlib.h>

static gk_status validate_array(const void *items, size_t count, const char *what, gk_error *err) {
    if (count > GK_GUARD_MAX_OPERANDS) {
        return gk_error_set(err, GK_ERR_LIMIT, "%zu %s are too many; the limit is %d", count, what,
                            GK_GUARD_MAX_OPERANDS);
    }
    if (count > 0 && !items) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the array of %zu %s is null", count, what);
    }
    return GK_OK;
}

gk_status gk_sources_validate(const gk_runtime *runtime, gk_source *const *sources, size_t count,
                              gk_error *err) {
    gk_status status = validate_array(sources, count, "sources", err);
    for (size_t i = 0; status == GK_OK && sources && i < count; i++) {
        if (!sources[i] || gk_source_runtime(sources[i]) != runtime) {
            status = gk_error_set(err, GK_ERR_ARGUMENT, "source %zu %s", i,
                                  sources[i] ? "belongs to another runtime" : "is null");
        }
    }
    return status;
}

void gk_sources_keep(gk_source **kept, gk_source *const *sources, size_t count) {
    for (size_t i = 0; i < count; i++) {
        kept[i] = gk_source_retain(sources[i]);
    }
}

void gk_sources_drop(gk_source *const *kept, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gk_source_release(kept[i]);
    }
}

static int compare_sources(const void *left, const void *right) {
    const gk_source *a = *(gk_source *const *)left;
    const gk_source *b = *(gk_source *const *)right;
    if (gk_source_hash(a) != gk_source_hash(b)) {
        return gk_source_hash(a) < gk_source_hash(b) ? -1 : 1;
    }
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void gk_sources_sort(gk_source **sources, size_t count) {
    qsort(sources, count, sizeof *sources, compare_sources);
}

gk_status gk_args_validate(const gk_value *args, size_t count, gk_error *err) {
    return validate_array(args, count, "arguments", err);
}

gk_status gk_predicate_validate(const gk_predicate *predicate, const gk_value *args, size_t count,
                                gk_error *err) {
    if (!predicate || !GK_PROVIDES(predicate, test) || !predicate->name) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "a predicate needs a size, a name and a test");
    }
    return gk_args_validate(args, count, err);
}

gk_status gk_args_keep(gk_runtime *runtime, gk_value *kept, const gk_value *args, size_t count,
                       gk_error *err) {
    for (size_t i = 0; i < count; i++) {
        gk_status status = gk_value_keep(runtime, args[i], &kept[i], err);
        if (status != GK_OK) {
            gk_args_drop(runtime, kept, i);
            return status;
        }
    }
    return GK_OK;
}

void gk_args_drop(gk_runtime *runtime, const gk_value *kept, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gk_value_drop(runtime, kept[i]);
    }
}

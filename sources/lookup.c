/* Memoised loads. A source that has a value here also has one for each of its bases. */
#include "base/table.h"
#include "sources/source.h"

typedef struct known_value {
    gk_source *source;
    gk_value value;
    UT_hash_handle hh;
} known_value;

struct gk_lookup {
    gk_runtime *runtime;
    gk_value scope;
    known_value *known;
};

gk_status gk_lookup_create(gk_runtime *runtime, gk_value scope, gk_lookup **out, gk_error *err) {
    gk_lookup *lookup = gk_allocate(runtime, 1, sizeof *lookup, err);
    if (!lookup) {
        return GK_ERR_NO_MEMORY;
    }
    gk_value_retain(runtime, scope);
    *lookup = (gk_lookup){.runtime = runtime, .scope = scope};
    *out = lookup;
    return GK_OK;
}

void gk_lookup_destroy(gk_lookup *lookup) {
    if (!lookup) {
        return;
    }
    gk_runtime *runtime = lookup->runtime;
    known_value *entry = lookup->known;
    HASH_CLEAR(hh, lookup->known);
    while (entry) {
        known_value *next = entry->hh.next;
        gk_value_release(runtime, entry->value);
        gk_source_release(entry->source);
        gk_free(runtime, entry);
        entry = next;
    }
    gk_value_release(runtime, lookup->scope);
    gk_free(runtime, lookup);
}

static const known_value *find(const gk_lookup *lookup, const gk_source *source) {
    known_value *entry = NULL;
    HASH_FIND_PTR(lookup->known, &source, entry);
    return entry;
}

/* Takes over `value`, also on failure. */
static bool remember(gk_lookup *lookup, gk_source *source, gk_value value, gk_error *err) {
    gk_runtime *runtime = lookup->runtime;
    known_value *entry = gk_allocate(runtime, 1, sizeof *entry, NULL);
    if (entry) {
        *entry = (known_value){.source = source, .value = value};
        HASH_ADD_PTR(lookup->known, source, entry);
        if (GK_TABLE_ADDED(entry)) {
            gk_source_retain(source);
            return true;
        }
    }
    gk_free(runtime, entry);
    gk_value_release(runtime, value);
    gk_error_set(err, GK_ERR_NO_MEMORY, "out of memory to remember a source's value");
    return false;
}

gk_verdict gk_lookup_value(gk_lookup *lookup, gk_source *source, gk_value *out, gk_error *err) {
    if (source->step.runtime != lookup->runtime) {
        gk_error_set(err, GK_ERR_ARGUMENT, "the source belongs to another runtime");
        return GK_FAILED;
    }
    gk_source **pending = NULL;
    size_t count = 0;
    size_t capacity = 0;
    gk_value value = lookup->scope;
    gk_verdict verdict = GK_PASS;
    for (gk_source *link = source; link && verdict == GK_PASS; link = link->base) {
        const known_value *entry = find(lookup, link);
        if (entry) {
            value = entry->value;
            break;
        }
        if (gk_reserve(lookup->runtime, &pending, &capacity, count + 1, sizeof(gk_source *), err) ==
            GK_OK) {
            pending[count++] = link;
        } else {
            verdict = GK_FAILED;
        }
    }
    while (verdict == GK_PASS && count > 0) {
        gk_source *link = pending[--count];
        verdict = gk_source_load(link, value, &value, err);
        if (verdict == GK_PASS && !remember(lookup, link, value, err)) {
            verdict = GK_FAILED;
        }
    }
    gk_free(lookup->runtime, pending);
    if (verdict == GK_PASS) {
        *out = value;
    }
    return verdict;
}

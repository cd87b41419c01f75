#include "dispatch/cache/entry.h"

#include "guards/checks.h"

#define BIAS (UINT64_C(1) << 63)

gk_status gk_cache_entry_create(const gk_cache_entry_spec *spec, const gk_plan_options *options,
                                gk_cache_entry **out, gk_error *err) {
    gk_cache_entry *entry = gk_allocate(spec->checks->runtime, 1, sizeof *entry, err);
    if (!entry) {
        return GK_ERR_NO_MEMORY;
    }
    atomic_init(&entry->balance, BIAS);
    atomic_init(&entry->listings, 1);
    entry->checks = gk_checks_retain(spec->checks);
    entry->code = spec->code;
    entry->payload = spec->payload;
    gk_status status = gk_plan_create(spec->checks, options, &entry->plan, err);
    /* An entry without constraints is in no group, so the reference tier uses no index. */
    if (status == GK_OK && options->tier != GK_TIER_REFERENCE) {
        status =
            gk_constraints_list(spec->checks, &entry->constraints, &entry->constraint_count, err);
    }
    if (status != GK_OK) {
        gk_cache_entry_unlist(entry);
        return status;
    }
    *out = entry;
    return GK_OK;
}

static void adjust_balance(gk_cache_entry *entry, uint64_t change) {
    if (atomic_fetch_add_explicit(&entry->balance, change, memory_order_acq_rel) + change != 0) {
        return;
    }
    const gk_runtime *runtime = entry->checks->runtime;
    if (entry->destroy) {
        entry->destroy(entry->payload);
    }
    gk_checks_release(entry->checks);
    gk_free(runtime, entry);
}

uint64_t gk_cache_entry_unlist(gk_cache_entry *entry) {
    if (atomic_fetch_sub(&entry->listings, 1) != 1) {
        return 0;
    }
    uint64_t hits = gk_cache_entry_hits(entry);
    uint64_t uncounted = hits - entry->counted_hits;
    gk_plan_destroy(entry->plan);
    gk_free(entry->checks->runtime, entry->constraints);
    adjust_balance(entry, hits - BIAS);
    return uncounted;
}

gk_cache_entry *gk_cache_entry_retain(gk_cache_entry *entry) {
    atomic_fetch_add_explicit(&entry->balance, 1, memory_order_relaxed);
    return entry;
}

void gk_cache_entry_release(gk_cache_entry *entry) {
    if (entry) {
        adjust_balance(entry, UINT64_MAX);
    }
}

gk_compile_id gk_cache_entry_id(const gk_cache_entry *entry) {
    return entry->id;
}

gk_checks *gk_cache_entry_checks(const gk_cache_entry *entry) {
    return entry->checks;
}

gk_function gk_cache_entry_code(const gk_cache_entry *entry) {
    return entry->code;
}

void *gk_cache_entry_payload(const gk_cache_entry *entry) {
    return entry->payload;
}

uint64_t gk_cache_entry_hits(const gk_cache_entry *entry) {
    return atomic_load_explicit(&entry->hits, memory_order_relaxed);
}

bool gk_cache_entry_is_live(const gk_cache_entry *entry) {
    return !atomic_load_explicit(&entry->removed, memory_order_acquire);
}

/* What an entry depends on */

/* One of the two is set. */
typedef struct dependency {
    const gk_source *source;
    const void *object;
} dependency;

static bool values_use(const gk_value *values, size_t count, dependency wanted) {
    for (size_t i = 0; wanted.object && i < count; i++) {
        bool is_address = values[i].kind == GK_VALUE_POINTER || values[i].kind == GK_VALUE_OBJECT;
        if (is_address && values[i].as.pointer == wanted.object) {
            return true;
        }
    }
    return false;
}

static bool sources_use(gk_source *const *sources, size_t count, dependency wanted) {
    for (size_t i = 0; i < count; i++) {
        for (const gk_source *link = sources[i]; link; link = gk_source_base(link)) {
            if (link == wanted.source || values_use(&gk_source_step(link)->operand, 1, wanted)) {
                return true;
            }
        }
    }
    return false;
}

/* Guards count as well as checks, because a guard that lowers to nothing is a bare dependency. */
static bool checks_use(const gk_checks *checks, dependency wanted) {
    for (size_t i = 0; i < checks->guard_count; i++) {
        size_t arg_count = 0;
        size_t other_count = 0;
        gk_source *source = gk_guard_source(checks->guards[i]);
        const gk_value *args = gk_guard_args(checks->guards[i], &arg_count);
        gk_source *const *others = gk_guard_others(checks->guards[i], &other_count);
        if (values_use(args, arg_count, wanted) || sources_use(&source, 1, wanted) ||
            sources_use(others, other_count, wanted)) {
            return true;
        }
    }
    for (size_t i = 0; i < checks->count; i++) {
        const gk_check *check = &checks->items[i];
        if (values_use(check->test.args, check->test.arg_count, wanted) ||
            sources_use(check->sources, check->test.value_count, wanted)) {
            return true;
        }
    }
    return false;
}

bool gk_cache_entry_uses_source(const gk_cache_entry *entry, const void *source) {
    return checks_use(entry->checks, (dependency){.source = source});
}

bool gk_cache_entry_uses_object(const gk_cache_entry *entry, const void *object) {
    return checks_use(entry->checks, (dependency){.object = object});
}

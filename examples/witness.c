/* A host whose settings are slow to look up. A witness spares the check that search. */
#include <guardkit/guardkit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static gk_error err = GK_ERROR_INIT;
#define TRY(call) ((call) == GK_OK ? (void)0 : (puts(err.message), exit(EXIT_FAILURE)))

enum { SETTING_COUNT = 3 };

typedef struct settings {
    const char *names[SETTING_COUNT];
    int64_t values[SETTING_COUNT];
} settings;

static gk_watches *watches;
static int searches;

static int64_t *search(settings *table, const char *name) {
    searches++;
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (strcmp(table->names[i], name) == 0) {
            return &table->values[i];
        }
    }
    return NULL;
}

static gk_verdict load_setting(const gk_step *step, gk_value base, gk_value *out, gk_error *error) {
    (void)error;
    const int64_t *value = search(base.as.pointer, step->operand.as.text);
    *out = gk_value_int(value ? *value : 0);
    return value ? GK_PASS : GK_MISS;
}

/* [prove] */
/* The names change only through rename_setting(), so they are watched. Anyone may write a value. */
static bool prove_setting(const gk_step *step, gk_recorder *recorder, gk_value base,
                          gk_value *out) {
    if (!gk_recorder_watch(recorder, base.as.pointer, GK_WATCH_WHOLE)) {
        return false;
    }
    const int64_t *value = search(base.as.pointer, step->operand.as.text);
    if (value) {
        *out = gk_value_int(*value);
        gk_recorder_memory(recorder, value, &out->as.integer, sizeof *value);
    }
    return value != NULL;
}

static void rename_setting(settings *table, size_t index, const char *name) {
    gk_watches_notify(watches, table, GK_WATCH_WHOLE);
    table->names[index] = name;
}
/* [end] */

/* The entry assumes that the scope's "heads" is 12. */
static void compile(gk_runtime *runtime, gk_cache *cache) {
    static const gk_source_type setting = {sizeof setting, "setting", load_setting, prove_setting,
                                           NULL};
    gk_source_spec scope = {
        .size = sizeof scope, .type = &gk_source_type_scope, .name = "settings"};
    gk_source_spec heads = {.size = sizeof heads,
                            .type = &setting,
                            .name = "{}.heads",
                            .operand = gk_value_text("heads")};
    gk_cache_entry_spec entry = {.size = sizeof entry};
    gk_source *source = NULL;
    gk_guard *guard = NULL;
    gk_guard_set *set = NULL;
    TRY(gk_source_create(runtime, &scope, &heads.base, &err));
    TRY(gk_source_create(runtime, &heads, &source, &err));
    TRY(gk_guard_identical(source, gk_value_int(12), &guard, &err));
    TRY(gk_guard_set_create(runtime, &set, &err));
    TRY(gk_guard_set_add(set, guard, &err));
    TRY(gk_checks_create(set, &entry.checks, &err));
    TRY(gk_cache_add(cache, &entry, NULL, &err));
    gk_checks_release(entry.checks);
    gk_guard_set_destroy(set);
    gk_guard_release(guard);
    gk_source_release(source);
    gk_source_release(heads.base);
}

static int count_hits(gk_cache *cache, const settings *table, int calls) {
    int hits = 0;
    while (calls-- > 0) {
        gk_cache_entry *entry = NULL;
        hits += gk_cache_lookup(cache, gk_value_pointer(table), &entry, &err) == GK_PASS;
        gk_cache_entry_release(entry);
    }
    return hits;
}

int main(void) {
    settings table = {{"layers", "width", "heads"}, {24, 768, 12}};
    gk_runtime *runtime = NULL;
    gk_cache *cache = NULL;
    TRY(gk_runtime_create(NULL, &runtime, &err));
    /* [watches] */
    TRY(gk_watches_create(runtime, NULL, &watches, &err));
    gk_cache_options options = {.size = sizeof options, .watches = watches};
    TRY(gk_cache_create(runtime, &options, &cache, &err));
    /* [end] */
    compile(runtime, cache);

    bool as_expected = count_hits(cache, &table, 1000) == 1000 && searches < 10;
    printf("1000 calls took %d searches\n", searches);
    table.values[2] = 16;
    as_expected &= count_hits(cache, &table, 1) == 0;
    table.values[2] = 12;
    as_expected &= count_hits(cache, &table, 1) == 1;
    rename_setting(&table, 0, "heads");
    as_expected &= count_hits(cache, &table, 1) == 0;

    gk_watches_forget(watches, &table);
    gk_cache_destroy(cache);
    gk_watches_destroy(watches);
    gk_runtime_destroy(runtime);
    return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}

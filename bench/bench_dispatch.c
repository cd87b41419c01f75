/* The cost of finding an entry among 64 beside one, and of a call through a dispatcher.
 *
 * Every entry has 16 guards over plain C data, and a struct of its own that fits them. The calls go
 * through the entries in rotation. The rows take turns, and each figure is the
 * fastest of its rounds. A lookup includes releasing the entry. */
#include "bench/bench.h"

#include <guardkit/guardkit.h>

enum { ROUNDS = 30, CALLS = 128000, ENTRIES = 64, GUARDS = 16, RANGE_WIDTH = 16 };

typedef struct state {
    int64_t fields[GUARDS];
    gk_tensor *tensor; /* If there is one, its guard replaces that of the last field. */
} state;

typedef int64_t (*kernel)(const state *);

typedef struct row {
    const char *name;
    int entries;
    int fields_that_differ; /* The last so many share the bits of the entry's number. */
    bool has_tensor;        /* Its first size is the entry's number. */
    bool has_range;         /* The last field is guarded by a range of its own. */
    state states[ENTRIES];
    gk_cache *cache;
    double cost;
} row;

static int64_t compiled(const state *in) {
    return in->fields[0];
}

static int64_t interpreted(const state *in) {
    return -in->fields[0];
}

static gk_guard *guard_range(gk_source *field, int64_t low) {
    gk_guard *guard = NULL;
    gk_expr_node nodes[] = {gk_expr_constant(gk_value_int(low)),
                            gk_expr_operand(0),
                            gk_expr_operator(GK_EXPR_LE),
                            gk_expr_operand(0),
                            gk_expr_constant(gk_value_int(low + RANGE_WIDTH)),
                            gk_expr_operator(GK_EXPR_LT),
                            gk_expr_operator(GK_EXPR_AND)};
    gk_expr_spec spec = {.size = sizeof spec,
                         .nodes = nodes,
                         .node_count = sizeof nodes / sizeof *nodes,
                         .sources = &field,
                         .source_count = 1};
    must(gk_guard_expr(&spec, &guard, &error));
    return guard;
}

static void add_entry(const row *self, gk_source *root, const state *expected) {
    gk_guard_set *set = NULL;
    gk_cache_entry_spec entry = {.size = sizeof entry, .code = (gk_function)compiled};
    must(gk_guard_set_create(gk_source_runtime(root), &set, &error));
    for (size_t i = 0; i < GUARDS; i++) {
        gk_source *field = NULL;
        gk_guard *guard = NULL;
        if (expected->tensor && i == GUARDS - 1) {
            gk_tensor_pattern pattern = {.size = sizeof pattern,
                                         .like = gk_tensor_describe(expected->tensor)};
            must(gk_source_field(root, "{}->tensor", offsetof(state, tensor), GK_FIELD_POINTER, 0,
                                 &field, &error));
            must(gk_guard_tensor(field, &pattern, &guard, &error));
        } else {
            must(gk_source_field(root, "{}->field", i * 8, GK_FIELD_I64, 0, &field, &error));
            if (self->has_range && i == GUARDS - 1) {
                guard = guard_range(field, expected->fields[i]);
            } else {
                must(gk_guard_identical(field, gk_value_int(expected->fields[i]), &guard, &error));
            }
        }
        must(gk_guard_set_add(set, guard, &error));
        gk_guard_release(guard);
        gk_source_release(field);
    }
    must(gk_checks_create(set, &entry.checks, &error));
    must(gk_cache_add(self->cache, &entry, NULL, &error));
    gk_checks_release(entry.checks);
    gk_guard_set_destroy(set);
}

static void fill(row *self, gk_source *root) {
    gk_cache_options options = {.size = sizeof options, .recompile_limit = ENTRIES};
    must(gk_cache_create(gk_source_runtime(root), &options, &self->cache, &error));
    for (int i = 0; i < self->entries; i++) {
        for (int j = 0; j < GUARDS; j++) {
            self->states[i].fields[j] = 1;
        }
        for (int bit = 0; bit < 6 && self->fields_that_differ; bit++) {
            self->states[i].fields[GUARDS - 1 - bit % self->fields_that_differ] += i & (1 << bit);
        }
        self->states[i].fields[GUARDS - 1] += self->has_range ? i * RANGE_WIDTH : 0;
        if (self->has_tensor) {
            gk_tensor_desc desc = {.size = sizeof desc,
                                   .dtype = GK_DTYPE_FLOAT32,
                                   .rank = 2,
                                   .sizes = (int64_t[]){i + 1, 4}};
            must(gk_tensor_zeros(gk_source_runtime(root), &desc, &self->states[i].tensor, &error));
        }
        add_entry(self, root, &self->states[i]);
    }
}

/* Time `function`, or lookups if it is NULL, and lower `*fastest` to that. */
static void time_round(const row *self, kernel function, double *fastest) {
    int64_t hits = 0;
    size_t last = (size_t)self->entries - 1; /* The counts are powers of two. */
    double start = nanoseconds();
    for (size_t i = 0; function && i < CALLS; i++) {
        hits += function(&self->states[i & last]);
    }
    for (size_t i = 0; !function && i < CALLS; i++) {
        gk_cache_entry *entry = NULL;
        gk_value scope = gk_value_pointer(&self->states[i & last]);
        hits += gk_cache_lookup(self->cache, scope, &entry, NULL) == GK_PASS;
        gk_cache_entry_release(entry);
    }
    double each = (nanoseconds() - start) / CALLS;
    *fastest = *fastest > 0 && *fastest < each ? *fastest : each;
    must(hits == CALLS ? GK_OK : gk_error_set(&error, GK_ERR_STATE, "a call missed"));
}

int main(void) {
    static row rows[] = {{.name = "1 entry", .entries = 1},
                         {.name = "64 entries, one field differs", ENTRIES, 1},
                         {.name = "64 entries, two fields differ", ENTRIES, 2},
                         {.name = "64 entries, six flags differ", ENTRIES, 6},
                         {.name = "1 entry with a tensor", .entries = 1, .has_tensor = true},
                         {.name = "64 entries, its size differs", ENTRIES, .has_tensor = true},
                         {.name = "1 entry with a range", .entries = 1, .has_range = true},
                         {.name = "64 entries, that range differs", ENTRIES, .has_range = true}};
    enum { ROW_COUNT = sizeof rows / sizeof *rows };
    static row called = {.entries = 1};
    static const volatile kernel direct = compiled;

    gk_runtime *runtime = NULL;
    gk_source *scope = NULL;
    gk_source *argument = NULL;
    gk_dispatcher *dispatcher = NULL;
    gk_source_spec root = {.size = sizeof root, .type = &gk_source_type_scope, .name = "state"};
    gk_dispatcher_spec spec = {.size = sizeof spec, .fallback = (gk_function)interpreted};
    must(gk_runtime_create(NULL, &runtime, &error));
    must(gk_source_create(runtime, &root, &scope, &error));
    must(gk_signature_create(runtime, "i64(ptr)", &spec.signature, &error));
    must(gk_signature_argument(spec.signature, 0, "state", &argument, &error));
    fill(&called, argument);
    spec.cache = called.cache;
    must(gk_dispatcher_create(&spec, &dispatcher, &error));
    for (size_t i = 0; i < ROW_COUNT; i++) {
        fill(&rows[i], scope);
    }

    double direct_cost = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < ROW_COUNT; i++) {
            time_round(&rows[i], NULL, &rows[i].cost);
        }
        time_round(&called, direct, &direct_cost);
        time_round(&called, (kernel)gk_dispatcher_function(dispatcher), &called.cost);
    }
    puts("A lookup, with 16 guards an entry");
    for (const row *at = rows, *alone = rows; at < rows + ROW_COUNT; at++) {
        alone = at->entries == 1 ? at : alone;
        printf("  %-30s %5.1f ns", at->name, at->cost);
        if (at != alone) {
            printf("  %4.2fx (target: at most 2x)", at->cost / alone->cost);
        }
        putchar('\n');
    }
    printf("A call of i64(ptr)\n  %-30s %5.1f ns\n  %-30s %5.1f ns\n", "direct, with no guards",
           direct_cost, "through the function pointer", called.cost);

    gk_dispatcher_destroy(dispatcher);
    gk_cache_destroy(called.cache);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        gk_cache_destroy(rows[i].cache);
        for (size_t j = 0; j < ENTRIES; j++) {
            gk_tensor_release(rows[i].states[j].tensor);
        }
    }
    gk_source_release(argument);
    gk_source_release(scope);
    gk_signature_release(spec.signature);
    gk_runtime_destroy(runtime);
    return EXIT_SUCCESS;
}

/* The cost of gk_plan_check() on 16 guards over plain C data, beside the same checks written out.
 *
 * The guards cover three structs, through two pointers, with fields of every width. The baseline is
 * a function with its expected values as constants, which the compiler may not inline or analyse.
 * The three take turns, and each figure is the fastest of its rounds. */
#include "bench/bench.h"

#include <guardkit/plan.h>

enum { ROUNDS = 40, CALLS = 200000 };

typedef struct array {
    uint8_t type;
    uint8_t rank;
    uint16_t flags;
    int32_t device;
    int64_t sizes[2];
    int64_t strides[2];
} array;

typedef struct settings {
    int32_t heads;
    int32_t layers;
    double scale;
    uint8_t mode;
} settings;

typedef struct frame {
    uint32_t tags[2];
    int64_t step;
    int64_t version;
    const array *input;
    const settings *config;
} frame;

/* Base, struct, member, type and expected value. */
#define INTEGER_GUARDS(X)                \
    X(top, frame, tags[0], U32, 3)       \
    X(top, frame, tags[1], U32, 7)       \
    X(top, frame, step, I64, 1)          \
    X(top, frame, version, I64, 12)      \
    X(input, array, type, U8, 6)         \
    X(input, array, rank, U8, 2)         \
    X(input, array, flags, U16, 17)      \
    X(input, array, device, I32, -1)     \
    X(input, array, sizes[0], I64, 8)    \
    X(input, array, sizes[1], I64, 64)   \
    X(input, array, strides[0], I64, 64) \
    X(input, array, strides[1], I64, 1)  \
    X(config, settings, heads, I32, 12)  \
    X(config, settings, layers, I32, 24) \
    X(config, settings, mode, U8, 1)

static const double scale = 0.125;

static bool by_hand(const frame *top) {
    const array *input = top->input;
    const settings *config = top->config;
#define HOLDS(base, type, member, field, expected) base->member == (expected) &&
    return input && config && INTEGER_GUARDS(HOLDS) config->scale == scale;
#undef HOLDS
}

static gk_status lower(gk_builder *builder, gk_guard *guard, gk_error *err) {
    return gk_builder_require_identical(builder, gk_guard_source(guard),
                                        gk_guard_args(guard, NULL)[0], err);
}

static gk_source *field_of(gk_source *base, size_t offset, gk_field_type type) {
    gk_source *source = NULL;
    must(gk_source_field(base, "{}->field", offset, type, 0, &source, &error));
    return source;
}

/* Takes over `source`. */
static void expect(gk_guard_set *set, gk_source *source, gk_value value) {
    static const gk_guard_type equals = {.size = sizeof equals, .name = "EQUALS", .create = lower};
    gk_guard_spec spec = {
        .size = sizeof spec, .source = source, .type = &equals, .args = &value, .arg_count = 1};
    gk_guard *guard = NULL;
    must(gk_guard_create(&spec, &guard, &error));
    must(gk_guard_set_add(set, guard, &error));
    gk_guard_release(guard);
    gk_source_release(source);
}

static gk_checks *make_checks(gk_runtime *runtime) {
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "frame"};
    gk_source *top = NULL;
    gk_guard_set *set = NULL;
    gk_checks *checks = NULL;
    must(gk_source_create(runtime, &spec, &top, &error));
    must(gk_guard_set_create(runtime, &set, &error));
    gk_source *input = field_of(top, offsetof(frame, input), GK_FIELD_POINTER);
    gk_source *config = field_of(top, offsetof(frame, config), GK_FIELD_POINTER);
#define EXPECT(base, type, member, field, expected) \
    expect(set, field_of(base, offsetof(type, member), GK_FIELD_##field), gk_value_int(expected));
    INTEGER_GUARDS(EXPECT)
#undef EXPECT
    expect(set, field_of(config, offsetof(settings, scale), GK_FIELD_F64), gk_value_float(scale));
    must(gk_checks_create(set, &checks, &error));
    gk_guard_set_destroy(set);
    gk_source_release(config);
    gk_source_release(input);
    gk_source_release(top);
    return checks;
}

/* Time `plan`, or the baseline if it is NULL, and lower `*fastest` to that. */
static void time_round(gk_plan *plan, const frame *top, double *fastest) {
    static bool (*const volatile opaque)(const frame *) = by_hand;
    bool (*baseline)(const frame *) = opaque;
    size_t passes = 0;
    double start = nanoseconds();
    for (size_t i = 0; !plan && i < CALLS; i++) {
        passes += baseline(top);
    }
    for (size_t i = 0; plan && i < CALLS; i++) {
        passes += gk_plan_check(plan, gk_value_pointer(top), NULL, NULL) == GK_PASS;
    }
    double each = (nanoseconds() - start) / CALLS;
    *fastest = *fastest > 0 && *fastest < each ? *fastest : each;
    must(passes == CALLS ? GK_OK : gk_error_set(&error, GK_ERR_STATE, "a check missed"));
}

int main(void) {
    array input = {6, 2, 17, -1, {8, 64}, {64, 1}};
    settings config = {12, 24, scale, 1};
    frame top = {{3, 7}, 1, 12, &input, &config};
    struct {
        const char *name;
        gk_tier tier;
        double target;
        gk_plan *plan;
        double cost;
    } rows[] = {{"plan", GK_TIER_PLAN, 8, NULL, 0}, {"witness", GK_TIER_WITNESS, 4, NULL, 0}};
    enum { ROW_COUNT = sizeof rows / sizeof *rows };

    gk_runtime *runtime = NULL;
    must(gk_runtime_create(NULL, &runtime, &error));
    gk_checks *checks = make_checks(runtime);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        gk_plan_options options = {.size = sizeof options, .tier = rows[i].tier};
        must(gk_plan_create(checks, &options, &rows[i].plan, &error));
    }
    double baseline = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        time_round(NULL, &top, &baseline);
        for (size_t i = 0; i < ROW_COUNT; i++) {
            time_round(rows[i].plan, &top, &rows[i].cost);
        }
    }
    printf("16 guards over plain C data\n  %-8s %5.1f ns\n", "by hand", baseline);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        printf("  %-8s %5.1f ns  %4.1fx (target: at most %.0fx)\n", rows[i].name, rows[i].cost,
               rows[i].cost / baseline, rows[i].target);
        gk_plan_destroy(rows[i].plan);
    }
    gk_checks_release(checks);
    gk_runtime_destroy(runtime);
    return EXIT_SUCCESS;
}

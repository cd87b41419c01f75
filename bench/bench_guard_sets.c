/* What guards cost while tracing, through a tracing context that has a user stack.
 *
 * Every guard that is timed is new, and its creation is timed too. Each figure is the median of
 * several batches. With --plain, it prints only the numbers, for bench_guard_sets.py. */
#include <guardkit/guardkit.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SOURCES = 10000, FRAMES = 3, ADDED = 10, ROUNDS = 5000, BATCHES = 15, SIZES = 3 };

static const size_t sizes[SIZES] = {1000, 10000, 1000000};
static gk_source *sources[SOURCES];
static gk_error err = GK_ERROR_INIT;

static void check(gk_status status) {
    if (status != GK_OK) {
        (void)fprintf(stderr, "%s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

static void expect_size(const gk_guard_set *set, size_t size) {
    if (!set || gk_guard_set_size(set) != size) {
        check(gk_error_set(&err, GK_ERR_STATE, "a set does not have %zu guards", size));
    }
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void add_guards(size_t count) {
    static int64_t serial;
    for (size_t i = 0; i < count; i++) {
        gk_value expected = gk_value_int(++serial);
        check(gk_tracing_guard(sources[serial % SOURCES], &gk_guard_type_identical, &expected, 1,
                               &err));
    }
}

static double time_adding(gk_guard_set *set) {
    gk_guard_set_clear(set);
    double start = microseconds();
    add_guards(SOURCES);
    double elapsed = microseconds() - start;
    expect_size(set, SOURCES);
    return elapsed / SOURCES;
}

static double time_rounds(gk_guard_set *set) {
    double start = microseconds();
    for (int round = 0; round < ROUNDS; round++) {
        gk_checkpoint *before = NULL;
        gk_checkpoint *after = NULL;
        gk_guard_set *added = NULL;
        check(gk_guard_set_checkpoint(set, &before, &err));
        add_guards(ADDED);
        check(gk_guard_set_checkpoint(set, &after, &err));
        check(gk_checkpoint_diff_guards(after, before, &added, &err));
        expect_size(added, ADDED);
        check(gk_guard_set_restore(set, before, &err));
        gk_guard_set_destroy(added);
        gk_checkpoint_release(after);
        gk_checkpoint_release(before);
    }
    return (microseconds() - start) / ROUNDS;
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median_of(double (*time_batch)(gk_guard_set *), gk_guard_set *set) {
    double times[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        times[i] = time_batch(set);
    }
    qsort(times, BATCHES, sizeof *times, compare_times);
    return times[BATCHES / 2];
}

static void measure(gk_guard_set *set, bool plain) {
    double adding = median_of(time_adding, set);
    double rounds[SIZES];
    gk_guard_set_clear(set);
    for (int i = 0; i < SIZES; i++) {
        add_guards(sizes[i] - gk_guard_set_size(set));
        rounds[i] = median_of(time_rounds, set);
        expect_size(set, sizes[i]);
    }
    if (plain) {
        printf("%f %f\n", adding, rounds[1]);
        return;
    }
    printf("Create a guard and add it with its user stack: %.3f us\n", adding);
    printf("Checkpoint, add %d guards, diff and restore:\n", ADDED);
    for (int i = 0; i < SIZES; i++) {
        printf("  %7zu guards  %.2f us\n", sizes[i], rounds[i]);
    }
    printf("  largest / smallest: %.2fx (target: within 2x)\n", rounds[SIZES - 1] / rounds[0]);
}

int main(int argc, char **argv) {
    gk_runtime *runtime = NULL;
    gk_source *root = NULL;
    gk_tracing_context *context = NULL;
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "L"};
    check(gk_runtime_create(NULL, &runtime, &err));
    check(gk_source_create(runtime, &spec, &root, &err));
    for (size_t i = 0; i < SOURCES; i++) {
        check(gk_source_field(root, "{}.x", 8 * i, GK_FIELD_I64, 0, &sources[i], &err));
    }
    check(gk_tracing_context_create(runtime, NULL, &context, &err));
    gk_scope scopes[1 + FRAMES];
    gk_tracing_context_enter(&scopes[0], context);
    for (uint32_t i = 1; i <= FRAMES; i++) {
        gk_frame frame = gk_frame_at("model.py", i, "forward");
        check(gk_tracing_enter_frame(&scopes[i], &frame, &err));
    }

    measure(gk_tracing_context_guard_set(context), argc > 1 && strcmp(argv[1], "--plain") == 0);

    for (int i = FRAMES; i >= 0; i--) {
        check(gk_scope_exit(&scopes[i], GK_OK, &err));
    }
    gk_tracing_context_destroy(context);
    for (size_t i = 0; i < SOURCES; i++) {
        gk_source_release(sources[i]);
    }
    gk_source_release(root);
    gk_runtime_destroy(runtime);
    return EXIT_SUCCESS;
}

/* Threads make, check and destroy plans with the same watches, and so share their evidence. */
#include <guardkit/guardkit.h>

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, ROUNDS = 200, PLANS = 8, WORDS = 32, KEY = 1 };

static gk_watches *watches;
static gk_checks *checks;
static pthread_barrier_t barrier;
static const int64_t words[WORDS];
static bool is_on = true; /* Only its watch tells of a change. */
static atomic_size_t witnessed;

static gk_verdict test_is_on(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)test, (void)values, (void)err;
    return is_on ? GK_PASS : GK_MISS;
}

static bool prove_is_on(const gk_test *test, gk_recorder *recorder, const gk_value *values) {
    (void)test, (void)values;
    gk_recorder_memory(recorder, words, words, sizeof words);
    return gk_recorder_watch(recorder, &is_on, KEY) && is_on;
}

static void expect(gk_plan *plan, gk_verdict expected) {
    gk_outcome outcome;
    gk_verdict verdict = gk_plan_check(plan, gk_value_pointer(words), &outcome, NULL);
    assert(verdict == expected);
    atomic_fetch_add_explicit(&witnessed, outcome.witnesses_held, memory_order_relaxed);
}

/* One thread makes the change, while the others wait. */
static void switch_together(bool on) {
    if (pthread_barrier_wait(&barrier) != 0) {
        gk_watches_notify(watches, &is_on, KEY);
        is_on = on;
    }
    pthread_barrier_wait(&barrier);
}

static void *use_plans(void *unused) {
    gk_plan_options options = {.size = sizeof options, .watches = watches};
    for (size_t round = 0; round < ROUNDS; round++) {
        gk_plan *plan = NULL;
        for (size_t i = 0; i < PLANS; i++) {
            gk_plan_destroy(plan);
            gk_status status = gk_plan_create(checks, &options, &plan, NULL);
            assert(status == GK_OK);
            if (i == round % PLANS) {
                gk_watches_notify(watches, &is_on, KEY); /* Amid the others' recordings. */
            }
            expect(plan, GK_PASS);
            expect(plan, GK_PASS);
        }
        switch_together(false);
        expect(plan, GK_MISS);
        gk_plan_destroy(plan);
        switch_together(true);
    }
    return unused;
}

int main(void) {
    static const gk_predicate predicate = {sizeof predicate, "is_on", test_is_on, prove_is_on};
    gk_runtime *runtime = NULL;
    gk_source *scope = NULL;
    gk_guard *guard = NULL;
    gk_guard_set *set = NULL;
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "frame"};
    bool failed = pthread_barrier_init(&barrier, NULL, THREADS) ||
                  gk_runtime_create(NULL, &runtime, NULL) ||
                  gk_watches_create(runtime, NULL, &watches, NULL) ||
                  gk_source_create(runtime, &spec, &scope, NULL) ||
                  gk_guard_predicate(&predicate, &scope, 1, NULL, 0, &guard, NULL) ||
                  gk_guard_set_create(runtime, &set, NULL) || gk_guard_set_add(set, guard, NULL) ||
                  gk_checks_create(set, &checks, NULL);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        failed = failed || pthread_create(&threads[i], NULL, use_plans, NULL);
        assert(!failed);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert(witnessed > 0);
    gk_checks_release(checks);
    gk_guard_set_destroy(set);
    gk_guard_release(guard);
    gk_source_release(scope);
    gk_watches_destroy(watches);
    gk_runtime_destroy(runtime);
    return 0;
}

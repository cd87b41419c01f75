/* Eight threads check one plan, whose witness is recorded, shared and replaced meanwhile. */
#include <guardkit/guardkit.h>

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 8, GENERATIONS = 12, CHECKS = 2000 };

static gk_plan *plan;
static const int64_t good[GENERATIONS] = {0};
static const int64_t bad = 1;
static atomic_size_t witnessed;

static void *check_generations(void *unused) {
    for (size_t i = 0; i < (size_t)GENERATIONS * CHECKS; i++) {
        gk_outcome outcome;
        gk_value scope = gk_value_pointer(&good[i / CHECKS]);
        gk_verdict verdict = gk_plan_check(plan, scope, &outcome, NULL);
        assert(verdict == GK_PASS);
        atomic_fetch_add_explicit(&witnessed, outcome.witnesses_held, memory_order_relaxed);
        if (i % CHECKS == 0) {
            verdict = gk_plan_check(plan, gk_value_pointer(&bad), NULL, NULL);
            assert(verdict == GK_MISS);
        }
    }
    return unused;
}

int main(void) {
    gk_runtime *runtime = NULL;
    gk_source *scope = NULL;
    gk_source *number = NULL;
    gk_guard *guard = NULL;
    gk_guard_set *set = NULL;
    gk_checks *checks = NULL;
    gk_source_spec spec = {.size = sizeof spec, .type = &gk_source_type_scope, .name = "frame"};
    bool failed = gk_runtime_create(NULL, &runtime, NULL) ||
                  gk_source_create(runtime, &spec, &scope, NULL) ||
                  gk_source_field(scope, "*{}", 0, GK_FIELD_I64, 0, &number, NULL) ||
                  gk_guard_identical(number, gk_value_int(0), &guard, NULL) ||
                  gk_guard_set_create(runtime, &set, NULL) || gk_guard_set_add(set, guard, NULL) ||
                  gk_checks_create(set, &checks, NULL) || gk_plan_create(checks, NULL, &plan, NULL);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        failed = failed || pthread_create(&threads[i], NULL, check_generations, NULL);
        assert(!failed);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert(witnessed > 0);
    gk_plan_destroy(plan);
    gk_checks_release(checks);
    gk_guard_set_destroy(set);
    gk_guard_release(guard);
    gk_source_release(number);
    gk_source_release(scope);
    gk_runtime_destroy(runtime);
    return 0;
}

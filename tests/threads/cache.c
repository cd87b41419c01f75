/* Eight threads, each with its own contexts, call one function pointer while entries are compiled,
 * evicted and invalidated. A payload that died while its code ran would show as a race. */
#include <guardkit/guardkit.h>

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { THREADS = 8, CALLS = 6000, VALUES = 24, LIMIT = 16 };

static gk_runtime *runtime;
static gk_cache *cache;
static gk_source *argument;
static int64_t (*triple)(int64_t);
static atomic_long payloads, lookups, compiled_calls;
static _Thread_local int64_t current;

static void require(gk_status status) {
    assert(status == GK_OK);
}

static int64_t interpret(int64_t n) {
    return 3 * n;
}

static int64_t compiled(int64_t n) {
    compiled_calls++;
    return interpret(n);
}

static void destroy_payload(void *payload) {
    *(int64_t *)payload = -1;
    free(payload);
    payloads--;
}

static gk_checks *trace(gk_compile_id id) {
    gk_compile_context *compilation = NULL;
    gk_tracing_context *context = NULL;
    gk_checks *checks = NULL;
    gk_scope outer;
    gk_scope inner;
    gk_frame location = gk_frame_at("triple.dsl", (uint32_t)current, "triple");
    gk_value expected = gk_value_int(current);
    require(gk_compile_context_create(runtime, id, &compilation, NULL));
    require(gk_tracing_context_create(runtime, NULL, &context, NULL));
    gk_compile_context_enter(&outer, compilation);
    gk_tracing_context_enter(&inner, context);
    require(gk_tracing_set_location(&location, NULL));
    require(gk_tracing_guard(argument, &gk_guard_type_identical, &expected, 1, NULL));
    require(gk_checks_create(gk_tracing_context_guard_set(context), &checks, NULL));
    require(gk_scope_exit(&outer, gk_scope_exit(&inner, GK_OK, NULL), NULL));
    gk_tracing_context_destroy(context);
    gk_compile_context_destroy(compilation);
    return checks;
}

static gk_status compile(void *context, gk_value scope, gk_cache_entry **out, gk_error *err) {
    (void)context, (void)scope;
    gk_compile_id id;
    gk_status status = gk_cache_begin_compile(cache, &id, err);
    if (status != GK_OK) {
        return status;
    }
    int64_t *payload = malloc(sizeof *payload);
    assert(payload);
    *payload = current;
    payloads++;
    gk_cache_entry_spec spec = {sizeof spec,           trace(id), &id,
                                (gk_function)compiled, payload,   destroy_payload};
    status = gk_cache_add(cache, &spec, out, err);
    if (status != GK_OK) {
        destroy_payload(payload);
    }
    gk_checks_release(spec.checks);
    return status;
}

static void report(void *context, const gk_error *err) {
    (void)context;
    assert(err->status == GK_ERR_LIMIT);
}

static void remove_while_running(bool invalidate) {
    gk_cache_entry *entry = NULL;
    lookups++;
    if (gk_cache_lookup(cache, gk_value_pointer(&current), &entry, NULL) == GK_PASS) {
        if (invalidate) {
            gk_cache_invalidate(cache, entry, "a thread said so");
        } else {
            gk_cache_evict(cache, entry);
        }
        assert(!gk_cache_entry_is_live(entry));
        assert(*(int64_t *)gk_cache_entry_payload(entry) == current);
        gk_cache_entry_release(entry);
    }
}

static void look_inside(void) {
    gk_invalidation record;
    uint64_t cursor = 0;
    for (gk_cache_entry *entry; (entry = gk_cache_next_entry(cache, &cursor));) {
        assert(*(int64_t *)gk_cache_entry_payload(entry) >= 0);
        gk_cache_entry_release(entry);
    }
    for (cursor = 0; gk_cache_next_invalidation(cache, &cursor, &record);) {
        assert(record.reason[0]);
    }
    gk_cache_stats stats = {.size = sizeof stats};
    gk_cache_get_stats(cache, &stats);
    assert(stats.entries <= LIMIT);
}

static void *work(void *seed) {
    for (int call = 0; call < CALLS; call++) {
        int dice = rand_r(seed) % 400;
        current = rand_r(seed) % VALUES;
        lookups++;
        int64_t result = triple(current);
        assert(result == 3 * current);
        if (dice < 20) {
            remove_while_running(dice % 2);
        } else if (dice == 20) {
            gk_cache_invalidate_source(cache, argument, "the argument changed");
        } else if (dice == 21) {
            gk_cache_clear(cache);
        } else if (dice < 26) {
            look_inside();
        }
    }
    return NULL;
}

int main(void) {
    gk_cache_options options = {
        .size = sizeof options, .recompile_limit = LIMIT, .accumulated_limit = SIZE_MAX};
    gk_dispatcher_spec spec = {
        .size = sizeof spec, .fallback = (gk_function)interpret, .miss = compile, .report = report};
    gk_dispatcher *dispatcher = NULL;
    require(gk_runtime_create(NULL, &runtime, NULL));
    require(gk_cache_create(runtime, &options, &cache, NULL));
    require(gk_signature_create(runtime, "i64(i64)", &spec.signature, NULL));
    require(gk_signature_argument(spec.signature, 0, "n", &argument, NULL));
    spec.cache = cache;
    require(gk_dispatcher_create(&spec, &dispatcher, NULL));
    triple = (int64_t(*)(int64_t))gk_dispatcher_function(dispatcher);

    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = i;
        int failed = pthread_create(&threads[i], NULL, work, &seeds[i]);
        assert(!failed);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }

    gk_cache_stats stats = {.size = sizeof stats};
    gk_cache_get_stats(cache, &stats);
    assert(stats.hits + stats.misses == (uint64_t)lookups && stats.entries == (uint64_t)payloads);
    assert(compiled_calls > CALLS && stats.evictions > 0 && stats.invalidations > 0);
    gk_dispatcher_destroy(dispatcher);
    gk_cache_destroy(cache);
    assert(payloads == 0);
    gk_source_release(argument);
    gk_signature_release(spec.signature);
    gk_runtime_destroy(runtime);
    return 0;
}

#include "tests/dispatch/cache_fixture.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

static cache_fixture f;
static gk_signature *signature;
static gk_predicate *predicate;
static gk_dispatcher *dispatcher;

static void open_fixture(void) {
    cache_fixture_open(&f, (gk_cache_options){.recompile_limit = 3});
}

static void close_fixture(void) {
    gk_dispatcher_destroy(dispatcher);
    gk_signature_release(signature);
    gk_foreign_predicate_destroy(predicate);
    cache_fixture_close(&f);
}

TestSuite(foreign, .init = open_fixture, .fini = close_fixture);

static gk_status use_signature(const char *text, gk_error *err) {
    gk_signature_release(signature);
    signature = NULL;
    return gk_signature_create(f.host.runtime, text, &signature, err);
}

/* Signatures */

typedef struct point {
    float x, y;
} point;

typedef struct shape {
    int8_t kind;
    point corners[2];
    double depth;
} shape;

#define SHAPE "{i8, {{f32, f32}, {f32, f32}}, f64}"

static shape stretch(shape in, point by, int16_t kind) {
    in.kind = (int8_t)kind;
    in.corners[1].x *= by.x;
    in.corners[1].y *= by.y;
    return in;
}

Test(foreign, calls_with_structs_by_value) {
    ASSERT_OK(use_signature(SHAPE "(" SHAPE ", {f32,f32}, i16)", NULL));
    cr_assert_eq(gk_signature_parameter_count(signature), 3);
    shape in = {1, {{1, 2}, {3, 4}}, 0.5};
    shape out;
    void *args[] = {&in, &(point){2, 3}, &(int16_t){-7}};
    gk_signature_call(signature, (gk_function)stretch, &out, args);
    cr_assert(out.kind == -7 && out.corners[1].x == 6 && out.corners[1].y == 12);
    cr_assert(out.depth == 0.5 && in.kind == 1 && args[0] == &in);
}

static int8_t minus_three(void) {
    return -3;
}

Test(foreign, writes_no_more_than_the_result) {
    int8_t bytes[8] = {0, 42};
    ASSERT_OK(use_signature(" i8 ( ) ", NULL));
    gk_signature_call(signature, (gk_function)minus_three, bytes, NULL);
    cr_assert(bytes[0] == -3 && bytes[1] == 42 && bytes[7] == 0);
}

static double complex scale(double complex z, long double by) {
    return z * (double)by;
}

Test(foreign, calls_with_complex_numbers_and_long_doubles) {
    double complex out = 0;
    ASSERT_OK(use_signature("c128(c128, longdouble)", NULL));
    void *args[] = {&(double complex){1 + 2 * I}, &(long double){3}};
    gk_signature_call(signature, (gk_function)scale, &out, args);
    cr_assert(out == 3 + 6 * I);
}

Test(foreign, calls_a_variadic_function) {
    char text[32];
    int32_t length = 0;
    ASSERT_OK(use_signature("i32(ptr, u64, ptr, ..., f64, i32)", NULL));
    void *args[] = {&(char *){text}, &(size_t){sizeof text}, &(const char *){"%g %d"},
                    &(double){2.5}, &(int32_t){-1}};
    gk_signature_call(signature, (gk_function)snprintf, &length, args);
    cr_assert(length == 6 && strcmp(text, "2.5 -1") == 0);
    cr_assert_eq(use_signature("i32(ptr, ..., f32)", NULL), GK_ERR_UNSUPPORTED);
}

Test(foreign, says_where_a_signature_is_wrong) {
    const char *wrong[] = {"",         "f64",      "f64(",       "f64(void)", "f64(i32,)",
                           "f64({})",  "f64({i8)", "f64(i32) x", "f64(...)",  "f64(i8,...,...)",
                           "{void}()", "i322()",   "{{{{{{{{",   "f64(i8})",  "f64(i8 i8)"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        cr_assert_eq(use_signature(wrong[i], NULL), GK_ERR_FORMAT, "%s", wrong[i]);
    }
    gk_error err = GK_ERROR_INIT;
    cr_assert_eq(use_signature("f64(i32, double)", &err), GK_ERR_FORMAT);
    cr_assert_str_eq(err.message,
                     "expected a type at offset 9 of the signature 'f64(i32, double)'");
}

static gk_status use_repeated(const char *start, const char *open, const char *middle,
                              const char *close, size_t count) {
    static char text[2 * GK_SIGNATURE_MAX_LENGTH];
    char *at = stpcpy(text, start);
    for (size_t i = 0; i <= 2 * count; i++) {
        at = stpcpy(at, i < count ? open : i == count ? middle : close);
    }
    stpcpy(at, ")");
    return use_signature(text, NULL);
}

Test(foreign, refuses_signatures_past_the_limits) {
    ASSERT_OK(use_repeated("void(", "{", "i8", "}", GK_SIGNATURE_MAX_DEPTH));
    cr_assert_eq(use_repeated("void(", "{", "i8", "}", GK_SIGNATURE_MAX_DEPTH + 1), GK_ERR_LIMIT);
    ASSERT_OK(use_repeated("void(", "i8,", "i8", "", GK_SIGNATURE_MAX_PARAMETERS - 1));
    cr_assert_eq(use_repeated("void(", "i8,", "i8", "", GK_SIGNATURE_MAX_PARAMETERS), GK_ERR_LIMIT);
    cr_assert_eq(use_repeated("void(", " ", "", "", GK_SIGNATURE_MAX_LENGTH), GK_ERR_LIMIT);
}

/* Predicates */

/* The verdict of `function` on the scope `value`, with `count` bound arguments. */
static gk_verdict judge(const char *text, gk_function function, gk_value value,
                        const gk_value *args, size_t count, gk_error *err) {
    gk_guard *guard = NULL;
    gk_checks *checks = NULL;
    gk_foreign_predicate_destroy(predicate);
    ASSERT_OK(use_signature(text, NULL));
    ASSERT_OK(gk_foreign_predicate_create(signature, "judge", function, &predicate, NULL));
    ASSERT_OK(gk_guard_predicate(predicate, &f.scope, 1, args, count, &guard, NULL));
    pend(&f, guard);
    ASSERT_OK(gk_checks_create(f.pending, &checks, NULL));
    gk_guard_set_clear(f.pending);
    gk_verdict verdict = gk_checks_evaluate(checks, value, NULL, err);
    gk_checks_release(checks);
    return verdict;
}

static bool is_negative(int8_t number) {
    return number < 0;
}

static int is_not_zero(float number) {
    return number != 0;
}

static int64_t is_named(point at, const char *name, double x) {
    return at.x == x && strcmp(name, "origin") == 0 ? INT64_C(1) << 40 : 0;
}

#define JUDGE(text, function, value) judge(text, (gk_function)(function), value, NULL, 0, NULL)

Test(foreign, a_predicate_misses_a_value_that_its_parameter_cannot_hold) {
    cr_assert_eq(JUDGE("bool(i8)", is_negative, gk_value_int(-128)), GK_PASS);
    cr_assert_eq(JUDGE("bool(i8)", is_negative, gk_value_int(1)), GK_MISS);
    cr_assert_eq(JUDGE("bool(i8)", is_negative, gk_value_int(255)), GK_MISS);
    cr_assert_eq(JUDGE("bool(i8)", is_negative, gk_value_float(-1)), GK_MISS);
    cr_assert_eq(JUDGE("i32(f32)", is_not_zero, gk_value_float(0.5)), GK_PASS);
    cr_assert_eq(JUDGE("i32(f32)", is_not_zero, gk_value_float(NAN)), GK_PASS);
    cr_assert_eq(JUDGE("i32(f32)", is_not_zero, gk_value_int(3)), GK_PASS);
    cr_assert_eq(JUDGE("i32(f32)", is_not_zero, gk_value_float(0.1)), GK_MISS);
    cr_assert_eq(JUDGE("i32(f32)", is_not_zero, gk_value_pointer(&f)), GK_MISS);
}

Test(foreign, a_predicate_takes_structs_and_bound_arguments) {
    const char *text = "i64({f32, f32}, ptr, f64)";
    gk_function function = (gk_function)is_named;
    gk_value args[] = {gk_value_text("origin"), gk_value_float(2)};
    gk_error err = GK_ERROR_INIT;
    cr_assert_eq(judge(text, function, gk_value_pointer(&(point){2, 0}), args, 2, NULL), GK_PASS);
    cr_assert_eq(judge(text, function, gk_value_pointer(&(point){3, 0}), args, 2, NULL), GK_MISS);
    cr_assert_eq(judge(text, function, gk_value_pointer(NULL), args, 2, NULL), GK_MISS);
    cr_assert_eq(judge(text, function, gk_value_none(), args, 1, &err), GK_FAILED);
    cr_assert_str_eq(err.message, "judge takes 3 values, and was given 2");
}

Test(foreign, a_predicate_must_return_an_integer) {
    ASSERT_OK(use_signature("f64(f64)", NULL));
    cr_assert_eq(gk_foreign_predicate_create(signature, "sin", (gk_function)sin, &predicate, NULL),
                 GK_ERR_ARGUMENT);
}

/* Dispatchers */

typedef int16_t (*sum_function)(int8_t depth, float step, point at);

static int compiled_calls, destroyed, reports;

static int16_t sum(int8_t depth, float step, point at) {
    sum_function again = (sum_function)gk_dispatcher_function(dispatcher);
    return (int16_t)((depth < 0 ? again((int8_t)(depth + 1), step, at) : 0) + (int)(step * at.y));
}

static int16_t compiled_sum(int8_t depth, float step, point at) {
    compiled_calls++;
    return sum(depth, step, at);
}

static void count_destruction(void *payload) {
    (void)payload;
    destroyed++;
}

static void pend_current(gk_source *source, gk_value scope) {
    gk_lookup *lookup = NULL;
    gk_value value;
    ASSERT_OK(gk_lookup_create(f.host.runtime, scope, &lookup, NULL));
    cr_assert_eq(gk_lookup_value(lookup, source, &value, NULL), GK_PASS);
    pend_identical(&f, source, value);
    gk_lookup_destroy(lookup);
    gk_source_release(source);
}

/* Specializes on all that sum() reads. The context points to the code. */
static gk_status specialize(void *context, gk_value scope, gk_cache_entry **out, gk_error *err) {
    gk_source *sources[4];
    for (size_t i = 0; i < 3; i++) {
        ASSERT_OK(gk_signature_argument(signature, i, "argument", &sources[i], NULL));
    }
    ASSERT_OK(gk_source_field(sources[2], "{}.y", 4, GK_FIELD_F32, 0, &sources[3], NULL));
    gk_source_release(sources[2]);
    pend_current(sources[0], scope);
    pend_current(sources[1], scope);
    pend_current(sources[3], scope);
    gk_cache_entry_spec spec = {.code = *(gk_function *)context, .destroy = count_destruction};
    return add_pending(&f, spec, out, err);
}

static void count_report(void *context, const gk_error *err) {
    (void)context;
    reports += err->status == GK_ERR_LIMIT;
}

static sum_function dispatch_to(sum_function code) {
    static gk_function chosen;
    chosen = (gk_function)code;
    ASSERT_OK(use_signature("i16(i8, f32, {f32, f32})", NULL));
    gk_dispatcher_spec spec = {sizeof spec, f.cache,    signature,   (gk_function)sum,
                               &chosen,     specialize, count_report};
    ASSERT_OK(gk_dispatcher_create(&spec, &dispatcher, NULL));
    return (sum_function)gk_dispatcher_function(dispatcher);
}

Test(foreign, a_dispatcher_compiles_on_a_miss_and_then_hits) {
    sum_function call = dispatch_to(compiled_sum);
    for (int i = 0; i < 20; i++) {
        cr_assert_eq(call(0, 2, (point){(float)i, i % 2 ? -3 : 4}), i % 2 ? -6 : 8);
    }
    cr_assert(compiled_calls == 20 && stats_of(f.cache).hits == 18);
}

Test(foreign, a_dispatcher_recurses_and_falls_back_past_the_limit) {
    cr_assert_eq(dispatch_to(compiled_sum)(-4, 1, (point){0, -2}), -10);
    cr_assert(compiled_calls == 3 && reports == 2);
}

Test(foreign, a_dispatcher_falls_back_for_an_entry_without_code) {
    sum_function call = dispatch_to(NULL);
    cr_assert(call(0, 1, (point){0, 5}) == 5 && call(0, 1, (point){0, 5}) == 5);
    cr_assert_eq(stats_of(f.cache).hits, 1);
}

static int16_t evict_itself(int8_t depth, float step, point at) {
    (void)depth, (void)step, (void)at;
    return (int16_t)(gk_cache_clear(f.cache) * 10 + destroyed);
}

Test(foreign, compiled_code_may_evict_itself) {
    cr_assert_eq(dispatch_to(evict_itself)(0, 0, (point){0, 0}), 10);
    cr_assert_eq(destroyed, 1);
}

Test(foreign, a_dispatcher_refuses_what_it_cannot_serve) {
    gk_source *source = NULL;
    ASSERT_OK(use_signature("i32(ptr, ...)", NULL));
    gk_dispatcher_spec spec = {.size = sizeof spec, .cache = f.cache, .signature = signature};
    cr_assert_eq(gk_dispatcher_create(&spec, &dispatcher, NULL), GK_ERR_ARGUMENT);
    spec.fallback = (gk_function)printf;
    cr_assert_eq(gk_dispatcher_create(&spec, &dispatcher, NULL), GK_ERR_UNSUPPORTED);
    cr_assert_eq(gk_signature_argument(signature, 1, "x", &source, NULL), GK_ERR_ARGUMENT);
}

static gk_status add_guarded(gk_cache *cache, gk_source *source, const gk_predicate *test,
                             int64_t value, gk_error *err) {
    gk_guard *guards[2] = {NULL, NULL};
    gk_guard_set *set = NULL;
    gk_cache_entry_spec spec = {.size = sizeof spec, .code = (gk_function)is_negative};
    gk_status status = gk_guard_set_create(gk_source_runtime(source), &set, err);
    status = status ? status : gk_guard_identical(source, gk_value_int(value), &guards[0], err);
    status = status ? status : gk_guard_predicate(test, &source, 1, NULL, 0, &guards[1], err);
    for (size_t i = 0; i < 2; i++) {
        status = status ? status : gk_guard_set_add(set, guards[i], err);
        gk_guard_release(guards[i]);
    }
    status = status ? status : gk_checks_create(set, &spec.checks, err);
    status = status ? status : gk_cache_add(cache, &spec, NULL, err);
    gk_checks_release(spec.checks);
    gk_guard_set_destroy(set);
    return status;
}

static gk_status dispatch_under_faults(test_host *host, void *context, gk_error *err) {
    (void)context;
    gk_dispatcher_spec spec = {.size = sizeof spec, .fallback = (gk_function)is_negative};
    gk_dispatcher *made = NULL;
    gk_predicate *test = NULL;
    gk_source *source = NULL;
    gk_status status = gk_cache_create(host->runtime, NULL, &spec.cache, err);
    status = status ? status : gk_signature_create(host->runtime, "bool(i8)", &spec.signature, err);
    status = status ? status : gk_signature_argument(spec.signature, 0, "n", &source, err);
    status = status ? status
                    : gk_foreign_predicate_create(spec.signature, "p", spec.fallback, &test, err);
    status = status ? status : gk_dispatcher_create(&spec, &made, err);
    for (int8_t n = -1; status == GK_OK && n >= -3; n--) {
        status = add_guarded(spec.cache, source, test, n, err);
        cr_assert(((bool (*)(int8_t))gk_dispatcher_function(made))(n));
        cr_assert_eq(stats_of(spec.cache).misses, status != GK_OK);
    }
    if (status == GK_OK) {
        cr_assert_eq(gk_cache_invalidate_source(spec.cache, source, "done"), 3);
    }
    gk_dispatcher_destroy(made);
    gk_cache_destroy(spec.cache);
    gk_foreign_predicate_destroy(test);
    gk_source_release(source);
    gk_signature_release(spec.signature);
    return status;
}

Test(foreign, survives_each_allocation_failing) {
    test_each_allocation_failing(dispatch_under_faults, NULL);
}

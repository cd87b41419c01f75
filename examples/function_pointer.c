/* A function pointer that specializes itself: power(x, n) is compiled once for each n. */
#include <guardkit/guardkit.h>

#include <stdio.h>
#include <stdlib.h>

static gk_error err = GK_ERROR_INIT;
#define TRY(call) ((call) == GK_OK ? (void)0 : (puts(err.message), exit(EXIT_FAILURE)))

typedef struct compiler {
    gk_runtime *runtime;
    gk_cache *cache;
    gk_source *base, *exponent;
    gk_predicate *is_below;
} compiler;

#define LIMIT 1e100

static int interpreted_calls;

static double interpret(double x, int32_t n) {
    double result = 1;
    interpreted_calls++;
    while (n-- > 0) {
        result *= x;
    }
    return result;
}

/* Stands for the output of a back end, which assumed that n is 2 and x is small. */
static double square(double x, int32_t n) {
    (void)n;
    return x * x;
}

static bool is_below(double x, double limit) {
    return x < limit;
}

static gk_status add_guards(const compiler *self, gk_value n, gk_guard_set *set, gk_error *error) {
    gk_guard *guards[2] = {NULL, NULL};
    gk_value limit = gk_value_float(LIMIT);
    gk_status status = gk_guard_identical(self->exponent, n, &guards[0], error);
    if (status == GK_OK) {
        status = gk_guard_predicate(self->is_below, &self->base, 1, &limit, 1, &guards[1], error);
    }
    for (size_t i = 0; i < 2; i++) {
        status = status == GK_OK ? gk_guard_set_add(set, guards[i], error) : status;
        gk_guard_release(guards[i]);
    }
    return status;
}

static gk_status add_entry(const compiler *self, gk_value n, gk_cache_entry **out,
                           gk_error *error) {
    /* An entry without code stands for the interpreter. */
    gk_cache_entry_spec entry = {.size = sizeof entry,
                                 .code = n.as.integer == 2 ? (gk_function)square : NULL};
    gk_guard_set *set = NULL;
    bool added = gk_guard_set_create(self->runtime, &set, error) == GK_OK &&
                 add_guards(self, n, set, error) == GK_OK &&
                 gk_checks_create(set, &entry.checks, error) == GK_OK &&
                 gk_cache_add(self->cache, &entry, out, error) == GK_OK;
    gk_checks_release(entry.checks);
    gk_guard_set_destroy(set);
    return added ? GK_OK : error->status;
}

/* [miss] */
static gk_status compile(void *context, gk_value scope, gk_cache_entry **out, gk_error *error) {
    const compiler *self = context;
    gk_lookup *values = NULL;
    gk_value x, n;
    gk_status status = gk_lookup_create(self->runtime, scope, &values, error);
    if (status == GK_OK && gk_lookup_value(values, self->base, &x, error) == GK_PASS &&
        gk_lookup_value(values, self->exponent, &n, error) == GK_PASS &&
        is_below(x.as.real, LIMIT)) {
        status = add_entry(self, n, out, error);
    }
    gk_lookup_destroy(values);
    return status;
}
/* [end] */

int main(void) {
    compiler self = {0};
    TRY(gk_runtime_create(NULL, &self.runtime, &err));
    TRY(gk_cache_create(self.runtime, NULL, &self.cache, &err));

    /* [predicate] */
    gk_signature *test = NULL;
    TRY(gk_signature_create(self.runtime, "bool(f64, f64)", &test, &err));
    TRY(gk_foreign_predicate_create(test, "is_below", (gk_function)is_below, &self.is_below, &err));
    /* [end] */

    /* [dispatcher] */
    gk_dispatcher_spec spec = {.size = sizeof spec,
                               .cache = self.cache,
                               .fallback = (gk_function)interpret,
                               .miss = compile,
                               .context = &self};
    gk_dispatcher *dispatcher = NULL;
    TRY(gk_signature_create(self.runtime, "f64(f64, i32)", &spec.signature, &err));
    TRY(gk_signature_argument(spec.signature, 0, "x", &self.base, &err));
    TRY(gk_signature_argument(spec.signature, 1, "n", &self.exponent, &err));
    TRY(gk_dispatcher_create(&spec, &dispatcher, &err));
    double (*power)(double, int32_t) =
        (double (*)(double, int32_t))gk_dispatcher_function(dispatcher);
    /* [end] */

    double sum = power(2, 3);
    for (int i = 1; i <= 10; i++) {
        sum += power(i, 2);
    }
    printf("the powers add up to %g, and %d call was interpreted\n", sum, interpreted_calls);

    gk_dispatcher_destroy(dispatcher);
    gk_cache_destroy(self.cache);
    gk_foreign_predicate_destroy(self.is_below);
    gk_source_release(self.base);
    gk_source_release(self.exponent);
    gk_signature_release(spec.signature);
    gk_signature_release(test);
    gk_runtime_destroy(self.runtime);
    return sum == 393 && interpreted_calls == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}

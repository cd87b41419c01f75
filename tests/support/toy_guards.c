/* Sources and guards of the toy host. They abort where Criterion's asserts would be too slow. */
#include "tests/support/toy_host.h"

#include <stdio.h>
#include <stdlib.h>

static void must(gk_status status) {
    if (status != GK_OK) {
        abort();
    }
}

static gk_source *keep(toy_host *host, gk_source *source) {
    if ((host->source_count & (host->source_count - 1)) == 0) {
        gk_source **grown = realloc(host->sources, (host->source_count * 2 + 1) * sizeof *grown);
        must(grown ? GK_OK : GK_ERR_NO_MEMORY);
        host->sources = grown;
    }
    return host->sources[host->source_count++] = source;
}

gk_source *toy_source(toy_host *host, gk_source *base, const gk_source_type *type, size_t index) {
    char name[64];
    bool is_indexed = type == &toy_item || type == &toy_entry || type == &toy_unprovable_item;
    snprintf(name, sizeof name, is_indexed ? "{}%s[%zu]" : "{}%s", type->name, index);
    gk_source_spec spec = {.size = sizeof spec,
                           .type = type,
                           .base = base,
                           .name = base ? name : "root",
                           .operand = gk_value_int((int64_t)index)};
    gk_source *source = NULL;
    must(gk_source_create(host->runtime, &spec, &source, NULL));
    return keep(host, source);
}

gk_source *toy_field(toy_host *host, gk_source *base, size_t offset, gk_field_type type,
                     uint32_t flags) {
    gk_source *source = NULL;
    must(gk_source_field(base, "{}->field", offset, type, flags, &source, NULL));
    return keep(host, source);
}

static gk_verdict test_colors(const gk_test *test, const gk_value *values, gk_error *err) {
    (void)err;
    const toy_object *a = values[0].as.pointer;
    const toy_object *b = values[1].as.pointer;
    return a->color + b->color == test->args[0].as.integer ? GK_PASS : GK_MISS;
}

static const gk_predicate colors = {.size = sizeof colors, .name = "colors", .test = test_colors};

typedef enum sort { EXPECT, PREDICATE, PRESENT, SAME, DISTINCT, GAP, SORT_COUNT } sort;

static const gk_guard_type types[SORT_COUNT];

/* A guard's arguments are its operand and its predicate. Its others are all of its sources. */
static gk_status lower(gk_builder *builder, gk_guard *guard, gk_error *err) {
    size_t count = 0;
    gk_source *const *sources = gk_guard_others(guard, &count);
    const gk_value *args = gk_guard_args(guard, NULL);
    gk_expr_node gap[] = {gk_expr_operand(0), gk_expr_operand(1), gk_expr_operator(GK_EXPR_SUB),
                          gk_expr_constant(args[0]), gk_expr_operator(GK_EXPR_LE)};
    gk_expr_spec spec = {.size = sizeof spec,
                         .nodes = gap,
                         .node_count = sizeof gap / sizeof *gap,
                         .sources = sources,
                         .source_count = count};
    switch ((sort)(gk_guard_get_type(guard) - types)) {
    case EXPECT:
        return gk_builder_require_identical(builder, sources[0], args[0], err);
    case PREDICATE:
        return gk_builder_require_predicate(builder, args[1].as.pointer, sources, count, args, 1,
                                            err);
    case PRESENT:
        return gk_builder_require_present(builder, sources[0], err);
    case SAME:
        return gk_builder_require_same(builder, sources[0], sources[1], err);
    case DISTINCT:
        return gk_builder_require_distinct(builder, sources, count, err);
    default:
        return gk_builder_require_expr(builder, &spec, err);
    }
}

#define TYPE(sort) [sort] = {.size = sizeof(gk_guard_type), .name = #sort, .create = lower}
static const gk_guard_type types[SORT_COUNT] = {TYPE(EXPECT), TYPE(PREDICATE), TYPE(PRESENT),
                                                TYPE(SAME),   TYPE(DISTINCT),  TYPE(GAP)};

static gk_guard *add(toy_host *host, sort which, gk_source *const *sources, size_t count,
                     gk_value operand, const gk_predicate *predicate) {
    gk_value args[] = {operand, gk_value_pointer(predicate)};
    gk_guard_spec spec = {.size = sizeof spec,
                          .source = sources[0],
                          .type = &types[which],
                          .args = args,
                          .arg_count = 2,
                          .others = sources,
                          .other_count = count};
    gk_guard *guard = NULL;
    must(gk_guard_create(&spec, &guard, NULL));
    must(gk_guard_set_add(host->guards, guard, NULL));
    gk_guard *member = gk_guard_set_find(host->guards, guard);
    gk_guard_release(guard);
    return member;
}

gk_guard *toy_expect(toy_host *host, gk_source *source, gk_value expected) {
    return add(host, EXPECT, &source, 1, expected, NULL);
}

gk_guard *toy_require(toy_host *host, gk_source *source, const gk_predicate *predicate,
                      int64_t argument) {
    return add(host, PREDICATE, &source, 1, gk_value_int(argument), predicate);
}

gk_guard *toy_require_present(toy_host *host, gk_source *source) {
    return add(host, PRESENT, &source, 1, gk_value_none(), NULL);
}

gk_guard *toy_require_same(toy_host *host, gk_source *a, gk_source *b) {
    return add(host, SAME, (gk_source *[]){a, b}, 2, gk_value_none(), NULL);
}

gk_guard *toy_require_distinct(toy_host *host, gk_source *const *sources, size_t count) {
    return add(host, DISTINCT, sources, count, gk_value_none(), NULL);
}

gk_guard *toy_require_gap(toy_host *host, gk_source *a, gk_source *b, int64_t bound) {
    return add(host, GAP, (gk_source *[]){a, b}, 2, gk_value_int(bound), NULL);
}

gk_guard *toy_require_colors(toy_host *host, gk_source *a, gk_source *b, int64_t sum) {
    return add(host, PREDICATE, (gk_source *[]){a, b}, 2, gk_value_int(sum), &colors);
}

gk_plan *toy_plan(toy_host *host, gk_tier tier) {
    gk_checks *checks = NULL;
    gk_plan *plan = NULL;
    gk_plan_options options = {.size = sizeof options, .tier = tier, .watches = host->watches};
    must(gk_checks_create(host->guards, &checks, NULL));
    must(gk_plan_create(checks, &options, &plan, NULL));
    gk_checks_release(checks);
    return plan;
}

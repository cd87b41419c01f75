/* Guards on a DLTensor: its dtype and shape with a dynamic batch size, and its alignment. */
#include <guardkit/guardkit.h>

#include <dlpack/dlpack.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>

static gk_error err = GK_ERROR_INIT;
#define TRY(call) ((call) == GK_OK ? (void)0 : (puts(err.message), exit(EXIT_FAILURE)))

static void add(gk_guard_set *guards, gk_guard *guard) {
    TRY(gk_guard_set_add(guards, guard, &err));
    gk_guard_release(guard);
}

/* `x` is the source of a pointer to a DLTensor. */
static void guard_layout(gk_guard_set *guards, gk_source *x) {
    /* [tensor] */
    gk_tensor_desc like = {
        .size = sizeof like, .dtype = GK_DTYPE_FLOAT32, .rank = 2, .sizes = (int64_t[]){8, 4}};
    gk_tensor_pattern pattern = {.size = sizeof pattern,
                                 .like = &like,
                                 .dynamic_sizes = 1 << 0, /* Any number of rows. */
                                 .inspector = &gk_tensor_inspector_dlpack};
    gk_guard *guard = NULL;
    TRY(gk_guard_tensor(x, &pattern, &guard, &err));
    /* [end] */
    add(guards, guard);
}

static void guard_alignment(gk_guard_set *guards, gk_source *x) {
    /* [expression] */
    gk_source *parts[2] = {NULL, NULL};
    TRY(gk_source_field(x, "{}.data", offsetof(DLTensor, data), GK_FIELD_POINTER, 0, &parts[0],
                        &err));
    TRY(gk_source_field(x, "{}.byte_offset", offsetof(DLTensor, byte_offset), GK_FIELD_U64, 0,
                        &parts[1], &err));
    /* (data + byte_offset) % 16 == 0 */
    gk_expr_node nodes[] = {gk_expr_operand(0),
                            gk_expr_operand(1),
                            gk_expr_operator(GK_EXPR_ADD),
                            gk_expr_constant(gk_value_int(16)),
                            gk_expr_operator(GK_EXPR_MOD),
                            gk_expr_constant(gk_value_int(0)),
                            gk_expr_operator(GK_EXPR_EQ)};
    gk_expr_spec spec = {
        .size = sizeof spec, .nodes = nodes, .node_count = 7, .sources = parts, .source_count = 2};
    gk_guard *guard = NULL;
    TRY(gk_guard_expr(&spec, &guard, &err));
    /* [end] */
    add(guards, guard);
    gk_source_release(parts[0]);
    gk_source_release(parts[1]);
}

/* [errors] */
static bool add_entry(gk_cache *cache, const gk_guard_set *guards) {
    gk_error error = GK_ERROR_INIT;
    gk_cache_entry_spec entry = {.size = sizeof entry};
    bool is_added = gk_checks_create(guards, &entry.checks, &error) == GK_OK &&
                    gk_cache_add(cache, &entry, NULL, &error) == GK_OK;
    if (!is_added) {
        puts(error.message);
    }
    gk_error_clear(&error);
    gk_checks_release(entry.checks);
    return is_added;
}
/* [end] */

/* Whether a matrix of floats hits. If not, say why. */
static bool call(gk_runtime *runtime, gk_cache *cache, int64_t rows, int64_t columns,
                 uint64_t offset) {
    static alignas(16) float data[256];
    DLTensor x = {data, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, (int64_t[]){rows, columns},
                  NULL, offset};
    gk_cache_entry *entry = NULL;
    if (gk_cache_lookup(cache, gk_value_pointer(&x), &entry, &err) == GK_PASS) {
        gk_cache_entry_release(entry);
        return true;
    }
    gk_miss_spec spec = {.size = sizeof spec, .function = "kernel", .scope = gk_value_pointer(&x)};
    gk_miss *miss = NULL;
    char *text = NULL;
    TRY(gk_miss_from_cache(runtime, &spec, cache, &miss, &err));
    TRY(gk_miss_format(miss, GK_REPORT_TEXT, &text, &err));
    printf("%s", text);
    gk_runtime_free(runtime, text);
    gk_miss_destroy(miss);
    return false;
}

int main(void) {
    gk_source_spec argument = {.size = sizeof argument, .type = &gk_source_type_scope, .name = "x"};
    gk_runtime *runtime = NULL;
    gk_cache *cache = NULL;
    gk_source *x = NULL;
    gk_guard_set *guards = NULL;
    TRY(gk_runtime_create(NULL, &runtime, &err));
    TRY(gk_cache_create(runtime, NULL, &cache, &err));
    TRY(gk_source_create(runtime, &argument, &x, &err));
    TRY(gk_guard_set_create(runtime, &guards, &err));
    guard_layout(guards, x);
    guard_alignment(guards, x);
    bool as_expected = add_entry(cache, guards) && call(runtime, cache, 32, 4, 16) &&
                       !call(runtime, cache, 8, 5, 0) && !call(runtime, cache, 8, 4, 4);
    gk_guard_set_destroy(guards);
    gk_source_release(x);
    gk_cache_destroy(cache);
    gk_runtime_destroy(runtime);
    return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}

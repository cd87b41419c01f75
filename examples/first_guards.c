/* One page of guardkit: trace a function, undo an attempt, cache the result, then hit and miss. */
#include <guardkit/guardkit.h>

#include <stdio.h>
#include <stdlib.h>

static gk_error err = GK_ERROR_INIT;
#define TRY(call) ((call) == GK_OK ? (void)0 : (puts(err.message), exit(EXIT_FAILURE)))

/* [sources] */
typedef struct image {
    int32_t width, channels;
    double gamma;
} image;

/* Assume that a field of the image keeps the value that it has now. */
static void assume(gk_source *root, const char *name, size_t offset, gk_field_type type,
                   gk_value now, uint32_t line) {
    gk_frame location = gk_frame_at("blur.dsl", line, "blur");
    gk_source *field = NULL;
    TRY(gk_tracing_set_location(&location, &err));
    TRY(gk_source_field(root, name, offset, type, 0, &field, &err));
    TRY(gk_tracing_guard(field, &gk_guard_type_identical, &now, 1, &err));
    gk_source_release(field);
}
/* [end] */

static void trace(gk_source *root, const image *in, gk_guard_set *guards) {
    assume(root, "{}.width", offsetof(image, width), GK_FIELD_I32, gk_value_int(in->width), 3);
    assume(root, "{}.gamma", offsetof(image, gamma), GK_FIELD_F64, gk_value_float(in->gamma), 5);

    /* [checkpoints] */
    gk_checkpoint *before = NULL, *after = NULL;
    gk_guard_set *added = NULL;
    TRY(gk_guard_set_checkpoint(guards, &before, &err));
    assume(root, "{}.channels", offsetof(image, channels), GK_FIELD_I32, gk_value_int(3), 8);
    TRY(gk_guard_set_checkpoint(guards, &after, &err));
    TRY(gk_checkpoint_diff_guards(after, before, &added, &err));
    printf("an attempt to inline added %zu guard\n", gk_guard_set_size(added));
    TRY(gk_guard_set_restore(guards, before, &err)); /* Give the attempt up. */
    /* [end] */
    gk_guard_set_destroy(added);
    gk_checkpoint_release(after);
    gk_checkpoint_release(before);
}

static void compile(gk_runtime *runtime, gk_cache *cache, const image *in) {
    /* [tracing] */
    gk_source_spec argument = {
        .size = sizeof argument, .type = &gk_source_type_scope, .name = "image"};
    gk_source *root = NULL;
    gk_tracing_context *context = NULL;
    gk_scope scope;
    TRY(gk_source_create(runtime, &argument, &root, &err));
    TRY(gk_tracing_context_create(runtime, NULL, &context, &err));
    gk_tracing_context_enter(&scope, context);
    trace(root, in, gk_tracing_context_guard_set(context));
    TRY(gk_scope_exit(&scope, GK_OK, &err));
    /* [end] */

    /* [add] */
    gk_cache_entry_spec entry = {.size = sizeof entry, .payload = "the compiled blur"};
    TRY(gk_checks_create(gk_tracing_context_guard_set(context), &entry.checks, &err));
    TRY(gk_cache_add(cache, &entry, NULL, &err));
    gk_checks_release(entry.checks);
    /* [end] */
    gk_tracing_context_destroy(context);
    gk_source_release(root);
}

/* [lookup] */
static gk_verdict call(gk_cache *cache, const image *in) {
    gk_cache_entry *entry = NULL;
    gk_verdict verdict = gk_cache_lookup(cache, gk_value_pointer(in), &entry, &err);
    if (verdict == GK_PASS) {
        printf("hit: %s\n", (const char *)gk_cache_entry_payload(entry));
        gk_cache_entry_release(entry); /* Only after the code has returned. */
    } else {
        puts(verdict == GK_MISS ? "miss" : err.message);
    }
    return verdict;
}
/* [end] */

int main(void) {
    gk_runtime *runtime = NULL;
    gk_cache *cache = NULL;
    TRY(gk_runtime_create(NULL, &runtime, &err));
    TRY(gk_cache_create(runtime, NULL, &cache, &err));
    compile(runtime, cache, &(image){640, 3, 2.2});
    bool as_expected = call(cache, &(image){640, 4, 2.2}) == GK_PASS && /* No guard on channels. */
                       call(cache, &(image){640, 3, 1.8}) == GK_MISS;
    gk_cache_destroy(cache);
    gk_runtime_destroy(runtime);
    return as_expected ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The order in which people read guards. No evaluator uses it. */
#include "base/runtime.h"
#include "guards/guard.h"
#include "guards/text.h"

#include <guardkit/guard_text.h>

#include <stdlib.h>

typedef struct sort_key {
    gk_guard *guard;
    size_t position;
    const char *name; /* Not terminated. */
    size_t name_bytes;
    size_t name_characters;
} sort_key;

static int compare_sizes(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static size_t group_of(const gk_guard *guard) {
    size_t kind = gk_source_get_kind(gk_guard_source(guard));
    return gk_guard_type_is(guard->type, GK_GUARD_IS_DUPLICATE_INPUT) ? UINT8_MAX + kind : kind;
}

static size_t line_of(const gk_guard *guard) {
    return GK_PROVIDES(guard->type, line) ? guard->type->line : 0;
}

static int compare_keys(const void *left, const void *right) {
    const sort_key *a = left;
    const sort_key *b = right;
    int order = compare_sizes(group_of(a->guard), group_of(b->guard));
    order = order ? order : compare_sizes(a->name_characters, b->name_characters);
    size_t common = a->name_bytes < b->name_bytes ? a->name_bytes : b->name_bytes;
    order = order ? order : memcmp(a->name, b->name, common);
    order = order ? order : compare_sizes(a->name_bytes, b->name_bytes);
    order = order ? order : compare_sizes(line_of(a->guard), line_of(b->guard));
    return order ? order : compare_sizes(a->position, b->position);
}

/* Of UTF-8, whose continuation bytes are 10xxxxxx. */
static size_t count_characters(const char *bytes, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        count += ((unsigned char)bytes[i] & 0xC0) != 0x80;
    }
    return count;
}

gk_status gk_guards_sort(gk_guard **guards, size_t count, gk_error *err) {
    if (count == 0) {
        return GK_OK;
    }
    gk_runtime *runtime = gk_guard_runtime(guards[0]);
    gk_text text = {.runtime = runtime};
    for (size_t i = 0; i < count; i++) {
        gk_text_source(&text, gk_guard_source(guards[i]));
    }
    char *names = NULL;
    gk_status status = gk_text_finish(&text, &names, err);
    if (status != GK_OK) {
        return status;
    }
    sort_key *keys = gk_allocate(runtime, count, sizeof *keys, err);
    if (!keys) {
        gk_free(runtime, names);
        return GK_ERR_NO_MEMORY;
    }
    const char *name = names;
    for (size_t i = 0; i < count; i++) {
        size_t bytes = gk_source_name(gk_guard_source(guards[i]), NULL, 0);
        keys[i] = (sort_key){guards[i], i, name, bytes, count_characters(name, bytes)};
        name += bytes;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; i < count; i++) {
        guards[i] = keys[i].guard;
    }
    gk_free(runtime, keys);
    gk_free(runtime, names);
    return GK_OK;
}

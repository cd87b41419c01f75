#include "base/runtime.h"
#include "tests/support/toy_host.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum { MOST_SPARE = 64 };

toy_object *toy_new(toy_host *host) {
    toy_object *object =
        host->spare_count ? host->spare[--host->spare_count] : malloc(sizeof *object);
    if (!object) {
        abort();
    }
    ASAN_UNPOISON_MEMORY_REGION(object, sizeof *object);
    *object = (toy_object){.references = 1};
    host->live_objects++;
    return object;
}

void toy_set_has_next(toy_plain *plain, bool has_next) {
    if (has_next && !(plain->has_next & 1)) {
        plain->next = calloc(1, sizeof *plain);
    } else if (!has_next && (plain->has_next & 1)) {
        free(plain->next);
    }
    plain->has_next = has_next;
}

toy_object *toy_copy(toy_host *host, const toy_object *original) {
    toy_object *copy = toy_new(host);
    *copy = *original;
    copy->references = 1;
    copy->is_armed = false;
    if (original->plain.has_next & 1) {
        copy->plain.has_next = 0;
        toy_set_has_next(&copy->plain, true);
        *copy->plain.next = *original->plain.next;
    }
    for (size_t i = 0; i < TOY_WIDTH; i++) {
        toy_retain(copy->items[i]);
        toy_retain(copy->entries[i]);
    }
    return copy;
}

toy_object *toy_retain(toy_object *object) {
    if (object) {
        object->references++;
    }
    return object;
}

/* A freed object keeps its bytes, as it would in a real heap. */
void toy_release(toy_host *host, toy_object *object) {
    if (!object || --object->references > 0) {
        return;
    }
    if (object->is_armed) {
        gk_watches_forget(host->watches, object);
        host->armed_objects--;
    }
    for (size_t i = 0; i < TOY_WIDTH; i++) {
        toy_release(host, object->items[i]);
        toy_release(host, object->entries[i]);
    }
    toy_set_has_next(&object->plain, false);
    host->live_objects--;
    if (host->spare_count == MOST_SPARE) {
        free(object);
        return;
    }
    host->spare[host->spare_count++] = object;
    ASAN_POISON_MEMORY_REGION(object, sizeof *object);
}

void toy_set_item(toy_host *host, toy_object *object, size_t index, toy_object *child) {
    toy_object *old = object->items[index];
    object->items[index] = child;
    toy_release(host, old);
}

void toy_set_entry(toy_host *host, toy_object *object, size_t key, toy_object *child) {
    toy_object *old = object->entries[key];
    if (object->is_armed) {
        gk_watches_notify(host->watches, object, old && child ? key + 1 : GK_WATCH_WHOLE);
    }
    object->entries[key] = child;
    toy_release(host, old);
}

static void retain(void *host, gk_value object) {
    (void)host;
    toy_retain(object.as.pointer);
}

static void release(void *host, gk_value object) {
    toy_release(host, object.as.pointer);
}

static void set_armed(toy_host *host, const void *address, bool is_armed) {
    toy_object *object = (toy_object *)address;
    if (object->is_armed == is_armed) {
        cr_assert_fail("an object was armed or disarmed twice");
    }
    object->is_armed = is_armed;
    host->armed_objects += is_armed ? 1 : (size_t)-1;
}

static bool arm(void *host, const void *object) {
    set_armed(host, object, true);
    return true;
}

static void disarm(void *host, const void *object) {
    set_armed(host, object, false);
}

static void begin_recording(void *host) {
    ((toy_host *)host)->is_recording = true;
}

static void end_recording(void *host) {
    ((toy_host *)host)->is_recording = false;
}

void toy_open(toy_host *host, bool counts_effects) {
    *host = (toy_host){.spare = calloc(MOST_SPARE, sizeof(toy_object *))};
    test_host_open(&host->memory);
    gk_runtime_options options = host->memory.runtime->options;
    options.host = host;
    options.retain = retain;
    options.release = release;
    ASSERT_OK(gk_runtime_create(&options, &host->runtime, NULL));
    gk_watches_options watching = {.size = sizeof watching,
                                   .arm = arm,
                                   .disarm = disarm,
                                   .effects = counts_effects ? &host->effects : NULL,
                                   .begin_recording = begin_recording,
                                   .end_recording = end_recording};
    ASSERT_OK(gk_watches_create(host->runtime, &watching, &host->watches, NULL));
    ASSERT_OK(gk_guard_set_create(host->runtime, &host->guards, NULL));
    host->scope = toy_source(host, NULL, &gk_source_type_scope, 0);
}

void toy_close(toy_host *host) {
    gk_guard_set_destroy(host->guards);
    for (size_t i = 0; i < host->source_count; i++) {
        gk_source_release(host->sources[i]);
    }
    cr_assert_eq(host->live_objects, 0, "%zu objects leaked", host->live_objects);
    cr_assert_eq(host->armed_objects, 0);
    while (host->spare_count) {
        free(toy_new(host));
    }
    free(host->spare);
    free(host->sources);
    gk_watches_destroy(host->watches);
    gk_runtime_destroy(host->runtime);
    test_host_close(&host->memory);
}

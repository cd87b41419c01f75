#include "base/intern.h"
#include "tests/support/test_host.h"

#include <stdio.h>

static void ignore_object(void *host, gk_value object) {
    (void)host;
    (void)object;
}

static void *refuse(void *allocator, void *block, size_t size) {
    (void)allocator;
    (void)block;
    (void)size;
    return NULL;
}

Test(runtime, refuses_options_that_are_incomplete) {
    gk_runtime *runtime = NULL;
    gk_runtime_options options = {0};
    cr_assert_eq(gk_runtime_create(&options, &runtime, NULL), GK_ERR_ARGUMENT);
    options = (gk_runtime_options){.size = sizeof options, .retain = ignore_object};
    cr_assert_eq(gk_runtime_create(&options, &runtime, NULL), GK_ERR_ARGUMENT);
    options = (gk_runtime_options){.size = sizeof options, .reallocate = refuse};
    cr_assert_eq(gk_runtime_create(&options, &runtime, NULL), GK_ERR_NO_MEMORY);
    cr_assert_null(runtime);
}

Test(runtime, reads_only_the_members_that_an_older_struct_has) {
    gk_runtime *runtime = NULL;
    gk_runtime_options options = {.size = offsetof(gk_runtime_options, reallocate),
                                  .reallocate = refuse};
    ASSERT_OK(gk_runtime_create(&options, &runtime, NULL));
    cr_assert_null(gk_allocate(runtime, SIZE_MAX / 2, 4, NULL), "a size that overflows is refused");
    gk_runtime_destroy(runtime);
}

Test(runtime, trimming_keeps_the_items_and_gives_back_the_rest_if_it_can) {
    test_host host;
    test_host_open(&host);
    size_t before = host.live_bytes;
    size_t capacity = 0;
    int *items = NULL;
    ASSERT_OK(gk_reserve(host.runtime, &items, &capacity, 100, sizeof *items, NULL));
    items[1] = 7;
    test_host_fail(&host, 1, false);
    gk_trim(host.runtime, &items, capacity, 2, sizeof *items);
    cr_assert_eq(host.live_bytes - before, capacity * sizeof *items);
    gk_trim(host.runtime, &items, capacity, 2, sizeof *items);
    cr_assert_eq(host.live_bytes - before, 2 * sizeof *items);
    cr_assert_eq(items[1], 7);
    gk_free(host.runtime, items);
    test_host_close(&host);
}

enum { TEXT_COUNT = 400, THREAD_COUNT = 8 };

/* Enough texts that the table grows. */
static gk_status intern_texts(test_host *host, void *context, gk_error *err) {
    (void)context;
    const char *texts[TEXT_COUNT];
    size_t count = 0;
    for (; count < TEXT_COUNT; count++) {
        char text[16];
        (void)snprintf(text, sizeof text, "text %zu", count);
        texts[count] = gk_text_intern(host->runtime, text, err);
        if (!texts[count]) {
            break;
        }
    }
    size_t lost = 0;
    for (size_t i = 0; i < count; i++) {
        const char *again = gk_text_intern(host->runtime, texts[i], NULL);
        lost += again != texts[i];
        gk_text_release(host->runtime, again);
        gk_text_release(host->runtime, texts[i]);
    }
    cr_assert_eq(lost, 0);
    return count == TEXT_COUNT ? GK_OK : GK_ERR_NO_MEMORY;
}

Test(interning, survives_every_failed_allocation) {
    test_each_allocation_failing(intern_texts, NULL);
}

/* Returns `runtime` if two references to one text ever differed. */
static void *intern_and_release(void *runtime) {
    bool differed = false;
    for (int i = 0; i < 20000; i++) {
        const char *first = gk_text_intern(runtime, "shared", NULL);
        const char *second = gk_text_intern(runtime, "shared", NULL);
        differed |= first != second || strcmp(first, "shared") != 0;
        gk_text_release(runtime, first);
        gk_text_release(runtime, second);
    }
    return differed ? runtime : NULL;
}

Test(interning, threads_may_race_to_make_and_drop_one_entry) {
    test_host host;
    test_host_open(&host);
    pthread_t threads[THREAD_COUNT];
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, intern_and_release, host.runtime), 0);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        void *differed = NULL;
        pthread_join(threads[i], &differed);
        cr_assert_null(differed);
    }
    test_host_close(&host);
}

#include "tests/support/test_host.h"

#include <stdlib.h>
#include <string.h>

/* Precedes each block, to tell its size when it is freed. */
typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

enum { POISON = 0xA5 };

static bool meets_fault(test_host *host) {
    size_t attempt = ++host->allocations;
    bool fails = host->first_fault != 0 && (host->faults_persist ? attempt >= host->first_fault
                                                                 : attempt == host->first_fault);
    host->faults += fails;
    return fails;
}

/* Always moves, and poisons what it hands out and takes back, to expose stale pointers. */
static void *reallocate(void *allocator, void *block, size_t size) {
    test_host *host = allocator;
    block_header *fresh = NULL;
    if (size > 0) {
        if (meets_fault(host) || size > PTRDIFF_MAX - sizeof *fresh) {
            return NULL;
        }
        fresh = malloc(sizeof *fresh + size);
        if (!fresh) {
            return NULL;
        }
        fresh->size = size;
        memset(fresh + 1, POISON, size);
        host->live_blocks++;
        host->live_bytes += size;
    }
    if (block) {
        block_header *old = (block_header *)block - 1;
        if (fresh) {
            memcpy(fresh + 1, block, size < old->size ? size : old->size);
        }
        memset(block, POISON, old->size);
        host->live_blocks--;
        host->live_bytes -= old->size;
        free(old);
    }
    return fresh ? fresh + 1 : NULL;
}

static void retain(void *host, gk_value object) {
    ((test_host *)host)->object_references++;
    ((test_object *)object.as.pointer)->references++;
}

static void release(void *host, gk_value object) {
    ((test_host *)host)->object_references--;
    if (((test_object *)object.as.pointer)->references-- <= 0) {
        cr_assert_fail("an object was released more often than it was retained");
    }
}

gk_value test_host_retain(test_host *host, test_object *object) {
    retain(host, gk_value_object(object));
    return gk_value_object(object);
}

void test_host_open(test_host *host) {
    memset(host, 0, sizeof *host);
    gk_runtime_options options = {.size = sizeof options,
                                  .reallocate = reallocate,
                                  .allocator = host,
                                  .host = host,
                                  .retain = retain,
                                  .release = release};
    ASSERT_OK(gk_runtime_create(&options, &host->runtime, NULL));
}

void test_host_close(test_host *host) {
    gk_runtime_destroy(host->runtime);
    cr_assert_eq(host->live_blocks, 0, "%zu blocks leaked (first fault: %zu)",
                 (size_t)host->live_blocks, host->first_fault);
    cr_assert_eq(host->object_references, 0, "%ld references leaked (first fault: %zu)",
                 (long)host->object_references, host->first_fault);
}

void test_host_fail(test_host *host, size_t nth, bool persist) {
    host->first_fault = nth ? host->allocations + nth : 0;
    host->faults_persist = persist;
}

/* Returns whether the run met a fault. */
static bool run_with_fault(test_scenario scenario, void *context, size_t nth, bool persist) {
    test_host host;
    test_host_open(&host);
    test_host_fail(&host, nth, persist);
    gk_error err = GK_ERROR_INIT;
    gk_status status = scenario(&host, context, &err);
    if (status != GK_OK) {
        cr_assert(host.faults > 0 && status == GK_ERR_NO_MEMORY, "allocation %zu: %s: %s", nth,
                  gk_status_text(status), err.message);
        cr_assert(err.status == status && err.message[0], "allocation %zu: no message", nth);
    }
    gk_error_clear(&err);
    test_host_close(&host);
    return host.faults > 0;
}

void test_each_allocation_failing(test_scenario scenario, void *context) {
    for (int persist = 0; persist <= 1; persist++) {
        size_t nth = 1;
        while (run_with_fault(scenario, context, nth, persist)) {
            nth++;
        }
        cr_assert_gt(nth, 1, "the scenario allocates nothing");
    }
}

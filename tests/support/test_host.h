/* A host for tests: its allocator counts and can fail, and its objects count their references. */
#ifndef GK_TESTS_SUPPORT_TEST_HOST_H
#define GK_TESTS_SUPPORT_TEST_HOST_H

#include <guardkit/runtime.h>

#include <criterion/criterion.h>
#include <stdatomic.h>

#define ASSERT_OK(call) cr_assert_eq((call), GK_OK, "%s failed", #call)

/* Return from a function that has a gk_status and needs no cleanup. */
#define RETURN_IF_FAILED(call)      \
    do {                            \
        gk_status failure = (call); \
        if (failure != GK_OK) {     \
            return failure;         \
        }                           \
    } while (0)

/* Any number of threads may use its runtime, whose `host` pointer is this struct. */
typedef struct test_host {
    gk_runtime *runtime;
    atomic_size_t live_blocks;
    atomic_size_t live_bytes;
    atomic_size_t allocations;     /* Attempts so far, resizes included. */
    atomic_size_t faults;          /* Attempts that were made to fail. */
    atomic_long object_references; /* Retains less releases. */
    size_t first_fault;            /* The attempt to fail, from 1; 0 for none. */
    bool faults_persist;
} test_host;

/* Every GK_VALUE_OBJECT of a test host points to one of these, or to a struct that starts so. */
typedef struct test_object {
    atomic_long references;
} test_object;

void test_host_open(test_host *host);

/* Destroy the runtime, and assert that no block and no reference is left. */
void test_host_close(test_host *host);

/* Fail the `nth` allocation from now, and if `persist` all later ones. Zero ends the faults. */
void test_host_fail(test_host *host, size_t nth, bool persist);

/* A new reference to `object`, as a load returns it. */
gk_value test_host_retain(test_host *host, test_object *object);

/* Uses the API, releases all that it made, and returns the first failure. */
typedef gk_status (*test_scenario)(test_host *host, void *context, gk_error *err);

/* Run `scenario` on a fresh host with the first allocation failing, then the second, until a run
 * meets no fault; then again with faults that persist. Asserts that nothing leaks, that only a
 * fault makes it fail, and that it then gives GK_ERR_NO_MEMORY with a message. */
void test_each_allocation_failing(test_scenario scenario, void *context);

#endif

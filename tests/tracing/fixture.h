/* A host, and a tracing context that is current, for the length of a test. */
#ifndef GK_TESTS_TRACING_FIXTURE_H
#define GK_TESTS_TRACING_FIXTURE_H

#include <guardkit/tracing.h>

#include "tests/support/test_host.h"

extern test_host host;
extern gk_tracing_context *context;
extern gk_error error;

void open_fixture(void);
void close_fixture(void);

/* Enter a frame, or set the location, at `line` of one file. */
void enter_line(gk_scope *scope, uint32_t line);
void set_line(uint32_t line);

/* The lines of `stack`, outermost first, as the digits of a number. */
uint32_t lines_of(const gk_traceback *stack);
uint32_t current_lines(void);

/* test_each_allocation_failing(), with a fresh context current around `scenario`, which is given
 * that context. */
void trace_with_each_allocation_failing(test_scenario scenario);

#endif

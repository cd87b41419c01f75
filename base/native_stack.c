#include "base/native_stack.h"

#include "base/runtime.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdatomic.h>

#ifdef GK_HAVE_LIBBACKTRACE
#include <backtrace.h>
#endif

struct gk_native_stack {
    gk_runtime *runtime;
    atomic_size_t references;
    size_t count;
    void *addresses[];
};

/* Room for the library's frames and those that the host skips. */
enum { CAPTURED_DEPTH = 2 * GK_NATIVE_STACK_MAX_DEPTH };

gk_status gk_native_stack_capture_from(gk_runtime *runtime, const void *return_address, size_t skip,
                                       gk_native_stack **out, gk_error *err) {
    void *addresses[CAPTURED_DEPTH];
    size_t end = (size_t)backtrace(addresses, CAPTURED_DEPTH);
    size_t first = 0;
    while (first < end && addresses[first] != return_address) {
        first++;
    }
    first = skip < end - first ? first + skip : end;
    size_t count =
        end - first < GK_NATIVE_STACK_MAX_DEPTH ? end - first : GK_NATIVE_STACK_MAX_DEPTH;
    gk_native_stack *stack = gk_allocate(runtime, 1, sizeof *stack + count * sizeof(void *), err);
    if (!stack) {
        return GK_ERR_NO_MEMORY;
    }
    stack->runtime = runtime;
    atomic_init(&stack->references, 1);
    stack->count = count;
    memcpy(stack->addresses, addresses + first, count * sizeof(void *));
    *out = stack;
    return GK_OK;
}

__attribute__((noinline)) gk_status gk_native_stack_capture(gk_runtime *runtime, size_t skip,
                                                            gk_native_stack **out, gk_error *err) {
    return gk_native_stack_capture_from(runtime, __builtin_return_address(0), skip, out, err);
}

gk_native_stack *gk_native_stack_retain(gk_native_stack *stack) {
    if (stack) {
        atomic_fetch_add_explicit(&stack->references, 1, memory_order_relaxed);
    }
    return stack;
}

void gk_native_stack_release(gk_native_stack *stack) {
    if (stack && atomic_fetch_sub(&stack->references, 1) == 1) {
        gk_free(stack->runtime, stack);
    }
}

void *const *gk_native_stack_addresses(const gk_native_stack *stack, size_t *count) {
    *count = stack ? stack->count : 0;
    return stack ? stack->addresses : NULL;
}

/* The frames at one address, innermost first: inlining makes several. */
enum { MAX_INLINED = 32 };
typedef struct call_site {
    gk_frame frames[MAX_INLINED];
    size_t count;
} call_site;

#ifdef GK_HAVE_LIBBACKTRACE
static struct backtrace_state *debug_information;

/* Debug information that is missing or broken leaves the site empty, and dladdr() fills it. */
static void ignore_error(void *site, const char *message, int number) {
    (void)site;
    (void)message;
    (void)number;
}

static void open_debug_information(void) {
    debug_information = backtrace_create_state(NULL, 1, ignore_error, NULL);
}

/* libbacktrace hands out text that lives as long as its state, which is never freed. */
static int add_frame(void *context, uintptr_t address, const char *file, int line,
                     const char *function) {
    (void)address;
    call_site *site = context;
    if (file) {
        site->frames[site->count++] = gk_frame_at(file, (uint32_t)line, function);
    }
    return site->count == MAX_INLINED;
}
#endif

static void describe(const void *return_address, call_site *site) {
    /* The call is the instruction before the one that it returns to. */
    const char *call = (const char *)return_address - 1;
    site->count = 0;
#ifdef GK_HAVE_LIBBACKTRACE
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_debug_information);
    if (debug_information) {
        backtrace_pcinfo(debug_information, (uintptr_t)call, add_frame, ignore_error, site);
    }
#endif
    if (site->count == 0) {
        Dl_info symbol = {0};
        dladdr(call, &symbol);
        site->frames[site->count++] = gk_frame_at(symbol.dli_fname, 0, symbol.dli_sname);
    }
}

gk_status gk_native_stack_symbolize(const gk_native_stack *stack, gk_traceback **out,
                                    gk_error *err) {
    gk_traceback *traceback = NULL;
    for (size_t i = stack ? stack->count : 0; i-- > 0;) {
        call_site site;
        describe(stack->addresses[i], &site);
        while (site.count-- > 0) {
            gk_traceback *parent = traceback;
            gk_status status = gk_traceback_push(stack->runtime, parent, &site.frames[site.count],
                                                 &traceback, err);
            gk_traceback_release(parent);
            if (status != GK_OK) {
                return status;
            }
        }
    }
    *out = traceback;
    return GK_OK;
}

/* Statuses, verdicts and errors, and the conventions of the whole API. The *host* is the program
 * that embeds the library, and *host code* is its callbacks.
 *
 * Unless a declaration says otherwise:
 * - Ownership: arguments are borrowed for the call. An object returned through `out` is a new
 *   reference, which the caller releases. Releasing NULL does nothing.
 * - Threads: any thread may call, and immutable objects may be shared. An object passed by a
 *   pointer that is not const is the caller's alone for the call.
 * - Host code: none runs but the allocator and the runtime's retain and release.
 * - Failure: the call changes nothing, and describes the cause in `err`, which may be NULL.
 * - A callback that fails should fill in the `err` that it is given. If a load or a test does not,
 *   the error is a GK_ERR_HOST that names it.
 * - A struct that the host fills in begins with its own size. It grows at the end, and the
 *   library reads the members that it lacks as zero.
 * - A struct without a size member is frozen: no later release changes its layout.
 */
#ifndef GUARDKIT_ERROR_H
#define GUARDKIT_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GK_BEGIN_DECLS extern "C" {
#define GK_END_DECLS }
#else
#define GK_BEGIN_DECLS
#define GK_END_DECLS
#endif

#ifndef GK_API
#define GK_API __attribute__((visibility("default")))
#endif
#define GK_NODISCARD __attribute__((warn_unused_result))
#define GK_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

GK_BEGIN_DECLS

/* Rows are only ever appended. */
#define GK_STATUSES(X)                                     \
    X(OK, "success")                                       \
    X(ERR_NO_MEMORY, "out of memory")                      \
    X(ERR_ARGUMENT, "invalid argument")                    \
    X(ERR_STATE, "not possible in this state")             \
    X(ERR_LIMIT, "a stated limit was exceeded")            \
    X(ERR_HOST, "a callback of the host failed")           \
    X(ERR_OVERFLOW, "a value does not fit 64 bits")        \
    X(ERR_DISAGREEMENT, "the evaluators disagree")         \
    X(ERR_FORMAT, "malformed data")                        \
    X(ERR_SYSTEM, "the operating system refused")          \
    X(ERR_DEVICE, "a device or its driver is unavailable") \
    X(ERR_UNSUPPORTED, "not supported")

typedef enum gk_status {
#define GK_ROW(name, text) GK_##name,
    GK_STATUSES(GK_ROW)
#undef GK_ROW
} gk_status;

/* The result of a load or a check. A miss is an answer; only GK_FAILED comes with an error. */
typedef enum gk_verdict { GK_FAILED = -1, GK_MISS = 0, GK_PASS = 1 } gk_verdict;

typedef struct gk_traceback gk_traceback;

/* Whether an error knows where it arose in the user's program, which is the one being traced. */
typedef enum gk_error_origin {
    GK_ORIGIN_UNSET,  /* Not yet: gk_scope_exit() fills it in. */
    GK_ORIGIN_KNOWN,  /* `user_stack` says, and may be empty. */
    GK_ORIGIN_HIDDEN, /* It arose outside the user's program. */
} gk_error_origin;

enum { GK_ERROR_MESSAGE_SIZE = 1024 };

/* Owned by the caller. Start with GK_ERROR_INIT; end with gk_error_clear(). */
typedef struct gk_error {
    gk_status status;
    gk_error_origin origin;
    gk_traceback *user_stack; /* Owned by the error. */
    char message[GK_ERROR_MESSAGE_SIZE];
} gk_error;

#define GK_ERROR_INIT \
    { GK_OK, GK_ORIGIN_UNSET, NULL, "" }

/* A static description of `status`. */
GK_API const char *gk_status_text(gk_status status);

/* Replace what `err` holds, and return `status`. `err` may be NULL, and the arguments may point
 * into its message. A message that is too long is cut short. */
GK_API gk_status gk_error_set(gk_error *err, gk_status status, const char *format, ...)
    GK_PRINTF(3);

/* Release the user stack and return `err`, which may be NULL, to its initial state. */
GK_API void gk_error_clear(gk_error *err);

GK_END_DECLS

#endif

/* Errors from the host's callbacks, which may fail without saying why.
 *
 * The caller's error may still hold an earlier failure, which would pass for the callback's. So a
 * callback is lent an error that is clear: the caller's own if it is, and otherwise a spare. */
#ifndef GK_BASE_CALLBACK_H
#define GK_BASE_CALLBACK_H

#include <guardkit/error.h>

/* `err` may be NULL, and `spare` need not be initialized. */
static inline gk_error *gk_error_lend(gk_error *err, gk_error *spare) {
    if (!err || err->status == GK_OK) {
        return err;
    }
    spare->user_stack = NULL;
    gk_error_clear(spare);
    return spare;
}

/* Whether a callback that has failed left `lent` without a message. */
static inline bool gk_error_is_blank(const gk_error *lent) {
    return lent && (lent->status == GK_OK || !lent->message[0]);
}

/* End the loan. After a failure, `err` holds what `lent` does. */
static inline void gk_error_take_back(gk_error *err, gk_error *lent, bool failed) {
    if (lent != err) {
        gk_error_clear(failed ? err : lent);
        if (failed) {
            *err = *lent;
        }
    }
}

/* Likewise for a callback that gave `status`, which is returned. `what` names the callback. */
static inline gk_status gk_callback_result(gk_status status, const char *what, gk_error *err,
                                           gk_error *lent) {
    if (status != GK_OK && gk_error_is_blank(lent)) {
        gk_error_set(lent, status, "%s failed without a message: %s", what, gk_status_text(status));
    }
    gk_error_take_back(err, lent, status != GK_OK);
    return status;
}

#endif

/* Guards in error messages. */
#ifndef GK_GUARDS_GUARD_TEXT_H
#define GK_GUARDS_GUARD_TEXT_H

#include <guardkit/guard_text.h>

/* Add to `err`, which may be NULL, that lowering `guard` gave `status`, and where it was made. */
void gk_guard_blame(const gk_guard *guard, gk_status status, gk_error *err);

#endif

/* Interning: a runtime keeps one counted, immutable copy of equal bytes, so that equality is a
 * comparison of pointers. Any thread may call, and no lock is held on return. */
#ifndef GK_BASE_INTERN_H
#define GK_BASE_INTERN_H

#include "base/runtime.h"

/* A new reference to the pool's copy of `bytes`, aligned for a pointer, or NULL with
 * GK_ERR_NO_MEMORY in `err`. Equal bytes must come with equal hashes. If `is_new` is set, the
 * caller goes on to retain what the bytes point to. */
void *gk_intern(gk_runtime *runtime, gk_pool_id pool, const void *bytes, size_t size, uint64_t hash,
                bool *is_new, gk_error *err);

void gk_interned_retain(const void *interned);

/* True if that was the last reference. The copy has then left the pool, and the caller releases
 * what it points to and calls gk_interned_free(). */
bool gk_interned_release(gk_runtime *runtime, gk_pool_id pool, const void *interned);
void gk_interned_free(const gk_runtime *runtime, const void *interned);

/* A new reference to the one copy of `text`, or NULL with GK_ERR_NO_MEMORY in `err`. */
const char *gk_text_intern(gk_runtime *runtime, const char *text, gk_error *err);

/* `text` may be NULL. */
void gk_text_release(gk_runtime *runtime, const char *text);

/* Make `value` fit to be stored: retain an object, intern text. Kept values are equal when
 * gk_value_identical() says so. Null text and unknown kinds are refused. */
GK_NODISCARD gk_status gk_value_keep(gk_runtime *runtime, gk_value value, gk_value *kept,
                                     gk_error *err);

/* Undo gk_value_keep(), which may run the host's release. */
void gk_value_drop(gk_runtime *runtime, gk_value kept);

/* Text is hashed by its characters, and any other value by its bits. */
uint64_t gk_value_hash(gk_value value, uint64_t seed);

#endif

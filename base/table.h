/* uthash, set up to hash with XXH3 and to survive a failed allocation.
 *
 * Its macros take no allocator, so those that add or delete need a variable named `runtime` in
 * scope. An add that fails leaves the table as it was: test it with GK_TABLE_ADDED. */
#ifndef GK_BASE_TABLE_H
#define GK_BASE_TABLE_H

#include "base/runtime.h"

#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#define uthash_malloc(size) gk_allocate(runtime, 1, size, NULL)
#define uthash_free(block, size) gk_free(runtime, block)
#include <uthash.h>

#define GK_TABLE_ADDED(item) ((item)->hh.tbl != NULL)

#endif

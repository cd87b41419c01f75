/* Named segments in PyTorch's format: a header that begins with an atomic count, then the data.
 * Whoever takes the count to zero removes the name.
 *
 * A message holds one reference, which must be dropped once however often its bytes are read. So it
 * also has a claim: a hard link to the file, named by a random number. To redeem the claim is to
 * remove that link, and only the caller who succeeds in that drops the reference.
 *
 * Every call here needs the sharing lock. */
#ifndef GK_SHARING_NAMED_H
#define GK_SHARING_NAMED_H

#include "sharing/segment.h"

enum { GK_NAMED_HEADER_BYTES = 64 };

/* Room for `bytes` of data, already backed by memory. */
GK_NODISCARD gk_status gk_named_create(gk_sharing *sharing, size_t bytes, gk_segment **out,
                                       gk_error *err);
GK_NODISCARD gk_status gk_named_open(gk_sharing *sharing, const char *manager, const char *name,
                                     gk_segment **out, gk_error *err);

void gk_named_add_reference(gk_segment *segment);
void gk_named_drop_reference(gk_segment *segment);

GK_NODISCARD gk_status gk_named_claim(gk_segment *segment, uint64_t *claim, gk_error *err);
void gk_named_redeem(gk_sharing *sharing, const char *name, uint64_t claim);

#endif

/* Named segments in PyTorch's format: a header that begins with an atomic count, then the data.
 * Whoever takes the count to zero removes the name.
 *
 * A message's reference comes with a claim, which is one more link to the file. Only the caller
 * who removes that link drops the reference, so no copy of the message can drop it again.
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

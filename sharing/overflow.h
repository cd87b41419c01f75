/* An overflow: a file with a ring in each lane, for small messages that find a socket crowded.
 *
 * Linux charges a socket some 768 bytes for the smallest write, so it holds a few hundred messages
 * where a pipe holds thousands. Messages that go to the ring one after another form a run. One
 * marker in the socket stands for the whole run, and carries the file's descriptor. The receiver
 * removes the marker with the run's last message, so order is kept and poll() stays truthful. */
#ifndef GK_SHARING_OVERFLOW_H
#define GK_SHARING_OVERFLOW_H

#include "sharing/message.h"

/* Sends a marker without waiting, and says whether it did. */
typedef bool (*gk_send_marker_fn)(int socket, gk_message_parts marker);

/* Add a message without descriptors to the open run, or start a run. False, with nothing changed,
 * if the ring is full or the marker could not be sent. */
bool gk_overflow_append(gk_overflow *overflow, size_t lane, gk_message_parts message, int socket,
                        gk_send_marker_fn send_marker);

/* Call after a message has gone into the socket itself, so that later ones do not overtake it. */
void gk_overflow_end_run(gk_overflow *overflow, size_t lane);

/* Take the next message of the run that `marker` stands for. `descriptor` came with the marker, and
 * the caller keeps it. `*out` is NULL if a receiver that was killed had taken the last one. If
 * `*run_ended`, which may be so after a failure too, the caller removes the marker. */
GK_NODISCARD gk_status gk_overflow_take(gk_sharing *sharing, const gk_wire_marker *marker,
                                        int descriptor, gk_message **out, bool *run_ended,
                                        gk_error *err);

#endif

/* A witness is a plan's note that some loads and checks passed, and of the state that this depended
 * on. While that state is unchanged, the plan skips them. This header is the host's part in it.
 *
 * After a plan has passed over a value, it replays the loads and checks below that value through
 * their `prove` callbacks. These note what each answer depended on: words of memory, which the
 * next check compares, and watches, which the host reports when they change. While all of those
 * hold for the same value, the plan skips what was proved.
 *
 * A proof is sound only if:
 * - each word is noted after the words and watches that keep its memory alive;
 * - a watch is noted before the state that it covers is read;
 * - it notes all that it looked at. The next call may bring another object at the same address.
 *
 * Plain C fields need none of this: the library proves them itself.
 *
 * Unless the host is `serialized`, words are read in order on every processor, as by acquire loads.
 * A thread that changes witnessed memory beside a check must store it with release ordering.
 */
#ifndef GUARDKIT_WITNESS_H
#define GUARDKIT_WITNESS_H

#include <guardkit/source.h>

GK_BEGIN_DECLS

/* The watches of one host, shared by any number of plans. Where witnesses of these plans rest on
 * the same words and watches, they keep one copy. */
typedef struct gk_watches gk_watches;

typedef struct gk_watches_options {
    size_t size;
    /* Optional. Start and stop reporting the changes of `object`. `arm` returns false where it
     * cannot. They run under the lock of the watches, and must not call the library. */
    bool (*arm)(void *host, const void *object);
    void (*disarm)(void *host, const void *object);
    /* Optional. A counter that the host raises whenever a load or a predicate runs code that may
     * change witnessed state. Without it, every callback is taken to do so. Witnesses that were
     * compared before such code ran are compared again after it. */
    const uint64_t *effects;
    /* The host has a lock of its own around every use of these watches and of their plans. Words
     * are then read by plain loads, which that lock is trusted to order. */
    bool serialized;
    /* Optional. Called before and after each recording, on its thread. A recording only borrows
     * its objects, so a host may use these to hold off its garbage collector. */
    void (*begin_recording)(void *host);
    void (*end_recording)(void *host);
} gk_watches_options;

/* `options` may be NULL. */
GK_API GK_NODISCARD gk_status gk_watches_create(gk_runtime *runtime,
                                                const gk_watches_options *options, gk_watches **out,
                                                gk_error *err);

/* The plans that use `watches` must have been destroyed. */
GK_API void gk_watches_destroy(gk_watches *watches);

/* The key that stands for every part of an object. All other keys are the host's to choose. */
#define GK_WATCH_WHOLE UINT64_C(0)

/* Say that the part `key` of `object` is changing. No check may run between this call and the
 * change; a host that cannot promise that calls it afterwards too.
 *
 * Threads: any number at once, and beside running checks. */
GK_API void gk_watches_notify(gk_watches *watches, const void *object, uint64_t key);

/* Say that `object` is about to be freed. It will not be disarmed. Threads: as above. */
GK_API void gk_watches_forget(gk_watches *watches, const void *object);

/* The functions below are for `prove` callbacks. One that runs out of memory returns normally,
 * and the recording is discarded. */

/* The answer depends on the `size` bytes at `address`, which were those at `seen`. */
GK_API void gk_recorder_memory(gk_recorder *recorder, const void *address, const void *seen,
                               size_t size);

/* The answer depends on the bits `mask` of the aligned word at `address`, which was `seen`. */
GK_API void gk_recorder_word(gk_recorder *recorder, const void *address, uint64_t mask,
                             uint64_t seen);

/* The answer depends on the part `key` of `object`, and on its staying alive. False if the object
 * cannot be watched. */
GK_API GK_NODISCARD bool gk_recorder_watch(gk_recorder *recorder, const void *object, uint64_t key);

/* What a recording, the making of one witness, knows about an object. */
typedef enum gk_standing {
    GK_STANDING_ADDRESS,   /* Only its address: a later call may find another object there. */
    GK_STANDING_PINNED,    /* While the witness holds so far, it is this very object. */
    GK_STANDING_TEMPORARY, /* It was made for this recording, and dies with it. */
} gk_standing;

GK_API gk_standing gk_recorder_standing(const gk_recorder *recorder, const void *object);

/* What was noted so far proves that `object` is the same one. A watched object is pinned. */
GK_API void gk_recorder_pin(gk_recorder *recorder, const void *object);

/* Pin `object` by retaining it for as long as the witness. For small, immutable objects. */
GK_API void gk_recorder_hold(gk_recorder *recorder, gk_value object);

/* Take over a new reference to an immutable object that a load makes afresh each time, such as a
 * bound method. Proofs may read it, but must not note its memory or rely on its address. False,
 * with the reference released, if memory ran out. */
GK_API GK_NODISCARD bool gk_recorder_adopt(gk_recorder *recorder, gk_value object);

GK_END_DECLS

#endif

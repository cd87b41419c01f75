/* The checkpoint of a guard set is a reference to its state in the log. */
#include "base/runtime.h"
#include "guards/checkpoint.h"
#include "guards/guard_set.h"

typedef struct set_checkpoint {
    gk_checkpoint header;
    gk_change *state;
    size_t size;
    uint64_t fingerprint;
} set_checkpoint;

static const set_checkpoint *body_of(const gk_checkpoint *checkpoint) {
    return (const set_checkpoint *)checkpoint;
}

static void finalize(gk_checkpoint *checkpoint) {
    gk_change_release(checkpoint->runtime, body_of(checkpoint)->state);
}

static gk_status are_equal(const gk_checkpoint *a, const gk_checkpoint *b, bool *equal,
                           gk_error *err) {
    if (body_of(a)->size != body_of(b)->size ||
        body_of(a)->fingerprint != body_of(b)->fingerprint) {
        *equal = false;
        return GK_OK;
    }
    gk_guard_set *extra = NULL;
    gk_status status = gk_checkpoint_diff_guards(a, b, &extra, err);
    if (status == GK_OK) {
        *equal = !extra;
    }
    gk_guard_set_destroy(extra);
    return status;
}

static const gk_checkpoint_type type = {"guard set", sizeof(set_checkpoint), finalize, are_equal};

gk_status gk_guard_set_checkpoint(const gk_guard_set *set, gk_checkpoint **out, gk_error *err) {
    if (!set) {
        return gk_guard_set_refuse_null(err);
    }
    set_checkpoint *checkpoint = gk_checkpoint_allocate(set->runtime, &type, err);
    if (!checkpoint) {
        return GK_ERR_NO_MEMORY;
    }
    checkpoint->state = gk_change_retain(gk_guard_set_state(set));
    checkpoint->size = set->size;
    checkpoint->fingerprint = set->fingerprint;
    *out = &checkpoint->header;
    return GK_OK;
}

gk_status gk_guard_set_restore(gk_guard_set *set, const gk_checkpoint *checkpoint, gk_error *err) {
    if (!set) {
        return gk_guard_set_refuse_null(err);
    }
    gk_status status = gk_checkpoint_expect(checkpoint, &type, set->runtime, err);
    return status == GK_OK ? gk_guard_set_move(set, body_of(checkpoint)->state, err) : status;
}

/* Gather the guards of one side that `except`, which may be NULL, lacks. `*set` stays NULL while
 * there are none. */
static gk_status gather(gk_runtime *runtime, const gk_divergence *items, size_t count, int side,
                        const gk_guard_set *except, gk_guard_set **set, gk_error *err) {
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && i < count; i++) {
        gk_guard *guard = items[i].addition->added;
        if (items[i].side != side || gk_guard_set_find(except, guard)) {
            continue;
        }
        if (!*set) {
            status = gk_guard_set_create(runtime, set, err);
        }
        if (status == GK_OK) {
            status = gk_guard_set_add(*set, guard, err);
        }
    }
    return status;
}

gk_status gk_checkpoint_diff_guards(const gk_checkpoint *a, const gk_checkpoint *b,
                                    gk_guard_set **out, gk_error *err) {
    gk_runtime *runtime = a->runtime;
    gk_divergence *items = NULL;
    size_t count = 0;
    gk_guard_set *only_a = NULL;
    gk_guard_set *only_b = NULL;
    gk_status status = gk_checkpoint_expect(a, &type, runtime, err);
    if (status == GK_OK) {
        status = gk_checkpoint_expect(b, &type, runtime, err);
    }
    if (status == GK_OK) {
        status =
            gk_change_compare(runtime, body_of(a)->state, body_of(b)->state, &items, &count, err);
    }
    /* Two branches may each have added an equal guard. */
    if (status == GK_OK) {
        status = gather(runtime, items, count, -1, NULL, &only_b, err);
    }
    if (status == GK_OK) {
        status = gather(runtime, items, count, 1, only_b, &only_a, err);
    }
    if (status == GK_OK) {
        *out = only_a;
    } else {
        gk_guard_set_destroy(only_a);
    }
    gk_guard_set_destroy(only_b);
    gk_free(runtime, items);
    return status;
}

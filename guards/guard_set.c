#include "guards/guard_set.h"

#include "base/runtime.h"
#include "guards/guard.h"

/* The table of members */

/* `guard` is what the change at `index` added. */
static void admit(gk_guard_set *set, size_t index, gk_guard *guard) {
    set->entries[index].member = guard;
    gk_hash_index_add(&set->members, (uint32_t)guard->digest, index);
    set->size++;
    set->fingerprint += guard->digest;
}

static void expel(gk_guard_set *set, size_t index) {
    uint64_t digest = set->entries[index].member->digest;
    set->entries[index].member = NULL;
    set->size--;
    set->fingerprint -= digest;
    gk_hash_index_remove(&set->members, (uint32_t)digest, index);
}

typedef struct member_search {
    const gk_set_entry *entries;
    const gk_guard *guard;
} member_search;

static inline bool is_sought_member(const void *context, uint32_t index) {
    const member_search *search = context;
    return gk_guard_equal(search->entries[index].member, search->guard);
}

gk_guard *gk_guard_set_find(const gk_guard_set *set, const gk_guard *guard) {
    if (gk_guard_set_size(set) == 0) {
        return NULL;
    }
    const gk_hash_slot *slot =
        gk_hash_index_find(&set->members, (uint32_t)guard->digest, is_sought_member,
                           &(member_search){set->entries, guard});
    return slot->number ? set->entries[slot->number - 1].member : NULL;
}

/* Make room for `length` changes, so that making them cannot fail. */
static gk_status reserve(gk_guard_set *set, size_t length, gk_error *err) {
    if (length > GK_GUARD_SET_MAX_SIZE) {
        return gk_error_set(err, GK_ERR_LIMIT, "a guard set holds at most %d guards",
                            GK_GUARD_SET_MAX_SIZE);
    }
    gk_status status = gk_hash_index_reserve(set->runtime, &set->members, length, err);
    if (status != GK_OK) {
        return status;
    }
    return gk_reserve(set->runtime, &set->entries, &set->capacity, length, sizeof *set->entries,
                      err);
}

/* Moving along the log */

/* Apply the change that lies just past the end. */
static void redo(gk_guard_set *set) {
    const gk_change *change = set->entries[set->length++].change;
    if (change->added) {
        admit(set, change->index, change->added);
    } else {
        set->entries[change->index].member = NULL;
        expel(set, change->removed->index);
    }
}

static void undo(gk_guard_set *set) {
    const gk_change *change = set->entries[--set->length].change;
    if (change->added) {
        expel(set, change->index);
    } else {
        admit(set, change->removed->index, change->removed->added);
    }
}

/* Lay `change` just past the end. It takes over the set's reference, and gives the set its own. */
static void link_change(gk_guard_set *set, gk_change *change) {
    change->parent = gk_guard_set_state(set);
    change->index = set->length;
    set->entries[set->length] = (gk_set_entry){change, NULL};
}

gk_status gk_guard_set_move(gk_guard_set *set, gk_change *state, gk_error *err) {
    size_t length = gk_change_count(state);
    gk_status status = reserve(set, length, err);
    if (status != GK_OK) {
        return status;
    }
    const gk_change *common = state;
    while (common &&
           (common->index >= set->length || set->entries[common->index].change != common)) {
        common = common->parent;
    }
    gk_change *former = gk_guard_set_state(set);
    while (set->length > gk_change_count(common)) {
        undo(set);
    }
    for (gk_change *change = state; change && change != common; change = change->parent) {
        set->entries[change->index].change = change;
    }
    while (set->length < length) {
        redo(set);
    }
    gk_change_retain(state);
    gk_change_release(set->runtime, former);
    return GK_OK;
}

/* The set */

gk_status gk_guard_set_refuse_null(gk_error *err) {
    return gk_error_set(err, GK_ERR_ARGUMENT,
                        "the set is NULL, as an empty diff is, which can only be read; make one "
                        "with gk_guard_set_create()");
}

gk_status gk_guard_set_create(gk_runtime *runtime, gk_guard_set **out, gk_error *err) {
    gk_guard_set *set = gk_allocate(runtime, 1, sizeof *set, err);
    if (!set) {
        return GK_ERR_NO_MEMORY;
    }
    set->runtime = runtime;
    *out = set;
    return GK_OK;
}

void gk_guard_set_clear(gk_guard_set *set) {
    if (!set) {
        return;
    }
    gk_change *former = gk_guard_set_state(set);
    gk_free(set->runtime, set->entries);
    gk_hash_index_clear(set->runtime, &set->members);
    *set = (gk_guard_set){.runtime = set->runtime};
    gk_change_release(set->runtime, former);
}

void gk_guard_set_destroy(gk_guard_set *set) {
    if (set) {
        gk_guard_set_clear(set);
        gk_free(set->runtime, set);
    }
}

size_t gk_guard_set_size(const gk_guard_set *set) {
    return set ? set->size : 0;
}

uint64_t gk_guard_set_fingerprint(const gk_guard_set *set) {
    return set ? set->fingerprint : 0;
}

gk_guard *gk_guard_set_next(const gk_guard_set *set, size_t *cursor) {
    while (set && *cursor < set->length) {
        gk_guard *member = set->entries[(*cursor)++].member;
        if (member) {
            return member;
        }
    }
    return NULL;
}

gk_guard *gk_guard_set_next_of(const gk_guard_set *set, const gk_source *source, size_t *cursor) {
    gk_guard *guard = gk_guard_set_next(set, cursor);
    while (guard && gk_guard_source(guard) != source) {
        guard = gk_guard_set_next(set, cursor);
    }
    return guard;
}

bool gk_guard_set_equal(const gk_guard_set *a, const gk_guard_set *b) {
    bool equal = gk_guard_set_size(a) == gk_guard_set_size(b) &&
                 gk_guard_set_fingerprint(a) == gk_guard_set_fingerprint(b);
    for (size_t i = 0; equal && a && i < a->length; i++) {
        equal = !a->entries[i].member || gk_guard_set_find(b, a->entries[i].member);
    }
    return equal;
}

gk_status gk_guard_set_add(gk_guard_set *set, gk_guard *guard, gk_error *err) {
    if (!set) {
        return gk_guard_set_refuse_null(err);
    }
    if (gk_guard_runtime(guard) != set->runtime) {
        return gk_error_set(err, GK_ERR_ARGUMENT, "the guard belongs to another runtime");
    }
    if (gk_guard_set_find(set, guard)) {
        return GK_OK;
    }
    gk_status status = reserve(set, set->length + 1, err);
    if (status != GK_OK) {
        return status;
    }
    gk_change *change = gk_change_allocate(set->runtime, err);
    if (!change) {
        return GK_ERR_NO_MEMORY;
    }
    change->added = gk_guard_retain(guard);
    link_change(set, change);
    redo(set);
    return GK_OK;
}

/* Add the members of `other` that `except` lacks. Either may be NULL. */
static gk_status add_members(gk_guard_set *set, const gk_guard_set *other,
                             const gk_guard_set *except, gk_error *err) {
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && other && i < other->length; i++) {
        gk_guard *guard = other->entries[i].member;
        if (guard && !gk_guard_set_find(except, guard)) {
            status = gk_guard_set_add(set, guard, err);
        }
    }
    return status;
}

gk_status gk_guard_set_add_all(gk_guard_set *set, const gk_guard_set *const *others, size_t count,
                               gk_error *err) {
    if (!set) {
        return gk_guard_set_refuse_null(err);
    }
    gk_change *before = gk_guard_set_state(set);
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && i < count; i++) {
        status = add_members(set, others[i], NULL, err);
    }
    if (status != GK_OK) {
        gk_guard_set_move(set, before, NULL);
    }
    return status;
}

gk_status gk_guard_set_difference(const gk_guard_set *a, const gk_guard_set *b, gk_guard_set **out,
                                  gk_error *err) {
    gk_guard_set *difference = NULL;
    gk_status status = a || b ? gk_guard_set_create((a ? a : b)->runtime, &difference, err) : GK_OK;
    if (status == GK_OK) {
        status = add_members(difference, a, b, err);
    }
    if (status != GK_OK) {
        gk_guard_set_destroy(difference);
        return status;
    }
    *out = difference;
    return GK_OK;
}

/* Removal */

static bool is_chained_on(const gk_guard *guard, const gk_source *source) {
    return guard && gk_source_derives_from(gk_guard_source(guard), source);
}

/* Changes from `shared` on are the set's alone, so they are rewritten rather than undone: a removed
 * guard is released at once, and the log of a set without checkpoints stays as small as the set.
 * Returns the changes that were dropped, as a chain. */
static gk_change *rewrite_unshared(gk_guard_set *set, size_t shared, const gk_source *source) {
    gk_change *dropped = NULL;
    size_t length = set->length;
    set->length = shared;
    for (size_t i = shared; i < length; i++) {
        gk_set_entry entry = set->entries[i];
        if (entry.member) {
            expel(set, i);
        }
        bool keep = entry.change->added ? entry.member && !is_chained_on(entry.member, source)
                                        : entry.change->removed->index < shared;
        if (keep) {
            link_change(set, entry.change);
            if (entry.member) {
                admit(set, set->length, entry.member);
            }
            set->length++;
        } else {
            entry.change->parent = dropped;
            dropped = entry.change;
        }
    }
    return dropped;
}

gk_status gk_guard_set_remove_source(gk_guard_set *set, const gk_source *source, gk_error *err) {
    if (!set) {
        return GK_OK;
    }
    size_t shared = set->length;
    while (shared > 0 && atomic_load(&set->entries[shared - 1].change->references) == 1) {
        shared--;
    }
    gk_change *removals = NULL;
    size_t length = set->length;
    gk_status status = GK_OK;
    for (size_t i = 0; status == GK_OK && i < shared; i++) {
        if (!is_chained_on(set->entries[i].member, source)) {
            continue;
        }
        gk_change *removal = gk_change_allocate(set->runtime, err);
        if (removal) {
            removal->removed = set->entries[i].change;
            removal->parent = removals;
            removals = removal;
        }
        status = removal ? reserve(set, ++length, err) : GK_ERR_NO_MEMORY;
    }
    if (status != GK_OK) {
        gk_change_release(set->runtime, removals);
        return status;
    }
    gk_change *dropped = rewrite_unshared(set, shared, source);
    while (removals) {
        gk_change *removal = removals;
        removals = removal->parent;
        link_change(set, removal);
        redo(set);
    }
    gk_change_release(set->runtime, dropped);
    return GK_OK;
}

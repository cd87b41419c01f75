#include "dispatch/witness/evidence.h"

static bool same_subscriptions(const gk_subscription_block *a, const gk_subscription_block *b) {
    for (; a && b && a->count == b->count; a = a->next, b = b->next) {
        for (size_t i = 0; i < a->count; i++) {
            if (a->items[i].object != b->items[i].object || a->items[i].key != b->items[i].key) {
                return false;
            }
        }
    }
    return !a && !b;
}

static bool are_equal(const gk_evidence *a, const gk_evidence *b) {
    bool equal = a->words.count == b->words.count && a->held_count == b->held_count &&
                 memcmp(a->words.items, b->words.items, a->words.count * sizeof(gk_word)) == 0;
    for (size_t i = 0; equal && i < a->held_count; i++) {
        equal = gk_value_identical(a->held[i], b->held[i]);
    }
    return equal && same_subscriptions(a->subscriptions, b->subscriptions);
}

/* These two need the lock of the watches. */

static void leave_pool(gk_evidence *evidence) {
    const gk_runtime *runtime = gk_watches_runtime(evidence->watches);
    HASH_DEL(*gk_watches_pool(evidence->watches), evidence);
    evidence->is_pooled = false;
}

/* Watches fire under the same lock. So evidence that is equal, and not stale, has seen no change
 * since before `recorded` was begun, and will be told of every later one. */
static gk_evidence *find_or_join_pool(gk_evidence *recorded) {
    const gk_runtime *runtime = gk_watches_runtime(recorded->watches);
    gk_evidence **pool = gk_watches_pool(recorded->watches);
    gk_evidence *found = NULL;
    HASH_FIND(hh, *pool, &recorded->digest, sizeof recorded->digest, found);
    if (found && !gk_evidence_is_stale(found) && !gk_evidence_is_stale(recorded) &&
        are_equal(found, recorded)) {
        found->sharers++;
        return found;
    }
    if (found) {
        leave_pool(found);
    }
    HASH_ADD(hh, *pool, digest, sizeof recorded->digest, recorded);
    recorded->is_pooled = GK_TABLE_ADDED(recorded);
    return recorded;
}

gk_evidence *gk_evidence_share(const gk_runtime *runtime, gk_evidence *recorded) {
    gk_watches *watches = recorded->watches;
    if (!watches || gk_watches_runtime(watches) != runtime ||
        recorded->words.count < GK_FEWEST_SHARED_WORDS) {
        return recorded;
    }
    recorded->digest = XXH3_64bits(recorded->words.items, recorded->words.count * sizeof(gk_word));
    gk_watches_lock(watches);
    gk_evidence *kept = find_or_join_pool(recorded);
    gk_watches_unlock(watches);
    if (kept != recorded) {
        gk_evidence_release(runtime, recorded);
    }
    return kept;
}

/* Whether the caller was its last owner. */
static bool give_up(gk_evidence *evidence) {
    gk_watches_lock(evidence->watches);
    bool is_last = evidence->sharers-- == 0;
    if (is_last && evidence->is_pooled) {
        leave_pool(evidence);
    }
    gk_watches_unlock(evidence->watches);
    return is_last;
}

void gk_evidence_release(const gk_runtime *runtime, gk_evidence *evidence) {
    if (evidence->watches && !give_up(evidence)) {
        return;
    }
    while (evidence->subscriptions) {
        gk_subscription_block *block = evidence->subscriptions;
        evidence->subscriptions = block->next;
        gk_watches_cancel(evidence->watches, block->items, block->count);
        gk_free(runtime, block);
    }
    for (size_t i = 0; i < evidence->held_count; i++) {
        gk_value_release(runtime, evidence->held[i]);
    }
    gk_free(runtime, evidence->held);
    gk_words_clear(runtime, &evidence->words);
    gk_free(runtime, evidence);
}

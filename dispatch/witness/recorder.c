#include "dispatch/witness/recorder.h"

/* What `memory` knows about an address: the index plus one of its word in this recording and in the
 * broken witness, the gk_standing of the object there, and whether that is in `rest.needed`. */
enum { WORD, OLD_WORD, STANDING, NEEDED };

/* What `watched` knows about a part of an object. */
enum { SUBSCRIBED = 1 << 0, FIRED_BEFORE = 1 << 1 };

enum { FIRST_BLOCK = 4, LARGEST_BLOCK = 512 };

static uint64_t *fact(gk_recorder *recorder, gk_pair_map *map, const void *about, uint64_t which) {
    uint64_t *value = gk_pair_map_at(recorder->runtime, map, about, which, NULL);
    recorder->spoiled |= !value;
    return value;
}

static void set_fact(gk_recorder *recorder, gk_pair_map *map, const void *about, uint64_t which,
                     uint64_t value) {
    uint64_t *place = fact(recorder, map, about, which);
    if (place) {
        *place = value;
    }
}

static bool make_room(gk_recorder *recorder, void *items, size_t *capacity, size_t count,
                      size_t item_size) {
    bool done = count < UINT32_MAX &&
                gk_reserve(recorder->runtime, items, capacity, count + 1, item_size, NULL) == GK_OK;
    recorder->spoiled |= !done;
    return done;
}

static void remember_broken(gk_recorder *recorder, const gk_evidence *broken) {
    for (uint32_t i = 0; i < broken->words.count; i++) {
        set_fact(recorder, &recorder->memory, broken->words.items[i].address, OLD_WORD, i + 1);
    }
    for (const gk_subscription_block *block = broken->subscriptions; block; block = block->next) {
        for (const gk_subscription *at = block->items; at < block->items + block->count; at++) {
            if (atomic_load_explicit(&at->fired, memory_order_relaxed)) {
                set_fact(recorder, &recorder->watched, at->object, at->key, FIRED_BEFORE);
            }
        }
    }
}

bool gk_recorder_begin(gk_recorder *recorder, const gk_runtime *runtime, gk_watches *watches,
                       gk_value key, const gk_witness *broken) {
    *recorder = (gk_recorder){.runtime = runtime, .key = key};
    recorder->evidence = gk_allocate(runtime, 1, sizeof *recorder->evidence, NULL);
    if (!recorder->evidence) {
        return false;
    }
    recorder->evidence->watches = watches;
    recorder->evidence->words.is_under_lock =
        watches && gk_watches_get_options(watches)->serialized;
    if (broken) {
        recorder->broken = broken->evidence;
        remember_broken(recorder, broken->evidence);
    }
    if (watches && gk_watches_get_options(watches)->begin_recording) {
        gk_watches_get_options(watches)->begin_recording(runtime->options.host);
    }
    return true;
}

gk_witness *gk_recorder_finish(gk_recorder *recorder) {
    const gk_runtime *runtime = recorder->runtime;
    gk_evidence *evidence = recorder->evidence;
    const gk_watches *watches = evidence->watches;
    gk_witness *witness = NULL;
    if (!recorder->spoiled && !gk_evidence_is_stale(evidence) && gk_words_hold(&evidence->words)) {
        gk_trim(runtime, &evidence->words.items, recorder->word_capacity, evidence->words.count,
                sizeof(gk_word));
        gk_words_widen(runtime, &evidence->words);
    }
    for (size_t i = 0; i < recorder->temporary_count; i++) {
        gk_value_release(runtime, recorder->temporaries[i]);
    }
    if (watches && gk_watches_get_options(watches)->end_recording) {
        gk_watches_get_options(watches)->end_recording(runtime->options.host);
    }
    if (recorder->spoiled || gk_evidence_is_stale(evidence)) {
        gk_evidence_release(runtime, evidence);
    } else {
        evidence = gk_evidence_share(runtime, evidence);
        witness = gk_witness_create(runtime, recorder->key, evidence, &recorder->rest);
    }
    gk_free(runtime, recorder->rest.residuals);
    gk_free(runtime, recorder->rest.exports);
    gk_free(runtime, recorder->rest.needed);
    gk_free(runtime, recorder->rest.covered);
    gk_free(runtime, recorder->temporaries);
    gk_pair_map_clear(runtime, &recorder->memory);
    gk_pair_map_clear(runtime, &recorder->watched);
    return witness;
}

void gk_recorder_add_residual(gk_recorder *recorder, gk_residual residual) {
    gk_remainder *rest = &recorder->rest;
    if (make_room(recorder, &rest->residuals, &recorder->residual_capacity, rest->residual_count,
                  sizeof residual)) {
        rest->residuals[rest->residual_count++] = residual;
    }
}

void gk_recorder_add_export(gk_recorder *recorder, gk_export export) {
    gk_remainder *rest = &recorder->rest;
    if (make_room(recorder, &rest->exports, &recorder->export_capacity, rest->export_count,
                  sizeof export)) {
        rest->exports[rest->export_count++] = export;
    }
}

void gk_recorder_add_needed(gk_recorder *recorder, gk_value object) {
    gk_remainder *rest = &recorder->rest;
    uint64_t *is_needed = fact(recorder, &recorder->memory, object.as.pointer, NEEDED);
    if (is_needed && !*is_needed &&
        make_room(recorder, &rest->needed, &recorder->needed_capacity, rest->needed_count,
                  sizeof object)) {
        rest->needed[rest->needed_count++] = object;
        *is_needed = true;
    }
}

void gk_recorder_add_covered(gk_recorder *recorder, uint32_t relation) {
    gk_remainder *rest = &recorder->rest;
    if (make_room(recorder, &rest->covered, &recorder->covered_capacity, rest->covered_count,
                  sizeof relation)) {
        rest->covered[rest->covered_count++] = relation;
    }
}

static bool contradicts(const gk_word *word, uint64_t mask, uint64_t seen) {
    return (word->value ^ seen) & word->mask & mask;
}

void gk_recorder_word(gk_recorder *recorder, const void *address, uint64_t mask, uint64_t seen) {
    gk_words *words = &recorder->evidence->words;
    if (!address || (uintptr_t)address % sizeof(uint64_t) != 0) {
        recorder->spoiled = true;
        return;
    }
    uint64_t old = recorder->broken ? gk_pair_map_get(&recorder->memory, address, OLD_WORD) : 0;
    if (old && contradicts(&recorder->broken->words.items[old - 1], mask, seen)) {
        recorder->noted_change = true;
    }
    uint64_t *index = fact(recorder, &recorder->memory, address, WORD);
    if (index && *index) {
        gk_word *word = &words->items[*index - 1];
        recorder->spoiled |= contradicts(word, mask, seen);
        word->mask |= mask;
        word->value |= seen & mask;
    } else if (index && make_room(recorder, &words->items, &recorder->word_capacity, words->count,
                                  sizeof(gk_word))) {
        words->items[words->count++] = (gk_word){address, mask, seen & mask};
        *index = words->count;
    }
}

void gk_recorder_memory(gk_recorder *recorder, const void *address, const void *seen, size_t size) {
    for (size_t done = 0; done < size;) {
        const char *at = (const char *)address + done;
        size_t skipped = (uintptr_t)at % sizeof(uint64_t);
        size_t room = sizeof(uint64_t) - skipped;
        size_t taken = size - done < room ? size - done : room;
        uint64_t mask = 0;
        uint64_t bytes = 0;
        memset((char *)&mask + skipped, 0xFF, taken);
        memcpy((char *)&bytes + skipped, (const char *)seen + done, taken);
        gk_recorder_word(recorder, at - skipped, mask, bytes);
        done += taken;
    }
}

static gk_subscription_block *block_with_room(gk_recorder *recorder) {
    gk_subscription_block *last = recorder->evidence->subscriptions;
    if (last && last->count < last->capacity) {
        return last;
    }
    size_t capacity =
        !last ? FIRST_BLOCK : last->capacity * (last->capacity < LARGEST_BLOCK ? 2 : 1);
    gk_subscription_block *block =
        gk_allocate(recorder->runtime, 1, sizeof *block + capacity * sizeof *block->items, NULL);
    if (!block) {
        recorder->spoiled = true;
        return NULL;
    }
    block->next = last;
    block->capacity = capacity;
    return recorder->evidence->subscriptions = block;
}

static bool subscribe(gk_recorder *recorder, const void *object, uint64_t key) {
    uint64_t *facts = fact(recorder, &recorder->watched, object, key);
    if (!facts) {
        return false;
    }
    recorder->noted_change |= (*facts & FIRED_BEFORE) != 0;
    if (*facts & SUBSCRIBED) {
        return true;
    }
    gk_subscription_block *block = block_with_room(recorder);
    if (!block) {
        return false;
    }
    gk_subscription *subscription = &block->items[block->count];
    subscription->object = object;
    subscription->key = key;
    subscription->stale = &recorder->evidence->stale;
    if (!gk_watches_subscribe(recorder->evidence->watches, subscription)) {
        return false;
    }
    block->count++;
    *facts |= SUBSCRIBED;
    return true;
}

bool gk_recorder_watch(gk_recorder *recorder, const void *object, uint64_t key) {
    if (!recorder->evidence->watches || !object || !subscribe(recorder, object, GK_WATCH_WHOLE)) {
        return false;
    }
    gk_recorder_pin(recorder, object);
    return key == GK_WATCH_WHOLE || subscribe(recorder, object, key);
}

gk_standing gk_recorder_standing(const gk_recorder *recorder, const void *object) {
    return (gk_standing)gk_pair_map_get(&recorder->memory, object, STANDING);
}

void gk_recorder_pin(gk_recorder *recorder, const void *object) {
    if (object && gk_recorder_standing(recorder, object) == GK_STANDING_ADDRESS) {
        set_fact(recorder, &recorder->memory, object, STANDING, GK_STANDING_PINNED);
    }
}

void gk_recorder_hold(gk_recorder *recorder, gk_value object) {
    gk_evidence *evidence = recorder->evidence;
    if (gk_recorder_standing(recorder, object.as.pointer) == GK_STANDING_ADDRESS &&
        make_room(recorder, &evidence->held, &recorder->held_capacity, evidence->held_count,
                  sizeof object)) {
        gk_value_retain(recorder->runtime, object);
        evidence->held[evidence->held_count++] = object;
        gk_recorder_pin(recorder, object.as.pointer);
    }
}

bool gk_recorder_adopt(gk_recorder *recorder, gk_value object) {
    uint64_t *standing = fact(recorder, &recorder->memory, object.as.pointer, STANDING);
    if (!standing || !make_room(recorder, &recorder->temporaries, &recorder->temporary_capacity,
                                recorder->temporary_count, sizeof object)) {
        gk_value_release(recorder->runtime, object);
        return false;
    }
    *standing = GK_STANDING_TEMPORARY;
    recorder->temporaries[recorder->temporary_count++] = object;
    return true;
}

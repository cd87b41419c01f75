/* Random object graphs, guards and changes, on which the three evaluators must agree. */
#include "tests/support/toy_host.h"

#include <stdlib.h>

enum { LEVELS = 4, MOST_ROOTS = 3, MOST_PATHS = 48, STEPS = 150 };

/* A source, and what it gave when the guards were made. */
typedef struct path {
    gk_source *source;
    toy_object *object;
} path;

typedef struct tally {
    size_t passes;
    size_t misses;
    size_t witnessed;
    size_t broken;
    size_t disagreements;
} tally;

typedef struct world {
    toy_host host;
    uint64_t random;
    toy_object *roots[MOST_ROOTS];
    size_t root_count;
    toy_object *last_made[LEVELS];
    path paths[MOST_PATHS];
    size_t path_count;
    gk_plan *witness;
    gk_plan *plan;
    tally *tally;
} world;

static size_t below(world *w, size_t bound) {
    w->random = w->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(w->random >> 33) % bound;
}

static bool one_in(world *w, size_t odds) {
    return below(w, odds) == 0;
}

static void fill_plain(world *w, toy_plain *plain) {
    plain->flag = one_in(w, 2);
    plain->small = (int16_t)((int)below(w, 3) - 1);
    plain->ratio = (float)below(w, 3) / 4;
    plain->wide = (int64_t)below(w, 3) << 40;
}

/* Children are of a deeper level, so the graph shares objects but has no cycle. */
static toy_object *grow(world *w, size_t level) {
    if (level >= LEVELS || (level > 0 && one_in(w, 2))) {
        return NULL;
    }
    if (w->last_made[level] && one_in(w, 5)) {
        return toy_retain(w->last_made[level]);
    }
    toy_object *object = w->last_made[level] = toy_new(&w->host);
    object->color = (int64_t)below(w, 3);
    object->number = (int64_t)below(w, 8);
    fill_plain(w, &object->plain);
    toy_set_has_next(&object->plain, one_in(w, 2));
    for (size_t i = 0; i < TOY_WIDTH; i++) {
        object->items[i] = grow(w, level + 1);
        object->entries[i] = grow(w, level + 1);
    }
    return object;
}

#define FIELD(base, member, type, flags) \
    toy_field(&w->host, base, at + offsetof(toy_plain, member), GK_FIELD_##type, flags)

static void guard_plain(world *w, gk_source *base, size_t at, const toy_plain *plain) {
    toy_host *host = &w->host;
    if (one_in(w, 2)) {
        toy_expect(host, FIELD(base, flag, BOOL, 0), gk_value_bool(plain->flag));
        toy_expect(host, FIELD(base, ratio, F32, 0), gk_value_float(plain->ratio));
    }
    if (one_in(w, 2)) {
        toy_expect(host, FIELD(base, wide, I64, 0), gk_value_int(plain->wide));
    }
    if (one_in(w, 2)) {
        toy_expect(host, FIELD(base, small, I16, 0), gk_value_int(plain->small));
    } else {
        toy_require(host, FIELD(base, small, I16, 0), &toy_parity, plain->small & 1);
    }
    if (plain->has_next) {
        /* The tag's guard comes last, and must still run first. */
        guard_plain(w, FIELD(base, next, POINTER, 0), 0, plain->next);
        gk_source *tag = FIELD(base, has_next, U8, GK_SOURCE_IS_TAG);
        toy_require(host, tag, one_in(w, 2) ? &toy_parity : &toy_unprovable_parity, 1);
    }
}

static void guard_alone(world *w, gk_source *source, toy_object *object) {
    toy_host *host = &w->host;
    int64_t entry_count = 0;
    for (size_t i = 0; i < TOY_WIDTH; i++) {
        entry_count += object->entries[i] != NULL;
    }
    switch (below(w, 12)) {
    case 0:
        toy_expect(host, toy_source(host, source, &toy_number, 0), gk_value_int(object->number));
        break;
    case 1:
    case 2:
        toy_require(host, source, &toy_parity, object->number & 1);
        break;
    case 3:
        toy_require(host, source, &toy_entry_count, entry_count);
        break;
    case 4:
        guard_plain(w, toy_source(host, source, &toy_inside, 0), 0, &object->plain);
        break;
    case 5:
        guard_plain(w, source, offsetof(toy_object, plain), &object->plain);
        break;
    case 6:
        toy_require(host, source, one_in(w, 2) ? &toy_hooked : &toy_unprovable_parity,
                    object->number & 1);
        break;
    case 7:
        toy_require_present(host, source);
        break;
    default:
        toy_require(host, source, &toy_color, object->color);
    }
}

/* Extend a known path by one child. */
static void explore(world *w) {
    path from = w->paths[below(w, w->path_count)];
    size_t index = below(w, TOY_WIDTH);
    const gk_source_type *type = one_in(w, 2) ? &toy_entry : &toy_item;
    toy_object *child = (type == &toy_entry ? from.object->entries : from.object->items)[index];
    if (!child) {
        return;
    }
    gk_source *source =
        toy_source(&w->host, from.source,
                   type == &toy_item && one_in(w, 6) ? &toy_unprovable_item : type, index);
    if (one_in(w, 8)) {
        gk_source *wrapper = toy_source(&w->host, source, &toy_wrapper, 0);
        if (one_in(w, 2)) {
            toy_require(&w->host, wrapper, one_in(w, 2) ? &toy_parity : &toy_unprovable_parity, 0);
        }
        if (one_in(w, 3)) {
            toy_require_distinct(&w->host, (gk_source *[]){wrapper, from.source}, 2);
        }
        source = toy_source(&w->host, wrapper, &toy_item, 0);
    }
    if (one_in(w, 16)) {
        toy_expect(&w->host, source, gk_value_object(child));
    }
    w->paths[w->path_count++] = (path){source, child};
}

static void relate(world *w) {
    toy_host *host = &w->host;
    path a = w->paths[below(w, w->path_count)];
    path b = w->paths[below(w, w->path_count)];
    if (one_in(w, 3)) {
        toy_require_gap(host, toy_source(host, a.source, &toy_number, 0),
                        toy_source(host, b.source, &toy_number, 0),
                        a.object->number - b.object->number + (int64_t)below(w, 3));
    } else if (one_in(w, 3)) {
        toy_require_colors(host, a.source, b.source, a.object->color + b.object->color);
    } else if (a.object == b.object) {
        toy_require_same(host, a.source, b.source);
    } else {
        toy_require_distinct(host, (gk_source *[]){a.source, b.source}, 2);
    }
}

static void build(world *w) {
    w->roots[0] = grow(w, 0);
    w->paths[w->path_count++] = (path){w->host.scope, w->roots[0]};
    for (size_t tries = 2 + below(w, MOST_PATHS - 2); tries > 0; tries--) {
        explore(w);
    }
    for (size_t i = 0; i < 2 * w->path_count; i++) {
        path chosen = w->paths[below(w, w->path_count)];
        guard_alone(w, chosen.source, chosen.object);
    }
    for (size_t count = below(w, 5); count > 0; count--) {
        relate(w);
    }
    w->root_count = 1 + below(w, MOST_ROOTS);
    for (size_t i = 1; i < w->root_count; i++) {
        w->roots[i] = toy_copy(&w->host, w->roots[0]);
    }
    w->witness = toy_plan(&w->host, GK_TIER_WITNESS);
    w->plan = toy_plan(&w->host, GK_TIER_PLAN);
}

/* Check every root, and return whether all passed. */
static bool compare(world *w) {
    bool passed = true;
    for (size_t i = 0; i < w->root_count; i++) {
        gk_value scope = gk_value_object(w->roots[i]);
        gk_outcome outcome;
        gk_verdict verdict = gk_plan_check(w->witness, scope, &outcome, NULL);
        w->tally->disagreements +=
            verdict != gk_plan_check(w->plan, scope, NULL, NULL) ||
            verdict != gk_checks_evaluate(gk_plan_checks(w->plan), scope, NULL, NULL) ||
            (verdict == GK_MISS) != (outcome.failed != NULL);
        w->tally->passes += verdict == GK_PASS;
        w->tally->misses += verdict == GK_MISS;
        w->tally->witnessed += verdict == GK_PASS && outcome.witnesses_held > 0;
        w->tally->broken += outcome.witnesses_broken > 0;
        passed &= verdict == GK_PASS;
    }
    return passed;
}

/* Where a child is kept. */
typedef struct place {
    toy_object *parent;
    size_t index;
    bool is_entry;
} place;

static toy_object *child_at(place at) {
    return (at.is_entry ? at.parent->entries : at.parent->items)[at.index];
}

static void store(world *w, place at, toy_object *child) {
    (at.is_entry ? toy_set_entry : toy_set_item)(&w->host, at.parent, at.index, child);
}

static place wander(world *w) {
    place at = {w->roots[below(w, w->root_count)], below(w, TOY_WIDTH), one_in(w, 2)};
    for (size_t tries = below(w, 7); tries > 0; tries--) {
        at = (place){child_at(at) ? child_at(at) : at.parent, below(w, TOY_WIDTH), one_in(w, 2)};
    }
    return at;
}

/* Replace the child by a copy, at the same address if nothing else refers to the child. */
static void renew(world *w, place at, int64_t color) {
    toy_object *model = toy_copy(&w->host, child_at(at));
    store(w, at, toy_retain(model));
    toy_object *copy = toy_copy(&w->host, model);
    copy->color = color;
    store(w, at, copy);
    toy_release(&w->host, model);
}

static void change_data(world *w, toy_object *object) {
    toy_object *before = toy_copy(&w->host, object);
    if (one_in(w, 2)) {
        object->number += 1 + (int64_t)below(w, 2);
    } else if (one_in(w, 2)) {
        toy_set_has_next(&object->plain, !object->plain.has_next);
    } else {
        fill_plain(w, object->plain.has_next && one_in(w, 2) ? object->plain.next : &object->plain);
    }
    if (!compare(w)) {
        toy_plain changed = object->plain;
        object->number = before->number;
        object->plain = before->plain;
        before->plain = changed;
    }
    toy_release(&w->host, before);
}

static void change_child(world *w, place at) {
    toy_object *before = toy_retain(child_at(at));
    place sibling = {at.parent, below(w, TOY_WIDTH), one_in(w, 2)};
    store(w, at, toy_retain(child_at(sibling)));
    if (compare(w)) {
        toy_release(&w->host, before);
    } else {
        store(w, at, before);
    }
}

/* A renewed child may break a guard on its identity, which only the old one can mend. */
static void change_identity(world *w, place at) {
    toy_object *child = child_at(at);
    toy_object *shared = child->references > 1 ? toy_retain(child) : NULL;
    int64_t color = child->color;
    renew(w, at, one_in(w, 2) ? color : color + 1);
    if (compare(w)) {
        toy_release(&w->host, shared);
    } else if (shared) {
        store(w, at, shared);
    } else {
        renew(w, at, color);
    }
}

/* Runs in the middle of a check. Any verdict is then right, but no freed memory may be read. */
static void interfere(toy_host *host) {
    world *w = host->hook_context;
    for (size_t i = 0; i < 8; i++) {
        place at = wander(w);
        if (child_at(at) && child_at(at)->references == 1) {
            store(w, at, toy_copy(host, child_at(at)));
        }
    }
    if (one_in(w, 2)) {
        compare(w);
    }
}

static void step(world *w) {
    place at = wander(w);
    size_t choice = below(w, 8);
    if (choice < 2) {
        change_data(w, at.parent);
    } else if (choice == 2) {
        change_child(w, at);
    } else if (choice == 3 && child_at(at)) {
        change_identity(w, at);
    } else if (choice == 4) {
        w->host.hook = interfere;
        gk_plan_check(w->witness, gk_value_object(w->roots[0]), NULL, NULL);
        w->host.hook = NULL;
    }
    compare(w);
}

static tally play(size_t seed_count, toy_flaw flaw) {
    tally total = {0};
    for (uint64_t seed = 1; seed <= seed_count && !total.disagreements; seed++) {
        world w = {.random = seed * 0x9E3779B97F4A7C15U, .tally = &total};
        toy_open(&w.host, seed % 2);
        w.host.flaw = flaw;
        w.host.hook_context = &w;
        build(&w);
        for (size_t i = 0; i < STEPS && !total.disagreements; i++) {
            step(&w);
        }
        cr_assert(flaw != TOY_SOUND || !total.disagreements, "seed %zu", (size_t)seed);
        gk_plan_destroy(w.witness);
        gk_plan_destroy(w.plan);
        for (size_t i = 0; i < w.root_count; i++) {
            toy_release(&w.host, w.roots[i]);
        }
        toy_close(&w.host);
    }
    return total;
}

/* GUARDKIT_SEEDS asks for a longer run. */
Test(agreement, the_three_evaluators_agree_on_random_graphs) {
    const char *asked = getenv("GUARDKIT_SEEDS");
    tally total = play(asked ? strtoul(asked, NULL, 10) : 200, TOY_SOUND);
    cr_assert_gt(total.witnessed, total.passes / 2, "%zu of %zu", total.witnessed, total.passes);
    cr_assert_gt(total.passes, 2 * total.misses);
    cr_assert_gt(total.misses, total.passes / 50);
    cr_assert_gt(total.broken, total.passes / 50);
}

Test(agreement, a_word_that_is_left_out_is_found) {
    cr_assert_gt(play(200, TOY_OMITS_WORD).disagreements, 0);
}

Test(agreement, a_watch_that_is_left_out_is_found) {
    cr_assert_gt(play(200, TOY_OMITS_WATCH).disagreements, 0);
}

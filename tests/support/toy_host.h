/* A host with all that makes witnesses hard: counted objects whose addresses are reused, state
 * that is watched and state that changes silently, temporaries, and callbacks that run code. */
#ifndef GK_TESTS_SUPPORT_TOY_HOST_H
#define GK_TESTS_SUPPORT_TOY_HOST_H

#include "tests/support/test_host.h"

#include <guardkit/plan.h>

enum { TOY_WIDTH = 4 };

/* Plain C data. `next` is valid only while `has_next` is odd, and dangles otherwise. */
typedef struct toy_plain {
    uint8_t has_next;
    bool flag;
    int16_t small;
    float ratio;
    int64_t wide;
    struct toy_plain *next;
} toy_plain;

typedef struct toy_object {
    long references;
    bool is_armed;
    int64_t color;  /* Immutable. */
    int64_t number; /* Changes silently, as do the next two. */
    toy_plain plain;
    struct toy_object *items[TOY_WIDTH];
    struct toy_object *entries[TOY_WIDTH]; /* Watched by key. */
} toy_object;

/* For the proofs to leave out the word of a number, or the watch on the count of entries. */
typedef enum toy_flaw { TOY_SOUND, TOY_OMITS_WORD, TOY_OMITS_WATCH } toy_flaw;

typedef struct toy_host toy_host;
struct toy_host {
    test_host memory; /* Allocates for `runtime`. */
    gk_runtime *runtime;
    gk_watches *watches;
    gk_guard_set *guards;
    gk_source *scope;
    toy_flaw flaw;
    void (*hook)(toy_host *host); /* Run once, by the next toy_hooked. */
    void *hook_context;
    uint64_t effects;
    size_t callbacks; /* Loads and tests so far. */
    size_t proofs;
    bool is_recording;
    size_t live_objects;
    size_t armed_objects;
    toy_object **spare; /* Freed objects, of which the last is reused first. */
    size_t spare_count;
    gk_source **sources;
    size_t source_count;
};

void toy_open(toy_host *host, bool counts_effects);

/* Asserts that no object is left alive or armed, and no memory in use. */
void toy_close(toy_host *host);

toy_object *toy_new(toy_host *host);

/* A new object with the same state, which shares the children of `original`. */
toy_object *toy_copy(toy_host *host, const toy_object *original);

/* These take and return NULL too. */
toy_object *toy_retain(toy_object *object);
void toy_release(toy_host *host, toy_object *object);

/* These take over the reference to `child`, which may be NULL. */
void toy_set_item(toy_host *host, toy_object *object, size_t index, toy_object *child);
void toy_set_entry(toy_host *host, toy_object *object, size_t key, toy_object *child);

/* Allocate or free what `next` points to. */
void toy_set_has_next(toy_plain *plain, bool has_next);

/* Loads from an object. The first three take an index. A wrapper is a temporary whose first item
 * is the object, and toy_inside points to the object's plain data. */
extern const gk_source_type toy_item, toy_entry, toy_unprovable_item;
extern const gk_source_type toy_number, toy_wrapper, toy_inside;

/* Tests of one value against their argument. toy_parity takes an integer or an object's number,
 * toy_differs an integer; toy_hooked passes after running the hook, and toy_raises fails where the
 * number is its argument. The last three have no proofs. */
extern const gk_predicate toy_color, toy_parity, toy_entry_count, toy_differs;
extern const gk_predicate toy_unprovable_parity, toy_hooked, toy_raises;

/* Sources belong to the host. */
gk_source *toy_source(toy_host *host, gk_source *base, const gk_source_type *type, size_t index);
gk_source *toy_field(toy_host *host, gk_source *base, size_t offset, gk_field_type type,
                     uint32_t flags);

/* Each adds a guard to the host's set, and returns it borrowed. */
gk_guard *toy_expect(toy_host *host, gk_source *source, gk_value expected);
gk_guard *toy_require(toy_host *host, gk_source *source, const gk_predicate *predicate,
                      int64_t argument);
gk_guard *toy_require_present(toy_host *host, gk_source *source);
gk_guard *toy_require_same(toy_host *host, gk_source *a, gk_source *b);
gk_guard *toy_require_distinct(toy_host *host, gk_source *const *sources, size_t count);
/* The expression `a - b <= bound`. */
gk_guard *toy_require_gap(toy_host *host, gk_source *a, gk_source *b, int64_t bound);
/* A predicate of two objects: their colors add up to `sum`. */
gk_guard *toy_require_colors(toy_host *host, gk_source *a, gk_source *b, int64_t sum);

/* A plan of the guards so far. */
gk_plan *toy_plan(toy_host *host, gk_tier tier);

#endif

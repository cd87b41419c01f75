/* An entry of a cache. While some table of the cache lists it, it has a plan and can be hit. After
 * that, the host's references keep only its id, its checks and its payload alive.
 *
 * A hit gives the caller a reference, and one atomic addition to `hits` counts both. Retains and
 * releases go to `balance`, so the references are `hits` plus `balance`. To keep `balance` from
 * reaching zero early, it starts at a large bias. When the last table drops the entry, `hits` is
 * final and is added in place of the bias; from then on `balance` is a plain reference count. */
#ifndef GK_DISPATCH_CACHE_ENTRY_H
#define GK_DISPATCH_CACHE_ENTRY_H

#include "dispatch/cache/key.h"

#include <guardkit/cache.h>

#include <stdatomic.h>

struct gk_cache_entry {
    atomic_uint_fast64_t hits;
    atomic_uint_fast64_t balance;
    gk_plan *plan;
    gk_function code;
    void *payload;
    atomic_bool removed;
    atomic_size_t listings; /* The tables that list it. */
    uint64_t serial;        /* From 1, in the order of adding. */
    uint64_t counted_hits;  /* Those that the cache took over when it stopped listing the entry. */
    gk_compile_id id;
    gk_checks *checks;
    void (*destroy)(void *payload);
    gk_constraint *constraints;
    size_t constraint_count;
};

/* With one listing, for the caller, and as yet no id or destructor. */
GK_NODISCARD gk_status gk_cache_entry_create(const gk_cache_entry_spec *spec,
                                             const gk_plan_options *options, gk_cache_entry **out,
                                             gk_error *err);

/* Drop a listing. The last returns the hits that the cache has yet to count. Runs host code. */
uint64_t gk_cache_entry_unlist(gk_cache_entry *entry);

/* Whether a guard or a check is on `source` or a source chained on it. */
bool gk_cache_entry_uses_source(const gk_cache_entry *entry, const void *source);

/* Whether the arguments of a guard or a check, or the operands of their sources, name `object`. */
bool gk_cache_entry_uses_object(const gk_cache_entry *entry, const void *object);

#endif

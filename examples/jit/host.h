/* Lua as a host of guardkit: how its values look, and the sources that load them.
 *
 * The scope of a check is the lua_State, inside the C function that holds the call's arguments. A
 * load leaves what it finds on that stack, so nothing needs counting: a table or a function is the
 * state's address, tagged with its stack index. No load allocates or runs a metamethod, so no Lua
 * code, not even a finalizer, can run between a guard and the code that relies on it. */
#ifndef TRACEJIT_HOST_H
#define TRACEJIT_HOST_H

#include <guardkit/guardkit.h>

#include <lauxlib.h>

extern const gk_source_type argument_source; /* A root. Its operand is a stack index. */
extern const gk_source_type upvalue_source;  /* Its operand is the upvalue's number. */
extern const gk_source_type field_source;    /* Its operand is from anchor_key(). */
extern const gk_source_type type_source;     /* The name of its base's type. */
extern const gk_source_type identity_source; /* What identify() gave for its base. */

void open_host(lua_State *L);

gk_value value_at(lua_State *L, int index);
void push_value(lua_State *L, gk_value value);

static inline bool is_number(gk_value value) {
    return value.kind == GK_VALUE_INT || value.kind == GK_VALUE_FLOAT;
}

static inline bool is_reference(gk_value value) {
    return value.kind == GK_VALUE_POINTER;
}

/* Pop a key, and keep it for good, so that a load can push it without allocating. */
gk_value anchor_key(lua_State *L);

/* A number that only this function will ever have. Its address would not do: that is reused once
 * the function is collected, and a guard must not keep it alive. */
gk_value identify(gk_value function);

/* Make loads see the function at `wrapper` as the one at `original`, which can be inlined. */
void see_through(lua_State *L, int wrapper, int original);

#endif

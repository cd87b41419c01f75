#include "host.h"

/* Their addresses name tables in the registry. */
static const char keys, identities, originals;

static void add_table(lua_State *L, const char *name, const char *weakness) {
    lua_newtable(L);
    lua_newtable(L);
    lua_pushstring(L, weakness);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, name);
}

void open_host(lua_State *L) {
    add_table(L, &keys, "");
    add_table(L, &identities, "k");
    add_table(L, &originals, "k");
}

/* Push what the table `name` has for the key at `index`, which is not relative to the top. */
static int look_up(lua_State *L, const char *name, int index) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, name);
    lua_pushvalue(L, index);
    int type = lua_rawget(L, -2);
    lua_remove(L, -2);
    return type;
}

/* Pop a value into the table `name`, likewise. */
static void store(lua_State *L, const char *name, int index) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, name);
    lua_pushvalue(L, index);
    lua_rotate(L, -3, -1);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

gk_value anchor_key(lua_State *L) {
    int key = lua_gettop(L);
    if (look_up(L, &keys, key) == LUA_TNIL) {
        lua_pushvalue(L, key);
        lua_pushinteger(L, luaL_ref(L, LUA_REGISTRYINDEX));
        lua_pushvalue(L, -1);
        store(L, &keys, key);
    }
    gk_value reference = gk_value_int(lua_tointeger(L, -1));
    lua_settop(L, key - 1);
    return reference;
}

gk_value identify(gk_value function) {
    static lua_Integer count;
    lua_State *L = function.as.pointer;
    gk_value identity = look_up(L, &identities, (int)function.tag) == LUA_TNIL
                            ? gk_value_int(++count)
                            : value_at(L, -1);
    lua_pop(L, 1);
    push_value(L, identity);
    store(L, &identities, (int)function.tag);
    return identity;
}

void see_through(lua_State *L, int wrapper, int original) {
    lua_pushvalue(L, original);
    store(L, &originals, wrapper);
}

/* Values */

gk_value value_at(lua_State *L, int index) {
    gk_value reference = gk_value_pointer(L);
    switch (lua_type(L, index)) {
    case LUA_TNIL:
        return gk_value_none();
    case LUA_TBOOLEAN:
        return gk_value_bool(lua_toboolean(L, index));
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? gk_value_int(lua_tointeger(L, index))
                                       : gk_value_float(lua_tonumber(L, index));
    default:
        reference.tag = (uint32_t)lua_absindex(L, index);
        return reference;
    }
}

void push_value(lua_State *L, gk_value value) {
    switch (value.kind) {
    case GK_VALUE_NONE:
        lua_pushnil(L);
        break;
    case GK_VALUE_BOOL:
        lua_pushboolean(L, (int)value.as.integer);
        break;
    case GK_VALUE_INT:
        lua_pushinteger(L, value.as.integer);
        break;
    case GK_VALUE_FLOAT:
        lua_pushnumber(L, value.as.real);
        break;
    default:
        lua_pushvalue(L, (int)value.tag);
    }
}

/* Sources */

/* Whether `base` has the Lua type `type`, and its stack has room for a load. */
static bool can_read(gk_value base, int type) {
    return is_reference(base) && lua_type(base.as.pointer, (int)base.tag) == type &&
           lua_checkstack(base.as.pointer, LUA_MINSTACK);
}

static gk_verdict take_top(lua_State *L, gk_value *out) {
    if (lua_isfunction(L, -1) && look_up(L, &originals, lua_gettop(L)) == LUA_TNIL) {
        lua_pop(L, 1);
    }
    *out = value_at(L, -1);
    return GK_PASS;
}

static gk_verdict load_argument(const gk_step *step, gk_value scope, gk_value *out, gk_error *err) {
    (void)err;
    if (!lua_checkstack(scope.as.pointer, LUA_MINSTACK)) {
        return GK_MISS;
    }
    lua_pushvalue(scope.as.pointer, (int)step->operand.as.integer);
    return take_top(scope.as.pointer, out);
}

static gk_verdict load_upvalue(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)err;
    lua_State *L = base.as.pointer;
    bool found = can_read(base, LUA_TFUNCTION) &&
                 lua_getupvalue(L, (int)base.tag, (int)step->operand.as.integer);
    return found ? take_top(L, out) : GK_MISS;
}

/* [load] */
static gk_verdict load_field(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)err;
    lua_State *L = base.as.pointer;
    if (!can_read(base, LUA_TTABLE)) {
        return GK_MISS;
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, step->operand.as.integer);
    if (lua_rawget(L, (int)base.tag) == LUA_TNIL && lua_getmetatable(L, (int)base.tag)) {
        return GK_MISS; /* Only the interpreter may ask __index. */
    }
    return take_top(L, out);
}

const gk_source_type field_source = {
    .size = sizeof(gk_source_type), .name = "field", .load = load_field};
/* [end] */

static gk_verdict load_type(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)step, (void)err;
    static const char *const names[] = {[GK_VALUE_NONE] = "nil",
                                        [GK_VALUE_BOOL] = "boolean",
                                        [GK_VALUE_INT] = "integer",
                                        [GK_VALUE_FLOAT] = "float"};
    lua_State *L = base.as.pointer;
    *out = gk_value_text(is_reference(base) ? luaL_typename(L, (int)base.tag) : names[base.kind]);
    return GK_PASS;
}

static gk_verdict load_identity(const gk_step *step, gk_value base, gk_value *out, gk_error *err) {
    (void)step, (void)err;
    if (!can_read(base, LUA_TFUNCTION)) {
        return GK_MISS;
    }
    look_up(base.as.pointer, &identities, (int)base.tag);
    return take_top(base.as.pointer, out);
}

const gk_source_type argument_source = {
    .size = sizeof(gk_source_type), .name = "argument", .load = load_argument};
const gk_source_type upvalue_source = {
    .size = sizeof(gk_source_type), .name = "upvalue", .load = load_upvalue};
const gk_source_type type_source = {
    .size = sizeof(gk_source_type), .name = "type", .load = load_type};
const gk_source_type identity_source = {
    .size = sizeof(gk_source_type), .name = "identity", .load = load_identity};

/* tracejit: runs a Lua script in which jit.compile(f) gives a compiled f. Start reading here. */
#include "backend.h"
#include "trace.h"

#include <lualib.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PARAMETERS = 24, SPARE_REGISTERS = 120 };

static gk_runtime *runtime;
static bool explains, counts;
static long compiled_calls, interpreted_calls;

static void print_error(const char *what, const gk_error *err) {
    char stack[1024];
    gk_traceback_format(err->user_stack, 8, stack, sizeof stack);
    fprintf(stderr, "tracejit: %s: %s\n%s", what, err->message, stack);
}

static void name_function(lua_State *L, char *buffer, size_t capacity) {
    lua_Debug info;
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_getinfo(L, ">S", &info);
    snprintf(buffer, capacity, "the function at line %d of %s", info.linedefined, info.short_src);
}

static bool spell(void *L, gk_value value, char *buffer, size_t capacity) {
    if (value.kind == GK_VALUE_NONE || is_reference(value)) {
        snprintf(buffer, capacity, "%s",
                 is_reference(value) ? luaL_typename(L, (int)value.tag) : "nil");
        return true;
    }
    return false;
}

/* [report] */
static void explain_miss(lua_State *L, gk_cache *cache) {
    gk_report_host host = {.size = sizeof host, .context = L, .spell = spell};
    char function[LUA_IDSIZE + 64];
    gk_miss_spec spec = {
        .size = sizeof spec, .function = function, .scope = gk_value_pointer(L), .host = &host};
    gk_miss *miss = NULL;
    char *text = NULL;
    name_function(L, function, sizeof function);
    if (gk_miss_from_cache(runtime, &spec, cache, &miss, NULL) == GK_OK &&
        !gk_compile_id_is_none(gk_miss_nearest(miss)) && /* The first call has nothing to miss. */
        gk_miss_format(miss, GK_REPORT_TEXT, &text, NULL) == GK_OK) {
        fputs(text, stderr);
    }
    gk_runtime_free(runtime, text);
    gk_miss_destroy(miss);
}
/* [end] */

/* Trace the call, and add an entry. That of a trace that gave up has no payload: it sends such
 * calls to the interpreter without tracing them again. */
static gk_status compile(lua_State *L, gk_cache *const *cache, gk_error *err) {
    gk_compile_id id;
    gk_tracing_context *context = NULL;
    if (gk_cache_begin_compile(*cache, &id, err) ||
        gk_tracing_context_create(runtime, NULL, &context, err)) {
        return err->status;
    }
    gk_scope scope;
    gk_tracing_context_enter(&scope, context);
    trace *t = trace_call(L, runtime);
    gk_status traced =
        gk_scope_exit(&scope, t ? t->err.status : GK_ERR_NO_MEMORY, t ? &t->err : NULL);
    if (t && traced != GK_OK && explains) {
        print_error("gave up", &t->err);
    }
    gk_cache_entry_spec entry = {.size = sizeof entry,
                                 .id = &id,
                                 .payload = traced == GK_OK ? compile_trace(t) : NULL,
                                 .destroy = free_compiled};
    /* Tracing allocates, so the cache's finalizer may have run. */
    if (!*cache || gk_checks_create(gk_tracing_context_guard_set(context), &entry.checks, err) ||
        gk_cache_add(*cache, &entry, NULL, err)) {
        free_compiled(entry.payload);
    }
    gk_checks_release(entry.checks);
    free_trace(t);
    gk_tracing_context_destroy(context);
    return err->status;
}

/* A new reference to the entry for the call, compiled now if need be; or NULL. */
static gk_cache_entry *find_entry(lua_State *L, gk_cache *const *cache) {
    gk_cache_entry *entry = NULL;
    if (!*cache || gk_cache_lookup(*cache, gk_value_pointer(L), &entry, NULL) != GK_MISS) {
        return entry;
    }
    gk_error err = GK_ERROR_INIT;
    if (explains) {
        explain_miss(L, *cache);
    }
    if (compile(L, cache, &err) == GK_OK && *cache) {
        gk_cache_lookup(*cache, gk_value_pointer(L), &entry, NULL);
    } else if (explains) {
        print_error("not compiled", &err);
    }
    gk_error_clear(&err);
    return entry;
}

static int identity(lua_State *L) {
    return lua_gettop(L);
}

/* Given the arguments of a call, return a function to call in its place, and what to pass to it:
 * identity() and the results, or else the original and the arguments. */
static int dispatch(lua_State *L) {
    int argument_count = lua_gettop(L);
    gk_cache_entry *entry = find_entry(L, lua_touserdata(L, lua_upvalueindex(2)));
    const compiled *code = entry ? gk_cache_entry_payload(entry) : NULL;
    lua_settop(L, argument_count);
    lua_pushcfunction(L, identity);
    int result_count = code ? run_compiled(code, L) : -1;
    gk_cache_entry_release(entry);
    if (result_count >= 0) {
        compiled_calls++;
        return result_count + 1;
    }
    interpreted_calls++;
    lua_settop(L, argument_count);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    return argument_count + 1;
}

static int destroy_cache(lua_State *L) {
    gk_cache **cache = lua_touserdata(L, 1);
    gk_cache_destroy(*cache);
    *cache = NULL;
    return 0;
}

static const char *push_names(lua_State *L, int count) {
    luaL_Buffer names;
    luaL_buffinit(L, &names);
    for (int i = 0; i < count; i++) {
        lua_pushfstring(L, i ? ", a%d" : "a%d", i);
        luaL_addvalue(&names);
    }
    luaL_pushresult(&names);
    return lua_tostring(L, -1);
}

/* The wrapper is written in Lua and makes only tail calls, so that the original can yield, recurse
 * deeply and blame its caller just as before. Its unused locals make a stack overflow strike on the
 * way in, at the caller's line. */
static const char wrapper[] = "local dispatch = ...\n"
                              "local function call(f, ...) return f(...) end\n"
                              "return function(%s)\n"
                              "  if false then local %s end\n"
                              "  return call(dispatch(%s))\n"
                              "end";

static int jit_compile(lua_State *L) {
    static int64_t frame_count;
    lua_Debug info;
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    lua_pushvalue(L, 1);
    lua_getinfo(L, ">u", &info);
    if (info.isvararg || info.nparams > MAX_PARAMETERS) {
        return 1; /* The function itself. C functions count as variadic. */
    }
    const char *parameters = push_names(L, info.nparams);
    const char *text =
        lua_pushfstring(L, wrapper, parameters, push_names(L, SPARE_REGISTERS), parameters);
    if (luaL_loadbuffer(L, text, strlen(text), "=[jit]") != LUA_OK) {
        return lua_error(L);
    }
    lua_pushvalue(L, 1);
    gk_cache **cache = lua_newuserdatauv(L, sizeof *cache, 0);
    *cache = NULL; /* If it stays so, every call is interpreted. */
    luaL_setmetatable(L, "cache");
    gk_cache_options options = {
        .size = sizeof options, .frame_id = frame_count, .tier = GK_TIER_PLAN};
    frame_count += gk_cache_create(runtime, &options, cache, NULL) == GK_OK;
    lua_pushcclosure(L, dispatch, 2);
    lua_call(L, 1, 1);
    see_through(L, lua_gettop(L), 1);
    return 1;
}

/* As lua5.4 does it. The argument is the command line, from the script's name on. */
static int run_script(lua_State *L) {
    char **words = lua_touserdata(L, 1);
    luaL_openlibs(L);
    lua_gc(L, LUA_GCGEN, 0, 0);
    open_host(L);
    luaL_newmetatable(L, "cache");
    lua_pushcfunction(L, destroy_cache);
    lua_setfield(L, -2, "__gc");
    luaL_newlib(L, ((luaL_Reg[]){{"compile", jit_compile}, {NULL, NULL}}));
    lua_setglobal(L, "jit");
    lua_newtable(L);
    int count = 0;
    for (; words[count]; count++) {
        lua_pushstring(L, words[count]);
        lua_rawseti(L, -2, count);
    }
    lua_setglobal(L, "arg");
    if (luaL_loadfile(L, words[0]) != LUA_OK) {
        return lua_error(L);
    }
    luaL_checkstack(L, count, "too many arguments");
    for (int i = 1; i < count; i++) {
        lua_pushstring(L, words[i]);
    }
    lua_call(L, count - 1, 0);
    return 0;
}

static int describe_error(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

int main(int argc, char **argv) {
    int first = 1;
    for (; first < argc; first++) {
        if (strcmp(argv[first], "--explain") == 0) {
            explains = true;
        } else if (strcmp(argv[first], "--count") == 0) {
            counts = true;
        } else {
            break;
        }
    }
    if (first >= argc || argv[first][0] == '-') {
        fputs("usage: tracejit [--explain] [--count] script.lua [arguments]\n", stderr);
        return 2;
    }
    lua_State *L = luaL_newstate();
    if (!L || gk_runtime_create(NULL, &runtime, NULL) != GK_OK) {
        fputs("tracejit: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    lua_pushcfunction(L, describe_error);
    lua_pushcfunction(L, run_script);
    lua_pushlightuserdata(L, argv + first);
    bool failed = lua_pcall(L, 1, 0, 1) != LUA_OK;
    if (failed) {
        fprintf(stderr, "tracejit: %s\n", lua_tostring(L, -1));
    }
    lua_close(L);
    gk_runtime_destroy(runtime);
    if (counts) {
        fprintf(stderr, "tracejit: %ld calls compiled, %ld interpreted\n", compiled_calls,
                interpreted_calls);
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

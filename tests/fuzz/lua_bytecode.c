/* The example JIT on the bytecode that Lua compiles from random functions. The input picks the
 * productions of a grammar, so every program is valid and ends. The reader must agree with Lua's
 * debug interface, and the traced function with the interpreted one. */
#include "examples/jit/bytecode.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int tracejit_main(int argc, char **argv);

enum { DEEPEST = 5, FAR = 200 };

/* $ is an expression, @ a statement, ? an operator and ! a variable. ` is FAR line breaks, which
 * take an absolute line in the bytecode, and \ is FAR statements, each with a new constant. The
 * productions that end the recursion come first. */
/* clang-format off */
static const char *const expressions[] = {
    "a", "b", "c", "U", "G", "p.x", "T[1]", "1", "-3", "127", "128", "70000", "0.5", "-0.0", "1e300",
    "0x7fffffffffffffff", "nil", "true", "false", "'7'", "'x'", "'a\\0b'",
    "'a string that is too long for Lua to intern it'",
    "($ ? $)", "($ ? $)", "(a ? $)", "($ ? 2)", "(- $)", "(not $)", "(~$)", "(#$)", "H($, $)", "p:m($)",
    "T[$]", "($ and $ or $)", "{$, k = $}", "(function(b, ...) @ return $, ... end)($, $)",
    "(function(a) @ return $ end)($)",
};
static const char *const statements[] = {
    "c = a", "local c, d", "`", "\\",
    "! = $", "! = $", "!, ! = $, $", "local c <const> = $ local c = c", "@\n@", "if $ then @ end",
    "if $ ? $ then @ else @ end", "if $ then return $ end", "do return H($, $) end",
    "for i = 1, 3 do @ c = i end", "for i = 2, 1, -0.5 do @ end", "repeat @ until true",
    "for _, v in ipairs{$} do @ end", "while $ do do @ end break end",
};
static const char *const operators[] = {
    "+", "-", "*", "/", "//", "%", "^", "&", "|", "~", "<<", ">>", "==", "~=", "<", "<=", ">", ">=",
    "and", "or",
};
static const char *const variables[] = {"a", "b", "c", "a", "b", "c", "U", "G", "p.x", "T[1]"};
/* clang-format on */
enum { LEAF_EXPRESSIONS = 23, LEAF_STATEMENTS = 4 };

#define COUNT(array) (sizeof(array) / sizeof *(array))

static const char function_template[] = "local U, T, _ENV = 2, {4}, {G = 1.5, ipairs = ipairs}\n"
                                        "local function H(x, y) return y or x end\n"
                                        "return function(a, b, p) local c = 1\n@\n@\nreturn $ end";

/* Each side has its own function and state. Errors are compared by their messages. */
static const char comparison[] =
    "\nend\n"
    "local function show(...) local shown = table.pack(...)\n"
    "  for i = 1, shown.n do local v = shown[i]\n"
    "    shown[i] = (type(v) == 'table' or type(v) == 'function') and type(v) or ('%q'):format(v)\n"
    "  end return table.concat(shown, ' ') end\n"
    "local plain, traced = make(), jit.compile(make())\n"
    "for _, n in ipairs{{3, 4}, {3, 4}, {-1, 0}, {2.5, 3}, {math.mininteger, -1}, {3, 4}} do\n"
    "  local function call(f)\n"
    "    return show(pcall(f, n[1], n[2], {x = n[2], m = function(_, x) return x end})) end\n"
    "  local expected, got = call(plain), call(traced)\n"
    "  assert(expected == got, expected .. ' ~= ' .. got)\n"
    "end\n";

typedef struct generator {
    const uint8_t *choices;
    size_t left;
    FILE *text;
} generator;

static const char *choose(generator *state, const char *const *productions, size_t count) {
    return productions[state->left ? state->choices[--state->left] % count : 0];
}

static void expand(generator *state, const char *production, int depth) {
    bool ends = depth >= DEEPEST;
    for (const char *at = production; *at; at++) {
        if (*at == '$') {
            expand(state, choose(state, expressions, ends ? LEAF_EXPRESSIONS : COUNT(expressions)),
                   depth + 1);
        } else if (*at == '@') {
            expand(state, choose(state, statements, ends ? LEAF_STATEMENTS : COUNT(statements)),
                   depth + 1);
            fputs(";", state->text);
        } else if (*at == '?') {
            fputs(choose(state, operators, COUNT(operators)), state->text);
        } else if (*at == '!') {
            fputs(choose(state, variables, COUNT(variables)), state->text);
        } else if (*at == '`' || (*at == '\\' && at == production)) {
            for (size_t i = 0; i < FAR; i++) {
                fprintf(state->text, *at == '`' ? "\n" : "c = %zu.25 ", state->left * FAR + i);
            }
        } else {
            fputc(*at, state->text);
        }
    }
}

static void compare_with_debug_interface(lua_State *L) {
    prototype read;
    assert(read_prototype(value_at(L, -1), &read));
    for (int i = 0; i < read.info.nparams; i++) {
        const char *name = lua_getlocal(L, NULL, i + 1);
        constant found = read.parameter_names[i];
        assert(found.length == (int)strlen(name) &&
               memcmp(found.value.as.text, name, strlen(name)) == 0);
    }
    lua_Debug info;
    lua_getinfo(L, ">L", &info); /* Pushes the set of lines that have code. */
    const instruction *at = read.code;
    for (; at->line; at++) {
        assert(lua_rawgeti(L, -1, at->line) == LUA_TBOOLEAN);
        lua_pop(L, 1);
    }
    assert(at[-1].op >= OP_RETURN && at[-1].op <= OP_RETURN1);
    for (at = read.code; at->line; at++) {
        lua_pushnil(L);
        lua_rawseti(L, -2, at->line);
    }
    lua_pushnil(L);
    assert(!lua_next(L, -2));
    free_prototype(&read);
}

static void compare_with_interpreter(const char *source) {
    int script = memfd_create("script", 0);
    char path[32];
    dprintf(script, "local function make() %s%s", source, comparison);
    snprintf(path, sizeof path, "/proc/self/fd/%d", script);
    if (tracejit_main(2, (char *[]){"tracejit", path, NULL}) != EXIT_SUCCESS) {
        fprintf(stderr, "%s\n", source);
        abort();
    }
    close(script);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = NULL;
    size_t length = 0;
    generator state = {data, size, open_memstream(&source, &length)};
    expand(&state, function_template, 0);
    fclose(state.text);

    lua_State *L = luaL_newstate();
    if (luaL_dostring(L, source) == LUA_OK) {
        compare_with_debug_interface(L);
        compare_with_interpreter(source);
    } else {
        assert(strstr(lua_tostring(L, -1), "too many") || strstr(lua_tostring(L, -1), "too long"));
    }
    lua_close(L);
    free(source);
    return 0;
}

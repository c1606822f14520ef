/* Runs ROUNDS rounds of a script in Debian's static Lua, after PADDING bytes of unused code. */
#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>

#ifndef ROUNDS
#define ROUNDS 100
#define PADDING 64
#endif
#define QUOTE(text) #text
#define SKIP(bytes) ".text\n.balign 64\n.skip " QUOTE(bytes) "\n"
__asm__(SKIP(PADDING));

static const char script[] =
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "local words = {}\n"
    "for i = 1, 400 do words[i] = ('w%d'):format(i * 7919 % 401) end\n"
    "table.sort(words)\n"
    "return fib(16) + #table.concat(words):upper()";

int main(void)
{
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    for (int round = 0; round < ROUNDS; round++) {
        if (luaL_dostring(lua, script))
            return 1;
        lua_settop(lua, 0);
    }
    lua_close(lua);
    return 0;
}

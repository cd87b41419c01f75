local get = jit.compile(function(t) return t.x end)
local t = {}
print(get(t))
setmetatable(t, {__index = function(_, key) print("asked for", key) return 7 end})
print(get(t), get(t))
t.x = 1
print(get(t))

local add = jit.compile(function(a, b) return a + b, a == b, a < b end)
local meta = {__add = function() print("add") return 1 end, __eq = function() return true end,
              __lt = function() return false end}
print(add(1, 2))
print(add(setmetatable({}, meta), setmetatable({}, meta)))
print(add("1", "2"))

local call = jit.compile(function(f) return f(1) end)
print(call(function(x) return x end), call(setmetatable({}, {__call = function() return 9 end})))

local global = jit.compile(function() return missing end)
print(global())
setmetatable(_G, {__index = function(_, name) error("no global " .. name, 2) end})
print(pcall(global))
debug.setmetatable(0, {__index = function(n) return n * 2 end})
print(jit.compile(function(n) return n.x end)(21))
-- says: [4-9] calls compiled

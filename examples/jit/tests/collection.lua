-- New functions and tables are born at the addresses of dead ones.
for round = 1, 4 do
  local f = jit.compile(function(x) return callee(x) + options.k end)
  for i = 1, 6 do
    callee, options = nil, nil
    collectgarbage()
    callee = load("return function(x) return x * " .. i .. " end")()
    options = {k = round}
    print(f(10))
  end
end

-- Guards keep nothing alive.
local alive = setmetatable({}, {__mode = "v"})
local apply = jit.compile(function(g, t) return g(t.n) end)
alive.g, alive.t = load("return function(n) return n end")(), {n = 1}
do
  local g, t = function(n) return n end, {n = 1}
  alive.g, alive.t, alive.f = g, t, jit.compile(function(n) return n end)
  print(apply(g, t))
end
collectgarbage()
collectgarbage()
print(alive.g, alive.t, alive.f)

-- A finalizer may call a compiled function, before or after that has been finalized itself.
do
  local early
  setmetatable({}, {__gc = function() print("early", early(1)) end})
  early = jit.compile(function(x) return x + 1 end)
  local late = jit.compile(function(x) return x + 2 end)
  setmetatable({}, {__gc = function() print("late", late(1)) end})
end
collectgarbage()
last = setmetatable({}, {__gc = function() print("closing", apply(function(n) return n end, {n = 5})) end})
-- says: 2[5-9] calls compiled

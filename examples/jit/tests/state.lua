-- Globals, upvalues and fields change in every way between calls.
gain = 2
local bias, shape = 1, {size = {10, 20}}
local f = jit.compile(function(p) return p.at.x * gain + bias + shape.size[2] end)
local function show() print(pcall(f, {at = {x = 3}})) end
show()
gain = 2.0 show()
gain = 0.0 bias = -0.0 shape.size[2] = -0.0 show()
gain = -0.0 show()
gain = "4" show()
gain = nil show()
gain = 2 bias = 1 shape = {size = {0, 20}} show()
shape.size = nil show()

local function counter()
  local count = 0
  return jit.compile(function() return count end), function() count = count + 1 end
end
local read, bump = counter()
local other = counter()
for _ = 1, 3 do bump() print(read(), other()) end

local scope = {limit = 1}
local limited = jit.compile(load("return function() return limit end", "=env", "t", scope)())
print(limited()) scope.limit = 2 print(limited()) scope.limit = nil print(limited())

local dot = jit.compile(function(a, b)
  local total = 0
  for i = 1, 3 do total = total + a[i] * b[i] end
  return total
end)
local v = {1, 2, 3}
print(dot(v, v), dot(v, {4, 5, 6}), dot(v, {4, 5.5, 6}), pcall(dot, v, {1}))

local box = {side = 3, area = function(self, k) return self.side * self.side * k end}
local area = jit.compile(function(b) return b:area(2) end)
print(area(box)) box.side = 4 print(area(box))

-- An argument that the trace never reads needs no guard, whatever it becomes.
local first = jit.compile(function(a, b, t) local _ = t.x return a end)
print(first(1, 2, {}), first(1, "two", {}), first(1, nil, {}), pcall(first, 1, 2))

local writes = jit.compile(function(t) t.n = t.n + 1 gain = t.n return t.n end)
local t = {n = 0}
print(writes(t), writes(t), gain, ...)
local stripped = load(string.dump(function(a) return a * 2 end, true))
print(jit.compile(stripped)(4), jit.compile(math.abs)(-1), jit.compile(jit.compile(stripped))(5))
-- says: 2[0-9] calls compiled

hidden = 1
local function square(x) return x * x end
local function two(x) return x, -x end
local function noisy(x)
  local y = x + hidden
  print("noisy", y)
  return y
end
helper = square
local f = jit.compile(function(x) return helper(x) + square(two(x)), two(x) end)
print(f(3))
helper = function(x) return x + 1 end
print(f(3))

-- The guard on `hidden` is taken back with the inlining, so changing it is no miss.
helper = noisy
print(f(3))
hidden = 2
print(f(3))
helper = square
print(f(4))

local inner = jit.compile(square)
local outer = jit.compile(function(x) return inner(x) + 1 end)
print(outer(2), outer(2.5))

local function adder(n) return function(x) return x + n end end
local apply = jit.compile(function(g, x) return g(x) end)
print(apply(adder(1), 1), apply(adder(2), 1), apply(math.abs, -1), apply(square, 5))
-- says: gave up
-- says: inlining\.lua:6
-- says: helper
-- never says: hidden
-- says: [78] calls compiled

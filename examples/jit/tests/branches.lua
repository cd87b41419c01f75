local clamp = jit.compile(function(x, low, high)
  if x < low then return low elseif x > high then return high end
  return x
end)
for x = -2, 12 do print(clamp(x, 0, 10), clamp(x + 0.5, 0, 10)) end

local wraps = jit.compile(function(x) return x + 1 > x end)
print(wraps(1), wraps(math.maxinteger), wraps(2), wraps(0 / 0), wraps(2.0 ^ 53))

local inside = jit.compile(function(x, y) return x ^ 2 + y ^ 2 <= 25 end)
print(inside(3, 4), inside(4, 4), inside(0.5, 1), inside(math.maxinteger, 0))

local logic = jit.compile(function(a, b) return a and b, a or b, not a, a == nil, b ~= false end)
print(logic(1, 2)) print(logic(nil, 2)) print(logic(false, true)) print(logic(0.5))
print(logic(true, false, "extra"))

local sum = jit.compile(function(first, last)
  local total = 0
  for i = first, last do total = total + i * i end
  for i = 3, 1, -1 do total = total * 2 + i end
  return total
end)
print(sum(1, 4), sum(2, 5), sum(5, 1), sum(1, 3), sum(1.0, 2), sum(1, 100000))
print(sum(math.maxinteger - 3, math.maxinteger), sum(math.maxinteger, math.maxinteger))

local steps = jit.compile(function(n)
  local count = 0
  while n ~= 1 do
    n = n % 2 == 0 and n // 2 or 3 * n + 1
    count = count + 1
  end
  return count
end)
print(steps(1), steps(8), steps(5), steps(27), steps(8))
print(select("#", jit.compile(function() end)()), jit.compile(function() return nil, nil end)())
-- says: [4-9][0-9] calls compiled

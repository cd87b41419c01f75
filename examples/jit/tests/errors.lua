local divide = jit.compile(function(a, b) return a // b, a % b end)
print(divide(7, 2))
print(pcall(divide, 7, 0))
print(divide(7, 0.0))
print(pcall(divide, nil, 1))
print(pcall(divide, {}, 1))
print(pcall(jit.compile(function(a) return a & 1 end), 0.5))
print(pcall(jit.compile(function(a) return a < "b" end), 1))
print(pcall(jit.compile(function(n) for _ = 1, n, 0 do end end), 1))

local check = jit.compile(function(x, level)
  if x < 0 then error("negative", level) end
  return x
end)
for level = 0, 2 do
  print(pcall(function()
    local result = check(-1, level)
    return result
  end))
end
print(select(2, pcall(jit.compile(function() error({code = 7}) end))).code)
print(check(1))
divide(1, 0)
print("not reached")
-- says: errors\.lua:1: attempt to

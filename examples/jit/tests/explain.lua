config = {size = {scale = 2}}
local offset = 1
local function scaled(x)
  -- The next line is the fifth.
  return x * config.size.scale
end
local f = jit.compile(function(length)
  return scaled(length) + offset
end)
print(f(3), f(4))
config.size.scale = 5
print(f(3), f(4))
offset = 0.5
print(f(3))
print(f(3.5))
config = {size = {scale = 2}}
offset = 1
print(f(10))
-- says: config\.size\.scale
-- says: explain\.lua:5
-- says: explain\.lua:8
-- says: offset
-- says: type\(length\): expected "integer", got "float"
-- says: 7 calls compiled, 0 interpreted

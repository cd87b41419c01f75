local double = jit.compile(function(p) return p.x * 2 end)
local yields = jit.compile(function(x) return coroutine.yield(double({x = x})) + 1 end)
local function worker(first)
  return coroutine.wrap(function()
    for i = first, first + 2 do print("got", yields(i)) end
    return "finished"
  end)
end
local a, b = worker(1), worker(10.5)
for i = 1, 4 do print(a(i), b(-i), double({x = i})) end
print(coroutine.resume(coroutine.create(double), {}))
print(coroutine.wrap(double)({x = 4}))
-- says: 11 calls compiled

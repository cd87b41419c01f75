-- Finalizers run all the time, in the middle of traces too, and call what is being compiled.
collectgarbage("incremental", 100, 1000)
local current, wrong, finalized = nil, 0, 0
local function litter()
  setmetatable({}, {__gc = function()
    finalized = finalized + 1
    if current and current({a = {b = 0.5}}) ~= 0.5 * scale + 1 then wrong = wrong + 1 end
    if finalized < 20000 then litter() end
  end})
end
for _ = 1, 20 do litter() end

local function next_of(x) return x + 1 end
for i = 1, 60 do
  scale = i
  current = jit.compile(load("local g = ... return function(p) return g(p.a.b * scale) end")(next_of))
  print(current({a = {b = i}}), current({a = {b = -i}}))
end
print(wrong, finalized > 20)
-- says: [1-9][0-9]{2,} calls compiled

local forever
forever = jit.compile(function(n)
  return 1 + forever(n + 1)
end)
print(pcall(forever, 1))
local loop
loop = jit.compile(function(n) if n == 0 then return "done" end return loop(n - 1) end)
print(loop(1000000))

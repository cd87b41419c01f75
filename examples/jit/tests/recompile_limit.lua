local f = jit.compile(function(x) return x + step end)
for i = 1, 20 do
  step = i
  print(f(1), f(2))
end
step = 1
print(f(3))
-- says: recompile limit of 8
-- says: 17 calls compiled, 24 interpreted

local fib, count
fib = jit.compile(function(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end)
print(fib(1), fib(5), fib(12))
count = jit.compile(function(n) if n == 0 then return 0 end return 1 + count(n - 1) end)
print(count(3), count(3000))

local even, odd
even = jit.compile(function(n) if n == 0 then return true end return odd(n - 1) end)
odd = jit.compile(function(n) if n == 0 then return false end return even(n - 1) end)
print(even(4), even(5), even(1001))
-- says: calls nest too deeply
-- says: [1-9][0-9]* calls compiled

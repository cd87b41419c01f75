-- Every operator on every pair of awkward numbers, as variables and as constants.
local numbers = {
  "0", "1", "-1", "2", "-7", "63", "64", "-64", "math.maxinteger", "math.mininteger",
  "9007199254740993", "0.0", "-0.0", "0.5", "-2.5", "2.0", "9007199254740992.0", "2^63", "-2^63",
  "1e308", "5e-324", "1/0", "-1/0", "0/0", "-(0/0)",
}
local values = {}
for i, text in ipairs(numbers) do values[i] = load("return " .. text)() end

local function compile(body)
  return jit.compile(load("return function(a, b) " .. body .. " end", "=body")())
end

for op in ("+ - * / // % ^ & | ~ << >> == ~= < <= > >="):gmatch("%S+") do
  for i, a in ipairs(values) do
    local variable = compile("return a " .. op .. " b")
    local constant = compile("return a " .. op .. " (" .. numbers[i] .. ")")
    local flipped = compile("return (" .. numbers[i] .. ") " .. op .. " a")
    local branch = compile("return (a " .. op .. " b) == 0 or (a " .. op .. " b) < 1")
    for _, b in ipairs(values) do
      print(a, op, b, pcall(variable, a, b))
      print(pcall(constant, b))
      print(pcall(flipped, b))
      print(pcall(branch, a, b))
    end
  end
end
local unary = {compile("return -a"), compile("return ~a"), compile("return not a, a - 0, 1 / -a")}
for _, f in ipairs(unary) do
  for _, a in ipairs(values) do print(pcall(f, a)) end
end
-- says: [2-9][0-9]{4} calls compiled

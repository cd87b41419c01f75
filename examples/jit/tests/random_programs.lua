-- Seeded random functions, called while their inputs and their state keep changing.
local state = 20240229
local function random(n)
  state = state * 6364136223846793005 + 1442695040888963407
  return (state >> 33) % n + 1
end
local function pick(list) return list[random(#list)] end

local awkward = {0, -1, 0.0, -0.0, 0.5, 1e300, 1 / 0, 0 / 0, math.maxinteger, math.mininteger, "3", true}
local function value()
  local dice = random(12)
  return dice == 1 and pick(awkward) or dice < 4 and random(40) / 4 - 5 or random(21) - 11
end

local leaves = {"a", "b", "c", "a", "b", "p.x", "p.q.y", "G", "T.k", "T[1]", "U", "1", "2", "-3", "0.25", "1000003"}
local operators = {"+", "-", "*", "+", "-", "*", "+", "-", "/", "//", "%", "^", "&", "|", "~", "<<", ">>"}
local expression
local function condition(depth)
  local test = expression(depth) .. pick({" < ", " <= ", " > ", " >= ", " == ", " ~= "}) .. expression(depth)
  return random(4) > 1 and test or test .. pick({" and ", " or "}) .. "not (" .. condition(0) .. ")"
end
function expression(depth)
  local dice = random(12)
  if depth == 0 or dice < 3 then return pick(leaves) end
  if dice == 3 then return "(- " .. expression(depth - 1) .. ")" end
  if dice == 4 then return ("H(%s, %s)"):format(expression(depth - 1), expression(depth - 1)) end
  if dice == 5 then return ("(%s and %s or %s)"):format(condition(0), expression(depth - 1), expression(0)) end
  return ("(%s %s %s)"):format(expression(depth - 1), pick(operators), expression(depth - 1))
end
local function statement()
  local assignment = pick({"a", "b", "c"}) .. " = " .. expression(2)
  return pick({
    assignment, assignment,
    ("if %s then %s end"):format(condition(1), assignment),
    ("if %s then return %s end"):format(condition(1), expression(1)),
    ("for i = 1, 3 do %s + i end"):format(assignment),
  })
end

local helpers = {
  function(x, y) return x - y end,
  function(x, y) if x < y then return y end return x end,
  function(x) return x * G end,
  function(x) return math.abs(x) end,
}
for program = 1, tonumber(arg[1]) or 600 do
  local text = ("local U = ... return function(a, b, p) local c = 1\n%s\n%s\nreturn %s, c end, function(u) U = u end")
    :format(statement(), statement(), expression(3))
  local f, set_upvalue = assert(load(text, "=program"))(value())
  f = jit.compile(f)
  G, T, H = value(), {value(), k = value()}, pick(helpers)
  for _ = 1, 25 do
    local dice = random(40)
    if dice == 1 then G = value() elseif dice == 2 then T.k = value() end
    if dice == 3 then set_upvalue(value()) elseif dice == 4 then H = pick(helpers) end
    print(program, pcall(f, value(), value(), {x = value(), q = {y = value()}}))
  end
end
-- says: [3-9][0-9]{3} calls compiled

-- SplitMix64 (Steele, Lea and Flood, 2014). Unlike math.random, it is the same in every Lua.

---@class hot_path.Generator
---@field package state integer
local Generator = {}
Generator.__index = Generator

---@param self hot_path.Generator
---@return integer
local function next_bits(self)
  if getmetatable(self) ~= Generator then
    error("call a generator's methods with a colon, as in generator:int(1, 6)", 0)
  end
  local bits = self.state + 0x9e3779b97f4a7c15
  self.state = bits
  bits = (bits ~ (bits >> 30)) * 0xbf58476d1ce4e5b9
  bits = (bits ~ (bits >> 27)) * 0x94d049bb133111eb
  return bits ~ (bits >> 31)
end

---@param value any
---@param what string
---@return integer
local function whole(value, what)
  return math.type(value) and math.tointeger(value)
    or error(("%s must be a whole number, not %s"):format(what, tostring(value)), 0)
end

---A whole number from `low` to `high`, both included.
---@param low integer
---@param high integer
---@return integer
function Generator:int(low, high)
  local bits = next_bits(self)
  low, high = whole(low, "the low end of a range"), whole(high, "the high end of a range")
  if low > high then
    error(("the range from %d to %d is empty"):format(low, high), 0)
  end
  -- The span may need all 64 bits. Drawing again, unlike a remainder, favours no value.
  local span = high - low
  local mask = span
  for step = 0, 5 do
    mask = mask | (mask >> (1 << step))
  end
  while math.ult(span, bits & mask) do
    bits = next_bits(self)
  end
  return low + (bits & mask)
end

---At least 0, and less than 1.
---@return number
function Generator:number()
  return (next_bits(self) >> 11) * 0x1p-53
end

---@return boolean
function Generator:boolean()
  return next_bits(self) < 0
end

---@generic T
---@param list T[]
---@return T
function Generator:pick(list)
  if type(list) ~= "table" or #list == 0 then
    error("pick needs a list that is not empty, as in generator:pick { 1, 2 }", 0)
  end
  return list[self:int(1, #list)]
end

---Letters from a to z.
---@param min_length integer
---@param max_length? integer The default is `min_length`.
---@return string
function Generator:word(min_length, max_length)
  local letters = {}
  for i = 1, Generator.int(self, min_length, max_length or min_length) do
    letters[i] = string.char(self:int(0x61, 0x7a))
  end
  return table.concat(letters)
end

---A generator whose values depend on the seed alone.
---@param seed integer
---@return hot_path.Generator
return function(seed)
  return setmetatable({ state = whole(seed, "a seed") }, Generator)
end

-- Replaces the parts of Lua's library whose results change from one run to the next.
local type = type
local raw_next, raw_sort, raw_seed = next, table.sort, math.randomseed

local SEED = 1
local RANKS = { number = 1, string = 2, boolean = 3 }

---@param left any
---@param right any
---@return boolean
local function key_before(left, right)
  local left_rank, right_rank = RANKS[type(left)] or math.huge, RANKS[type(right)] or math.huge
  if left_rank ~= right_rank then
    return left_rank < right_rank
  elseif left_rank == math.huge and not rawequal(left, right) then
    error("keys that are tables or functions have no repeatable order; keep them in a list", 0)
  end
  return left_rank < RANKS.boolean and left < right or (left == false and right == true)
end

---@param subject table
---@param spare? any[] An earlier result to overwrite, where garbage would cost time.
---@return any[]
local function sorted_keys(subject, spare)
  local keys, count, only_strings, is_list = spare or {}, 0, true, true
  for key in raw_next, subject do
    count = count + 1
    keys[count] = key
    only_strings, is_list = only_strings and type(key) == "string", is_list and key == count
  end
  for i = #keys, count + 1, -1 do
    keys[i] = nil
  end
  if count > 1 and not is_list then
    raw_sort(keys, not only_strings and key_before or nil)
  end
  return keys
end

---@param subject any
local function check_table(subject)
  if type(subject) ~= "table" then
    error("cannot go through the keys of a " .. type(subject) .. " value", 0)
  end
end

---The keys of each table that `next` is going through.
---@type table<table, any[]>
local walks = setmetatable({}, { __mode = "k" })

---@param subject table
---@param previous any
---@return any key, any value
local function ordered_next(subject, previous)
  check_table(subject)
  if previous == nil then
    -- Often only a test for emptiness, so nothing is sorted yet.
    walks[subject] = nil
    local first = raw_next(subject)
    for key in raw_next, subject do
      if RANKS[type(key)] and key_before(key, first) then
        first = key
      end
    end
    return first, rawget(subject, first)
  end
  local keys = walks[subject] or sorted_keys(subject)
  walks[subject] = keys
  local low, high = 1, #keys + 1
  while low < high do
    local middle = (low + high) // 2
    if key_before(previous, keys[middle]) then
      high = middle
    else
      low = middle + 1
    end
  end
  while low <= #keys and rawget(subject, keys[low]) == nil do
    low = low + 1
  end
  return keys[low], rawget(subject, keys[low])
end

---@param subject table
---@return function, any, any
local function ordered_pairs(subject)
  local meta = debug.getmetatable(subject)
  if meta and meta.__pairs then
    return meta.__pairs(subject)
  end
  check_table(subject)
  local keys, position = sorted_keys(subject), 0
  return function()
    repeat
      position = position + 1
    until position > #keys or rawget(subject, keys[position]) ~= nil
    return keys[position], rawget(subject, keys[position])
  end, subject, nil
end

---Lua picks some pivots by the clock, which would shuffle items that compare equal.
---@param list any[]
---@param before? fun(left: any, right: any): boolean
local function stable_sort(list, before)
  if not before then
    return raw_sort(list)
  end
  local items, order = table.move(list, 1, #list, 1, {}), {}
  for i = 1, #list do
    order[i] = i
  end
  raw_sort(order, function(left, right)
    if left < right then
      return not before(items[right], items[left])
    end
    return left > right and before(items[left], items[right])
  end)
  for i, from in ipairs(order) do
    list[i] = items[from]
  end
end

local repeatable = { sorted_keys = sorted_keys }

function repeatable.reseed()
  raw_seed(SEED)
end

---@param globals table
function repeatable.install(globals)
  globals.next, globals.pairs, globals.table.sort = ordered_next, ordered_pairs, stable_sort
  globals.math.randomseed = function(seed, ...)
    return raw_seed(seed or SEED, ...)
  end
  -- Another locale would reorder keys, and write a parameter's 0.5 as "0,5".
  globals.os.setlocale = function(locale)
    return (locale == nil or locale == "C" or locale == "POSIX") and "C" or nil
  end
  repeatable.reseed()
end

return repeatable

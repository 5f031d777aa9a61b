-- Checks on what scenario files say, and the errors that they raise.
local host = require "host"
local sorted_keys = require("language.repeatable").sorted_keys

local next, type = next, type

local MOST_NAME_BYTES = 65536
local MOST_SHOWN_BYTES = 200

local check = {}

---The place to blame when no line of a project's file is on the stack.
check.place = "scenarios"

---@return string place "scenarios/json.lua:14"
function check.origin()
  return host.place() or check.place
end

---@param message string
---@param hint? string
function check.fail(message, hint)
  error(hint and message .. "\nhint: " .. hint or message, 0)
end

---@param value any
---@return string
function check.show(value)
  if type(value) == "string" then
    return '"' .. host.printable(value:sub(1, MOST_SHOWN_BYTES))
      .. (#value > MOST_SHOWN_BYTES and '..."' or '"')
  elseif type(value) == "table" and next(value) == nil then
    return "an empty table"
  elseif value == nil or type(value) == "number" or type(value) == "boolean" then
    return tostring(value)
  end
  return "a " .. type(value)
end

---@param what string
---@param expected string
---@param value any
---@param hint? string
function check.refuse(what, expected, value, hint)
  check.fail(("%s must be %s, not %s"):format(what, expected, check.show(value)), hint)
end

---A hint for a name that is not a key of `known`.
---@param typed any
---@param known table
---@return string?
function check.suggest(typed, known)
  local names = {}
  for _, name in ipairs(sorted_keys(known)) do
    names[#names + 1] = type(name) == "string" and name or nil
  end
  local nearest = type(typed) == "string" and host.nearest(typed, names)
  if nearest then
    return ('did you mean "%s"?'):format(nearest)
  end
  return #names > 0 and #names <= 16 and "choose from: " .. table.concat(names, ", ") or nil
end

---@param spec any
---@param what string
---@param known table<string, any>
function check.keys(spec, what, known)
  if type(spec) ~= "table" then
    check.refuse(what, "a table in braces", spec)
  end
  for key in next, spec do
    if known[key] == nil then
      -- Sorted only now, so that the same mistake is named on every run.
      for _, first in ipairs(sorted_keys(spec)) do
        if math.type(first) then
          check.fail(("%s has %s with no key"):format(what, check.show(spec[first])),
            "write key = value, with braces round a list and a point in a decimal number")
        elseif known[first] == nil then
          check.fail(("unknown key %s in %s"):format(check.show(first), what),
            check.suggest(first, known))
        end
      end
    end
  end
end

---@param value any
---@param what string
---@return string
function check.text(value, what)
  if type(value) ~= "string" or value:find("\0", 1, true) then
    check.refuse(what, "a string with no NUL byte", value)
  end
  return value
end

---@param value any
---@param what string
---@return string
function check.name(value, what)
  if host.is_plain(value) and #value <= MOST_NAME_BYTES then
    return value
  elseif type(value) ~= "string" or value == "" then
    check.refuse(what, "a string that is not empty", value)
  elseif #value > MOST_NAME_BYTES then
    check.fail(("%s has %d bytes, and the limit is %d"):format(what, #value, MOST_NAME_BYTES))
  elseif not utf8.len(value) then
    check.refuse(what, "valid UTF-8", value, "save the file as UTF-8")
  elseif value:find("%c") or value:find("\xc2[\x80-\x9f]") then
    check.refuse(what, "free of control characters", value)
  end
  return value
end

---@param value any
---@return string
function check.operation(value)
  if check.name(value, "an operation's name"):find("/", 1, true) then
    check.refuse("an operation's name", 'free of "/"', value)
  end
  return value
end

---A checked copy, because a file may go on to change its table.
---@generic T
---@param list any
---@param what string
---@param check_item fun(item: any, what: string): T
---@param may_be_empty? boolean
---@return T[]
function check.list(list, what, check_item, may_be_empty)
  if type(list) ~= "table" or (next(list) == nil and not may_be_empty) then
    check.refuse(what, "a list in braces with at least one item", list)
  end
  local copy, count, item = {}, 0, "an item of " .. what
  for _ in next, list do
    count = count + 1
    if list[count] == nil then
      check.fail(what .. " must be a list, with no nil and no named key")
    end
    copy[count] = check_item(list[count], item)
  end
  return copy
end

return check

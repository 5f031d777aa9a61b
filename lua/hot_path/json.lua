-- Compact JSON whose bytes depend on the value alone.
local number_text = require "hot_path.number"

local MOST_DEPTH = 1000
local next = next

---@class hot_path.Json
local json = {}

---@class hot_path.JsonValue
local Object, Array, Raw = {}, {}, {}

---@param format string
local function fail(format, ...)
  error("json: " .. format:format(...), 0)
end

---@param value any
---@param expected type
---@param kind table
---@return hot_path.JsonValue
local function wrap(value, expected, kind)
  if type(value) ~= expected then
    fail("expected a %s, not %s", expected, type(value))
  end
  return setmetatable({ value }, kind)
end

---An object that keeps its order: json.object { { "Id", 1 }, { "Name", "x" } }
---@param members [string, any][]
---@return hot_path.JsonValue
function json.object(members)
  return wrap(members, "table", Object)
end

---An array, even if it is empty.
---@param list any[]
---@return hot_path.JsonValue
function json.array(list)
  return wrap(list, "table", Array)
end

---Text that is written as it is, such as a number that Lua cannot hold.
---@param text string
---@return hot_path.JsonValue
function json.raw(text)
  return wrap(text, "string", Raw)
end

json.null = json.raw "null"

local ESCAPES = {
  ['"'] = '\\"', ["\\"] = "\\\\",
  ["\b"] = "\\b", ["\f"] = "\\f", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t",
}
for byte = 0, 0x1f do
  ESCAPES[string.char(byte)] = ESCAPES[string.char(byte)] or ("\\u%04x"):format(byte)
end

---@param text string
---@return string
local function quote(text)
  local valid, position = utf8.len(text)
  if not valid then
    fail("byte %d of a string is not valid UTF-8", position)
  end
  return '"' .. text:gsub('[\0-\31"\\]', ESCAPES) .. '"'
end

---@param list table
---@return integer
local function length_of(list)
  local length = 0
  for _ in next, list do
    length = length + 1
    if list[length] == nil then
      fail("a list has a gap or a named key; write json.null for a missing value")
    end
  end
  return length
end

---@param plain table
---@return [string, any][]
local function sorted_members(plain)
  local members = {}
  for key in next, plain do
    if type(key) ~= "string" then
      fail("a table must be a list with no gaps, or have only strings as keys")
    end
    members[#members + 1] = key
  end
  table.sort(members)
  for i, key in ipairs(members) do
    members[i] = { key, plain[key] }
  end
  return members
end

local encode

---@param list any[]
---@param depth integer
---@return string
local function encode_array(list, depth)
  local parts = {}
  for i = 1, length_of(list) do
    parts[i] = encode(list[i], depth + 1)
  end
  return "[" .. table.concat(parts, ",") .. "]"
end

---@param members [string, any][]
---@param depth integer
---@return string
local function encode_object(members, depth)
  local parts = {}
  for i = 1, length_of(members) do
    local member = members[i]
    if type(member) ~= "table" or type(member[1]) ~= "string" or member[2] == nil then
      fail('member %d of an object is not a name and a value, such as { "Id", 1 }', i)
    end
    parts[i] = quote(member[1]) .. ":" .. encode(member[2], depth + 1)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

---@param value any
---@param depth integer
---@return string
function encode(value, depth)
  local kind = type(value)
  if kind == "string" then
    return quote(value)
  elseif kind == "boolean" then
    return tostring(value)
  elseif kind == "number" and value - value == 0 then
    return number_text(value)
  elseif kind ~= "table" then
    fail("cannot encode %s", kind == "number" and "a number that is not finite" or kind)
  elseif depth > MOST_DEPTH then
    fail("a table contains itself, or is nested beyond the limit of %d levels", MOST_DEPTH)
  end
  local wrapper = getmetatable(value)
  if wrapper == Raw then
    return value[1]
  elseif wrapper == Array then
    return encode_array(value[1], depth)
  elseif wrapper == Object then
    return encode_object(value[1], depth)
  elseif value[1] ~= nil then
    return encode_array(value, depth)
  end
  return encode_object(sorted_members(value), depth)
end

---A plain table is an array if it has a first item, and otherwise an object with sorted keys.
---@param value any
---@return string
function json.encode(value)
  return encode(value, 1)
end

return json

-- Parameters: their names, their values, and the {placeholders} that stand for them.
local check = require "language.check"
local number_text = require "hot_path.number"

local type, math_type = type, math.type

local parameter = {}
local good_names = {} ---@type table<string, true>

---@alias language.Value integer|number|string|boolean

parameter.PLACEHOLDER = "{([%a_][%w_]*)}"

---@param name any
---@return string
function parameter.check_name(name)
  if good_names[name] then
    return name
  elseif type(name) ~= "string" or not name:find("^[%a_][%w_]*$") then
    check.refuse("a parameter's name", 'letters, digits and "_"', name,
      "write vary = { size = { 1, 2 } } or fixed = { rate = 0.5 }, with a point and no comma")
  elseif name == "operation" then
    check.fail('a parameter cannot be named "operation"', "skip uses that name; choose another")
  end
  good_names[name] = true
  return name
end

---@param value any
---@param what string
---@return language.Value
function parameter.check_value(value, what)
  local kind = type(value)
  if kind == "string" then
    if not utf8.len(check.text(value, what)) then
      check.refuse(what, "valid UTF-8", value, "save the file as UTF-8")
    end
  elseif kind ~= "boolean" and (kind ~= "number" or value - value ~= 0) then
    check.refuse(what, "a finite number, a string or a boolean", value,
      kind == "table" and "a list of values belongs directly in vary" or nil)
  end
  return value
end

---@param value language.Value
---@return string
function parameter.text(value)
  local kind = type(value)
  return kind == "string" and value or kind == "number" and number_text(value) or tostring(value)
end

---@param value language.Value
---@return "integer"|"number"|"string"|"boolean"
function parameter.type(value)
  local kind = type(value) --[[@as "number"|"string"|"boolean"]]
  return math_type(value) == "integer" and "integer" or kind
end

---@param type_name string
---@param text string
---@return language.Value
function parameter.value(type_name, text)
  if type_name == "boolean" then
    return text == "true"
  end
  return type_name ~= "string" and tonumber(text) or text
end

---@param name string
---@param what string
---@param known table<string, any>
function parameter.check_placeholder(name, what, known)
  if known[name] == nil then
    check.fail(("unknown placeholder {%s} in %s"):format(name, what),
      check.suggest(name, known) or "give the scenario that parameter, in vary or fixed")
  end
end

return parameter

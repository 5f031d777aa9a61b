-- The requests that harness/bench/project/interpreter.c makes. Each runs in a fresh process.
local check = require "language.check"
local declare = require "language.declare"
local host = require "host"
local loader = require "language.loader"
local matrix = require "language.matrix"
local parameter = require "language.parameter"
local repeatable = require "language.repeatable"
local snapshot = require "language.snapshot"

local requests = {}

---@param root string
---@param suite string
---@return string records, string snapshot, string uses_suite
function requests.catalog(root, suite)
  loader.run(root, suite)
  return matrix(declare.declared), snapshot.save(), tostring(loader.uses_suite)
end

---@param root string
---@param suite string
---@param saved string The snapshot that `catalog` gave.
---@param number string Which `scenario` declaration, from 1.
---@param most_bytes string
---@param ... string The name, type and text of each parameter.
---@return "bytes"|"path", string
function requests.input(root, suite, saved, number, most_bytes, ...)
  snapshot.restore(saved)
  -- What the files print as they load was shown the first time.
  host.mute(true)
  loader.run(root, suite)
  host.mute(false)

  local scenario = declare.declared.scenarios[tonumber(number)]
    or check.fail("the files declared other scenarios when they ran again")
  local fields, values, texts = { ... }, {}, {}
  for i = 1, #fields, 3 do
    local name, type_name, text = table.unpack(fields, i, i + 2)
    values[name], texts[name] = parameter.value(type_name, text), text
  end
  if type(scenario.input) == "string" then
    return "path", loader.absolute(scenario.home, scenario.input:gsub(parameter.PLACEHOLDER, texts))
  end

  check.place = scenario.origin
  host.enter(scenario.home.root)
  repeatable.reseed()
  local bytes = scenario.input(values)
  if type(bytes) ~= "string" then
    check.refuse("what input returns", "a string", bytes,
      type(bytes) == "table" and "turn it into one with hp.json.encode or table.concat" or nil)
  elseif #bytes > tonumber(most_bytes) then
    check.fail(("the input has %d bytes, and the limit is %s"):format(#bytes, most_bytes),
      "give the worker a file's path as a parameter, and let it read the file")
  end
  return "bytes", bytes
end

---Makes every error start with a place in the project's files.
---@param problem any
---@return string
local function locate(problem)
  local message = tostring(problem):gsub("^%(built in%):%d+: ", "")
  return message:find("^[^\n]-%.[Ll][Uu][Aa]:%d+: ") and message
    or check.origin() .. ": " .. message
end

---@param name "catalog"|"input"
---@param ... string
---@return boolean succeeded, string ...
return function(name, ...)
  repeatable.install(_G)
  rawset(os, "exit", function()
    check.fail("a scenario file cannot call os.exit", 'to stop with a message, call error("...")')
  end)
  return xpcall(requests[name], locate, ...)
end

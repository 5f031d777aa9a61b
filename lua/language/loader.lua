-- Runs a project's files, and gives them their globals and their `require`.
local check = require "language.check"
local declare = require "language.declare"
local host = require "host"
local snapshot = require "language.snapshot"

local next = next

---The project or the bundled suite. Neither sees the other's globals or modules.
---@class language.Home
---@field root string
---@field label string What precedes its files' names in messages.
---@field bundled boolean
---@field globals table
---@field results table<string, any> What each file returned, by its real path.

local SEARCH_PATH = "?.lua;?/init.lua;scenarios/?.lua;scenarios/?/init.lua;"
  .. "scenarios/lib/?.lua;scenarios/lib/?/init.lua;lib/?.lua;lib/?/init.lua"
local HELPERS = { "hot_path", "hot_path.json", "hot_path.random" }
local STANDARD = { "coroutine", "debug", "io", "math", "os", "string", "table", "utf8" }
-- Portable modules read these to tell which Lua they are in.
local OTHER_LUAS = { "bit", "bit32", "getfenv", "jit", "loadstring", "setfenv", "unpack" }
local RUNNING = {}
local DEEPEST_REQUIRE = 1000
local STRAY_CHARACTER = "outside strings and comments, Lua takes only ASCII: "
  .. "look for a curly quote, a no-break space or an accent"

local loader = { uses_suite = false }
local depth = 0 -- How many files are running.

---@param home language.Home
---@param path string
---@return string
function loader.absolute(home, path)
  return path:sub(1, 1) == "/" and path or home.root .. "/" .. path
end

---`scenario = { ... }` is valid Lua, and declares nothing.
---@param globals table
local function refuse_assigned_declarations(globals)
  for _, name in ipairs { "worker", "command", "scenario", "extend", "suite" } do
    local value = rawget(globals, name)
    -- A released file may keep a table of its own in a global named suite.
    local marks = name == "suite" and { "framework" } or { "operations", "operation" }
    if type(value) == "table" and (rawget(value, marks[1]) or rawget(value, marks[#marks])) then
      check.fail(('"%s = { ... }" sets a variable, and declares nothing'):format(name),
        'remove the "="')
    end
  end
end

---@param home language.Home
---@param real string
---@return function
local function compile(home, real)
  local source = snapshot.read(real):gsub("^#", "--")
  local chunk, problem = load(source, "@" .. check.place, "t", home.globals)
  if problem and problem:find("C stack overflow", 1, true) then
    check.fail(check.place .. ": nested beyond Lua's limit of about 190 levels")
  elseif problem then
    check.fail(problem, problem:find("near '<\\%d+>'") and STRAY_CHARACTER or nil)
  end
  host.warn_of_repeated_keys(source, check.place)
  return chunk --[[@as function]]
end

---@param home language.Home
---@param path string
---@param module? string
---@return any
local function run_file(home, path, module)
  local real = snapshot.real_path(loader.absolute(home, path)) or loader.absolute(home, path)
  if home.results[real] == RUNNING then
    check.fail(path .. " requires itself, directly or through other files")
  elseif home.results[real] ~= nil then
    return home.results[real]
  elseif depth == DEEPEST_REQUIRE then
    check.fail(("%s would be file %d in a chain of require, and the limit is %d")
      :format(path, depth + 1, DEEPEST_REQUIRE))
  end
  local outer_place, result = check.place, nil
  check.place, home.results[real], depth = home.label .. path, RUNNING, depth + 1
  -- Also after an error, which pcall(require, ...) may catch.
  local _ <close> = setmetatable({}, { __close = function()
    check.place, home.results[real], depth = outer_place, result, depth - 1
  end })
  result = compile(home, real)(module, path)
  result = result == nil or result
  refuse_assigned_declarations(home.globals)
  return result
end

---@param home language.Home
local function run_scenario_files(home)
  host.enter(home.root)
  for name in snapshot.scenario_files(home.root):gmatch("[^/]+") do
    run_file(home, "scenarios/" .. name)
  end
end

---@param home language.Home
---@param name string
---@return any
local function find_module(home, name)
  local package = home.globals.package
  if package.preload[name] then
    return package.preload[name](name)
  end
  local tried = {}
  for template in package.path:gmatch("[^;]+") do
    local path = template:gsub("^%./", ""):gsub("%?", { ["?"] = name:gsub("%.", "/") })
    if snapshot.real_path(loader.absolute(home, path)) then
      return run_file(home, path, name)
    end
    tried[#tried + 1] = path
  end
  local known = { "hot_path.suite", table.unpack(HELPERS) }
  local nearest = name:find("^hot.?path") and host.nearest(name, known)
  check.fail(("cannot find the module %s"):format(check.show(name)),
    nearest and ('did you mean "%s"?'):format(nearest) or "tried " .. table.concat(tried, ", "))
end

---A misspelt name would otherwise be nil, and silently leave a key unset.
---@param globals table
local function refuse_unknown_globals(globals)
  local assigned = {}
  for _, name in ipairs(OTHER_LUAS) do
    assigned[name] = true
  end
  setmetatable(globals, {
    __newindex = function(_, name, value)
      assigned[name] = true
      rawset(globals, name, value)
    end,
    __index = function(_, name)
      if not assigned[name] then
        check.fail("unknown global " .. check.show(name),
          name == "hp" and 'add: local hp = require "hot_path"'
          or check.suggest(name, globals) or "define it first, or put quotes round a string")
      end
    end,
  })
end

---@param root string
---@param label string
---@param bundled boolean
---@param load_suite fun()
---@return language.Home
local function new_home(root, label, bundled, load_suite)
  local globals, loaded = {}, {}
  local home = { root = root, label = label, bundled = bundled, globals = globals, results = {} }
  for name, value in next, _G do
    globals[name] = value
  end
  for name, declaration in next, declare.functions do
    globals[name] = function(spec)
      declaration(spec, home)
    end
  end
  for _, names in ipairs { HELPERS, STANDARD } do
    for _, name in ipairs(names) do
      loaded[name] = require(name)
    end
  end
  globals._G = globals
  globals.package = {
    path = SEARCH_PATH, config = package.config, loaded = loaded,
    preload = { ["hot_path.suite"] = load_suite },
  }
  function globals.require(name)
    if loaded[check.name(name, "a module's name")] == nil then
      local result = find_module(home, name)
      loaded[name] = result == nil or result
    end
    return loaded[name]
  end
  refuse_unknown_globals(globals)
  return home
end

---@param root string
---@param suite string The same as `root` when the bundled suite serves as the project.
function loader.run(root, suite)
  local function nothing() end
  local function load_suite()
    local suite_scenarios = snapshot.real_path(suite .. "/scenarios")
      or check.fail("the bundled suite is missing from " .. suite, "install the runner again")
    if suite_scenarios ~= snapshot.real_path(root .. "/scenarios") then
      loader.uses_suite = true
      run_scenario_files(new_home(suite, "hot_path.suite/", true, nothing))
      host.enter(root)
    end
  end
  run_scenario_files(new_home(root, "", root == suite, load_suite))
end

return loader

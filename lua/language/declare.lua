-- The six declarations. Each checks and records what it is given; matrix.lua joins them up.
local check = require "language.check"
local parameter = require "language.parameter"
local sorted_keys = require("language.repeatable").sorted_keys

---@class language.Program
---@field is_command boolean
---@field operations string[]
---@field build? string
---@field run string[]
---@field stdin? string
---@field stdout? string
---@field runtime string
---@field cpus string
---@field home language.Home
---@field origin string

---@class language.Scenario
---@field name string
---@field operations string[]
---@field values table<string, language.Value|language.Value[]> A list for each that is varied.
---@field varied string[] In their order in the name.
---@field skip? table<string, language.Value>[]
---@field input? string|function
---@field iterations? string
---@field threshold? string
---@field horizon? string
---@field schedule? string
---@field layouts? integer
---@field home language.Home
---@field origin string

---@class language.Suite
---@field framework string
---@field name string
---@field driver string
---@field exclude string[]
---@field program language.Program
---@field iterations? string
---@field threshold? string
---@field horizon? string
---@field schedule? string
---@field layouts? integer

---@class language.Declarations
local declared = {
  suites = {}, ---@type language.Suite[]
  programs = {}, ---@type language.Program[]
  scenarios = {}, ---@type language.Scenario[]
  aliases = {}, ---@type { name: string, target: string, origin: string }[]
  extensions = {}, ---@type { pattern: string, operations: string[], origin: string }[]
}

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local WORKER_KEYS = set_of "operations build run runtime cpus"
local COMMAND_KEYS = set_of "operation build run runtime cpus stdin stdout"
local SCENARIO_KEYS =
  set_of "name operations vary fixed skip input iterations threshold horizon schedule layouts"
local EXTEND_KEYS = set_of "scenario operations"
local SUITE_KEYS =
  "framework name driver build exclude cpus iterations threshold horizon schedule layouts "
-- `key` says where its benchmarks are. An adapter gets that after the name of its `tool`.
---@type table<string, { runtime: string, tool?: string, key: string, example: string }>
local FRAMEWORKS = {
  benchmarkdotnet = { runtime = "dotnet", tool = "dotnet", key = "project",
    example = '"benchmarks/Benchmarks.csproj"' },
  catch2 = { runtime = "native", key = "run", example = '{ "./bench" }' },
  criterion = { runtime = "native", tool = "cargo", key = "package", example = '"."' },
  go = { runtime = "go", tool = "go", key = "package", example = '"./..."' },
  ["google-benchmark"] = { runtime = "native", key = "run", example = '{ "./bench" }' },
  ["pytest-benchmark"] = { runtime = "python", key = "run",
    example = '{ "python3", "-m", "pytest", "tests/bench" }' },
  vitest = { runtime = "node", key = "run", example = '{ "npx", "vitest", "bench" }' },
}
local RUNTIMES = set_of(require("host").runtimes)
local DRIVERS = set_of "auto loop framework"
local MOST_CPUS = 1024
local MOST_LAYOUTS = 1000
local NONE = {}
local raw_next, type = next, type

---@param value any
---@param default any
---@return any
local function given_or(value, default)
  if value == nil then
    return default
  end
  return value
end

---@param cpus any
---@return string
local function cpus_text(cpus)
  local count = math.type(cpus) and math.tointeger(cpus)
  if cpus ~= "auto" and cpus ~= "all" and not (count and count >= 1 and count <= MOST_CPUS) then
    check.refuse("cpus", ('"auto", "all" or a number from 1 to %d'):format(MOST_CPUS), cpus)
  end
  return tostring(count or cpus)
end

---@param argument any
---@param what string
---@return string
local function argument_text(argument, what)
  return math.type(argument) and parameter.text(argument) or check.text(argument, what)
end

---@param spec table
---@param home language.Home
---@param operations string[]
---@param is_command boolean
---@return language.Program
local function read_program(spec, home, operations, is_command)
  if type(spec.run) == "string" then
    check.refuse("run", "a list of arguments", spec.run,
      'write run = { "./program", "argument" }, or { "sh", "-c", "..." } for a shell')
  end
  local runtime = given_or(spec.runtime, "native")
  if not RUNTIMES[runtime] then
    check.fail("unknown runtime " .. check.show(runtime), check.suggest(runtime, RUNTIMES))
  end
  return {
    is_command = is_command,
    operations = operations,
    build = spec.build ~= nil and check.text(spec.build, "build") or nil,
    run = check.list(spec.run, "run", argument_text),
    stdin = spec.stdin ~= nil and check.name(spec.stdin, "stdin") or nil,
    stdout = spec.stdout ~= nil and check.name(spec.stdout, "stdout") or nil,
    runtime = runtime,
    cpus = cpus_text(given_or(spec.cpus, "auto")),
    home = home,
    origin = check.origin(),
  }
end

---@param value any
---@param what string
---@return table
local function optional_table(value, what)
  if value ~= nil and type(value) ~= "table" then
    check.refuse(what, "a table in braces", value)
  end
  return value or NONE
end

local fixed_names = {}

---@param spec table
---@return table<string, language.Value|language.Value[]> values, string[] varied
local function read_parameters(spec)
  local vary, fixed = optional_table(spec.vary, "vary"), optional_table(spec.fixed, "fixed")
  local values = {}
  for i = 1, #sorted_keys(fixed, fixed_names) do
    local name = fixed_names[i]
    values[parameter.check_name(name)] = parameter.check_value(fixed[name], name)
  end
  if vary == NONE and not spec.name:find("{", 1, true) then
    return values, NONE
  end
  local vary_names, varied, named = sorted_keys(vary), {}, {}
  for _, name in ipairs(vary_names) do
    if values[parameter.check_name(name)] ~= nil then
      check.fail(('"%s" is in both vary and fixed'):format(name), "remove one of them")
    end
    values[name] = check.list(vary[name], "vary." .. name, parameter.check_value)
  end
  for name in spec.name:gmatch(parameter.PLACEHOLDER) do
    parameter.check_placeholder(name, "the scenario's name", values)
    varied[#varied + 1] = vary[name] and not named[name] and name or nil
    named[name] = true
  end
  for _, name in ipairs(vary_names) do
    if not named[name] then
      check.fail(('"%s" is varied, but is not in the scenario\'s name'):format(name),
        ('each value needs a name of its own: write name = "%s-{%s}"'):format(spec.name, name))
    end
  end
  return values, varied
end

---@param rules any
---@param values table<string, any>
---@return table<string, language.Value>[]
local function read_skip(rules, values)
  local known = { operation = true }
  for _, name in ipairs(sorted_keys(values)) do
    known[name] = true
  end
  return check.list(rules, "skip", function(rule, what)
    check.keys(rule, what, known)
    local copy = {}
    for _, name in ipairs(sorted_keys(rule)) do
      copy[name] = parameter.check_value(rule[name], name .. " in skip")
    end
    if next(copy) == nil then
      check.fail("an empty item of skip would skip every case", "name an operation or a parameter")
    end
    return copy
  end, true)
end

---The runner parses these as it parses the same quantities on the command line.
---@param value any
---@param what string
---@return string?
local function quantity_text(value, what)
  if value == nil then
    return nil
  end
  return math.type(value) and parameter.text(value) or check.name(value, what)
end

---@param spec table
---@param into language.Scenario|language.Suite
local function read_settings(spec, into)
  into.iterations = quantity_text(spec.iterations, "iterations")
  into.threshold = quantity_text(spec.threshold, "threshold")
  into.horizon = quantity_text(spec.horizon, "horizon")
  into.schedule = quantity_text(spec.schedule, "schedule")
  if spec.layouts ~= nil then
    local count = math.type(spec.layouts) and math.tointeger(spec.layouts) or 0
    -- Two give no interval.
    if count < 1 or count == 2 or count > MOST_LAYOUTS then
      check.refuse("layouts", ("1, or a number from 3 to %d"):format(MOST_LAYOUTS), spec.layouts)
    end
    into.layouts = count
  end
end

local last_operations = {}

---A loop may declare 100,000 scenarios with the same operations, and they share one list.
---@param list any
---@return string[]
local function read_operations(list)
  local count, is_same = 0, type(list) == "table"
  for key, operation in raw_next, is_same and list or NONE do
    count, is_same = count + 1, is_same and last_operations[key] == operation
  end
  if not is_same or count == 0 or count ~= #last_operations then
    last_operations = check.list(list, "operations", check.operation)
  end
  return last_operations
end

---@type table<string, fun(spec: any, home: language.Home)>
local functions = {}

function functions.worker(spec, home)
  check.keys(spec, "worker", WORKER_KEYS)
  local operations = check.list(spec.operations, "operations", check.operation)
  table.insert(declared.programs, read_program(spec, home, operations, false))
end

function functions.command(spec, home)
  check.keys(spec, "command", COMMAND_KEYS)
  local operations = { check.operation(spec.operation) }
  table.insert(declared.programs, read_program(spec, home, operations, true))
end

---What an item of a list adds to its cases' names: "./codec/json/..." gives "codec.json".
---@param place string
---@return string
local function prefix_of(place)
  local folders = {}
  for folder in (place:match("([^/]+)%.[cf]sproj$") or place):gmatch("[^/]+") do
    folders[#folders + 1] = folder:find("[^.]") and folder or nil
  end
  return table.concat(folders, ".")
end

---@param spec table
---@param home language.Home
---@param name string
---@param run any
local function add_suite(spec, home, name, run)
  local runtime = FRAMEWORKS[spec.framework].runtime
  local program = { run = run, build = spec.build, cpus = spec.cpus, runtime = runtime }
  local driver = given_or(spec.driver, "auto")
  if not DRIVERS[driver] then
    check.fail("unknown driver " .. check.show(driver), check.suggest(driver, DRIVERS))
  end
  local exclude = type(spec.exclude) == "string" and { spec.exclude } or spec.exclude
  local suite = {
    framework = spec.framework,
    driver = driver,
    name = name,
    exclude = check.list(given_or(exclude, NONE), "exclude", check.name, true),
    program = read_program(program, home, NONE, false),
  }
  read_settings(spec, suite)
  table.insert(declared.suites, suite)
end

function functions.suite(spec, home)
  if type(spec) ~= "table" or spec.framework == nil then
    check.keys(spec, "suite", set_of(SUITE_KEYS .. "run project package"))
    check.fail("a suite needs a framework", check.suggest(nil, FRAMEWORKS))
  elseif not FRAMEWORKS[spec.framework] then
    check.fail("unknown framework " .. check.show(spec.framework),
      check.suggest(spec.framework, FRAMEWORKS))
  end
  local framework = FRAMEWORKS[spec.framework]
  local what, key = ("a %s suite"):format(spec.framework), framework.key
  if spec[key] == nil then
    check.fail(("%s needs %s"):format(what, key), ("write %s = %s"):format(key, framework.example))
  end
  check.keys(spec, what, set_of(SUITE_KEYS .. key))
  local name = spec.name ~= nil and check.operation(spec.name) or ""
  if not framework.tool then
    add_suite(spec, home, name, spec.run)
  elseif type(spec[key]) ~= "table" then
    add_suite(spec, home, name, { framework.tool, check.name(spec[key], key) })
  else
    local seen = {}
    for _, place in ipairs(check.list(spec[key], key, check.name)) do
      if seen[place] then
        check.fail(("%s has %s twice"):format(key, check.show(place)), "remove one of them")
      end
      seen[place] = true
      local prefix = prefix_of(place)
      add_suite(spec, home, name .. ((name == "" or prefix == "") and "" or ".") .. prefix,
        { framework.tool, place })
    end
  end
end

function functions.scenario(spec, home)
  check.keys(spec, "scenario", SCENARIO_KEYS)
  check.name(spec.name, "a scenario's name")
  local values, varied = read_parameters(spec)
  if type(spec.input) == "string" then
    local path = check.name(spec.input, "the path in input")
    for name in path:gmatch(parameter.PLACEHOLDER) do
      parameter.check_placeholder(name, "the path in input", values)
    end
  elseif spec.input ~= nil and type(spec.input) ~= "function" then
    check.refuse("input", "a function or a file's path", spec.input)
  end
  local scenario = {
    name = spec.name,
    operations = read_operations(spec.operations),
    values = values,
    varied = varied,
    input = spec.input,
    home = home,
    origin = check.origin(),
  }
  -- Set apart, since a table of more than eight keys takes twice the memory.
  scenario.skip = spec.skip ~= nil and read_skip(spec.skip, values) or nil
  read_settings(spec, scenario)
  declared.scenarios[#declared.scenarios + 1] = scenario
end

function functions.alias(spec)
  if type(spec) ~= "table" or spec[1] ~= nil then
    check.fail("alias needs names and what they stand for", 'write alias { ["old"] = "new" }')
  end
  for _, name in ipairs(sorted_keys(spec)) do
    table.insert(declared.aliases, {
      name = check.operation(name),
      target = check.operation(spec[name]),
      origin = check.origin(),
    })
  end
end

function functions.extend(spec)
  check.keys(spec, "extend", EXTEND_KEYS)
  table.insert(declared.extensions, {
    pattern = check.name(spec.scenario, "the scenario to extend"),
    operations = check.list(spec.operations, "operations", check.operation),
    origin = check.origin(),
  })
end

return { functions = functions, declared = declared }

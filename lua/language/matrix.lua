-- Turns declarations into cases, written as the records that harness/bench/project/catalog.c reads.
local check = require "language.check"
local host = require "host"
local parameter = require "language.parameter"
local sorted_keys = require("language.repeatable").sorted_keys

local MOST_CASES = 250000
local NONE = {}
local next, type, math_type, write = next, type, math.type, host.write

local programs = {} ---@type table<string, language.Program> By operation or alias.
local real_names = {} ---@type table<string, string> By operation or alias.
local case_origins = {} ---@type table<string, table<string, string>> By operation and scenario.
local used = {} ---@type table<table, true> The skip rules and extensions that matched.
local last_checked = {} ---@type table<language.Program, language.Scenario>
local case_count = 0

---@param name string
---@return string
local function resolve(name)
  return real_names[name] or check.fail(
    ('no worker or command declares the operation "%s"'):format(name),
    check.suggest(name, real_names) or ('add worker { operations = { "%s" }, ... }'):format(name))
end

---Calls `visit` with each {placeholder} in `run`, and whether it could be a shell's ${variable}.
---@param program language.Program
---@param visit fun(name: string, after_dollar: boolean)
local function each_placeholder(program, visit)
  local texts = table.move(program.run, 1, #program.run, 3,
    { program.stdin or "", program.stdout or "" })
  for _, argument in ipairs(texts) do
    for dollar, name in argument:gmatch("(%$?)" .. parameter.PLACEHOLDER) do
      visit(name, dollar ~= "")
    end
  end
end

---@param program language.Program
local function write_program(program)
  write(program.origin, program.is_command and 1 or 0, program.home.bundled and 1 or 0,
    program.build or "", program.runtime, program.cpus, program.stdin or "", program.stdout or "",
    #program.run, table.concat(program.run, "\0"))
end

---@param source language.Scenario|language.Suite
---@param origin string
---@param has_input boolean
---@param parameters integer
local function write_declaration(source, origin, has_input, parameters)
  write("declaration", origin, has_input and "1" or "0", source.iterations or "",
    source.threshold or "", source.horizon or "", source.schedule or "", source.layouts or 0,
    parameters)
end

---@param program language.Program
local function add_program(program)
  check.place = program.origin
  each_placeholder(program, function(name, after_dollar)
    if not program.is_command and not after_dollar then
      check.fail(("a worker's run cannot have the placeholder {%s}"):format(name),
        "a worker asks for its parameters and input; use command for a program that cannot")
    end
  end)
  write("program")
  write_program(program)
  for _, name in ipairs(program.operations) do
    if programs[name] then
      check.fail(('the operation "%s" is already declared at %s'):format(name,
        programs[name].origin), "rename one of them")
    end
    programs[name], real_names[name], case_origins[name] = program, name, {}
    write("operation", name)
  end
end

---@param aliases { name: string, target: string, origin: string }[]
local function add_aliases(aliases)
  local origins = {}
  for _, alias in ipairs(aliases) do
    check.place = alias.origin
    local earlier = origins[alias.name] or programs[alias.name] and programs[alias.name].origin
    if earlier then
      check.fail(('the name "%s" is already declared at %s'):format(alias.name, earlier))
    end
    origins[alias.name], real_names[alias.name] = alias.origin, resolve(alias.target)
    write("alias", alias.name, real_names[alias.name])
  end
end

---@param program language.Program
---@param scenario language.Scenario
local function check_command(program, scenario)
  local known = { input = true, iterations = true }
  for name in next, scenario.values do
    known[name] = true
  end
  check.place = program.origin
  local pairing = ('the scenario "%s" (%s)'):format(scenario.name, scenario.origin)
  each_placeholder(program, function(name, after_dollar)
    if (name == "input" or name == "iterations") and scenario.values[name] ~= nil then
      check.fail(("{%s} is also a parameter of %s"):format(name, pairing), "rename the parameter")
    elseif name == "input" and not scenario.input then
      check.fail(("run has {input}, but %s has no input"):format(pairing))
    elseif not after_dollar then
      parameter.check_placeholder(name, "run, for " .. pairing, known)
    end
  end)
end

---@param scenario language.Scenario
---@param operation string
---@param values table<string, language.Value>
---@return boolean
local function is_skipped(scenario, operation, values)
  local skipped = false
  for _, rule in ipairs(scenario.skip) do
    local matches = true
    for name, value in next, rule do
      matches = matches
        and (name == "operation" and resolve(value --[[@as string]]) == operation
          or values[name] == value)
    end
    if matches then
      skipped, used[rule] = true, true
    end
  end
  return skipped
end

---@param operation string
---@param name string
---@param origin string
local function add_case(operation, name, origin)
  local origins = case_origins[operation]
  case_count = case_count + 1
  if origins[name] then
    check.fail(('the case "%s/%s" is already declared at %s'):format(operation, name,
      origins[name]), "remove the repeated value or operation, or rename the scenario")
  elseif case_count > MOST_CASES then
    check.fail(('"%s/%s" would be case %d, and the limit is %d'):format(operation, name,
      case_count, MOST_CASES), "split the project, or vary less")
  end
  origins[name] = origin
  write("case", operation)
end

---One declaration, as its combinations are gone through.
---@class language.Expansion
---@field scenario language.Scenario
---@field extensions { pattern: string, operations: string[], origin: string }[]
---@field names string[] Of the parameters, in order.
---@field values table<string, language.Value> Of the current combination.
---@field texts table<string, string|integer>
---@field fractional table<string, boolean> In { 0.5, 1 }, the 1 is a number too.

---@param expansion language.Expansion
---@param source { operations: string[], origin: string } The scenario, or an extension of it.
---@param name string
local function add_cases(expansion, source, name)
  local scenario = expansion.scenario
  for i = 1, #source.operations do
    check.place = source.origin
    local operation = resolve(source.operations[i])
    check.place = scenario.origin
    if not (scenario.skip and is_skipped(scenario, operation, expansion.values)) then
      local program = programs[operation]
      if program.is_command and last_checked[program] ~= scenario then
        check_command(program, scenario)
        last_checked[program] = scenario
      end
      check.place = source.origin
      add_case(operation, name, source.origin)
    end
  end
  check.place = scenario.origin
end

---@param expansion language.Expansion
local function add_combination(expansion)
  local scenario, texts = expansion.scenario, expansion.texts
  local name = scenario.name
  if name:find("{", 1, true) then
    name = check.name(name:gsub(parameter.PLACEHOLDER, texts), "a scenario's name")
  end
  write("scenario", name)
  for i = 1, #expansion.names do
    local key = expansion.names[i]
    local type_name = parameter.type(expansion.values[key])
    type_name = type_name == "integer" and expansion.fractional[key] and "number" or type_name
    write(key, type_name, texts[key])
  end
  add_cases(expansion, scenario, name)
  for i = 1, #expansion.extensions do
    local extension = expansion.extensions[i]
    if extension.pattern == scenario.name or host.matches(extension.pattern, name) then
      used[extension] = true
      add_cases(expansion, extension, name)
    end
  end
end

---The parameter that is last in the name changes fastest.
---@param expansion language.Expansion
---@param depth integer
local function vary_from(expansion, depth)
  local name = expansion.scenario.varied[depth]
  if not name then
    return add_combination(expansion)
  end
  for _, value in ipairs(expansion.scenario.values[name] --[[@as language.Value[] ]]) do
    expansion.values[name], expansion.texts[name] = value, parameter.text(value)
    vary_from(expansion, depth + 1)
  end
end

---@param scenario language.Scenario
---@param expansion language.Expansion Reused, because a project may have 100,000 declarations.
local function add_scenario(scenario, expansion)
  check.place = scenario.origin
  expansion.scenario, expansion.names = scenario, sorted_keys(scenario.values, expansion.names)
  local count = 1.0
  for name, value in next, scenario.values do
    expansion.fractional[name] = false
    if type(value) == "table" then
      count = count * #value
      for i = 1, #value do
        expansion.fractional[name] = expansion.fractional[name] or math_type(value[i]) == "float"
      end
    else
      -- An integer serves as its own text, which saves making a string.
      expansion.values[name] = value
      expansion.texts[name] = math_type(value) == "integer" and value --[[@as integer]]
        or parameter.text(value)
    end
  end
  if count > MOST_CASES then
    check.fail(("vary gives %.0f combinations, and the limit is %d"):format(count, MOST_CASES))
  end
  write_declaration(scenario, scenario.origin, scenario.input ~= nil, #expansion.names)
  vary_from(expansion, 1)
  for i, rule in ipairs(scenario.skip or NONE) do
    if not used[rule] then
      check.fail(("item %d of skip matches no case"):format(i),
        'check it against operations and vary; 1 and "1" are different values')
    end
  end
end

---@param pattern string
local function refuse_extension(pattern)
  local names = {}
  for _, origins in next, case_origins do
    for name in next, origins do
      names[name] = true
    end
  end
  check.fail(('extend: "%s" matches no scenario'):format(pattern),
    check.suggest(pattern, names) or 'the bundled scenarios need: require "hot_path.suite"')
end

---@param declared language.Declarations
---@return string records Fields that each end with a NUL.
return function(declared)
  for _, program in ipairs(declared.programs) do
    add_program(program)
  end
  add_aliases(declared.aliases)
  local expansion = { extensions = declared.extensions, values = {}, texts = {}, fractional = {} }
  for _, scenario in ipairs(declared.scenarios) do
    add_scenario(scenario, expansion)
  end
  for _, extension in ipairs(declared.extensions) do
    check.place = extension.origin
    if not used[extension] then
      refuse_extension(extension.pattern)
    end
  end
  -- Last, since a scenario is known by the number of its declaration.
  for _, suite in ipairs(declared.suites) do
    write_declaration(suite, suite.program.origin, false, 0)
    write("suite", suite.framework, suite.name, suite.driver, #suite.exclude)
    for _, pattern in ipairs(suite.exclude) do
      write(pattern)
    end
    write_program(suite.program)
  end
  write("end")
  return host.written()
end

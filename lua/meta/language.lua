---@meta
-- The scenario language, for lua-language-server. docs/scenarios.md says how to use this.

---@alias hot_path.Value integer|number|string|boolean

---@class hot_path.Program
---@field run (string|number)[] An argument list, never a shell. It starts in the project's root.
---@field build? string A line for sh, run in the project's root.
---@field runtime? "native"|"dotnet"|"node"|"jvm"|"python"
---@field cpus? "auto"|"all"|integer

---@class (exact) hot_path.Worker: hot_path.Program
---@field operations string[]

---@class (exact) hot_path.Command: hot_path.Program
---@field operation string

---@class (exact) hot_path.Scenario
---@field name string With a {placeholder} for each varied parameter.
---@field operations string[]
---@field vary? table<string, hot_path.Value[]> Every combination is a scenario.
---@field fixed? table<string, hot_path.Value>
---@field skip? table<string, hot_path.Value>[] Each names parameters, an `operation`, or both.
---@field input? string|fun(params: table<string, any>): string A file's path, or the bytes.
---@field iterations? integer|string The default when none is typed.
---@field threshold? string The smallest change that matters, such as "2%".

---@class (exact) hot_path.Extension
---@field scenario string A shell glob on scenarios' names.
---@field operations string[]

---A program that runs operations for the runner.
---@param spec hot_path.Worker
function worker(spec) end

---Any program, measured whole. Its `run` may hold {input}, {iterations} and any parameter.
---@param spec hot_path.Command
function command(spec) end

---Parameters and an input, and the operations that run on them.
---@param spec hot_path.Scenario
function scenario(spec) end

---Other names for operations: alias { ["old-name"] = "serialize" }
---@param names table<string, string>
function alias(names) end

---Runs more operations on scenarios that are declared elsewhere.
---@param spec hot_path.Extension
function extend(spec) end

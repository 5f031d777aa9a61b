---@meta
-- The scenario language, for lua-language-server. docs/start.md says how to use this.

---@alias hot_path.Value integer|number|string|boolean

---No value has this type, so that a misspelt key is reported.
---@class hot_path.UnknownKey

---@class hot_path.Program
---@field run (string|number)[] An argument list, never a shell. It starts in the project's root.
---@field build? string A line for sh, run in the project's root. Pass it $HOT_PATH_CFLAGS.
---@field runtime? "native"|"dotnet"|"node"|"jvm"|"python"|"go" Picks settings and warm-up.
---@field cpus? "auto"|"all"|integer With "auto", a case that uses one CPU is pinned to it.

---@class (exact) hot_path.Worker: hot_path.Program
---@field operations string[] Those that it runs: names with no "/", each declared once.
---@field [string] hot_path.UnknownKey

---@class (exact) hot_path.Command: hot_path.Program
---@field operation string A name with no "/".
---@field stdin? string A file to read, such as "{input}".
---@field stdout? string "pipe", or a file to write. By default it is /dev/null.
---@field [string] hot_path.UnknownKey

---@class (exact) hot_path.Scenario
---@field name string With a {placeholder} for each varied parameter.
---@field operations string[] Operations or aliases. Each makes a case with each combination.
---@field vary? table<string, hot_path.Value[]> Every combination is a scenario.
---@field fixed? table<string, hot_path.Value> One value for each parameter.
---@field skip? table<string, hot_path.Value>[] Each names parameters, an `operation`, or both.
---@field input? string|fun(params: table<string, any>): string A file's path, or the bytes.
---@field iterations? integer|string The default when none is typed: 120000 or "120k".
---@field threshold? string|0 The smallest change that matters, such as "2%".
---@field horizon? integer|string How much of a process's life to time: 200000, "200k" or "2s".
---@field schedule? "auto"|"turns"|"solo" Whether the two sides of a comparison take turns.
---@field layouts? integer The most code layouts that confirm a change. 1 keeps the build's own.
---@field [string] hot_path.UnknownKey

---@class (exact) hot_path.Extension
---@field scenario string A shell glob on scenarios' names.
---@field operations string[] Those to run on them too.
---@field [string] hot_path.UnknownKey

---@alias hot_path.Framework
---| "benchmarkdotnet"
---| "catch2"
---| "criterion"
---| "go"
---| "google-benchmark"
---| "pytest-benchmark"
---| "vitest"

---@class (exact) hot_path.Suite
---@field framework hot_path.Framework
---@field project? string|string[] For benchmarkdotnet: the path of a .csproj or .fsproj file.
---@field public package? string|string[] For go and criterion: a path, such as "./codec".
---@field run? (string|number)[] For the others: the arguments that run the benchmarks.
---@field exclude? string|string[] Shell globs on the names of cases to leave out.
---@field build? string A line for sh, run in the project's root. Pass it $HOT_PATH_CFLAGS.
---@field driver? "auto"|"loop"|"framework" With "framework", its own runner times each case.
---@field name? string A prefix for its operations, in a project with several suites.
---@field cpus? "auto"|"all"|integer With "auto", a case that uses one CPU is pinned to it.
---@field iterations? integer|string The default when none is typed: 120000 or "120k".
---@field threshold? string|0 The smallest change that matters, such as "2%".
---@field horizon? integer|string How much of a process's life to time: 200000, "200k" or "2s".
---@field schedule? "auto"|"turns"|"solo" Whether the two sides of a comparison take turns.
---@field layouts? integer The most code layouts that confirm a change. 1 keeps the build's own.
---@field [string] hot_path.UnknownKey

---Benchmarks that were written for another framework. Each becomes a case.
---@param spec hot_path.Suite
function suite(spec) end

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

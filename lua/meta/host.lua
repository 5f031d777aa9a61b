---@meta host
-- What harness/bench/project/script_host.c gives to lua/language/, and not to scenario files.

---@class language.Host
---@field enter fun(folder: string) Changes the working folder.
---@field is_plain fun(value: any): boolean Whether it is printable ASCII, and not empty.
---@field matches fun(glob: string, name: string): boolean
---@field mute fun(muted: boolean) Whether `print` is discarded.
---@field nearest fun(typed: string, names: string[]): string?
---@field place fun(): string? "file:line" of the innermost call in a project's files.
---@field printable fun(text: string): string Valid UTF-8 on one line.
---@field read fun(path: string): string A text file, less any byte-order mark.
---@field real_path fun(path: string): string? Nil if nothing is there.
---@field scenario_files fun(root: string): string The names in order, separated by "/".
---@field warn_of_repeated_keys fun(source: string, label: string) Prints, as `print` does.
---@field write fun(...: string|integer) Adds each, and a NUL after it, to what `written` gives.
---@field written fun(): string
---@field runtimes string Separated by spaces.
local host = {}

return host

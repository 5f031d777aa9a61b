-- A project's Lua files as they were when it was opened. Inputs are made later, in other
-- processes, and a file that was edited meanwhile must not change what a case means.
local host = require "host"

local next = next

local snapshot = {}

local answers = {} ---@type table<string, string>

---@param name string
---@return fun(path: string): string?
local function remembered(name)
  return function(path)
    local key = name .. path
    answers[key] = answers[key] or host[name](path)
    return answers[key]
  end
end

snapshot.read = remembered "read"
snapshot.real_path = remembered "real_path"
snapshot.scenario_files = remembered "scenario_files"

---@return string
function snapshot.save()
  local parts = {}
  for key, answer in next, answers do
    parts[#parts + 1] = string.pack("ss", key, answer)
  end
  return table.concat(parts)
end

---@param saved string
function snapshot.restore(saved)
  local position = 1
  while position <= #saved do
    local key, answer, after = string.unpack("ss", saved, position)
    answers[key], position = answer, after
  end
end

return snapshot

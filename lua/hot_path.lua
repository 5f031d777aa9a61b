-- Helpers for making inputs: local hp = require "hot_path"
---@class hot_path.Helpers
local helpers = {
  json = require "hot_path.json",
  random = require "hot_path.random",
}

return helpers

-- Helpers for making inputs: local hp = require "hot_path"
return {
  json = require "hot_path.json",
  random = require "hot_path.random",
}

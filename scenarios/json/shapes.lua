-- The suite's inputs. shapes.h has the same records as C structs.
local hp = require "hot_path"
local object, array = hp.json.object, hp.json.array

-- Later records repeat these, so that a large input is made well within Lua's time limit.
local DISTINCT_RECORDS = 1000

local cities = { "Adelaide", "Bergen", "Cusco", "Durban", "Kyoto", "Porto", "Tallinn", "Winnipeg" }
local kinds = { "user.created", "user.deleted", "order.paid", "order.shipped" }
local awkward = {
  '"quoted"', "line\nbreak", "tab\tstop", "C:\\temp\\file", "a/b", "\r\n", "\27[0m",
  "café", "Größe", "данные", "日本語", "🙂",
}

local function list_of(count, make)
  local items = {}
  for index = 1, count do
    items[index] = make(index)
  end
  return items
end

local function name(random)
  return (random:word(3, 10):gsub("^.", string.upper))
end

local function tags(random)
  return array(list_of(random:int(1, 4), function() return random:word(3, 8) end))
end

local function hex(random, groups)
  return table.concat(list_of(groups, function()
    return ("%04x"):format(random:int(0, 0xffff))
  end))
end

-- One word in five needs an escape, or is not ASCII.
local function prose(random, words)
  return table.concat(list_of(words, function()
    return random:int(1, 5) == 1 and random:pick(awkward) or random:word(2, 9)
  end), " ")
end

-- Each shape makes one record. `extra` is nil, or a generator for the members to skip: a second
-- one, so that the known members are the same with and without them.
local shapes = {}

local function record(members, extra)
  if extra then
    table.insert(members, 2, { "Active", extra:boolean() })
    table.insert(members, { "Tags", tags(extra) })
  end
  return object(members)
end

function shapes.person(random, id, extra)
  local home = {
    { "Street", ("%d %s Street"):format(random:int(1, 999), name(random)) },
    { "City", random:pick(cities) },
  }
  if extra then
    table.insert(home, { "Country", extra:word(2, 2):upper() })
    table.insert(home, { "PostalCode", ("%05d"):format(extra:int(0, 99999)) })
  end
  return record({
    { "Id", id },
    { "Name", name(random) .. " " .. name(random) },
    { "Home", object(home) },
  }, extra)
end

function shapes.message(random, id, extra)
  return record({
    { "Id", id },
    { "Kind", random:pick(kinds) },
    { "Success", random:boolean() },
    { "TraceId", hex(random, 8) },
  }, extra)
end

function shapes.telemetry(random, id, extra)
  return record({
    { "SensorId", random:int(1, 4096) },
    { "Timestamp", 1700000000000 + 250 * id },
    { "Temperature", random:int(-2000, 4500) / 100 },
    { "Humidity", random:int(0, 1000) / 10 },
    { "Voltage", random:int(3000, 3600) / 1000 },
    { "RetryCount", random:int(0, 5) },
    -- Too large for a double to hold, and small enough for jansson's signed integers.
    { "Sequence", (1 << 62) + id },
    { "Healthy", random:int(1, 10) > 1 },
  }, extra)
end

function shapes.article(random, id, extra)
  return record({
    { "Id", id },
    { "Slug", ("%s-%s-%d"):format(random:word(3, 8), random:word(3, 8), id) },
    { "Title", prose(random, 6) },
    { "Body", prose(random, random:int(60, 120)) },
    { "Tags", tags(random) },
    { "Author", shapes.person(random, random:int(1, 500), extra) },
  })
end

function shapes.string(random)
  return random:word(4, 40)
end

function shapes.flat(random, id, extra)
  local members = {
    { "Id", id },
    { "Name", name(random) },
    { "Code", hex(random, 2) },
    { "Enabled", random:boolean() },
    { "Score", random:int(0, 10000) / 100 },
  }
  if extra then
    local origin = object { { "Rank", extra:int(1, 99) }, { "Note", hp.json.null } }
    table.insert(members, { "Origin", origin })
  end
  return record(members, extra)
end

local function input(params)
  local make, count = shapes[params.shape], math.tointeger(params.records)
  if not make then
    error(("unknown shape %q; the shapes are article, flat, message, person, string and telemetry")
      :format(params.shape), 0)
  end
  if not count or count < 0 then
    error(("records is %s; it must be a whole number, 0 or more"):format(params.records), 0)
  end
  local random, extra = hp.random(1), params.unknown_fields and hp.random(2) or nil
  local records = {}
  for id = 1, count do
    records[id] = records[id - DISTINCT_RECORDS] or hp.json.encode(make(random, id, extra))
  end
  if params.shape == "message" and count == 1 then
    return records[1]
  end
  return "[" .. table.concat(records, ",") .. "]"
end

return { input = input }

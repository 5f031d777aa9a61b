-- The bundled suite: a JSON codec beside its peers in C and .NET. docs/bundled.md describes it.
local shapes = require "json.shapes"

local operations = {}

-- A program for each library, so that a missing one spoils only its own operations.
local function program(name, its_operations, runtime)
  local path = "build/workers/" .. name
  worker {
    operations = its_operations,
    -- The options of a make that started the runner are not meant for this one.
    build = "MAKEFLAGS= make -s -r -f scenarios/json/workers.mk " .. path,
    run = runtime and { runtime, path } or { "./" .. path },
    runtime = runtime,
  }
  table.move(its_operations, 1, #its_operations, #operations + 1, operations)
end

program("codec", {
  "serialize", "deserialize-bytes", "our-parser-scan-bytes", "typed-experiment-deserialize-bytes",
})
program("jansson", { "jansson-serialize", "jansson-deserialize" })
program("yajl", { "yajl-scan-bytes" })
program("dotnet/Suite.dll", {
  "stj-serialize", "stj-deserialize", "newtonsoft-serialize", "newtonsoft-deserialize",
  "utf8jsonreader-scan-bytes",
}, "dotnet")

alias {
  ["codecmapper-serialize"] = "serialize",
  ["codecmapper-deserialize-bytes"] = "deserialize-bytes",
}

-- None declares iterations: the operations differ too much in speed for one number to suit all.
local function document(name, fixed, vary)
  scenario {
    name = name, operations = operations, fixed = fixed, vary = vary, input = shapes.input,
  }
end

document("person-batch-{records}", { shape = "person" }, { records = { 25, 250 } })
document("person-batch-25-unknown-fields",
  { shape = "person", records = 25, unknown_fields = true })
document("small-message", { shape = "message", records = 1 })
document("telemetry-500", { shape = "telemetry", records = 500 })
document("escaped-articles-20", { shape = "article", records = 20 })
document("decode-strings-1000", { shape = "string", records = 1000 })
document("decode-flat-objects-400", { shape = "flat", records = 400 })
document("decode-flat-objects-400-unknown-fields",
  { shape = "flat", records = 400, unknown_fields = true })

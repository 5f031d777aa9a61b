local hp = require "hot_path"

-- Each operation on each combination in `vary` is a case: see them with `profile-hot-path list`.
scenario {
  name = "words-{records}",
  operations = { "@OPERATION@" },
  vary = { records = { 100, 1000 } },
  -- The bytes that the worker reads, the same on every run. A file's path will do instead.
  input = function(params)
    local random, words = hp.random(1), {}
    for i = 1, params.records do
      words[i] = random:word(2, 10)
    end
    return table.concat(words, " ")
  end,
}

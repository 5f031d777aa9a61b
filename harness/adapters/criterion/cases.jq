# The entries of cases.json, from a name on each line.

# Criterion selects benchmarks by a regular expression.
def pattern: "^" + gsub("(?<sign>[][\\\\.+*?()|{}^$])"; "\\\(.sign)") + "$";

# sort/quick/64 is the operation sort, with the parameters arg0 and arg1.
def params:
  to_entries | map({ key: "arg\(.key)", value: (.value | if test("^(0|-?[1-9][0-9]{0,14})$")
    then tonumber else . end) }) | from_entries;

[inputs] | . as $all | to_entries[] | .key as $place | .value | . as $name
| split("/") as $parts | ($run | split("\n")) as $start
| { operation: $parts[0], scenario: ($parts[1:] | join("/")), params: ($parts[1:] | params),
    part: $part, own_name: $name, own_run: ($start + [$wrapper, $program]),
    run: ($start + ["HOT_PATH_BENCHMARK=\($name)", $program, "--bench", "--noplot", pattern]) }
| if ($all | index([$name])) < $place then
    . + { own_name: "\($name)#\($place)", skip: "an earlier benchmark has the same name" }
  elif $no_loop != "" then . + { no_loop: $no_loop }
  else . end

# The entries of cases.json, from the lines of report.awk.

# Selects a test case. One that starts with a dash would be taken for an option.
def spec: gsub("(?<sign>[][\\\\,\"~])"; "\\\(.sign)") | sub("^-"; "*-");

[$command | match("([^\\x00]*)\\x00"; "g").captures[0].string] as $words
| [inputs | split("\t")] | map(select(.[0] == "failed")[1]) as $failed
| ($notes | split("\n")) as $patched | .[] | .[1] as $test | .[3] as $name
| if .[0] == "failed" then
    { broken: "its test case \"\($test)\" fails: \(.[2])", part: $test, prefix: $test,
      remedy: "mend it, or leave it out with the suite's exclude" }
  elif $failed | index([$test]) then empty
  else
    { operation: $test, scenario: .[2], params: {}, part: $test, own_name: $name,
      own_run: [$wrapper, $folder],
      run: (["env", "HOT_PATH_BENCHMARK=\($name)"] + $words + [$test | spec]) }
    + if $patched | index([$name]) then {}
      else { no_loop: "the adapter cannot get into its build, or does not know its version of Catch2" } end
  end

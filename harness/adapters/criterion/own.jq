# The report of one run, from each benchmark's benchmark.json and sample.json in turn. $names are
# those that were to run, $status is the program's, and $is_time says whether its units were times.
[inputs] as $files
| [range(0; $files | length; 2) as $at | $files[$at + 1] as $sample
  | ($sample | if type == "array" then { iters: .[0], times: .[1] } else . end) as $sample
  | { name: $files[$at].full_id }
    + if $is_time then
        { iterations: ($sample.iters | add), ns_per_op: (($sample.times | add) / ($sample.iters | add)) }
      else { skip: "it measures something other than time" } end]
| reverse | . as $report
| ($names | split("\n") - [""] - ($report | map(.name))) as $missing
| . + if $status == 0 then
    [$missing[] | { name: ., skip: "criterion gives it no time for an iteration" }]
  else [$missing[:1][] | { name: ., failure: "it ended its program: \($cause)" }] end

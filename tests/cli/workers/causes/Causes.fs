// A loop whose cost is in the lines of a closure.
module Causes

open HotPath

let mixer (seed: int) =
    let start = seed + 1

    Jit.Hide(fun (value: int) ->
        let mutable x = value + start
        for _ in 1..1000 do x <- x * x + 1
        for _ in 1..301 do x <- x * x + 3
        for _ in 1..600 do x <- x * x + 5
        x)

let lines (c: Context) =
    let mix = mixer 7
    for _ in c.Measure() do
        Jit.Keep(mix (Jit.Hide 7))

[<EntryPoint>]
let main _ = Worker().Add("lines", lines).Run()

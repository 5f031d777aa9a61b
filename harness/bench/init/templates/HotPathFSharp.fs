// The code to measure. To make it yours, refer to your project in HotPathFSharp.fsproj, and call
// your function in place of countWords. scenarios/fsharp.lua gives it its parameters and input.
module HotPathFSharp

open HotPath

let countWords (text: byte[]) =
    let mutable words = 0L
    for i in 0 .. text.Length - 1 do
        if text[i] <> ' 'B && (i = 0 || text[i - 1] = ' 'B) then
            words <- words + 1L
    words

let measureCountWords (c: Context) =
    let records = c.GetInt64 "records" // also GetDouble, GetString and GetBoolean
    let text = c.Input
    let mutable words = 0L

    for _ in c.Measure() do // only this loop is measured
        words <- countWords (Jit.Hide text) // Hide stops the JIT hoisting the work out of it
        Jit.Keep words // stops it deleting the work

    c.Check((words = records), "lost a word") // a wrong answer fails the run
    c.Result words // compare fails if a change alters this

// The operations, by name; add as many as you like.
[<EntryPoint>]
let main _ = Worker().Add("fsharp-count-words", measureCountWords).Run()

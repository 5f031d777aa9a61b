// An iteration spins for a known time.
module Suite

open System.Diagnostics
open BenchmarkDotNet.Attributes
open BenchmarkDotNet.Running

let spin (us: int) =
    let until = Stopwatch.GetTimestamp() + int64 us * Stopwatch.Frequency / 1_000_000L
    while Stopwatch.GetTimestamp() < until do ()
    us

type Spins() =
    [<Params(100)>]
    member val Us = 0 with get, set

    [<Benchmark>]
    member this.``Plain spin``() = spin this.Us

    [<Benchmark>]
    member this.InTask() = task { return spin this.Us }

[<EntryPoint>]
let main arguments =
    BenchmarkSwitcher.FromAssembly(typeof<Spins>.Assembly).Run(arguments) |> ignore
    0

// Reads the engine's measurements as it logs them, and stops it once there are enough. A job can only
// count iterations, and one of those may take a microsecond or a minute.
using System;
using System.Diagnostics;
using System.Globalization;
using System.Runtime;
using System.Text.Json.Nodes;
using BenchmarkDotNet.Loggers;

namespace HotPath;

internal sealed class EngineLog(double seconds, Action<JsonObject> finish) : ILogger
{
    internal const int MostIterations = 100_000;
    private const string Enough = "profile-hot-path has enough iterations";
    // The warm-up ends when nothing has been compiled for a while.
    private const double QuietSeconds = 0.05;
    // From 0.16 on, the engine has already waited for the compiler.
    private static readonly double LongestWarmUpSeconds = Listing.IsKnownVersion ? 3 : 0.2;

    private readonly Stopwatch clock = new();
    private double compiledAt, warmAt = double.NaN, totalNs;
    private long compiled, iterations, operations;
    private bool isStopped;
    private string? thrown, refusal;

    public string Id => nameof(EngineLog);

    public int Priority => 0;

    internal JsonObject Entry() => operations > 0 && (isStopped || thrown == null)
        ? new() { ["ns_per_op"] = totalNs / operations, ["iterations"] = operations }
        : new() { ["failure"] = thrown ?? refusal ?? "BenchmarkDotNet measured nothing" };

    public void Write(LogKind logKind, string text) => Console.Error.Write(text);

    public void WriteLine() { }

    public void Flush() { }

    public void WriteLine(LogKind logKind, string text)
    {
        if (text.StartsWith("WorkloadActual", StringComparison.Ordinal) && !isStopped)
        {
            Add(text);
            return;
        }
        // The engine logs what stopped it, after the global clean-up.
        if (text.Contains(Enough, StringComparison.Ordinal))
            finish(Entry());
        Console.Error.WriteLine(text);
        if (text.Contains("Exception: ", StringComparison.Ordinal))
            thrown ??= text.Split("---> ")[^1];
        else if (logKind == LogKind.Error && !text.Contains(" defined, ", StringComparison.Ordinal)) // Not "No exporters defined".
            refusal += text.TrimStart('/', ' ', '*') + "\n";
    }

    // WorkloadActual   7: 4096 op, 5012345.00 ns, 1.2237 us/op
    private void Add(string line)
    {
        clock.Start();
        double now = clock.Elapsed.TotalSeconds;
        string[] words = line[(line.IndexOf(':') + 2)..].Split(' ');
        operations += long.Parse(words[0], CultureInfo.InvariantCulture);
        totalNs += double.Parse(words[2], CultureInfo.InvariantCulture);
        if (now >= warmAt + seconds || ++iterations == MostIterations)
        {
            isStopped = true;
            throw new TimeoutException(Enough);
        }
        if (!double.IsNaN(warmAt))
            return;
        if (JitInfo.GetCompiledMethodCount() != compiled)
            (compiled, compiledAt, operations, totalNs) = (JitInfo.GetCompiledMethodCount(), now, 0, 0);
        if (now >= compiledAt + QuietSeconds || now >= LongestWarmUpSeconds)
            (warmAt, operations, totalNs) = (now, 0, 0);
    }
}

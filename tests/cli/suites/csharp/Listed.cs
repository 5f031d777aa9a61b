// Benchmarks whose jobs and arguments make them awkward to list.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Environments;
using BenchmarkDotNet.Jobs;

namespace Suite;

[SimpleJob(RuntimeMoniker.Net48)]
[SimpleJob(RuntimeMoniker.Net60)]
public class Elsewhere
{
    [Benchmark]
    public long Work() => Program.Work(100);
}

[Config(typeof(Config))]
public class Collectors
{
    private class Config : ManualConfig
    {
        public Config() => AddJob(
            Job.Default.WithRuntime(ClrRuntime.Net48).WithId("Old"),
            Job.Default.WithRuntime(ClrRuntime.Net48).WithGcServer(true).WithId("Server"),
            Job.Default.WithStrategy(RunStrategy.ColdStart).WithId("Cold"),
            Job.Default.WithId("New"));
    }

    [Benchmark]
    public long Work() => Program.Work(GCSettings.IsServerGC ? 1000 : 100);
}

[SimpleJob(RuntimeMoniker.Net48)]
public class Scripts
{
    private static string Script(int middle) => $"function f() {{\n  {new string(' ', 5000)}return {middle};\n}} f(); f();";

    public static IEnumerable<string> Texts => new[]
    {
        "controlflow-recursive", "controlflow-excursive", "a\nb", "a b", "\0\ud800", Script(1), Script(2),
        Path.Join(AppContext.BaseDirectory, "input.js"),
    };

    [Benchmark]
    [ArgumentsSource(nameof(Texts))]
    public long Run(string text) => Program.Work(100 + text.Length % 2);
}

// A suite with one of each feature. An iteration spins for a known time.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Environments;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Running;

namespace Suite;

public static class Program
{
    public static void Main(string[] args) => BenchmarkSwitcher.FromAssembly(typeof(Program).Assembly).Run(args);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Work(long us) => Spin(us);

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Prepare(long us) => Spin(us) + 1;

    public static void Note(string text) =>
        File.AppendAllText(Path.Join(Environment.GetEnvironmentVariable("PWD"), "events"), text + "\n");

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static long Spin(long us)
    {
        long until = Stopwatch.GetTimestamp() + us * Stopwatch.Frequency / 1_000_000;
        while (Stopwatch.GetTimestamp() < until)
            continue;
        return us;
    }
}

public class Plain
{
    private long pace;

    [Params(100, 200)]
    public long Us { get; set; }

    [GlobalSetup]
    public async Task SetUp()
    {
        await Task.Delay(20);
        Program.Note("set-up");
        pace = Us;
    }

    [GlobalCleanup]
    public void CleanUp() => Program.Note("clean-up");

    [Benchmark]
    public byte[] Allocate()
    {
        Program.Work(pace);
        return new byte[1000];
    }
}

public class Ratio
{
    [Benchmark(Baseline = true)]
    public long Once() => Program.Work(100);

    [Benchmark]
    public long Twice() => Program.Work(200);
}

public record Pace(int Us)
{
    public override string ToString() => "pace";
}

public class Given
{
    public static IEnumerable<Pace> Paces => new[] { new Pace(50), new Pace(150) };

    public static IEnumerable<object[]> Texts => new[] { new object[] { new byte[40], 10 } };

    [ParamsSource(nameof(Paces))]
    public Pace Pace { get; set; } = new(0);

    [Benchmark]
    [ArgumentsSource(nameof(Texts))]
    public ReadOnlySpan<byte> Span(ReadOnlySpan<byte> text, long more) => text[..(int)(Program.Work(Pace.Us + text.Length + more) % 40)];
}

// Each value does its work only for the instance that was set up.
public class Bound
{
    private long pace;

    public IEnumerable<Func<long>> Halves => new Func<long>[] { () => Program.Work(pace) };

    [ParamsSource(nameof(Halves))]
    public Func<long> First { get; set; } = () => 0;

    public IEnumerable<object[]> Rows()
    {
        yield return new object[] { 1, Halves.Single() };
    }

    [GlobalSetup]
    public void SetUp() => pace = 50;

    [Benchmark]
    [ArgumentsSource(nameof(Rows))]
    public long Both(int times, Func<long> second) => First() + times * second();
}

public class Kinds
{
    private readonly Stack<int> inputs = new();

    [Benchmark]
    [Arguments(60, "forty letters, to make up a hundred us..")]
    public void Arguments(long us, string text) => Program.Work(us + text.Length);

    [Benchmark(OperationsPerInvoke = 7)]
    public void Seven() => Program.Work(700);

    [Benchmark]
    public async Task<long> Later()
    {
        await Task.Yield();
        return Program.Work(1000);
    }

    [Benchmark]
    public async ValueTask<long> ValueLater()
    {
        await Task.Yield();
        return Program.Work(1000);
    }

    [IterationSetup(Target = nameof(UsesUp))]
    public void Fill() => inputs.Push((int)Program.Prepare(400) - 301);

    [IterationCleanup(Target = nameof(UsesUp))]
    public void CheckEmpty()
    {
        if (inputs.Count > 0)
            throw new InvalidOperationException("set-up ran twice for one call");
    }

    [Benchmark]
    public long UsesUp() => Program.Work(inputs.Pop());

    [Benchmark]
    public IEnumerable<long> Deferred() => Enumerable.Range(0, 100).Select(us => Program.Work(us));

    [Benchmark]
    public IOrderedEnumerable<int> Sorted() => Enumerable.Range(0, 100).OrderBy(us => Program.Work(us));

    [Benchmark]
    public async Task<object> Hidden()
    {
        await Task.Yield();
        return Deferred();
    }

    [Benchmark]
    public object Boxed() => new List<long> { Program.Work(100) };

    [Benchmark]
    public ConfiguredTaskAwaitable<long> Configured() => Later().ConfigureAwait(false);

    [Benchmark]
    public async IAsyncEnumerable<long> Streamed()
    {
        yield return await Later();
    }

    [Benchmark]
    public void Wrong() => throw new InvalidOperationException("the sum is wrong");
}

[SimpleJob(RuntimeMoniker.Net48)]
[ShortRunJob]
public class Jobs
{
    [Benchmark]
    public long Work() => Program.Work(100);
}

[GenericTypeArguments(typeof(int))]
public class Generic<T> where T : struct
{
    [Benchmark]
    public long Work() => Program.Work(25 * Unsafe.SizeOf<T>());
}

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
    private sealed class Config : ManualConfig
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

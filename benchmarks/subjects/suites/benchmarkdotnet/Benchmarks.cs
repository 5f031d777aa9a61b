// System.Text.Json, and then some steps of a checksum.
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.Json;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Running;

namespace Suite;

public record Person(int Id, string Name);

public class Json
{
    private readonly byte[] text = JsonSerializer.SerializeToUtf8Bytes(
        Enumerable.Range(1, 25).Select(id => new Person(id, $"Person {id}")).ToArray());

    public static void Main(string[] args) => BenchmarkSwitcher.FromAssembly(typeof(Json).Assembly).Run(args);

    [Benchmark]
    public long Work() =>
        JsonSerializer.SerializeToUtf8Bytes(JsonSerializer.Deserialize<Person[]>(text)).Length + Checksum(text.Length);

    [Benchmark]
    public long Steps() => Checksum(text.Length);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Checksum(long state)
    {
        int steps = 0;
        for (int step = 0; step < steps; step++)
            state = (state * state) + 5;
        return state;
    }
}

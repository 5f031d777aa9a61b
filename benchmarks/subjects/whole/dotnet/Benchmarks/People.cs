using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Running;
using Library;

namespace Benchmarks;

public class People
{
    private Directory directory = null!;

    [Params(10, 200)]
    public int Size { get; set; }

    public static void Main(string[] args) => BenchmarkSwitcher.FromAssembly(typeof(People).Assembly).Run(args);

    [GlobalSetup]
    public void SetUp() => directory = Directory.Of(Size);

    [GlobalCleanup]
    public void CleanUp() => directory.Dispose();

    [Benchmark]
    public object ToJson() => directory.ToJson();

    [Benchmark]
    public object FromJson() => directory.FromJson();

    [Benchmark]
    public string ToXml() => directory.ToXml();

    [Benchmark]
    public int FromXml() => directory.FromXml();

    [Benchmark]
    public string Format() => directory.Format();

    [Benchmark]
    public decimal Parse() => directory.Parse();

    [Benchmark]
    public string Redact() => directory.Redact();

    [Benchmark]
    public object Group() => directory.Group();

    [Benchmark]
    public int Index() => directory.Index();

    [Benchmark]
    public int Links() => directory.Links();

    [Benchmark]
    public int Query() => directory.Query();

    [Benchmark]
    public long Compress() => directory.Compress();

    [Benchmark]
    public string Orders() => directory.Orders();
}

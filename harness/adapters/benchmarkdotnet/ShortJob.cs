// Has BenchmarkDotNet's own engine time one case. Each has a process to itself, as it does there.
using System;
using System.IO;
using System.Linq;
using System.Text.Json.Nodes;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Parameters;
using BenchmarkDotNet.Running;
using Perfolizer.Horology;

namespace HotPath;

internal static class ShortJob
{
    // A worker's command, with the report on another descriptor than what the benchmark prints.
    internal static string[] Command(string[] worker, string name) =>
        new[] { "sh", "-c", "exec \"$@\" 3>&1 >&2", "sh", "env", $"HOT_PATH_OWN_NAME={name}" }.Concat(worker).ToArray();

    internal static void Run(string key, string name, double seconds)
    {
        void Report(JsonObject entry)
        {
            entry["name"] = name;
            File.WriteAllText("/dev/fd/3", new JsonArray(entry).ToJsonString());
            Environment.Exit(0);
        }

        try
        {
            BenchmarkCase? one = Listing.Find(key);
            if (Benchmark.ReasonToSkip(one, awaitsAll: !Listing.IsKnownVersion) is string reason)
                Report(new() { ["skip"] = reason });
            // The summary, which follows the engine's end, would take longer than the case.
            void Finish(JsonObject entry) => Report(
                entry["failure"] == null && Benchmark.Probe(one!) is string lazy ? new() { ["skip"] = lazy } : entry);
            var log = new EngineLog(seconds, Finish);
            IConfig config = ManualConfig.CreateEmpty().AddLogger(log).WithOptions(ConfigOptions.DisableLogFile)
                .WithArtifactsPath(Path.Join(Path.GetDirectoryName(typeof(ShortJob).Assembly.Location), "engine"));
            BenchmarkRunner.Run(Plan(one!, ImmutableConfigBuilder.Create(config)));
            Finish(log.Entry());
        }
        catch (Exception exception)
        {
            Report(new() { ["failure"] = exception.ToString() });
        }
    }

    // It has none of the suite's exporters and diagnosers.
    private static BenchmarkRunInfo Plan(BenchmarkCase one, ImmutableConfig config)
    {
        var job = new Job(new InProcessAttribute().Config.GetJobs().Single(), one.Job.Run);
        job.Run.RunStrategy = RunStrategy.Throughput;
        job.Run.LaunchCount = 1;
        job.Run.IterationTime = TimeInterval.FromMilliseconds(2);
        // The log decides when the warm-up is over, and when to stop.
        job.Run.WarmupCount = 0;
        job.Run.IterationCount = EngineLog.MostIterations;
        // The figure must mean what the loop's does.
        job.Accuracy.EvaluateOverhead = false;
        job.Environment.Gc.Force = false;

        ParameterInstances parameters = one.Parameters;
        if (Parameters.NeedInstance(one))
        {
            job.Infrastructure.EngineFactory = SourcedEngines.For(one);
            parameters = new(parameters.Items.Where(parameter => parameter.IsArgument).ToArray());
        }
        BenchmarkCase[] cases = { BenchmarkCase.Create(one.Descriptor, job.Freeze(), parameters, config) };
#if AFTER_0_15
        return BenchmarkConverter.MethodsToBenchmarks(one.Descriptor.Type, new[] { one.Descriptor.WorkloadMethod })
            .WithConfig(config).WithBenchmarks(cases);
#else
        return new BenchmarkRunInfo(cases, one.Descriptor.Type, config);
#endif
    }
}

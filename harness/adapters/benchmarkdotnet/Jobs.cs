// Which of a job's settings are honoured. Another runtime gives way to this one, and the rest skip its cases.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime;
using System.Runtime.InteropServices;
using BenchmarkDotNet.Characteristics;
using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Environments;
using BenchmarkDotNet.Jobs;

namespace HotPath;

internal static class Jobs
{
    // These say how to measure, which the runner decides for itself.
    private static readonly string[] Ignored =
        { "RunMode.", "AccuracyMode.", "MetaMode.", "GcMode.Force", "EnvironmentMode.Affinity", "EnvironmentMode.PowerPlan" };

    private static readonly string Here = $".NET {Environment.Version.ToString(2)}";

    // A job with no name has a number, since the name that it is given by default differs from run to run.
    internal static object NameOf(Job job, IEnumerable<Job> all) => job.HasValue(CharacteristicObject.IdCharacteristic)
        ? job.Id : all.Select(other => other.DisplayInfo).Distinct().ToList().IndexOf(job.DisplayInfo) + 1;

    // A job may be named after its runtime, and no figure must seem to come from that.
    internal static object NameHere(Job job, IEnumerable<Job> all) =>
        OtherRuntime(job) is string other && NameOf(job, all) is string name ? name.Replace(other, Here) : NameOf(job, all);

    // Null if the job is for the runtime that this is.
    internal static string? OtherRuntime(Job job) => job.GetCharacteristicsWithValues()
        .Where(setting => IsOtherRuntime(setting.FullId, setting[job])).OrderBy(setting => setting.Id != "Runtime")
        .Select(setting => $"{setting[job]}").FirstOrDefault();

    // The job whose cases stand for this one's. On this runtime, they would do the same.
    internal static Job StandIn(Job job, IEnumerable<Job> all) => OtherRuntime(job) == null || ReasonToSkip(job) != null ? job : all
        .Where(other => ReasonToSkip(other) == null && Variables(other).SequenceEqual(Variables(job)) &&
            other.Run.InvocationCount == job.Run.InvocationCount)
        .OrderBy(other => OtherRuntime(other) != null).First();

    // For the cases of a job that stands for all these. Null if none is for another runtime.
    internal static string? Note(IEnumerable<Job> jobs) =>
        jobs.Select(OtherRuntime).OfType<string>().Distinct().ToArray() is { Length: > 0 } others
            ? $"It ran on {Here}, and stands for its job{(others.Length > 1 ? "s" : "")} for {string.Join(", ", others)}."
            : null;

    internal static IEnumerable<string> Variables(Job job)
    {
        GcMode collector = job.Environment.Gc;
        if (collector.HasValue(GcMode.ServerCharacteristic))
            yield return $"DOTNET_gcServer={(collector.Server ? 1 : 0)}";
        if (collector.HasValue(GcMode.ConcurrentCharacteristic))
            yield return $"DOTNET_gcConcurrent={(collector.Concurrent ? 1 : 0)}";
        foreach (var variable in job.Environment.EnvironmentVariables ?? Array.Empty<EnvironmentVariable>())
            yield return $"{variable.Key}={variable.Value}";
    }

    // Null if the job can be honoured.
    internal static string? ReasonToSkip(Job job)
    {
        if (job.Run.RunStrategy == RunStrategy.ColdStart && job.Id != "Dry")
            return "its job measures a cold start";
        foreach (Characteristic setting in job.GetCharacteristicsWithValues())
        {
            object? value = setting[job];
            if (!setting.HasChildCharacteristics && !IsHonoured(setting.FullId, value))
                return $"its job asks for {setting.Id} = {value}, and this is {RuntimeInformation.FrameworkDescription} as the project builds it";
        }
        return null;
    }

    private static bool IsOtherRuntime(string setting, object? value) => setting switch
    {
        "EnvironmentMode.Runtime" or "InfrastructureMode.Runtime" => !(value is CoreRuntime runtime &&
            runtime.Name.Contains($" {Environment.Version.Major}.", StringComparison.Ordinal)),
        "EnvironmentMode.Jit" => $"{value}" is not ("RyuJit" or "Default"),
        "EnvironmentMode.Platform" => $"{value}" != "AnyCpu" && $"{value}" != $"{RuntimeInformation.ProcessArchitecture}",
        "InfrastructureMode.Toolchain" => IsStock(value) && $"{value}" != Here && !IsInProcess(value),
        _ => false,
    };

    // BenchmarkDotNet's own toolchains only pick a runtime. Any other may do anything.
    private static bool IsStock(object? toolchain) => toolchain?.GetType().Assembly == typeof(Job).Assembly;

    private static bool IsInProcess(object? toolchain) => $"{toolchain?.GetType().Name}".StartsWith("InProcess", StringComparison.Ordinal);

    private static bool IsHonoured(string setting, object? value) => setting switch
    {
        "EnvironmentMode.Runtime" or "InfrastructureMode.Runtime" or "EnvironmentMode.Jit" or "EnvironmentMode.Platform" => true,
        "EnvironmentMode.EnvironmentVariables" or "GcMode.Concurrent" => true,
        // Only a process that was started with the job's variables can tell that they had no effect.
        "GcMode.Server" => value is bool isServer &&
            (isServer == GCSettings.IsServerGC || Environment.GetEnvironmentVariable("DOTNET_gcServer") != (isServer ? "1" : "0")),
        "InfrastructureMode.Toolchain" => IsStock(value) || IsInProcess(value),
        "InfrastructureMode.BuildConfiguration" => $"{value}" == "Release",
        _ => setting.EndsWith(".Id", StringComparison.Ordinal) || Ignored.Any(start => setting.StartsWith(start, StringComparison.Ordinal)),
    };
}

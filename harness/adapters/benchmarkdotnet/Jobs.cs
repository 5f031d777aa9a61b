// Which of a job's settings are honoured. The rest of them skip its cases.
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

    internal static string? NameOf(Job job) => job.HasValue(CharacteristicObject.IdCharacteristic) ? job.Id : null;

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

    private static bool IsHonoured(string setting, object? value) => setting switch
    {
        "EnvironmentMode.Runtime" or "InfrastructureMode.Runtime" => value is CoreRuntime runtime &&
            runtime.Name.Contains($" {Environment.Version.Major}.", StringComparison.Ordinal),
        "EnvironmentMode.Jit" => $"{value}" is "RyuJit" or "Default",
        "EnvironmentMode.Platform" => $"{value}" == "AnyCpu" || $"{value}" == $"{RuntimeInformation.ProcessArchitecture}",
        "EnvironmentMode.EnvironmentVariables" or "GcMode.Concurrent" => true,
        "GcMode.Server" => value is bool isServer && isServer == GCSettings.IsServerGC,
        "InfrastructureMode.Toolchain" => $"{value?.GetType().Name}".StartsWith("InProcess", StringComparison.Ordinal),
        "InfrastructureMode.BuildConfiguration" => $"{value}" == "Release",
        _ => setting.EndsWith(".Id", StringComparison.Ordinal) || Ignored.Any(start => setting.StartsWith(start, StringComparison.Ordinal)),
    };
}

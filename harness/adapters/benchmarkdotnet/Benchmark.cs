// Runs one case: its set-up, its batches and its clean-up.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Running;

namespace HotPath;

internal static class Benchmark
{
    internal static void Run(Context context, BenchmarkCase? one)
    {
        if (ReasonToSkip(one, awaitsAll: false) is string reason)
            context.Quit("skip", reason);
        Descriptor methods = one!.Descriptor;
        object instance = Activator.CreateInstance(methods.Type)!;
        object?[] arguments = Parameters.Apply(instance, one);
        Action<long> workload = Invoker.Bind(instance, methods.WorkloadMethod, arguments);
        Action<long>? before = Bind(instance, methods.IterationSetupMethod), after = Bind(instance, methods.IterationCleanupMethod);

        Bind(instance, methods.GlobalSetupMethod)?.Invoke(1);
        if (Results.IsVague(methods.WorkloadMethod) && CallOnce(instance, methods, arguments) is string lazy)
            context.Quit("skip", lazy);
        if (before == null && after == null)
            Measure(context, workload, methods.OperationsPerInvoke);
        else
            MeasureBetween(context, workload, methods.OperationsPerInvoke, InvocationsOf(one.Job), before, after);
        Bind(instance, methods.GlobalCleanupMethod)?.Invoke(1);
    }

    internal static string? ReasonToSkip(BenchmarkCase? one, bool awaitsAll) => one == null
        ? "a filter in its configuration leaves it out"
        : Jobs.ReasonToSkip(one.Job) ?? Results.ReasonToSkip(one.Descriptor.WorkloadMethod, awaitsAll);

    // The reason to skip a case that only its result gives, from an instance of its own.
    internal static string? Probe(BenchmarkCase one)
    {
        Descriptor methods = one.Descriptor;
        if (!Results.IsVague(methods.WorkloadMethod))
            return null;
        object instance = Activator.CreateInstance(methods.Type)!;
        object?[] arguments = Parameters.Apply(instance, one);
        Bind(instance, methods.GlobalSetupMethod)?.Invoke(1);
        string? reason = CallOnce(instance, methods, arguments);
        Bind(instance, methods.GlobalCleanupMethod)?.Invoke(1);
        return reason;
    }

    private static string? CallOnce(object instance, Descriptor methods, object?[] arguments)
    {
        Bind(instance, methods.IterationSetupMethod)?.Invoke(1);
        string? reason = Results.ReasonToSkipAfterCall(instance, methods.WorkloadMethod, arguments);
        Bind(instance, methods.IterationCleanupMethod)?.Invoke(1);
        return reason;
    }

    private static Action<long>? Bind(object instance, MethodInfo? method) =>
        method == null ? null : Invoker.Bind(instance, method, Array.Empty<object>());

    // How many calls follow each iteration set-up.
    private static long InvocationsOf(Job job) => job.HasValue(RunMode.InvocationCountCharacteristic)
        ? Convert.ToInt64(((BenchmarkDotNet.Characteristics.Characteristic)RunMode.InvocationCountCharacteristic)[job], null) : 1;

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Measure(Context context, Action<long> workload, long operations)
    {
        context.Begin(operations);
        for (long count; (count = context.NextBatch()) > 0;)
            workload(count / operations);
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void MeasureBetween(
        Context context, Action<long> workload, long operations, long calls, Action<long>? before, Action<long>? after)
    {
        before?.Invoke(1);
        context.Begin(operations * calls);
        bool isFirst = true;
        for (long count; (count = context.NextBatch()) > 0;)
        {
            for (; count > 0; count -= operations * calls, isFirst = false)
            {
                // One pause serves both the last iteration and this one.
                using (context.Untimed())
                {
                    if (!isFirst)
                    {
                        after?.Invoke(1);
                        before?.Invoke(1);
                    }
                }
                workload(calls);
            }
        }
        after?.Invoke(1);
    }
}

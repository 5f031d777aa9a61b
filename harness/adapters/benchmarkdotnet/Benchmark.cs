// Runs one case: its set-up, its batches and its clean-up.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Parameters;
using BenchmarkDotNet.Running;

namespace HotPath;

internal static class Benchmark
{
    private static readonly Type[] Deferred =
        { typeof(IEnumerable), typeof(IEnumerable<>), typeof(IQueryable), typeof(IQueryable<>), typeof(Lazy<>) };

    internal static void Run(Context context, BenchmarkCase? one)
    {
        if (one == null)
            context.Quit("skip", "a filter in its configuration leaves it out");
        Descriptor methods = one.Descriptor;
        if ((Jobs.ReasonToSkip(one.Job) ?? ReasonToSkip(methods.WorkloadMethod)) is string reason)
            context.Quit("skip", reason);

        object instance = Activator.CreateInstance(methods.Type)!;
        foreach (ParameterInstance parameter in one.Parameters.Items.Where(parameter => !parameter.IsArgument))
            SetMember(instance, parameter);
        object?[] arguments = methods.WorkloadMethod.GetParameters()
            .Select(wanted => one.Parameters.Items.Single(given => given.IsArgument && given.Name == wanted.Name).Value).ToArray();
        Action<long>? Bind(MethodInfo? method) => method == null ? null : Invoker.Bind(instance, method, Array.Empty<object>());
        Action<long> workload = Invoker.Bind(instance, methods.WorkloadMethod, arguments);
        Action<long>? before = Bind(methods.IterationSetupMethod), after = Bind(methods.IterationCleanupMethod);

        Bind(methods.GlobalSetupMethod)?.Invoke(1);
        if (before == null && after == null)
            Measure(context, workload, methods.OperationsPerInvoke);
        else
            MeasureBetween(context, workload, methods.OperationsPerInvoke, InvocationsOf(one.Job), before, after);
        Bind(methods.GlobalCleanupMethod)?.Invoke(1);
    }

    private static string? ReasonToSkip(MethodInfo method)
    {
        Type result = method.ReturnType;
        if (result == typeof(void) && method.IsDefined(typeof(AsyncStateMachineAttribute)))
            return "it is async void, so nothing can wait for it; return a Task";
        if (Deferred.Contains(result.IsGenericType ? result.GetGenericTypeDefinition() : result))
            return $"the {result.Name.Split('`')[0]} that it returns may not have run yet; return a list, or consume it";
        return null;
    }

    private static void SetMember(object instance, ParameterInstance parameter)
    {
        const BindingFlags any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance |
            BindingFlags.Static | BindingFlags.FlattenHierarchy;
        if (instance.GetType().GetProperty(parameter.Name, any) is PropertyInfo property)
            property.SetValue(instance, Invoker.Convert(parameter.Value, property.PropertyType));
        else if (instance.GetType().GetField(parameter.Name, any) is FieldInfo field)
            field.SetValue(instance, Invoker.Convert(parameter.Value, field.FieldType));
        else
            throw new MissingMemberException(instance.GetType().Name, parameter.Name);
    }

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

// Refuses a benchmark whose work is returned, and never run.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace HotPath;

internal static class Results
{
    // Lists are these too, so they say nothing of a value.
    private static readonly Type[] Vague = { typeof(IEnumerable), typeof(IEnumerable<>) };
    private static readonly Type[] Deferred =
        { typeof(IEnumerator), typeof(IQueryable), typeof(IOrderedEnumerable<>), typeof(ParallelQuery), typeof(Lazy<>) };
    private static readonly Type[] Streams = { typeof(IAsyncEnumerable<>), typeof(IAsyncEnumerator<>) };

    // Version 0.16 waits for any awaitable, and reads an IAsyncEnumerable to its end.
    internal static string? ReasonToSkip(MethodInfo method, bool awaitsAll)
    {
        Type result = method.ReturnType;
        if (result == typeof(void) && method.IsDefined(typeof(AsyncStateMachineAttribute)))
            return "it is async void, so nothing can wait for it; return a Task";
        if (Vague.Contains(Definition(result)))
            return Reason(result);
        if (awaitsAll && (IsAwaitable(result) || Is(result, typeof(IAsyncEnumerable<>))) && !IsTask(result))
            return null;
        return IsLazy(Awaited(result)) ? Reason(Awaited(result)) : null;
    }

    // Whether only a call can tell.
    internal static bool IsVague(MethodInfo method) =>
        (Awaited(method.ReturnType) == typeof(object) || Vague.Contains(Definition(Awaited(method.ReturnType)))) &&
        !method.GetParameters().Any(parameter => parameter.ParameterType.IsByRefLike);

    internal static string? ReasonToSkipAfterCall(object instance, MethodInfo method, object?[] arguments)
    {
        object?[] converted = arguments.Zip(method.GetParameters(), (value, wanted) =>
            wanted.ParameterType.IsByRef ? value : Invoker.Convert(value, wanted.ParameterType)).ToArray();
        object? result = method.Invoke(instance, BindingFlags.DoNotWrapExceptions, null, converted, null);
        if (IsTask(method.ReturnType))
        {
            object task = result as Task ?? method.ReturnType.GetMethod("AsTask")!.Invoke(result, null)!;
            ((Task)task).GetAwaiter().GetResult();
            result = task.GetType().GetProperty("Result")!.GetValue(task);
        }
        return result is null or Task { IsCompleted: true } || !IsLazy(result.GetType()) ? null : Reason(result.GetType());
    }

    private static string Reason(Type result) =>
        $"the {result.Name.Split('`')[0]} that it returns may not have run yet; await it or consume it in the benchmark";

    private static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    private static bool Is(Type? type, Type kind) => type != null &&
        (Definition(type) == kind || type.GetInterfaces().Any(one => Definition(one) == kind) || Is(type.BaseType, kind));

    private static bool IsTask(Type type) => Is(type, typeof(Task)) || type == typeof(ValueTask) || Is(type, typeof(ValueTask<>));

    private static bool IsAwaitable(Type type) => type.GetMethod("GetAwaiter", Type.EmptyTypes) != null;

    private static Type Awaited(Type type) => !IsTask(type) ? type : type.GetProperty("Result")?.PropertyType ?? typeof(void);

    // A struct that enumerates belongs to a collection, whose values already exist.
    private static bool IsLazy(Type type) => IsAwaitable(type) || Streams.Any(kind => Is(type, kind)) ||
        type.GetMethod("GetAsyncEnumerator", Type.EmptyTypes) != null ||
        (!type.IsValueType && Deferred.Any(kind => Is(type, kind))) ||
        Definition(type) == typeof(IObservable<>) || type.Name == "FSharpAsync`1";
}

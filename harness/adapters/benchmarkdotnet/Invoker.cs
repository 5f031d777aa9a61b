// Compiles a loop that calls one method, with no boxing and no reflection in it.
using System;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

namespace HotPath;

internal static class Invoker
{
    private static readonly ManualResetEventSlim Finished = new();
    private static readonly Action SignalFinished = Finished.Set;

    // The result takes the number of calls. They go through a pointer, so the method is never inlined:
    // it must compute what it returns, and is compiled in tiers like any other.
    internal static Action<long> Bind(object instance, MethodInfo method, object?[] arguments)
    {
        var loop = new DynamicMethod(
            "Loop", null, new[] { typeof(object[]), typeof(long) }, typeof(Invoker).Module, skipVisibility: true);
        ILGenerator code = loop.GetILGenerator();
        Type[] types = method.GetParameters().Select(parameter => parameter.ParameterType).ToArray();
        object?[] values = arguments.Prepend(instance).ToArray();
        LocalBuilder[] locals = types.Prepend(instance.GetType())
            .Select((type, index) => Load(code, values, index, type.IsByRef ? type.GetElementType()! : type)).ToArray();

        Label top = code.DefineLabel();
        code.MarkLabel(top);
        if (!method.IsStatic)
            code.Emit(OpCodes.Ldloc, locals[0]);
        for (int i = 0; i < types.Length; i++)
            code.Emit(types[i].IsByRef ? OpCodes.Ldloca : OpCodes.Ldloc, locals[i + 1]);
        code.Emit(OpCodes.Ldc_I8, method.MethodHandle.GetFunctionPointer());
        code.Emit(OpCodes.Conv_I);
        code.EmitCalli(
            OpCodes.Calli, method.IsStatic ? CallingConventions.Standard : CallingConventions.HasThis, method.ReturnType, types, null);
        if (WaiterFor(method.ReturnType) is MethodInfo waiter)
            code.Emit(OpCodes.Call, waiter);
        else if (method.ReturnType != typeof(void))
            code.Emit(OpCodes.Pop);
        code.Emit(OpCodes.Ldarg_1);
        code.Emit(OpCodes.Ldc_I8, 1L);
        code.Emit(OpCodes.Sub);
        code.Emit(OpCodes.Dup);
        code.Emit(OpCodes.Starg_S, (byte)1);
        code.Emit(OpCodes.Brtrue, top);
        code.Emit(OpCodes.Ret);
        return loop.CreateDelegate<Action<long>>(values);
    }

    // As C# would, for a value that an attribute holds as another type.
    internal static object? Convert(object? value, Type type)
    {
        type = Nullable.GetUnderlyingType(type) ?? type;
        if (value == null || type.IsInstanceOfType(value))
            return value;
        if (ConversionOf(value, type) is MethodInfo conversion)
            return conversion.Invoke(null, new[] { value });
        return type.IsEnum ? Enum.ToObject(type, value) : System.Convert.ChangeType(value, type, CultureInfo.InvariantCulture);
    }

    private static MethodInfo? ConversionOf(object value, Type type) => value.GetType().GetMethods().Concat(type.GetMethods())
        .FirstOrDefault(method => method.Name == "op_Implicit" && method.ReturnType == type &&
            method.GetParameters()[0].ParameterType.IsInstanceOfType(value));

    private static LocalBuilder Load(ILGenerator code, object?[] values, int index, Type type)
    {
        LocalBuilder local = code.DeclareLocal(type);
        if (values[index] is not object value)
            return local;
        // A span cannot be boxed, so it is made here from its array or string.
        MethodInfo? conversion = type.IsByRefLike ? ConversionOf(value, type) : null;
        if (conversion == null)
            values[index] = Convert(value, type);
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Ldc_I4, index);
        code.Emit(OpCodes.Ldelem_Ref);
        code.Emit(OpCodes.Unbox_Any, conversion?.GetParameters()[0].ParameterType ?? type);
        if (conversion != null)
            code.Emit(OpCodes.Call, conversion);
        code.Emit(OpCodes.Stloc, local);
        return local;
    }

    private static MethodInfo? WaiterFor(Type result)
    {
        static MethodInfo Named(string name) => typeof(Invoker).GetMethod(name, BindingFlags.NonPublic | BindingFlags.Static)!;
        if (result.IsGenericType && result.GetGenericTypeDefinition() == typeof(ValueTask<>))
            return Named(nameof(WaitForValue)).MakeGenericMethod(result.GetGenericArguments());
        if (result == typeof(ValueTask))
            return Named(nameof(WaitForValueTask));
        return typeof(Task).IsAssignableFrom(result) ? Named(nameof(WaitForTask)) : null;
    }

    private static void WaitForTask(Task task) => task.GetAwaiter().GetResult();

    private static void WaitForValueTask(ValueTask task)
    {
        var awaiter = task.GetAwaiter();
        if (!awaiter.IsCompleted)
            Block(awaiter);
        awaiter.GetResult();
    }

    private static void WaitForValue<T>(ValueTask<T> task)
    {
        var awaiter = task.GetAwaiter();
        if (!awaiter.IsCompleted)
            Block(awaiter);
        _ = awaiter.GetResult();
    }

    // AsTask would add an allocation to the benchmark's.
    private static void Block<T>(T awaiter) where T : ICriticalNotifyCompletion
    {
        Finished.Reset();
        awaiter.UnsafeOnCompleted(SignalFinished);
        Finished.Wait();
    }
}

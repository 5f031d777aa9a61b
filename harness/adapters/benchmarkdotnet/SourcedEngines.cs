// In process, BenchmarkDotNet does not read a source again. This does, just before the engine is made.
using System.Reflection;
using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Running;

namespace HotPath;

// A proxy, since the factory's one method differs between versions.
public class SourcedEngines : DispatchProxy
{
    private BenchmarkCase? one;

    internal static IEngineFactory For(BenchmarkCase one)
    {
        IEngineFactory factory = Create<IEngineFactory, SourcedEngines>();
        ((SourcedEngines)factory).one = one;
        return factory;
    }

    protected override object? Invoke(MethodInfo? targetMethod, object?[]? args)
    {
        const string container = "fieldsContainer"; // A struct, from 0.16 on.
        object instance = ((EngineParameters)args![0]!).WorkloadActionNoUnroll!.Target!;
        object?[] arguments = Parameters.Apply(instance, one!);
        object holder = Parameters.Get(instance, container) ?? instance;
        for (int i = 0; i < arguments.Length; i++)
            Parameters.Set(holder, holder.GetType(), holder == instance ? $"__argField{i}" : $"argField{i}", arguments[i]);
        if (holder != instance)
            Parameters.Set(instance, instance.GetType(), container, holder);
        return targetMethod!.Invoke(new EngineFactory(), BindingFlags.DoNotWrapExceptions, null, args, null);
    }
}

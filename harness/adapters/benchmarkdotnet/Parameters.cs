// Gives an instance its parameters and arguments. BenchmarkDotNet reads a source on an instance that it
// then drops, and its generated code reads it again on the one that is run: a value may refer to that.
using System;
using System.Collections;
using System.Linq;
using System.Reflection;
using BenchmarkDotNet.Parameters;
using BenchmarkDotNet.Running;

namespace HotPath;

internal static class Parameters
{
    private const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance |
        BindingFlags.Static | BindingFlags.FlattenHierarchy;

    internal static bool NeedInstance(BenchmarkCase one) => one.Parameters.Items.Any(parameter => SourceOf(parameter, one) != null);

    // Returns the arguments, which the generated code reads first.
    internal static object?[] Apply(object instance, BenchmarkCase one)
    {
        object?[] arguments = one.Descriptor.WorkloadMethod.GetParameters().Select(wanted => ValueOf(
            one.Parameters.Items.Single(given => given.IsArgument && given.Name == wanted.Name), wanted.Position, instance, one)).ToArray();
        foreach (ParameterInstance parameter in one.Parameters.Items.Where(parameter => !parameter.IsArgument))
            Set(instance, one.Descriptor.Type, parameter.Name, ValueOf(parameter, 0, instance, one));
        return arguments;
    }

    internal static object? Get(object? owner, string name) =>
        owner?.GetType().GetProperty(name, Any)?.GetValue(owner) ?? owner?.GetType().GetField(name, Any)?.GetValue(owner);

    internal static void Set(object owner, Type type, string name, object? value)
    {
        if (type.GetProperty(name, Any) is PropertyInfo property)
            property.SetValue(owner, Invoker.Convert(value, property.PropertyType));
        else if (type.GetField(name, Any) is FieldInfo field)
            field.SetValue(owner, Invoker.Convert(value, field.FieldType));
        else
            throw new MissingMemberException(type.Name, name);
    }

    private static object? ValueOf(ParameterInstance parameter, int position, object instance, BenchmarkCase one)
    {
        if (SourceOf(parameter, one) is not var (source, index))
            return parameter.Value;
        object? row = ((IEnumerable)source.Invoke(instance, null)!).Cast<object?>().ElementAt(index);
        bool isOfCells = one.Descriptor.WorkloadMethod.GetParameters().Length > 1 && parameter.IsArgument;
        return row is object?[] cells && (isOfCells || row.GetType() != parameter.Value?.GetType()) ? cells[position] : row;
    }

    // Null for a constant, or for a source that needs no instance. Only 0.16 makes these members public.
    private static (MethodInfo Source, int Index)? SourceOf(ParameterInstance parameter, BenchmarkCase one)
    {
        object? read = Get(Get(parameter, "ParameterValue"), "Read") ?? Get(parameter, "value");
        if (read?.GetType().Assembly != typeof(ParameterInstance).Assembly)
            return null;
        object? member = Get(read, "Source") ?? Get(read, "source");
        return ((member as PropertyInfo)?.GetMethod ?? member) is MethodInfo { IsStatic: false } source &&
            source.DeclaringType!.IsAssignableFrom(one.Descriptor.Type) && typeof(IEnumerable).IsAssignableFrom(source.ReturnType) &&
            (Get(read, "ValueIndex") ?? Get(read, "sourceIndex") ?? Get(read, "index")) is int index ? (source, index) : null;
    }
}

// The program's benchmarks as cases. BenchmarkDotNet itself expands their parameters and jobs.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Parameters;
using BenchmarkDotNet.Running;

namespace HotPath;

internal static class Listing
{
    private static readonly Assembly Program = Assembly.GetEntryAssembly()!;
    private static readonly Version Framework = typeof(BenchmarkCase).Assembly.GetName().Version!;

    // Another version may mean something else by a benchmark than the loop does.
    internal static bool IsKnownVersion => Framework is { Major: 0, Minor: <= 15 };

    internal static void Write(string path, string hook, string progress)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        Type[] types = Types();
        var listed = new List<Dictionary<string, object?>>();
        var taken = new HashSet<string>();
        string[] ownRun = Command(Array.Empty<string>(), hook, $"HOT_PATH_CASES={Path.Join(Path.GetDirectoryName(path), "cases.json")}");
        foreach (var (type, typeIndex) in types.Select((type, index) => (type, index)))
        {
            bool isUnique = types.Count(other => NameOf(other) == NameOf(type)) == 1;
            string prefix = (isUnique ? "" : (type.DeclaringType?.FullName ?? type.Namespace) + ".") + NameOf(type) + ".";
            BenchmarkCase[][] all = Methods(type).Select(method => CasesOrNone(type, method, progress)).ToArray();
            foreach (var (method, methodIndex) in Methods(type).Select((method, index) => (method, index)))
            {
                BenchmarkCase[] cases = all[methodIndex];
                // One that is declared wrongly is listed, and says why when it is run.
                for (int index = 0; index < Math.Max(cases.Length, 1); index++)
                {
                    BenchmarkCase? one = cases.ElementAtOrDefault(index);
                    var parameters = one == null ? new() : ParametersOf(one, cases);
                    string scenario = string.Join(",", parameters.Select(pair => $"{pair.Key}={pair.Value}"));
                    string ownName = $"{prefix}{method.Name}({scenario})";
                    for (int count = 2; !taken.Add(ownName); count++)
                        ownName = $"{prefix}{method.Name}({scenario})#{count}";
                    listed.Add(new()
                    {
                        ["operation"] = prefix + method.Name,
                        ["scenario"] = scenario,
                        ["params"] = parameters,
                        ["run"] = Command(one == null ? Array.Empty<string>() : Jobs.Variables(one.Job), hook,
                            $"HOT_PATH_BENCHMARK={typeIndex},{methodIndex},{index}"),
                        ["own_run"] = ownRun,
                        ["own_name"] = ownName,
                    });
                    if (!IsKnownVersion)
                        listed[^1]["no_loop"] = $"the adapter does not know BenchmarkDotNet {Framework.ToString(2)}";
                    if (one != null && BaselineOf(one, all) is string baseline)
                        listed[^1]["baseline"] = prefix + baseline;
                }
            }
        }
        File.WriteAllText(path, JsonSerializer.Serialize(listed));
    }

    // Null if a filter of its own leaves the benchmark out.
    internal static BenchmarkCase? Find(string key)
    {
        int[] indexes = Array.ConvertAll(key.Split(','), int.Parse);
        Type type = Types()[indexes[0]];
        return Cases(type, Methods(type)[indexes[1]]).ElementAtOrDefault(indexes[2]);
    }

    // A program with no benchmarks of its own runs those of its libraries.
    private static Type[] Types() => TypesIn(Program) is { Length: > 0 } own ? own : Libraries().SelectMany(TypesIn).ToArray();

    private static IEnumerable<Assembly> Libraries() => Program.GetReferencedAssemblies()
        .Where(name => File.Exists(Path.Join(AppContext.BaseDirectory, $"{name.Name}.dll")))
        .Where(name => !name.Name!.StartsWith("BenchmarkDotNet", StringComparison.Ordinal)).Select(Assembly.Load);

    private static Type[] TypesIn(Assembly assembly) =>
        LoadableTypes(assembly).Where(type => !type.IsAbstract && Methods(type).Length > 0).SelectMany(Instances).ToArray();

    private static IEnumerable<Type> LoadableTypes(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException partial)
        {
            return partial.Types.OfType<Type>();
        }
    }

    private static IEnumerable<Type> Instances(Type type) => !type.IsGenericTypeDefinition ? new[] { type } :
        type.GetCustomAttributes<GenericTypeArgumentsAttribute>().Select(given => type.MakeGenericType(given.GenericTypeArguments));

    private static MethodInfo[] Methods(Type type) => type.GetMethods()
        .Where(method => method.IsDefined(typeof(BenchmarkAttribute), inherit: true)).OrderBy(method => method.MetadataToken).ToArray();

    private static BenchmarkCase[] Cases(Type type, MethodInfo method) =>
        BenchmarkConverter.MethodsToBenchmarks(type, new[] { method }).BenchmarksCases;

    private static BenchmarkCase[] CasesOrNone(Type type, MethodInfo method, string progress)
    {
        File.WriteAllText(progress, $"{NameOf(type)}.{method.Name}");
        try
        {
            return Cases(type, method);
        }
        catch (Exception)
        {
            return Array.Empty<BenchmarkCase>();
        }
    }

    private static string NameOf(Type type) => !type.IsGenericType ? type.Name :
        $"{type.Name.Split('`')[0]}<{string.Join(",", type.GetGenericArguments().Select(NameOf))}>";

    private static Dictionary<string, object> ParametersOf(BenchmarkCase one, BenchmarkCase[] siblings)
    {
        var parameters = new Dictionary<string, object>();
        foreach (ParameterInstance parameter in one.Parameters.Items)
            parameters[parameter.Name] = ValueOf(parameter);
        // The name that a job is given by default differs from run to run.
        var jobs = siblings.Select(sibling => sibling.Job.DisplayInfo).Distinct().ToList();
        if (jobs.Count > 1)
            parameters["Job"] = Jobs.NameOf(one.Job) ?? (object)(jobs.IndexOf(one.Job.DisplayInfo) + 1);
        return parameters;
    }

    private static object ValueOf(ParameterInstance parameter) => parameter.Value switch
    {
        bool or sbyte or byte or short or ushort or int or uint or long => parameter.Value,
        double number when double.IsFinite(number) && Math.Abs(number) < long.MaxValue => number,
        null => "null",
        _ => parameter.ToDisplayText(),
    };

    private static string? BaselineOf(BenchmarkCase one, BenchmarkCase[][] all)
    {
        var baselines = all.SelectMany(cases => cases.Take(1)).Select(other => other.Descriptor).Where(other => other.Baseline).ToList();
        if (baselines.Count > 1)
            baselines.RemoveAll(other => !other.Categories.ToHashSet().SetEquals(one.Descriptor.Categories));
        return baselines.Count == 1 ? baselines[0].WorkloadMethod.Name : null;
    }

    private static string[] Command(IEnumerable<string> variables, string hook, string task) =>
        variables.Prepend("env").Concat(new[] { $"DOTNET_STARTUP_HOOKS={hook}", task, "dotnet", Program.Location }).ToArray();
}

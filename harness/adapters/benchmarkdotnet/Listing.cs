// The program's benchmarks as cases. BenchmarkDotNet itself expands their parameters and jobs.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Parameters;
using BenchmarkDotNet.Running;

namespace HotPath;

internal static class Listing
{
    private static readonly Assembly Program = Assembly.GetEntryAssembly()!;
    private static readonly Version Framework = typeof(BenchmarkCase).Assembly.GetName().Version!;
    private static Type[]? types;

    // Another version may mean something else by a benchmark than the loop does.
    internal static bool IsKnownVersion => Framework is { Major: 0, Minor: <= 15 };

    // A program with no benchmarks of its own runs those of its libraries.
    private static Type[] Types => types ??= TypesIn(Program) is { Length: > 0 } own ? own : Libraries().SelectMany(TypesIn).ToArray();

    internal static void Write(string path, string hook, string progress)
    {
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        var names = new Names(Environment.GetEnvironmentVariable("HOT_PATH_ROOT")!);
        var listed = new List<Dictionary<string, object?>>();
        HashSet<string> ownNames = new(), formerNames = new();
        foreach (var (type, typeIndex) in Types.Select((type, index) => (type, index)))
        {
            bool isUnique = Types.Count(other => Names.Of(other) == Names.Of(type)) == 1;
            string prefix = (isUnique ? "" : (type.DeclaringType?.FullName ?? type.Namespace) + ".") + Names.Of(type) + ".";
            BenchmarkCase[]?[] all = Methods(type).Select(method => CasesOrNull(type, method, progress)).ToArray();
            foreach (var (method, methodIndex) in Methods(type).Select((method, index) => (method, index)))
            {
                BenchmarkCase[] cases = all[methodIndex] ?? Array.Empty<BenchmarkCase>();
                Job[] jobs = cases.Select(one => one.Job).DistinctBy(job => job.DisplayInfo).ToArray();
                ILookup<string, Job> folded = jobs.ToLookup(job => Jobs.StandIn(job, jobs).DisplayInfo);
                string operation = prefix + method.Name;
                // One that is declared wrongly is listed, and says why when it is run.
                for (int index = 0; index < Math.Max(cases.Length, 1); index++)
                {
                    BenchmarkCase? one = cases.ElementAtOrDefault(index);
                    string former = Numbered(formerNames, $"{operation}/{FormerScenario(one, jobs)}")[(operation.Length + 1)..];
                    if (one != null && !folded.Contains(one.Job.DisplayInfo))
                        continue;
                    var (scenario, parameters) = one == null ? ("", new()) : Describe(one, names, jobs, folded.Count > 1);
                    string ownName = Numbered(ownNames, $"{operation}({scenario})");
                    string[] run = Command(one == null ? Array.Empty<string>() : Jobs.Variables(one.Job), hook,
                        $"HOT_PATH_BENCHMARK={typeIndex},{methodIndex},{index}");
                    listed.Add(new()
                    {
                        ["operation"] = operation,
                        ["scenario"] = scenario,
                        ["former_scenario"] = former,
                        ["params"] = parameters,
                        ["run"] = run,
                        ["own_run"] = ShortJob.Command(run, ownName),
                        ["own_name"] = ownName,
                    });
                    if (!IsKnownVersion)
                        listed[^1]["no_loop"] = $"the adapter does not know BenchmarkDotNet {Framework.ToString(2)}";
                    if (all[methodIndex] != null && Benchmark.ReasonToSkip(one, awaitsAll: !IsKnownVersion) is string reason)
                        listed[^1]["skip"] = reason;
                    else if (one != null && Jobs.Note(folded[one.Job.DisplayInfo]) is string note)
                        listed[^1]["note"] = note;
                    if (one != null && BaselineOf(one, all) is string baseline)
                        listed[^1]["baseline"] = prefix + baseline;
                }
            }
        }
        File.WriteAllText(path, JsonSerializer.Serialize(listed));
    }

    // Null if a filter of its own leaves the benchmark out. Each call reads the method's sources of
    // values again, since an earlier case may have changed what they gave.
    internal static BenchmarkCase? Find(string key)
    {
        int[] indexes = Array.ConvertAll(key.Split(','), int.Parse);
        Type type = Types[indexes[0]];
        return Cases(type, Methods(type)[indexes[1]]).ElementAtOrDefault(indexes[2]);
    }

    private static IEnumerable<Assembly> Libraries() => Program.GetReferencedAssemblies()
        .Concat(Program.GetCustomAttributes<AssemblyMetadataAttribute>()
            .Where(note => note.Key == "HotPathLibrary").Select(note => new AssemblyName { Name = note.Value }))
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

    private static BenchmarkCase[]? CasesOrNull(Type type, MethodInfo method, string progress)
    {
        File.WriteAllText(progress, $"{Names.Of(type)}.{method.Name}");
        try
        {
            return Cases(type, method);
        }
        catch (Exception)
        {
            return null;
        }
    }

    private static string Numbered(HashSet<string> taken, string name)
    {
        string numbered = name;
        for (int count = 2; !taken.Add(numbered); count++)
            numbered = $"{name}#{count}";
        return numbered;
    }

    private static (string Scenario, Dictionary<string, object> Parameters) Describe(BenchmarkCase one, Names names, Job[] jobs, bool namesJob)
    {
        Dictionary<string, object> inName = new(), parameters = new();
        foreach (ParameterInstance parameter in one.Parameters.Items)
            (inName[parameter.Name], parameters[parameter.Name]) = names.Of(parameter);
        if (namesJob)
            inName["Job"] = Jobs.NameHere(one.Job, jobs);
        if (jobs.Length > 1)
            parameters["Job"] = Jobs.NameHere(one.Job, jobs);
        return (Scenario(inName), parameters);
    }

    // The case's name in the first release, which scripts and saved results still have.
    private static string FormerScenario(BenchmarkCase? one, Job[] jobs)
    {
        var shown = new Dictionary<string, object>();
        foreach (ParameterInstance parameter in one?.Parameters.Items ?? Array.Empty<ParameterInstance>())
            shown[parameter.Name] = Names.Displayed(parameter);
        if (jobs.Length > 1)
            shown["Job"] = Jobs.NameOf(one!.Job, jobs);
        return shown.Count > 0 ? Names.Printable(Scenario(shown)) : "default";
    }

    private static string Scenario(Dictionary<string, object> values) => string.Join(",", values.Select(pair => $"{pair.Key}={pair.Value}"));

    private static string? BaselineOf(BenchmarkCase one, BenchmarkCase[]?[] all)
    {
        var baselines = all.Select(cases => cases?.FirstOrDefault()?.Descriptor).OfType<Descriptor>().Where(other => other.Baseline).ToList();
        if (baselines.Count > 1)
            baselines.RemoveAll(other => !other.Categories.ToHashSet().SetEquals(one.Descriptor.Categories));
        return baselines.Count == 1 ? baselines[0].WorkloadMethod.Name : null;
    }

    private static string[] Command(IEnumerable<string> variables, string hook, string task) =>
        variables.Prepend("env").Concat(new[] { $"DOTNET_STARTUP_HOOKS={hook}", task, "dotnet", Program.Location }).ToArray();
}

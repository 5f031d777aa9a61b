// The wrapper round BenchmarkDotNet's own engine. Each case has a process to itself, as it does there.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text.Json.Nodes;

namespace HotPath;

internal static class OwnRunner
{
    internal static void Run(string listing, string seconds, HashSet<string> names)
    {
        var report = new JsonArray();
        foreach (JsonNode? listed in JsonNode.Parse(File.ReadAllText(listing))!.AsArray())
        {
            string name = (string)listed!["own_name"]!;
            if (listed["skip"] != null || (names.Count > 0 && !names.Contains(name)))
                continue;
            JsonNode entry = RunCase(listed["run"]!.AsArray().Select(word => (string)word!).ToArray(), seconds, listing);
            entry["name"] = name;
            report.Add(entry);
        }
        Console.WriteLine(report.ToJsonString());
    }

    // The command is a worker's, which has the job's variables.
    private static JsonNode RunCase(string[] command, string seconds, string listing)
    {
        string path = $"{listing}.{Environment.ProcessId}";
        using Process child = Process.Start(new ProcessStartInfo("sh", command.Prepend("sh").Prepend("exec \"$@\" >&2").Prepend("-c"))
        {
            Environment =
            {
                ["HOT_PATH_SECONDS"] = seconds,
                ["HOT_PATH_REPORT"] = path,
            },
        })!;
        child.WaitForExit();
        if (!File.Exists(path))
            return new JsonObject { ["failure"] = $"its process ended with code {child.ExitCode}" };
        string entry = File.ReadAllText(path);
        File.Delete(path);
        return JsonNode.Parse(entry)!;
    }
}

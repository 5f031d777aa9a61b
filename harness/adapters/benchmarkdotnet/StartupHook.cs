// The runtime calls this in the user's program, in place of its Main. So the benchmarks have their
// own dependencies and runtime settings, and their project needs no change.
using System;
using System.Globalization;
using System.IO;
using HotPath;

internal static class StartupHook
{
    public static void Initialize()
    {
        string hook = Take("DOTNET_STARTUP_HOOKS");
        string listing = Take("HOT_PATH_LISTING"), wanted = Take("HOT_PATH_BENCHMARK");
        string cases = Take("HOT_PATH_CASES"), seconds = Take("HOT_PATH_SECONDS");
        string[] arguments = Environment.GetCommandLineArgs();
        // BenchmarkDotNet runs them beside the files that the build copied.
        if (cases == "")
            Directory.SetCurrentDirectory(AppContext.BaseDirectory);
        if (listing != "")
            Listing.Write(listing, hook, Take("HOT_PATH_PROGRESS"));
        else if (cases != "")
            OwnRunner.Run(cases, arguments[1], new(arguments[2..]));
        else if (seconds != "")
            ShortJob.Run(wanted, double.Parse(seconds, CultureInfo.InvariantCulture), Take("HOT_PATH_REPORT"));
        else
            Worker.Run(wanted, (context, key) => Benchmark.Run(context, Listing.Find(key!)));
        Environment.Exit(0);
    }

    // A program that a benchmark starts must not inherit these.
    private static string Take(string variable)
    {
        string value = Environment.GetEnvironmentVariable(variable) ?? "";
        Environment.SetEnvironmentVariable(variable, null);
        return value;
    }
}

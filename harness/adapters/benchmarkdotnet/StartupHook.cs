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
        string ownName = Take("HOT_PATH_OWN_NAME");
        // BenchmarkDotNet runs them beside the files that the build copied.
        Directory.SetCurrentDirectory(AppContext.BaseDirectory);
        if (listing != "")
            Listing.Write(listing, hook, Take("HOT_PATH_PROGRESS"));
        else if (ownName != "")
            ShortJob.Run(wanted, ownName, double.Parse(Environment.GetCommandLineArgs()[1], CultureInfo.InvariantCulture));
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

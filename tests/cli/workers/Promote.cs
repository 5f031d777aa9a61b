// Keeps as many megabytes as its argument says, or else 110, through three full collections.
using System;
using System.Collections.Generic;
using System.Globalization;

static class Promote
{
    static void Main(string[] arguments)
    {
        var kept = new List<byte[]>();
        int megabytes = arguments.Length > 0 ? int.Parse(arguments[0], CultureInfo.InvariantCulture) : 110;
        for (int i = 0; i < megabytes * 32; i++)
        {
            kept.Add(new byte[32 * 1024]);
        }

        for (int i = 0; i < 3; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }

        Console.WriteLine($"kept {kept.Count}");
    }
}

using System.Runtime.CompilerServices;
using HotPath;

// Two callers, which take 75% and 25% of the time, reach one loop through the same recursion.
internal static class Deep
{
    private static long steps;

    private static int Main() => new Worker().Add("deep", c =>
    {
        int depth = (int)c.GetInt64("depth");
        steps = c.GetInt64("steps");
        c.Measure(() => Jit.Keep(Often(depth) + Often(depth) + Often(depth) + Seldom(depth)));
    }).Run();

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Often(int depth) => Descend(depth) + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Seldom(int depth) => Descend(depth) + 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long Descend(int depth)
    {
        if (depth > 0)
            return Descend(depth - 1) ^ depth;
        long state = steps;
        for (int step = 0; step < steps; step++)
            state = (state * state) + 12345;
        return state;
    }
}

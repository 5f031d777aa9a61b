// Loops whose cost has known causes: a line, two sites that allocate, and a wait.
using System.Runtime.CompilerServices;
using System.Threading;
using HotPath;

static class Causes
{
    static int Main() =>
        new Worker().Add("lines", Lines).Add("allocate", Allocate).Add("waits", Waits).Run();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Scramble(int x)
    {
        for (int i = 0; i < 600; i++) { x = x * x + 5; }
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Mix(int x)
    {
        for (int i = 0; i < 1000; i++) { x = x * x + 1; }
        for (int i = 0; i < 301; i++) { x = x * x + 3; }
        return Scramble(x);
    }

    static void Lines(Context c)
    {
        foreach (var _ in c.Measure())
        {
            Jit.Keep(Mix(Jit.Hide(7)));
        }
    }

    static object? kept;

    // With their headers, these are 1,200 and 400 bytes.
    static void MakeLarge() => kept = new byte[1176];

    static void MakeSmall() => kept = new long[47];

    static void Allocate(Context c)
    {
        foreach (var _ in c.Measure())
        {
            MakeLarge();
            MakeSmall();
        }
        Jit.Keep(kept);
    }

    static void Doze() => Thread.Sleep(2);

    static void Waits(Context c)
    {
        foreach (var _ in c.Measure())
        {
            Doze();
        }
    }
}

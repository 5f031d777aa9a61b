using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using HotPath;

internal static class Loops
{
    private static int Main() => new Worker()
        .Add("split", Split)
        .Add("split-lambda", SplitLambda)
        .Add("empty", Empty)
        .Add("allocate", Allocate)
        .Add("throw", Throw)
        .Add("throw-elsewhere", ThrowElsewhere)
        .Add("swallow", Swallow)
        .Add("await", Await)
        .Add("throw-later", c => c.Measure(async () => await Task.Run(Explode)))
        .Run();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Spin(ulong state, int rounds)
    {
        for (int i = 0; i < rounds; i++)
            state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15;
        return state;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong Sixty(ulong state) => Spin(state, 6000);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong Thirty(ulong state) => Spin(state, 3000);

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ulong Ten(ulong state) => Spin(state, 1000);

    private static void Split(Context c)
    {
        foreach (long _ in c.Measure())
            Jit.Keep(Ten(Thirty(Sixty(Jit.Hide(1UL)))));
    }

    private static void SplitLambda(Context c) => c.Measure(() => Jit.Keep(Ten(Thirty(Sixty(Jit.Hide(1UL))))));

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Empty(Context c)
    {
        foreach (long _ in c.Measure())
            Jit.Keep(Jit.Hide(1));
    }

    // 1,024 bytes with the array's header, on this thread and again on another.
    private static void Allocate(Context c)
    {
        var turns = new Barrier(2);
        new Thread(() =>
        {
            for (; ; turns.SignalAndWait())
            {
                turns.SignalAndWait();
                Jit.Keep(new byte[1000]);
            }
        })
        { IsBackground = true }.Start();
        foreach (long _ in c.Measure())
        {
            turns.SignalAndWait();
            Jit.Keep(new byte[1000]);
            turns.SignalAndWait();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void Explode() => throw new InvalidOperationException("100% broken: größe");

    private static void Throw(Context c)
    {
        foreach (long _ in c.Measure())
            Explode();
    }

    private static void ThrowElsewhere(Context c) => c.Measure(() =>
    {
        var thread = new Thread(Explode);
        thread.Start();
        thread.Join();
    });

    private static void Await(Context c)
    {
        long finished = 0;
        c.Measure(async () =>
        {
            await Task.Delay(10);
            await Task.Run(() => Thread.Sleep(20));
            finished++;
        });
        c.Result(finished);
    }

    private static void Swallow(Context c)
    {
        c.Measure(() => { });
        try
        {
            c.Check(false, "the sum is off");
        }
        catch (Exception)
        {
            Console.WriteLine("caught");
        }
    }
}

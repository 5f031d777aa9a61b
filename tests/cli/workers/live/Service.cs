// Works until its input ends, and answers each line, which shows that it is unharmed.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Service
{
    static volatile object kept = new();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Churn(long state)
    {
        for (int i = 0; i < 1000000; i++)
            state = state * 31 + (state >> 7);
        return state;
    }

    static void Work()
    {
        for (long state = 1; ; state = Churn(state))
            kept = new long[] { state };
    }

    static void Main()
    {
        Churn(1);
        new Thread(Work) { IsBackground = true }.Start();
        Console.WriteLine("ready");
        while (Console.ReadLine() is string line)
            Console.WriteLine(line);
        Thread.Sleep(200);
    }
}

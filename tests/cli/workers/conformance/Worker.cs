// The operations of test_conformance.py. Every worker in this folder has the same.
using System;
using System.Diagnostics;
using System.Threading;
using HotPath;

return new Worker()
    .Add("read-integer", c => Echo(c, BitConverter.GetBytes(c.GetInt64("value"))))
    .Add("read-number", c => Echo(c, BitConverter.GetBytes(c.GetDouble("value"))))
    .Add("read-string", c => Idle(c).Result(c.GetString(c.GetString("name"))))
    .Add("read-input", c => Echo(c, c.Input))
    .Add("count", Count)
    .Add("sleep", c => c.Measure(() => Thread.Sleep(20)))
    .Add("untimed", Untimed)
    .Add("allocate", c => c.Measure(() => Jit.Keep(new byte[10000])))
    .Add("start-child", StartChild)
    .Add("wrong", c => Idle(c).Check(false, c.GetString("message")))
    .Add("no-loop", c => { })
    .Add("leave-early", LeaveEarly)
    .Add("loop-twice", c => Idle(Idle(c)))
    .Add("result-inside", c => c.Measure(() => c.Result("x")))
    .Add("throw", c => c.Measure(() => Explode(c.GetString("message"))))
    .Run();

static Context Idle(Context c)
{
    c.Measure(() => { });
    return c;
}

static void Echo(Context c, byte[] bytes) => Idle(c).Result(bytes);

static void Count(Context c)
{
    long count = 0;
    Console.WriteLine("done 1");
    Console.Error.WriteLine("fail not really");
    foreach (long _ in c.Measure())
    {
        count = Jit.Hide(count) + 1;
        Jit.Keep(count);
    }
    c.Check(true, "a check that holds");
    c.Result("n=");
    c.Result(count);
    Console.Write("after the loop");
}

static void Untimed(Context c)
{
    c.Untimed().Dispose();
    foreach (long _ in c.Measure())
    {
        using (c.Untimed())
        {
            c.Untimed().Dispose();
            Jit.Keep(new byte[10000]);
            Thread.Sleep(20);
        }
    }
}

static void StartChild(Context c)
{
    using var child = Process.Start("ls", "-l /proc/self/fd/");
    child.WaitForExit();
    Idle(c);
}

static void LeaveEarly(Context c)
{
    foreach (long _ in c.Measure())
        break;
}

static void Explode(string message) => throw new ArithmeticException(message);

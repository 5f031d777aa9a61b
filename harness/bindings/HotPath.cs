// HotPath.cs: all that a .NET worker of profile-hot-path needs. Compile it with your own sources.
// SPDX-License-Identifier: MIT
//
//     return new Worker().Add("count-commas", CountCommas).Run();
//
//     static void CountCommas(Context c)
//     {
//         byte[] text = c.Input;
//         int commas = 0;
//         foreach (var _ in c.Measure())      // only this is measured
//         {
//             commas = Jit.Hide(text).AsSpan().Count((byte)',');
//             Jit.Keep(commas);
//         }
//         c.Check(commas == c.GetInt64("records"), "lost a comma");
//         c.Result(commas);
//     }
//
// For .NET 8 or later, on 64-bit Linux.
#nullable enable

using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace HotPath;

/// <summary>A program's operations.</summary>
public sealed class Worker
{
    private readonly Dictionary<string, Action<Context>> operations = new();

    /// <summary>Declares an operation, under its name in the scenario file.</summary>
    public Worker Add(string name, Action<Context> operation)
    {
        operations.Add(name, operation);
        return this;
    }

    /// <summary>Runs the operation that the runner asks for, and returns the exit code.</summary>
    public int Run()
    {
        bool wasRun = Run(key: null, (context, _) =>
        {
            if (!operations.TryGetValue(context.Operation, out var operation))
                context.Quit("fail", $"it has no operation \"{context.Operation}\"; add it with Worker.Add");
            operation(context);
        });
        if (wasRun)
            return 0;
        Console.Error.WriteLine("This is a worker: profile-hot-path runs it. Its operations are:");
        foreach (string name in operations.Keys)
            Console.Error.WriteLine("  " + name);
        return 1;
    }

    // False if no runner started this program. With the key of its first case, it can stay for others.
    internal static bool Run(string? key, Action<Context, string?> operation)
    {
        string[] pipes = (Environment.GetEnvironmentVariable("HOT_PATH_PIPES") ?? "").Split(',');
        if (pipes.Length != 2 || !int.TryParse(pipes[0], out int from) || !int.TryParse(pipes[1], out int to))
            return false;
        var runner = new Channel(from, to);
        AppDomain.CurrentDomain.UnhandledException += (_, e) => runner.Quit("fail", $"{e.ExceptionObject}");
        do
        {
            runner.Send("hot-path 1");
            var context = new Context(runner, canStay: key != null);
            try
            {
                operation(context, key);
            }
            catch (Exception exception)
            {
                runner.Quit("fail", exception.ToString());
            }
            key = context.Finish();
        } while (key != null);
        return true;
    }
}

/// <summary>Keeps the compiler from removing the work. Neither method is a call once optimised.</summary>
public static class Jit
{
#pragma warning disable CS0649 // Nothing sets it, which the JIT cannot know.
    private static volatile bool never;
#pragma warning restore CS0649

    /// <summary>Returns the value, which the JIT must take for another one each time.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Hide<T>(T value) => never ? Sink<T>.Value! : value;

    /// <summary>The value must be computed, and an object must really be allocated.</summary>
    [MethodImpl(AggressiveInlining)]
    public static void Keep<T>(T value) => Sink<T>.Value = value;

    private static class Sink<T>
    {
        internal static T? Value;
    }
}

/// <summary>The measured loop, for <c>foreach</c>. Leaving it early fails the run.</summary>
public struct Iterations
{
    private readonly Context context;
    private long left;

    [MethodImpl(AggressiveInlining)]
    internal Iterations(Context context) => this.context = context;

    /// <summary>How many iterations of this batch are still to come.</summary>
    public readonly long Current { [MethodImpl(AggressiveInlining)] get => left; }

    /// <summary>Called by <c>foreach</c>.</summary>
    [MethodImpl(AggressiveInlining)]
    public readonly Iterations GetEnumerator() => this;

    /// <summary>Called by <c>foreach</c>.</summary>
    [MethodImpl(AggressiveInlining)]
    public bool MoveNext() => --left >= 0 || (left = context.NextBatch() - 1) >= 0;
}

/// <summary>A pause, for <c>using</c>.</summary>
public readonly struct UntimedBlock : IDisposable
{
    private readonly Meter? meter;

    [MethodImpl(AggressiveInlining)]
    internal UntimedBlock(Meter? meter)
    {
        this.meter = meter;
        meter?.Pause();
    }

    /// <summary>Called by <c>using</c>.</summary>
    [MethodImpl(AggressiveInlining)]
    public void Dispose() => meter?.Resume();
}

/// <summary>The running case. A parameter that is missing, or of another type, fails the run.</summary>
public sealed class Context
{
    private readonly Channel runner;
    private readonly Dictionary<string, (string Type, string Value)> parameters = new();
    private readonly string? inputPath;
    private readonly bool wantsResult, canStay, stays;
    private byte[]? input;
    private Meter? meter;
    private bool running, stopped;

    internal Context(Channel runner, bool canStay)
    {
        (this.runner, this.canStay) = (runner, canStay);
        for (string line; (line = runner.Receive()) != "start";)
        {
            string[] words = line.Split(' ').Select(Uri.UnescapeDataString).ToArray();
            if (words[0] == "operation")
                Operation = words[1];
            else if (words[0] == "param")
                parameters[words[1]] = (words[2], words.Length > 3 ? words[3] : "");
            else if (words[0] == "input")
                inputPath = words[1];
            else if (words[0] == "want-result")
                wantsResult = true;
            else if (words[0] == "stay")
                stays = true;
        }
    }

    internal string Operation { get; } = "";

    /// <summary>The scenario's input.</summary>
    public byte[] Input
    {
        get
        {
            if (inputPath == null)
                runner.Quit("fail", "the operation asks for an input, and the scenario has none");
            return input ??= File.ReadAllBytes(inputPath);
        }
    }

    /// <summary>A whole number. A boolean is 0 or 1.</summary>
    public long GetInt64(string name)
    {
        var (type, text) = Find(name);
        if (type == "boolean")
            return text == "true" ? 1 : 0;
        // Lua's 2^10 is the number 1024.0.
        const NumberStyles styles = NumberStyles.AllowLeadingSign | NumberStyles.AllowDecimalPoint;
        if (!long.TryParse(text, styles, CultureInfo.InvariantCulture, out long value) || type == "string")
            Refuse(name, "an integer");
        return value;
    }

    /// <summary>Any number.</summary>
    public double GetDouble(string name)
    {
        var (type, text) = Find(name);
        if (!double.TryParse(text, CultureInfo.InvariantCulture, out double value) || type == "string")
            Refuse(name, "a number");
        return value;
    }

    /// <summary>A boolean.</summary>
    public bool GetBoolean(string name)
    {
        var (type, text) = Find(name);
        if (type != "boolean")
            Refuse(name, "a boolean");
        return text == "true";
    }

    /// <summary>Any parameter, as text.</summary>
    public string GetString(string name) => Find(name).Value;

    /// <summary>
    /// The loop, with no call per iteration. An operation reaches it once, and every batch runs
    /// inside it, on the calling thread.
    /// </summary>
    [MethodImpl(AggressiveInlining)]
    public Iterations Measure()
    {
        Begin(step: 1);
        return new Iterations(this);
    }

    /// <summary>
    /// The loop, calling a body that is compiled in tiers like any other method. An iteration of an
    /// async body lasts until that has finished.
    /// </summary>
    [MethodImpl(AggressiveOptimization | NoInlining)]
    public void Measure(Action body)
    {
        if (body.Method.IsDefined(typeof(AsyncStateMachineAttribute), inherit: false))
            body = Awaiter.Around(body);
        foreach (long _ in Measure())
            body();
    }

    /// <summary>Work inside the loop that is not measured: <c>using (c.Untimed()) { ... }</c>.</summary>
    [MethodImpl(AggressiveInlining)]
    public UntimedBlock Untimed() => new(running ? meter : null);

    /// <summary>Fails the run with the message, unless the condition holds.</summary>
    [MethodImpl(AggressiveInlining)]
    public void Check([DoesNotReturnIf(false)] bool holds, string message)
    {
        if (!holds)
            runner.Quit("wrong", message);
    }

    /// <summary>Adds bytes to the answer, which must agree between the builds that are compared.</summary>
    public void Result(ReadOnlySpan<byte> bytes)
    {
        if (running)
            runner.Quit("fail", "Result was called inside Measure; call it after the loop");
        if (!wantsResult)
            bytes = default;
        do
        {
            int size = Math.Min(bytes.Length, 2000);
            runner.Send("result " + Convert.ToHexString(bytes[..size]).ToLowerInvariant());
            bytes = bytes[size..];
        } while (!bytes.IsEmpty);
    }

    /// <summary>Adds text to the answer, as UTF-8.</summary>
    public void Result(string text) => Result(Encoding.UTF8.GetBytes(text));

    /// <summary>Adds a number to the answer, as 8 bytes.</summary>
    public void Result(long number) => Result(BitConverter.GetBytes(number));

    // Ends a batch, if one is running, and waits for the next. Gives its size, or 0 for no more.
    [MethodImpl(AggressiveOptimization | NoInlining)]
    internal long NextBatch()
    {
        while (!stopped)
        {
            if (running)
                meter!.EndBatch();
            long iterations = runner.ReceiveOrder(out byte initial);
            stopped = initial == 's';
            running = !stopped;
            if (running)
                meter!.StartBatch(traces: initial == 't');
            for (; initial == 'p' && iterations > 0; iterations--)
                Untimed().Dispose();
            if (iterations > 0)
                return iterations;
        }
        return 0;
    }

    // Gives the key of the next case, if there is one.
    internal string? Finish()
    {
        if (meter == null)
            runner.Quit("fail", "the operation returned without reaching Measure");
        if (!stopped)
            runner.Quit("fail", "the operation left Measure early (break, return or await)");
        Console.Out.Flush();
        runner.Send("end");
        meter.Close();
        return stays && runner.Receive().Split(' ') is ["next", string key] ? Uri.UnescapeDataString(key) : null;
    }

    [DoesNotReturn]
    internal void Quit(string word, string message) => runner.Quit(word, message);

    // Every batch will be a multiple of the step.
    [MethodImpl(NoInlining)]
    internal void Begin(long step)
    {
        if (meter != null)
            runner.Quit("fail", "Measure was reached twice; an operation has one loop");
        meter = new Meter(runner);
        runner.Send("ready" + (step > 1 ? " step=" + step.ToString(CultureInfo.InvariantCulture) : "") + (canStay ? " stays=1" : ""));
    }

    private (string Type, string Value) Find(string name)
    {
        if (!parameters.TryGetValue(name, out var found))
            runner.Quit("fail", $"the scenario has no parameter \"{name}\"");
        return found;
    }

    private void Refuse(string name, string wanted)
    {
        var (type, text) = Find(name);
        runner.Quit("fail", $"the parameter \"{name}\" is the {type} {text}, not {wanted}");
    }
}

// An async Action returns at its first await, and tells only its context when it has finished.
internal sealed class Awaiter : SynchronizationContext
{
    private readonly object gate = new();
    private int unfinished;

    internal static Action Around(Action body)
    {
        var awaiter = new Awaiter();
        return () => awaiter.Run(body);
    }

    public override void OperationStarted() => Interlocked.Increment(ref unfinished);

    public override void OperationCompleted()
    {
        lock (gate)
        {
            if (Interlocked.Decrement(ref unfinished) == 0)
                Monitor.Pulse(gate);
        }
    }

    private void Run(Action body)
    {
        SynchronizationContext? outer = Current;
        SetSynchronizationContext(this);
        body();
        SetSynchronizationContext(outer);
        lock (gate)
        {
            while (unfinished > 0)
                Monitor.Wait(gate);
        }
    }
}

// The rest is the worker's side of the protocol (docs/workers.md). What runs for each batch
// allocates nothing and is optimised at once, and it avoids the class library, whose methods would
// be compiled again after 30 batches. So `allocated` and `compiled` are the operation's alone.

internal sealed class Meter
{
    private readonly Channel runner;
    private readonly int thread = Environment.CurrentManagedThreadId;
    private readonly int schedstat = Libc.open("/proc/thread-self/schedstat\0"u8.ToArray(), Libc.OpenCloseOnExec);
    private readonly byte[] text = new byte[96];
    private readonly long[] fields = new long[18]; // A timespec or an rusage.
    private Reading start, total; // Of this stretch, and of this batch's stretches.
    private long compiled, batchStartNs, pauses;
    private int depth;
    private bool tracing;

    internal Meter(Channel runner)
    {
        this.runner = runner;
        // Compiles these before any batch does.
        StartBatch(traces: false);
        Pause();
        Resume();
        compiled = JitInfo.GetCompiledMethodCount();
    }

    internal void Close() => _ = Libc.close(schedstat);

    [MethodImpl(AggressiveOptimization)]
    internal void StartBatch(bool traces)
    {
        tracing = traces;
        total = default;
        pauses = 0;
        StartStretch();
        batchStartNs = start.TimeNs;
    }

    [MethodImpl(AggressiveOptimization | NoInlining)]
    internal void Pause()
    {
        if (depth++ > 0)
            return;
        pauses++;
        EndStretch();
    }

    [MethodImpl(AggressiveOptimization | NoInlining)]
    internal void Resume()
    {
        if (--depth == 0)
            StartStretch();
    }

    [MethodImpl(AggressiveOptimization)]
    internal void EndBatch()
    {
        long wholeNs = EndStretch() - batchStartNs;
        if (depth != 0)
            runner.Quit("fail", "an iteration did not end its Untimed block exactly once; put it in a using statement");
        long compiledNow = JitInfo.GetCompiledMethodCount();
        runner.Append("done ", total.TimeNs);
        runner.Append(" cpu=", total.CpuNs);
        runner.Append(" thread-cpu=", total.ThreadCpuNs);
        if (total.WaitedNs >= 0)
            runner.Append(" waited=", total.WaitedNs);
        runner.Append(" blocked=", total.Blocked);
        runner.Append(" faults=", total.Faults);
        runner.Append(" switches=", total.Switches);
        if (total.Allocated >= 0)
            runner.Append(" allocated=", total.Allocated);
        runner.Append(" collections=", total.Collections);
        runner.Append(" compiled=", compiledNow - compiled);
        runner.Append(" pauses=", pauses);
        runner.Append(" untimed=", wholeNs - total.TimeNs);
        runner.SendAppended();
        compiled = compiledNow;
    }

    // Reading a CPU clock is where a busy kernel is likeliest to take the CPU away. So those
    // readings lie outside the wait's, and no wait is reported that the elapsed time does not hold.
    [MethodImpl(AggressiveOptimization)]
    private void StartStretch()
    {
        CheckThread();
        start = default;
        ReadHeap(ref start);
        ReadUsage(ref start);
        AddEvents(Libc.UsageOfSelf, ref start);
        start.WaitedNs = WaitedNs();
        start.TimeNs = ClockNs(Libc.ClockMonotonic);
    }

    // Gives the time at which it ended.
    [MethodImpl(AggressiveOptimization)]
    private long EndStretch()
    {
        Reading end = default;
        end.TimeNs = ClockNs(Libc.ClockMonotonic);
        end.WaitedNs = WaitedNs();
        AddEvents(Libc.UsageOfSelf, ref end);
        ReadUsage(ref end);
        ReadHeap(ref end);
        CheckThread();
        AddStretch(end);
        if (tracing)
        {
            runner.Append("timed ", start.TimeNs);
            runner.Append(" ", end.TimeNs);
            runner.SendAppended();
        }
        return end.TimeNs;
    }

    [MethodImpl(AggressiveOptimization)]
    private void AddStretch(in Reading end)
    {
        long timeNs = end.TimeNs - start.TimeNs, cpuNs = end.CpuNs - start.CpuNs;
        long threadNs = end.ThreadCpuNs - start.ThreadCpuNs;
        // The CPU clocks also hold the time of reading them, which many pauses would add up.
        long readingNs = pauses > 0 && threadNs > timeNs ? threadNs - timeNs : 0;
        total.TimeNs += timeNs;
        total.ThreadCpuNs += threadNs - readingNs;
        total.CpuNs += cpuNs > readingNs ? cpuNs - readingNs : 0;
        total.WaitedNs = end.WaitedNs < 0 ? -1 : total.WaitedNs + end.WaitedNs - start.WaitedNs;
        total.Blocked += end.Blocked - start.Blocked;
        total.Faults += end.Faults - start.Faults;
        total.Switches += end.Switches - start.Switches;
        total.Allocated += end.Allocated - start.Allocated;
        total.Collections += end.Collections - start.Collections;
    }

    [MethodImpl(AggressiveOptimization)]
    private void CheckThread()
    {
        if (Environment.CurrentManagedThreadId != thread)
            runner.Quit("fail", "the loop moved to another thread; wait for a task instead of awaiting it");
    }

    // Leaves the whole rusage in `fields`.
    [MethodImpl(AggressiveOptimization)]
    private void AddEvents(int who, ref Reading reading)
    {
        _ = Libc.getrusage(who, ref fields[0]);
        reading.Faults += fields[8] + fields[9]; // ru_minflt, ru_majflt
        reading.Switches += fields[16] + fields[17]; // ru_nvcsw, ru_nivcsw
    }

    [MethodImpl(AggressiveOptimization)]
    private static void ReadHeap(ref Reading reading)
    {
        reading.Allocated = GC.GetTotalAllocatedBytes(precise: true);
        reading.Collections = GC.CollectionCount(0); // Every collection includes generation 0.
    }

    [MethodImpl(AggressiveOptimization)]
    private void ReadUsage(ref Reading reading)
    {
        _ = Libc.getrusage(Libc.UsageOfThread, ref fields[0]);
        reading.Blocked = fields[16]; // ru_nvcsw
        AddEvents(Libc.UsageOfChildren, ref reading);
        long childrenUs = (fields[0] + fields[2]) * 1_000_000 + fields[1] + fields[3];
        reading.ThreadCpuNs = ClockNs(Libc.ClockThread);
        reading.CpuNs = ClockNs(Libc.ClockProcess) + childrenUs * 1000;
    }

    [MethodImpl(AggressiveOptimization)]
    private long ClockNs(int clock)
    {
        _ = Libc.clock_gettime(clock, ref fields[0]);
        return fields[0] * 1_000_000_000 + fields[1];
    }

    // How long this thread has stood in the run queue; -1 if the kernel does not say.
    [MethodImpl(AggressiveOptimization)]
    private long WaitedNs()
    {
        nint size = Libc.pread(schedstat, ref text[0], text.Length, 0);
        long waited = 0;
        for (int at = 0, spaces = 0; at < size && spaces < 2; at++)
        {
            if (text[at] == ' ')
                spaces++;
            else if (spaces == 1)
                waited = waited * 10 + text[at] - '0';
        }
        return size > 0 ? waited : -1;
    }

    internal struct Reading
    {
        internal long TimeNs, CpuNs, ThreadCpuNs, WaitedNs, Blocked, Faults, Switches, Allocated, Collections;
    }
}

internal sealed class Channel
{
    private readonly int from, to;
    // Pinned for good, so that a blocked read does not hold up the heap's compaction.
    private readonly byte[] unread = GC.AllocateArray<byte>(4096, pinned: true);
    private readonly byte[] unsent = new byte[512];
    private int unreadFrom, unreadTo, unsentSize;

    internal Channel(int from, int to)
    {
        (this.from, this.to) = (from, to);
        _ = Libc.fcntl(from, Libc.SetDescriptorFlags, Libc.CloseOnExec);
        _ = Libc.fcntl(to, Libc.SetDescriptorFlags, Libc.CloseOnExec);
    }

    internal string Receive()
    {
        var line = new StringBuilder();
        for (byte next; (next = ReceiveByte()) != '\n';)
            line.Append((char)next);
        return line.ToString();
    }

    // The N of "run N", "trace N" or "pause N", or 0 for "stop".
    [MethodImpl(AggressiveOptimization)]
    internal long ReceiveOrder(out byte initial)
    {
        initial = ReceiveByte();
        long count = 0;
        for (byte next; (next = ReceiveByte()) != '\n';)
        {
            if (next >= '0' && next <= '9')
                count = count * 10 + next - '0';
        }
        return count;
    }

    internal void Send(string line)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(line + "\n");
        Write(bytes, bytes.Length);
    }

    [MethodImpl(AggressiveOptimization)]
    internal void Append(string label, long figure)
    {
        foreach (char letter in label)
            unsent[unsentSize++] = (byte)letter;
        long place = 1;
        while (figure / place >= 10)
            place *= 10;
        for (; place > 0; place /= 10)
            unsent[unsentSize++] = (byte)('0' + figure / place % 10);
    }

    [MethodImpl(AggressiveOptimization)]
    internal void SendAppended()
    {
        unsent[unsentSize] = (byte)'\n';
        Write(unsent, unsentSize + 1);
        unsentSize = 0;
    }

    // Exits rather than throws, so that no catch in the operation can hide the failure.
    [DoesNotReturn]
    internal void Quit(string word, string message)
    {
        const int longest = 8000; // At 3 bytes each, well inside the protocol's 64 KiB.
        if (message.Length > longest)
            message = message[..(longest / 2)] + "..." + message[^(longest / 2)..];
        lock (unsent)
        {
            Console.Out.Flush();
            Send(word + " " + message.Replace("%", "%25").Replace("\n", "%0A").Replace('\0', ' '));
        }
        Environment.Exit(1);
    }

    [MethodImpl(AggressiveOptimization)]
    private byte ReceiveByte()
    {
        while (unreadFrom == unreadTo)
        {
            nint got = Libc.read(from, ref unread[0], unread.Length);
            if (got == 0 || (got < 0 && Marshal.GetLastPInvokeError() != Libc.Interrupted))
                Environment.Exit(1);
            unreadFrom = 0;
            unreadTo = got < 0 ? 0 : (int)got;
        }
        return unread[unreadFrom++];
    }

    [MethodImpl(AggressiveOptimization)]
    private void Write(byte[] bytes, int size)
    {
        for (int at = 0; at < size;)
        {
            nint sent = Libc.write(to, ref bytes[at], size - at);
            if (sent >= 0)
                at += (int)sent;
            else if (Marshal.GetLastPInvokeError() != Libc.Interrupted)
                Environment.Exit(1);
        }
    }
}

// DllImport, since LibraryImport would need every project to allow unsafe code.
internal static class Libc
{
    internal const int ClockMonotonic = 1, ClockProcess = 2, ClockThread = 3;
    internal const int UsageOfSelf = 0, UsageOfChildren = -1, UsageOfThread = 1;
    internal const int SetDescriptorFlags = 2, CloseOnExec = 1, OpenCloseOnExec = 0x80000;
    internal const int Interrupted = 4;

    [DllImport("libc", SetLastError = true)]
    internal static extern nint read(int descriptor, ref byte bytes, nint size);

    [DllImport("libc", SetLastError = true)]
    internal static extern nint write(int descriptor, ref byte bytes, nint size);

    [DllImport("libc")]
    internal static extern nint pread(int descriptor, ref byte bytes, nint size, long offset);

    [DllImport("libc")]
    internal static extern int open(byte[] path, int flags);

    [DllImport("libc")]
    internal static extern int close(int descriptor);

    [DllImport("libc")]
    internal static extern int fcntl(int descriptor, int command, int argument);

    [DllImport("libc")]
    internal static extern int clock_gettime(int clock, ref long time);

    [DllImport("libc")]
    internal static extern int getrusage(int who, ref long usage);
}

using System;
using System.Runtime.InteropServices;
using HotPath;

namespace Suite;

// A scenario's document, and the checks of each kind of answer against it.
internal sealed class Workload(Context c)
{
    internal byte[] Json { get; } = c.Input;

    internal Type Type { get; } = c.GetString("shape") switch
    {
        "person" => typeof(Person[]),
        "message" => c.GetInt64("records") == 1 ? typeof(Message) : typeof(Message[]),
        "telemetry" => typeof(Telemetry[]),
        "article" => typeof(Article[]),
        "string" => typeof(string[]),
        "flat" => typeof(Flat[]),
        string other => throw new NotSupportedException($"the shape \"{other}\" is not in Shapes.cs"),
    };

    internal void FinishValue(object? value)
    {
        ulong checksum = Reference.ChecksumOf(value);
        int records = value is Array items ? items.Length : 1;
        c.Check(value != null && records == c.GetInt64("records"), "decoded the wrong number of records");
        c.Check(checksum == new Reference(Type, Json).Checksum, "the decoded records differ from the input");
        c.Result((long)checksum);
    }

    internal void FinishText(ReadOnlySpan<byte> text)
    {
        var written = new Reference(Type, text);
        c.Check(written.UnknownMembers == 0, "the output has members that the shape lacks");
        c.Check(written.Checksum == new Reference(Type, Json).Checksum, "the output's records differ from the input");
        c.Result((long)written.Checksum);
    }

    internal void FinishTokens(Tokens tokens)
    {
        c.Check(tokens == new Reference(Type, Json).Tokens, "the tokens counted differ from the input's");
        c.Result(MemoryMarshal.AsBytes(new ReadOnlySpan<Tokens>(in tokens)));
    }
}

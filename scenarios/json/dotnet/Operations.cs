using System;
using System.Buffers;
using System.IO;
using System.Runtime.CompilerServices;
using System.Text.Json;
using System.Text.Json.Serialization.Metadata;
using HotPath;
using static System.Runtime.CompilerServices.MethodImplOptions;
using Newton = Newtonsoft.Json;

namespace Suite;

// An operation is entered once, so it is optimised from the start rather than replaced in mid-loop.
// Its step is kept out of line, to go through the tiers as it would in an application. The first,
// unmeasured step sizes the buffers.
internal static class Operations
{
    private static int Main() => new Worker()
        .Add("stj-serialize", StjSerialize)
        .Add("stj-deserialize", StjDeserialize)
        .Add("newtonsoft-serialize", NewtonsoftSerialize)
        .Add("newtonsoft-deserialize", NewtonsoftDeserialize)
        .Add("utf8jsonreader-scan-bytes", Utf8JsonReaderScanBytes)
        .Run();

    [MethodImpl(AggressiveOptimization)]
    private static void StjSerialize(Context c)
    {
        var work = new Workload(c);
        JsonTypeInfo type = JsonSerializerOptions.Default.GetTypeInfo(work.Type);
        object? value = Read(work.Json, type);
        var text = new ArrayBufferWriter<byte>();
        using var writer = new Utf8JsonWriter(text);
        Write(value, type, writer, text);
        foreach (long _ in c.Measure())
            Write(value, type, writer, text);
        work.FinishText(text.WrittenSpan);
    }

    [MethodImpl(AggressiveOptimization)]
    private static void StjDeserialize(Context c)
    {
        var work = new Workload(c);
        JsonTypeInfo type = JsonSerializerOptions.Default.GetTypeInfo(work.Type);
        object? value = Read(work.Json, type);
        foreach (long _ in c.Measure())
            value = Read(work.Json, type);
        work.FinishValue(value);
    }

    [MethodImpl(AggressiveOptimization)]
    private static void NewtonsoftSerialize(Context c)
    {
        var work = new Workload(c);
        var serializer = new Newton.JsonSerializer();
        object? value = Read(work.Json, work.Type, serializer);
        var text = new MemoryStream();
        using var writer = new StreamWriter(text);
        Write(value, serializer, writer);
        foreach (long _ in c.Measure())
            Write(value, serializer, writer);
        work.FinishText(text.ToArray());
    }

    [MethodImpl(AggressiveOptimization)]
    private static void NewtonsoftDeserialize(Context c)
    {
        var work = new Workload(c);
        var serializer = new Newton.JsonSerializer();
        object? value = Read(work.Json, work.Type, serializer);
        foreach (long _ in c.Measure())
            value = Read(work.Json, work.Type, serializer);
        work.FinishValue(value);
    }

    [MethodImpl(AggressiveOptimization)]
    private static void Utf8JsonReaderScanBytes(Context c)
    {
        var work = new Workload(c);
        byte[] unescaped = new byte[work.Json.Length];
        Tokens tokens = Scan(work.Json, unescaped);
        foreach (long _ in c.Measure())
            tokens = Scan(work.Json, unescaped);
        work.FinishTokens(tokens);
    }

    [MethodImpl(NoInlining)]
    private static object? Read(byte[] json, JsonTypeInfo type) => JsonSerializer.Deserialize(json, type);

    [MethodImpl(NoInlining)]
    private static void Write(object? value, JsonTypeInfo type, Utf8JsonWriter writer, ArrayBufferWriter<byte> text)
    {
        text.ResetWrittenCount();
        writer.Reset();
        JsonSerializer.Serialize(writer, value, type);
    }

    [MethodImpl(NoInlining)]
    private static object? Read(byte[] json, Type type, Newton.JsonSerializer serializer)
    {
        using var reader = new Newton.JsonTextReader(new StreamReader(new MemoryStream(json)));
        return serializer.Deserialize(reader, type);
    }

    [MethodImpl(NoInlining)]
    private static void Write(object? value, Newton.JsonSerializer serializer, StreamWriter writer)
    {
        writer.BaseStream.Position = 0;
        serializer.Serialize(writer, value);
        writer.Flush();
    }

    // Like its peers, it unescapes strings and leaves numbers as text.
    [MethodImpl(NoInlining)]
    private static Tokens Scan(byte[] json, byte[] unescaped)
    {
        Tokens tokens = default;
        var reader = new Utf8JsonReader(json);
        while (reader.Read())
        {
            switch (reader.TokenType)
            {
                case JsonTokenType.StartObject:
                    tokens.Objects++;
                    continue;
                case JsonTokenType.StartArray:
                    tokens.Arrays++;
                    continue;
                case JsonTokenType.True or JsonTokenType.False:
                    tokens.Booleans++;
                    continue;
                case JsonTokenType.Null:
                    tokens.Nulls++;
                    continue;
                case JsonTokenType.PropertyName:
                    tokens.Keys++;
                    break;
                case JsonTokenType.String:
                    tokens.Strings++;
                    break;
                case JsonTokenType.Number:
                    tokens.Numbers++;
                    break;
                default:
                    continue;
            }
            tokens.TextBytes += reader.ValueIsEscaped ? reader.CopyString(unescaped) : reader.ValueSpan.Length;
        }
        return tokens;
    }
}

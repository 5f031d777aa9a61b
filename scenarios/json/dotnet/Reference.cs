using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;

namespace Suite;

// A slow reader of compact JSON that shares nothing with the libraries it checks. Its checksums
// are those of reference.c, so an operation has the same result as its peers in C.
internal sealed class Reference
{
    private readonly string text;
    private int at;
    private Tokens tokens;

    // Throws InvalidDataException if the text is not compact JSON.
    internal Reference(Type type, ReadOnlySpan<byte> json)
    {
        text = new UTF8Encoding(false, throwOnInvalidBytes: true).GetString(json);
        Checksum = WalkValue(type);
        Require(at == text.Length);
    }

    // Of the content that the type names.
    internal ulong Checksum { get; }

    internal int UnknownMembers { get; private set; }

    internal Tokens Tokens => tokens;

    // Equals the checksum of any text that has this value, and each member once.
    internal static ulong ChecksumOf(object? value) => value switch
    {
        null => 0,
        bool flag => flag ? 1UL : 0,
        int number => (ulong)number,
        long number => (ulong)number,
        ulong number => number,
        double number => BitConverter.DoubleToUInt64Bits(number),
        string letters => Encoding.UTF8.GetBytes(letters).Aggregate(0UL, (sum, next) => Mix(sum, next)),
        object[] items => items.Aggregate(0UL, (sum, item) => Mix(sum, ChecksumOf(item))),
        _ => value.GetType().GetProperties().Aggregate(
            0UL, (sum, member) => sum + Mix(ChecksumOf(member.Name), ChecksumOf(member.GetValue(value)))),
    };

    private static ulong Mix(ulong sum, ulong value)
    {
        sum = (sum + value + 1) * 0x9e3779b97f4a7c15;
        return sum ^ (sum >> 32);
    }

    private bool Take(string expected)
    {
        bool there = text.AsSpan(at).StartsWith(expected);
        at += there ? expected.Length : 0;
        return there;
    }

    private void Require(bool holds)
    {
        if (!holds)
            throw new InvalidDataException($"not compact JSON, at character {at}");
    }

    private char Next()
    {
        Require(at < text.Length && text[at] >= ' ');
        return text[at++];
    }

    private char WalkEscape()
    {
        if (Take("u"))
            return (char)Convert.ToUInt16(new string([Next(), Next(), Next(), Next()]), 16);
        int index = "\"\\/bfnrt".IndexOf(Next());
        Require(index >= 0);
        return "\"\\/\b\f\n\r\t"[index];
    }

    private string WalkString()
    {
        var letters = new StringBuilder();
        Require(Take("\""));
        while (!Take("\""))
            letters.Append(Take("\\") ? WalkEscape() : Next());
        string whole = letters.ToString();
        tokens.TextBytes += Encoding.UTF8.GetByteCount(whole);
        return whole;
    }

    private ulong WalkNumber(Type? type)
    {
        int start = at;
        while (at < text.Length && "+-.0123456789eE".Contains(text[at]))
            at++;
        Require(at > start);
        tokens.Numbers++;
        tokens.TextBytes += at - start;
        return ChecksumOf(Convert.ChangeType(text[start..at], type ?? typeof(double), CultureInfo.InvariantCulture));
    }

    private ulong WalkMember(Type? record)
    {
        string name = WalkString();
        tokens.Keys++;
        Require(Take(":"));
        Type? type = record?.GetProperty(name)?.PropertyType;
        ulong value = WalkValue(type);
        UnknownMembers += type == null ? 1 : 0;
        return type == null ? 0 : Mix(ChecksumOf(name), value);
    }

    // The type is null inside an unknown member.
    private ulong WalkValue(Type? type)
    {
        ulong sum = 0;
        if (Take("{"))
        {
            tokens.Objects++;
            for (bool first = true; !Take("}"); first = false)
            {
                Require(first || Take(","));
                sum += WalkMember(type);
            }
        }
        else if (Take("["))
        {
            tokens.Arrays++;
            for (bool first = true; !Take("]"); first = false)
            {
                Require(first || Take(","));
                sum = Mix(sum, WalkValue(type?.GetElementType()));
            }
        }
        else if (text.AsSpan(at).StartsWith("\""))
        {
            tokens.Strings++;
            sum = ChecksumOf(WalkString());
        }
        else if (Take("true"))
        {
            tokens.Booleans++;
            sum = 1;
        }
        else if (Take("false"))
            tokens.Booleans++;
        else if (Take("null"))
            tokens.Nulls++;
        else
            sum = WalkNumber(type);
        return sum;
    }
}

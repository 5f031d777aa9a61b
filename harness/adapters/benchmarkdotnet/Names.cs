// How types and arguments are spelled in a case's name, and as its parameters.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Text;
using System.Text.RegularExpressions;
using BenchmarkDotNet.Parameters;

namespace HotPath;

internal sealed class Names
{
    private const int LongestInName = 100, LongestParameter = 4000, KeptStart = 32;

    private readonly string root;
    private readonly string[] folders;

    internal Names(string root)
    {
        this.root = root;
        var above = new List<string>();
        for (string? folder = root; folder is not (null or "/"); folder = Path.GetDirectoryName(folder))
            above.Add(folder);
        folders = above.Take(Math.Max(above.FindIndex(folder => Path.Exists(Path.Join(folder, ".git"))), 0) + 1).ToArray();
    }

    internal static string Of(Type type) => !type.IsGenericType ? type.Name :
        $"{type.Name.Split('`')[0]}<{string.Join(",", type.GetGenericArguments().Select(Of))}>";

    // As BenchmarkDotNet's tables show it, which is without the middle of a long text.
    internal static object Displayed(ParameterInstance parameter) => parameter.Value switch
    {
        bool or sbyte or byte or short or ushort or int or uint or long => parameter.Value,
        double number when double.IsFinite(number) && Math.Abs(number) < long.MaxValue => number,
        null => "null",
        _ => parameter.ToDisplayText(),
    };

    // The runner's names have no control characters, and JSON has no half of a surrogate pair.
    internal static string Printable(string text) =>
        Regex.Replace(Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(text)), @"[\x00-\x1f\x7f]", " ");

    internal (string InName, object Parameter) Of(ParameterInstance parameter)
    {
        object shown = Displayed(parameter);
        if (shown is not string text)
            return ($"{shown}", shown);
        if (parameter.Value is string || text.Contains("(...)", StringComparison.Ordinal))
            text = Relative(Whole(parameter.Value!));
        string printable = Printable(text);
        string inName = printable == text && text.Length <= LongestInName ? text : Shortened(text);
        return (inName, text.Length <= LongestParameter ? printable : inName);
    }

    // An array's elements are often random, and would give each side another name.
    private static string Whole(object value) => value switch
    {
        Array array => $"{Of(array.GetType().GetElementType()!)}[{array.Length}]",
        Type type => Of(type),
        _ => $"{value}" is var text && text != $"{value.GetType()}" ? text : Of(value.GetType()),
    };

    // Each side of a comparison is in another folder.
    private string Relative(string text) => folders.Aggregate(text, (changed, folder) => Regex.Replace(
        changed, $@"(?<![\w.-]){Regex.Escape(folder)}(?![\w.-])", Path.GetRelativePath(root, folder)));

    private static string Shortened(string text)
    {
        string start = Regex.Replace(Printable(text[..Math.Min(text.Length, LongestParameter)]), " +", " ").Trim();
        byte[] digest = SHA256.HashData(MemoryMarshal.AsBytes(text.AsSpan()));
        return $"{string.Concat(start.EnumerateRunes().Take(KeptStart))}...{Convert.ToHexString(digest, 0, 4).ToLowerInvariant()}";
    }
}

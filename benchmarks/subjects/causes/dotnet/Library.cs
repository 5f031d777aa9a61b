// A lending library's catalogue. bench_causes.py edits it.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using HotPath;

static class Library
{
    static readonly string[] Titles =
        Enumerable.Range(0, 100).Select(i => $"The Collected Works, Volume {i * 37 % 100}").ToArray();
    static readonly HashSet<string> Lent = new(Titles);
    static readonly byte[] Scratch = new byte[4096];

    static int Main() =>
        new Worker().Add("concat", c => Measure(c, Shelf)).Add("search", c => Measure(c, Loans))
            .Add("buffer", c => Measure(c, Encode)).Add("order", c => Measure(c, First))
            .Add("twice", c => Measure(c, Seal)).Add("parse", c => Measure(c, Volumes)).Run();

    static void Measure(Context c, Func<int> work)
    {
        foreach (var _ in c.Measure())
        {
            Jit.Keep(work());
        }
    }

    static int Shelf()
    {
        var text = new StringBuilder();
        foreach (string title in Titles)
        {
            text.Append(title);
        }
        return text.Length;
    }

    static bool IsLent(string title)
    {
        return Lent.Contains(title);
    }

    static int Loans() => Titles.Count(IsLent);

    static int Encode()
    {
        int size = 0;
        foreach (string title in Titles)
        {
            byte[] buffer = Scratch;
            size += Encoding.UTF8.GetBytes(title, buffer);
        }
        return size;
    }

    static int First()
    {
        string? first = Titles.Min(StringComparer.Ordinal);
        return first?.Length ?? 0;
    }

    static int Digest(string title, int state)
    {
        foreach (char letter in title)
        {
            state = state * 33 + letter;
        }
        return state;
    }

    static int Seal()
    {
        int state = 0;
        for (int i = 0; i < Titles.Length; i += 4)
        {
            state = Digest(Titles[i], state);
        }
        return state;
    }

    static int Volume(string title)
    {
        var digits = title.AsSpan(title.LastIndexOf(' ') + 1);
        return int.Parse(digits, CultureInfo.InvariantCulture);
    }

    static int Volumes() => Titles.Sum(Volume);
}

// A directory of people, and things to do with it. The work is the class library's.
using System;
using System.Collections.Generic;
using System.Collections.Immutable;
using System.Data;
using System.Globalization;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Numerics;
using System.Text;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml.Linq;

namespace Library;

public record Person(int Id, string Name, string Email, DateTime Born, decimal Balance);

public sealed class Directory : IDisposable
{
    private readonly Person[] people;
    private readonly byte[] json;
    private readonly string text, xml;
    private readonly Regex address = new(@"(\w+)\.(\w+)@([a-z]+\.)+\w+");
    private readonly DataTable table = new();

    private Directory(int size)
    {
        var random = new Random(size);
        people = Enumerable.Range(0, size).Select(id => new Person(
            id, $"Person {random.Next(1000)}", $"user.{id}@mail.example.org",
            DateTime.UnixEpoch.AddDays(random.Next(15000)), random.Next(100000) / 100m)).ToArray();
        json = ToJson();
        text = Format();
        xml = ToXml();
        table.Columns.Add("Name");
        table.Columns.Add("Balance", typeof(decimal));
        foreach (Person person in people)
            table.Rows.Add(person.Name, person.Balance);
    }

    public static Directory Of(int size) => new(size);

    public void Dispose() => table.Dispose();

    public byte[] ToJson() => JsonSerializer.SerializeToUtf8Bytes(people);

    public Person[] FromJson() => JsonSerializer.Deserialize<Person[]>(json)!;

    public string ToXml() => new XElement("people", people.Select(person => new XElement(
        "person", new XAttribute("id", person.Id), new XElement("name", person.Name), new XElement("born", person.Born)))).ToString();

    public int FromXml()
    {
        return XDocument.Parse(xml).Descendants("born").Count(born => ((DateTime)born).Year > 1990);
    }

    public string Format()
    {
        var lines = new StringBuilder();
        foreach (Person person in people)
            lines.Append(CultureInfo.InvariantCulture, $"{person.Name,-12};{person.Email};{person.Born:yyyy-MM-dd};{person.Balance:N2}\n");
        return lines.ToString();
    }

    public decimal Parse() => text.Split('\n', StringSplitOptions.RemoveEmptyEntries).Select(line => line.Split(';')).Sum(fields =>
        DateTime.Parse(fields[2], CultureInfo.InvariantCulture).Day * decimal.Parse(fields[3], CultureInfo.InvariantCulture));

    public string Redact() => address.Replace(text, "$1@...");

    public List<decimal> Group() =>
        people.GroupBy(person => person.Born.Year).OrderBy(year => year.Key).Select(year => year.Average(person => person.Balance)).ToList();

    public int Index() => people.Aggregate(
        ImmutableSortedDictionary.Create<string, Person>(StringComparer.Ordinal), (index, person) => index.SetItem(person.Email, person)).Count;

    public int Links() => people.Sum(person => new Uri($"https://example.org/a/../people/{person.Id}?name={person.Name}").AbsoluteUri.Length);

    public int Query() => table.Select("Balance > 500 AND Name LIKE 'Person 1*'").Length;

    public long Compress()
    {
        var packed = new MemoryStream();
        using (var stream = new DeflateStream(packed, CompressionLevel.Optimal, leaveOpen: true))
            stream.Write(json);
        return packed.Length;
    }

    public string Orders() => people.Aggregate(BigInteger.One, (product, person) => product * (person.Id + 1000)).ToString(CultureInfo.InvariantCulture);
}

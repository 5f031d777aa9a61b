// The records that shapes.lua generates. shapes.h has the same ones as C structs.
namespace Suite;

public sealed class Address
{
    public string? Street { get; set; }
    public string? City { get; set; }
}

public sealed class Person
{
    public int Id { get; set; }
    public string? Name { get; set; }
    public Address? Home { get; set; }
}

public sealed class Message
{
    public int Id { get; set; }
    public string? Kind { get; set; }
    public bool Success { get; set; }
    public string? TraceId { get; set; }
}

public sealed class Telemetry
{
    public int SensorId { get; set; }
    public long Timestamp { get; set; }
    public double Temperature { get; set; }
    public double Humidity { get; set; }
    public double Voltage { get; set; }
    public int RetryCount { get; set; }
    public ulong Sequence { get; set; }
    public bool Healthy { get; set; }
}

public sealed class Article
{
    public int Id { get; set; }
    public string? Slug { get; set; }
    public string? Title { get; set; }
    public string? Body { get; set; }
    public string[]? Tags { get; set; }
    public Person? Author { get; set; }
}

public sealed class Flat
{
    public int Id { get; set; }
    public string? Name { get; set; }
    public string? Code { get; set; }
    public bool Enabled { get; set; }
    public double Score { get; set; }
}

// What a scan finds in a document, laid out like `struct tokens`.
internal record struct Tokens(
    long Objects, long Arrays, long Keys, long Strings, long Numbers, long Booleans, long Nulls, long TextBytes);

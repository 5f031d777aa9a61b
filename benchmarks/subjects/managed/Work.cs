using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.Json;
using HotPath;

// System.Text.Json, and then as many steps of Checksum as the argument says.
int steps = int.Parse(args[0], System.Globalization.CultureInfo.InvariantCulture);
var people = Enumerable.Range(1, 25).Select(id => new Person(id, $"Person {id}")).ToArray();
byte[] text = JsonSerializer.SerializeToUtf8Bytes(people);

return new Worker()
    .Add("work", c => c.Measure(() =>
    {
        Jit.Keep(JsonSerializer.SerializeToUtf8Bytes(JsonSerializer.Deserialize<Person[]>(text)));
        Jit.Keep(Person.Checksum(steps));
    }))
    .Add("checksum", c => c.Measure(() => Jit.Keep(Person.Checksum(steps))))
    .Run();

internal sealed record Person(int Id, string Name)
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static long Checksum(int steps)
    {
        long state = steps;
        for (int step = 0; step < steps; step++)
            state = (state * state) + 5;
        return state;
    }
}

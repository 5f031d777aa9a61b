using System.Linq;
using System.Text.Json;
using HotPath;

// Real library code, with a change of known size: SLOWER does it 11 times instead of 10.
#if SLOWER
const int Rounds = 11;
#else
const int Rounds = 10;
#endif

return new Worker().Add("work", c =>
{
    var people = Enumerable.Range(1, 25).Select(id => new { Id = id, Name = $"Person {id}" }).ToArray();
    c.Measure(() =>
    {
        for (int round = 0; round < Rounds; round++)
            Jit.Keep(JsonSerializer.SerializeToUtf8Bytes(people));
    });
}).Run();

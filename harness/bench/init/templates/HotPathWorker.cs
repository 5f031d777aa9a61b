// The code to measure. To make it yours, refer to your project in HotPathWorker.csproj, and call
// your method in place of CountWords. scenarios/dotnet.lua gives it its parameters and input.
#if HOT_PATH_WORKER // A project in the folder above would otherwise compile this file too.
using HotPath;

// The operations, by name; add as many as you like.
return new Worker().Add("dotnet-count-words", MeasureCountWords).Run();

static long CountWords(byte[] text)
{
    long words = 0;
    for (int i = 0; i < text.Length; i++)
    {
        if (text[i] != ' ' && (i == 0 || text[i - 1] == ' '))
        {
            words++;
        }
    }
    return words;
}

static void MeasureCountWords(Context c)
{
    long records = c.GetInt64("records"); // also GetDouble, GetString and GetBoolean
    byte[] text = c.Input;
    long words = 0;

    foreach (var _ in c.Measure()) // only this loop is measured
    {
        words = CountWords(Jit.Hide(text)); // Hide stops the JIT hoisting the work out of it
        Jit.Keep(words); // stops it deleting the work
    }

    c.Check(words == records, "lost a word"); // a wrong answer fails the run
    c.Result(words); // compare fails if a change alters this
}
#endif

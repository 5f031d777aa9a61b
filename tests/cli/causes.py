"""Projects of the workers in workers/causes/, one for each language."""

from driver import ROOT, WORKERS
from runtimes import needs

FSC = """
    sdk=$(dotnet --list-sdks | tail -n 1); folder=${sdk#* [}; sdk=${folder%]}/${sdk%% *}
    ./compile.sh out/HotPath.dll -target:library
    set -- "$sdk"/../../packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll
    dotnet "$sdk/FSharp/fsc.dll" --nologo --optimize+ --debug:portable --targetprofile:netcore \\
      --noframework --nowin32manifest $(printf -- '-r:%s ' "$@") -r:out/HotPath.dll \\
      -r:"$sdk/FSharp/FSharp.Core.dll" -o:out/Causes.dll Causes.fs
    cp "$sdk/FSharp/FSharp.Core.dll" out
    cp out/HotPath.runtimeconfig.json out/Causes.runtimeconfig.json"""
# A language's runtime, source, build and run.
LANGUAGES = {
    "c": ("native", "src/causes.c",
          "cc -O2 $HOT_PATH_CFLAGS $FLAGS src/causes.c -o worker -pthread", '"./worker"'),
    "csharp": ("dotnet", "Causes.cs", "./compile.sh out/Causes.dll Causes.cs",
               '"dotnet", "out/Causes.dll"'),
    "fsharp": ("dotnet", "Causes.fs", FSC, '"dotnet", "out/Causes.dll"'),
    "java": ("jvm", "src/causes/Causes.java",
             'javac -d out src/causes/Causes.java "$HOT_PATH_BINDINGS/HotPath.java"',
             '"java", "-cp", "out", "causes.Causes"'),
    "javascript": ("node", "causes.js", "true", '"node", "causes.js"'),
}


def source_of(language):
    return LANGUAGES[language][1]


def text_of(language):
    return (WORKERS / "causes" / source_of(language).rsplit("/", 1)[-1]).read_text()


def line_of(text, words):
    number, = (i for i, line in enumerate(text.splitlines(), 1) if words in line)
    return number


def site_rows(made):
    """The cells of the first table of sites, by their last."""
    table = made.text("perf.report.txt").split("What allocates\n")[1].split("\n\n")[0]
    return {cells[-1]: cells for cells in map(str.split, table.splitlines()[1:])}


def declare(project, language, folder=".", text=None):
    runtime, source, build, run = LANGUAGES[language]
    needs(runtime)
    project.write(f"{folder}/{source}", text or text_of(language))
    project.write(f"{folder}/spin.h", (WORKERS / "spin.h").read_text())
    project.write(f"{folder}/compile.sh",
                  (ROOT / "scenarios/json/dotnet/compile.sh").read_text()).chmod(0o755)
    project.write(f"{folder}/scenarios/cases.lua", f"""
        local operations = {{ "lines", "allocate", "waits", "store" }}
        worker {{ operations = operations, runtime = "{runtime}", run = {{ {run} }},
                  build = [=[[ -e built ] || {{ {build}
                  }} && touch built]=] }}
        scenario {{ name = "plain", operations = operations,
                    fixed = {{ leak_every = 0, unit_us = 500 }} }}""")


def declare_sides(project, language, old, new):
    """Head has the edit, and every line of it is lower down. Gives head's text."""
    text = text_of(language)
    assert text.count(old) == 1
    edited = text.replace("\n\n", "\n\n// One\n// Two\n// Three\n", 1).replace(old, new)
    declare(project, language, "base")
    declare(project, language, "head", edited)
    return edited

"""--changed-only never leaves out a case that a change could reach."""

import pytest

from frameworks import by_name, use_dotnet, use_go, use_pytest
from runtimes import needs
from sides import commit

pytestmark = pytest.mark.timing

QUICK = ("--changed-only", "--threshold", "900%", "--budget", "0.1s")
CASES = """
worker { operations = { "reads" }, run = { "./reader" }, build = [[
  for name in one two; do cc -g -shared -fPIC "$PWD/$name.c" -o lib$name.so; done &&
  cc -g -O1 -DCOMMIT="\\"$(git rev-parse HEAD)\\"" "$PWD/reader.c" stamp.c -o reader -ldl ]] }
scenario { name = "one", operations = { "reads" },
           fixed = { library = "./libone.so", data = "data/one.txt" } }
scenario { name = "two", operations = { "reads" }, input = "input.json",
           fixed = { library = "./libtwo.so", data = "data/two.txt" } }
command { operation = "script", run = { "sh", "list.sh" }, stdin = "data/one.txt" }
scenario { name = "plain", operations = { "script" } }
"""
FILES = {
    "scenarios/cases.lua": CASES, "README.md": "words", "input.json": "[]", "data/one.txt": "1",
    "data/two.txt": "2", "data/spare.txt": "3", "late/index": "4", "listed/a": "",
    "one.c": "int work(int x) { return x; }", "two.c": "int work(int x) { return x + 2; }",
    "stamp.c": 'const char *stamp = COMMIT, *file = __FILE__;',
    "list.sh": "ls listed; test -e marker || true",
}
BOTH = {"reads/one", "reads/two"}


def measured(project, *patterns):
    cases = by_name(project.json("compare", "HEAD~", "HEAD", *patterns, *QUICK))
    for case in cases.values():
        if case["method"] == "unchanged":
            assert case["verdict"] == "same" and case["ns_per_op"] is case["change"] is None
    return {name for name, case in cases.items() if case["method"] != "unchanged"}


@pytest.mark.parametrize("edits, expected", [
    ({"README.md": "more words", "docs/new.txt": ""}, set()),
    ({"one.c": "// A comment moves every line.\n" + FILES["one.c"]}, set()),
    ({"one.c": "int work(int x) { return x + 1; }"}, {"reads/one"}),
    ({"data/two.txt": "9"}, {"reads/two"}),
    ({"input.json": "[1]"}, {"reads/two"}),
    ({"list.sh": "ls  listed"}, {"script/plain"}),
    ({"listed/b": ""}, {"script/plain"}),
    ({"scenarios/cases.lua": CASES.replace('"sh", ', '"sh", "-e", ')}, {"script/plain"}),
    ({"scenarios/cases.lua": CASES.replace('stdin = "data/one', 'stdin = "data/spare')},
     {"script/plain"}),
    ({"marker": "", "data/spare.txt": "9"}, {"script/plain"}),
    ({"late/index": "9"}, BOTH),
], ids=lambda value: "-".join(sorted(value)) if isinstance(value, dict) else "")
def test_just_the_cases_that_could_read_a_change_are_measured(project, edits, expected):
    project.copy("reader.c")
    for files in (FILES, edits):
        for name, text in files.items():
            project.write(name, text)
        commit(project.root)
    assert measured(project) == expected


@pytest.mark.slow
def test_a_module_that_is_imported_late_has_its_case_measured(project):
    needs("python")
    project.write("scenarios/cases.lua", """
        worker { operations = { "late", "never" }, runtime = "python", run = { "python3", "w.py" } }
        scenario { name = "plain", operations = { "late", "never" }, horizon = 30000 }""")
    project.write("w.py", """import hot_path, importlib
@hot_path.operation
def late(c):
    for count, _ in enumerate(c.loop()):
        if count == 25000:
            importlib.import_module("chores." + "tidy")
@hot_path.operation
def never(c):
    for _ in c.loop():
        pass
hot_path.main()""")
    for steps in (1, 2):
        project.write("chores/tidy.py", f"STEPS = {steps}")
        commit(project.root)
    assert measured(project) == {"late/plain"}


def test_a_server_that_a_traced_case_started_can_still_open_files(project):
    project.write("scenarios/cases.lua", """command { operation = "a", run = { "sh", "ask.sh" } }
        scenario { name = "plain", operations = { "a" } }""")
    project.write("ask.sh", """mkfifo asked answered 2>/dev/null &&
            setsid -f sh -c 'while cat asked && cat reply >answered; do :; done' >/dev/null 2>&1
        echo >asked && grep -q yes answered""")
    for reply in ("yes", "yes!"):
        project.write("reply", reply)
        commit(project.root)
    assert measured(project) == {"a/plain"}


def test_a_link_that_leads_elsewhere_has_every_case_measured(project):
    project.write("scenarios/cases.lua", """command { operation = "a", run = { "./link" } }
        scenario { name = "plain", operations = { "a" } }""")
    for target in ("/bin/true", "/bin/echo"):
        (project.root / "link").unlink(missing_ok=True)
        (project.root / "link").symlink_to(target)
        commit(project.root)
    assert measured(project) == {"a/plain"}


@pytest.mark.slow
@pytest.mark.parametrize("use, case, source, edit", [
    (use_go, "BenchmarkPlain", "codec/codec_test.go", ("extraSteps = 0", "extraSteps = 9")),
    (use_pytest, "test_call", "bench_features.py", ("STEPS = 0", "STEPS = 9")),
    (use_dotnet, "Ratio.Once", "Benchmarks.cs", ("Work(100);", "Work(101);")),
], ids=["go", "python", "dotnet"])
def test_builds_in_other_languages_that_differ_by_folder_and_commit_are_the_same(
        project, use, case, source, edit):
    use(project, "oldest")
    for words in ("some", "more"):
        project.write("README.md", words)
        if use is use_go:
            lines = (project.root / source).read_text()
            project.write(source, lines.replace("\nfunc ", "\n// More words.\nfunc "))
        commit(project.root)
    assert measured(project, case) == set()
    project.write(source, (project.root / source).read_text().replace(*edit, 1))
    commit(project.root)
    assert measured(project, case) == {f"{case}/default"}

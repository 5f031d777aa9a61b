"""--changed-only never leaves out a case that a change could reach."""

import pytest

from frameworks import by_name, use_dotnet, use_go, use_pytest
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
command { operation = "script", run = { "sh", "list.sh" } }
scenario { name = "plain", operations = { "script" } }
"""
FILES = {
    "scenarios/cases.lua": CASES, "README.md": "words", "input.json": "[]", "data/one.txt": "1",
    "data/two.txt": "2", "data/spare.txt": "3", "late/named.bin": "4", "listed/a": "",
    "one.c": "int work(int x) { return x; }", "two.c": "int work(int x) { return x + 2; }",
    "stamp.c": 'const char *stamp = COMMIT, *file = __FILE__;', "list.sh": "ls listed",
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
    # No short run reads these two, but one is like a file that it reads, and one is named in it.
    ({"data/spare.txt": "9"}, BOTH),
    ({"late/named.bin": "9"}, BOTH),
], ids=lambda value: "-".join(sorted(value)) if isinstance(value, dict) else "")
def test_just_the_cases_that_could_read_a_change_are_measured(project, edits, expected):
    project.copy("reader.c")
    for files in (FILES, edits):
        for name, text in files.items():
            project.write(name, text)
        commit(project.root)
    assert measured(project) == expected


def test_a_link_that_leads_elsewhere_has_every_case_measured(project):
    project.write("scenarios/cases.lua", """command { operation = "a", run = { "./link" } }
        scenario { name = "plain", operations = { "a" } }""")
    for target in ("/bin/true", "/bin/echo"):
        (project.root / "link").unlink(missing_ok=True)
        (project.root / "link").symlink_to(target)
        commit(project.root)
    assert measured(project) == {"a/plain"}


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
        commit(project.root)
    assert measured(project, case) == set()
    project.write(source, (project.root / source).read_text().replace(*edit, 1))
    commit(project.root)
    assert measured(project, case) == {f"{case}/default"}

"""What `suite` does whatever its framework. Go stands for them all, since it builds fastest."""

import pytest

from driver import tool
from frameworks import BRIEF, by_name, use_go
from sides import WIDE, commit, git, verdicts

COMMAND = """command { operation = "declared", run = { "true" } }
             scenario { name = "plain", operations = { "declared" } }"""
NEVER_BUILDS = 'suite { framework = "go", package = ".", build = "touch built; false", %s }'


def edit(project, *changes):
    source = project.root / "codec/codec_test.go"
    text = source.read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    source.write_text(text)


def completions(project, line):
    return project.run("--complete-bash", line, line.split(" ")[-1]).stdout


@pytest.mark.parametrize("declaration, message", [
    ("suite {}", "a suite needs a framework\n  hint: choose from: benchmarkdotnet, catch2, crit"),
    ('suite { framwork = "go" }', 'did you mean "framework"?'),
    ('suite { framework = "BenchmarkDotNet" }', 'did you mean "benchmarkdotnet"?'),
    ('suite { framework = "go" }', 'a go suite needs package\n  hint: write package = "./..."'),
    ('suite { framework = "go", package = ".", run = { "x" } }', 'unknown key "run" in a go suite'),
    ('suite { framework = "google-benchmark", run = "./bench" }', "a list of arguments"),
    ('suite { framework = "go", package = ".", threshold = "much" }', "threshold"),
    ('suite = { framework = "go", package = "." }', 'remove the "="'),
])
def test_a_mistake_in_the_declaration_is_named(project, declaration, message):
    project.write("scenarios/suite.lua", declaration)
    printed = project.error("list", code=1)
    assert "scenarios/suite.lua" in printed and message in printed


def test_a_file_may_still_have_a_global_named_suite(project):
    project.write("scenarios/cases.lua", f"suite = {{ operations = {{}} }}\n{COMMAND}")
    assert project.run("list").stdout == "declared/plain\n"


def test_nothing_is_built_for_a_declared_case_or_for_another_suite(project):
    project.write("scenarios/cases.lua", COMMAND + NEVER_BUILDS % 'name = "codec"')
    listed = project.run("list", "declared")
    assert listed.stdout == "declared/plain\n" and not listed.stderr
    project.error("list", "other.*", code=1)
    assert "declared" in completions(project, "profile-hot-path list ")
    assert not (project.root / "built").exists()


@pytest.mark.slow
@pytest.mark.timing
def test_list_says_that_it_builds_and_completion_remembers_without_building(project):
    use_go(project, "oldest")
    project.write("scenarios/suite.lua", """suite { framework = "go", package = "./codec",
        name = "mine", build = "echo >>builds", iterations = 30 }""")
    assert "Benchmark" not in completions(project, "profile-hot-path list ")
    listed = project.run("list", "--where", "us>150")
    assert listed.stdout == "mine.BenchmarkSub/a_(b)/us=200\n"
    assert "Building the go suite of scenarios/suite.lua:1" in listed.stderr
    assert "mine.BenchmarkPlain" in completions(project, "profile-hot-path list mine.")
    assert project.profile("mine.BenchmarkPlain").case["iterations"] == 30
    assert (project.root / "builds").read_text() == "\n\n"
    assert "fixed in its source" in project.error("bench", "*Sub*", "--set", "us=5", code=1)


@pytest.mark.slow
@pytest.mark.timing
def test_two_suites_with_one_operation_are_told_to_take_names(project):
    use_go(project, "oldest")
    project.write("scenarios/two.lua", 'suite { framework = "go", package = "./own_main" }')
    message = project.error("list", code=1)
    assert '"BenchmarkPlain" is already declared at scenarios/suite.lua:1' in message
    assert 'name = "codec"' in message


@pytest.mark.slow
@pytest.mark.timing
def test_the_gate_names_a_culprit_and_tells_added_removed_and_skipped(project):
    use_go(project, "oldest")
    project.write(".gitignore", "events\n")
    commit(project.root)
    edit(project, ("extraSteps = 0", "extraSteps = 300000"), ("BenchmarkTwoLoops", "BenchmarkNew"))
    compared = project.json("compare", "HEAD", "BenchmarkPlain", "*TwoLoops*", "*New*",
                            "*Skipped*", *WIDE, code=3)
    assert verdicts(compared) == {
        "BenchmarkPlain/default": "slower", "BenchmarkNew/default": "added",
        "BenchmarkTwoLoops/default": "removed", "BenchmarkSkipped/default": "skipped"}
    slower = by_name(compared)["BenchmarkPlain/default"]
    first = slower["culprits"][0]
    assert first["through"][0].endswith(".planted")
    assert (first["in_diff"], first["definition_file"]) == (False, "codec/codec_test.go")
    assert git(project.root, "status", "--porcelain") == "M codec/codec_test.go"


@pytest.mark.slow
@pytest.mark.timing
def test_a_new_skip_stops_the_gate_until_it_is_accepted(project):
    use_go(project, "oldest")
    base = project.root.with_name("base")
    tool("cp", "-r", project.root, base)
    edit(project, ('note("set-up")', 'b.Skip("no data")'))
    words = ("compare", base, ".", "BenchmarkPlain")
    assert "Head skipped: codec_test.go" in project.run(*words, code=2).stdout
    project.run(*words, "--accept", "BenchmarkPlain")
    backwards = project.json("compare", ".", base, "BenchmarkPlain")
    assert verdicts(backwards) == {"BenchmarkPlain/default": "added"}


@pytest.mark.slow
@pytest.mark.timing
def test_a_skipped_case_fails_only_a_run_that_measured_nothing_or_is_strict(project):
    use_go(project, "oldest")
    both = ("BenchmarkSkipped", "BenchmarkPlain")
    printed = project.run("bench", *both, *BRIEF, "--save", "saved.json", "--junit", "j.xml").stdout
    assert "2 cases, 1 skipped." in printed
    assert 'skipped="1"' in (project.root / "j.xml").read_text()
    for command in (("bench",), ("compare", ".", ".")):
        assert "every case was skipped" in project.error(*command, both[0], code=2)
    assert "skipped: " in project.error(both[0], code=2)

    stored = ("compare", "saved.json", "saved.json", "--threshold", "900%", "--save", "both.json")
    assert verdicts(project.json(*stored))["BenchmarkSkipped/default"] == "skipped"
    assert "1 skipped" in project.error(*stored, "--strict", code=2)

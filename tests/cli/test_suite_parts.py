"""Suites of several parts, some broken or excluded. Go stands for all, since it builds fastest."""

import shutil

import pytest

from driver import tool
from frameworks import BRIEF, by_name, use_go
from sides import verdicts

PACKAGE = """package %s
import ("os"; "testing")
var sink int
func BenchmarkSum(b *testing.B) {
    os.WriteFile("started", nil, 0o666)
    for i := 0; i < b.N; i++ { sink += i }
}
func BenchmarkOther(b *testing.B) {
    os.WriteFile("other", nil, 0o666)
    for i := 0; i < b.N; i++ { sink += i }
}
"""
ALL = "a.BenchmarkSum/default\na.BenchmarkOther/default\n"
QUICK = ("--threshold", "900%", *BRIEF)


def declare(project, keys):
    project.write("scenarios/suite.lua", f'suite {{ framework = "go", {keys} }}')


@pytest.fixture(name="two")
def two_packages(project):
    use_go(project, "oldest")
    for folder in filter(lambda path: path.is_dir(), list(project.root.glob("[!.]*"))):
        shutil.rmtree(folder)
    for name in "ab":
        project.write(f"{name}/x_test.go", PACKAGE % name)
    declare(project, 'package = "./..."')
    return project


def copy_of(project):
    base = project.root.with_name("base")
    tool("cp", "-r", project.root, base)
    return base


def break_b(project):
    project.write("b/wrong.go", "package b\nvar wrong int = missing\n")


@pytest.mark.slow
@pytest.mark.parametrize("package", ['"./..."', '{ "./a", "./b/..." }'])
def test_a_broken_part_fails_only_the_commands_that_need_it(two, package):
    declare(two, f"package = {package}")
    break_b(two)
    two.write("tool/main.go", 'package main\nimport _ "example.invalid/missing"\nfunc main() {}\n')
    listed = two.run("list", code=2)
    assert listed.stdout == ALL and "undefined: missing" in listed.stderr
    assert two.run("list", "a.*").stdout == ALL
    for words in (("list", "b.*"), ("b.BenchmarkSum",)):
        assert "undefined: missing" in two.error(*words, code=2)
    good, broken = two.json("bench", "*Sum*", *BRIEF, code=2)["cases"]
    assert good["ns_per_op"] > 0 and "undefined: missing" in broken["failure"]


@pytest.mark.slow
def test_a_condition_does_not_hide_a_broken_part(two):
    two.write("a/y_test.go", """package a
        import "testing"
        func BenchmarkSized(b *testing.B) { b.Run("size=1", BenchmarkSum) }""")
    break_b(two)
    cases = two.json("compare", ".", ".", "--where", "size=1", *QUICK, code=2)["cases"]
    assert [case["operation"] for case in cases] == ["a.BenchmarkSized", "b.(broken)"]


@pytest.mark.slow
@pytest.mark.timing
def test_a_part_that_is_broken_on_either_side_has_one_row_and_fails_the_gate(two):
    base = copy_of(two)
    break_b(two)
    row = "b.(broken)/example/suite/b"
    broke = two.json("compare", base, ".", "*Sum*", *QUICK, code=2)
    assert list(verdicts(broke)) == ["a.BenchmarkSum/default", row]
    assert verdicts(broke)[row] == "failed" and by_name(broke)["a.BenchmarkSum/default"]["pairs"]
    two.run("compare", base, ".", "*Sum*", *QUICK, "--accept", "b.*", code=2)
    mended = two.json("compare", ".", base, "*Sum*", *QUICK, code=2)
    assert "undefined: missing" in by_name(mended)[row]["reason"] and len(mended["cases"]) == 2
    two.run("compare", ".", base, "*Sum*", *QUICK, "--accept", "b.*")


@pytest.mark.slow
def test_a_change_that_mends_the_only_part_can_be_accepted(two):
    declare(two, 'package = "./b"')
    mended = copy_of(two)
    break_b(two)
    row, = two.json("compare", ".", mended, code=2)["cases"]
    assert row["verdict"] == "skipped" and "undefined: missing" in row["reason"]
    assert "--accept" in row["reason"]
    two.run("compare", ".", mended, "--accept", "*")
    assert "undefined: missing" in two.error("compare", mended, ".", "--accept", "*", code=2)


@pytest.mark.slow
def test_naming_a_case_builds_and_starts_nothing_else(two):
    break_b(two)
    assert two.run("list", "a.BenchmarkSum").stdout == "a.BenchmarkSum/default\n"
    assert [path.name for path in two.root.glob("[ab]/[so]t*")] == ["started"]
    assert len(two.json("bench", "a.BenchmarkSum", *BRIEF)["cases"]) == 1
    assert not (two.root / "a/other").exists()
    two.run("list", "a.BenchmarkOther")
    offered = two.run("--complete-bash", "profile-hot-path list a.", "a.").stdout
    assert "a.BenchmarkSum" in offered and "a.BenchmarkOther" in offered
    assert 'did you mean "a.BenchmarkSum"' in two.error("list", "a.BenchmarkSun", code=1)


def test_an_excluded_case_is_never_started_and_only_the_long_list_has_it(two):
    break_b(two)
    two.write("a/y_test.go", """package a
        import "testing"
        func BenchmarkSkips(b *testing.B) { b.Skip("no warp drive") }""")
    declare(two, 'package = "./...", name = "go", exclude = { "go.b.*", "a.BenchmarkOther" }')
    assert list(by_name(two.json("bench", *BRIEF))) == ["go.a.BenchmarkSum/default",
                                                        "go.a.BenchmarkSkips/default"]
    assert not (two.root / "a/other").exists()
    rows = {line.split("/")[0].strip(): line for line in two.run("list", "-l").stdout.splitlines()}
    assert rows["go.a.BenchmarkOther"].endswith(": excluded at scenarios/suite.lua:1")
    assert "skipped: y_test.go:3: no warp drive" in rows["go.a.BenchmarkSkips"]
    assert "is excluded at scenarios/suite.lua:1" in two.error("go.a.BenchmarkOther", code=1)


@pytest.mark.slow
@pytest.mark.timing
@pytest.mark.parametrize("pattern", ["b.*", "b.Benchmark[SO]*/default"])
def test_a_change_that_excludes_a_case_shows_it_once(two, pattern):
    base = copy_of(two)
    declare(two, f'package = "./...", exclude = "{pattern}"')
    row = by_name(two.json("compare", base, ".", "*Sum*", *QUICK))["b.BenchmarkSum/default"]
    assert (row["verdict"], row["reason"]) == ("removed", "Head excludes it.")
    assert list(verdicts(two.json("compare", ".", ".", "*Sum*", *QUICK))) == [
        "a.BenchmarkSum/default"]


def test_a_wrong_list_is_named(project):
    for keys, message in [('package = { "./a", "./a" }', '"./a" twice'),
                          ("package = {}", "at least one item"),
                          ('package = ".", exclude = { 7 }', "an item of exclude")]:
        declare(project, keys)
        assert message in project.error("list", code=1)


@pytest.mark.slow
def test_init_finds_inner_modules_and_writes_down_what_did_not_work(two):
    shutil.rmtree(two.root / "scenarios")
    break_b(two)
    two.write("inner/go.mod", "module inner\n")
    two.write("inner/x_test.go", PACKAGE % "inner")
    two.write("speed.cpp", "void broken(benchmark::State &) {}")
    done = two.run("init")
    assert "for go, and listed 4 cases" in done.stdout and done.stderr.count("warning") == 2
    lua = (two.root / "scenarios/suites.lua").read_text()
    assert "undefined: missing" in lua and 'exclude = { "b.*" }' in lua
    assert '--   framework = "google-benchmark"' in lua and str(two.root) not in lua
    assert "go.inner.BenchmarkSum/default" in two.run("list").stdout


def test_init_keeps_a_guess_if_nothing_works_and_declares_no_empty_suite(project):
    project.write("speed.cpp", "void broken(benchmark::State &) {}")
    assert "declared all the same" in project.run("init").stderr
    assert "the build failed" in project.error("list", code=2)
    shutil.rmtree(project.root / "scenarios")
    use_go(project, "oldest")
    for path in [*project.root.rglob("*_test.go"), *project.root.glob("*.cpp"),
                 project.root / "scenarios/suite.lua"]:
        path.unlink()
    project.write("x_test.go", "//go:build never\n\n" + PACKAGE % "suite")
    assert "Language: " in project.run("init").stdout
    assert not (project.root / "scenarios/suites.lua").exists()

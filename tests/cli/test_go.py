"""suite { framework = "go" }, against the real toolchains."""

import pytest

from driver import tool
from frameworks import (AGES, BRIEF, assert_failed, assert_paces, assert_sets_up_once,
                        assert_skipped, by_name, forge, use_go)

pytestmark = pytest.mark.timing


@pytest.mark.parametrize("age", AGES)
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project, age):
    use_go(project, age)
    cases = by_name(project.json("bench", *BRIEF, code=2))
    plain = ["Plain", "Pause", "SizedByN", "TwoLoops", "WaitsAfter", "Parallel"]
    plain += ["Loop", "Range"] if age == "newest" else []
    assert_paces(cases, {"BenchmarkSub/a_(b)/us=200": 200,
                         **{f"Benchmark{name}/default": 100 for name in plain}})
    assert_skipped(cases, {"BenchmarkSkipped/default": "no warp drive"})
    assert_failed(cases, "BenchmarkWrong/default", "the sum is wrong")
    assert_failed(cases, "BenchmarkPanics/default", "panic: out of cheese")
    assert len(cases) == len(plain) + 5

    assert cases["BenchmarkSub/a_(b)/us=200"]["params"] == {"arg0": "a_(b)", "us": 200}
    assert cases["BenchmarkPlain/default"]["processed_bytes_per_op"] == 4096
    paused = cases["BenchmarkPause/default"]
    # The runtime's own threads may allocate a little meanwhile.
    assert 1 <= paused["allocations_per_op"] < 1.5 and 64 <= paused["bytes_per_op"] < 1000


@pytest.mark.parametrize("age", AGES)
def test_only_the_loop_is_sampled_and_stacks_are_whole(project, age):
    use_go(project, age)
    artifacts, set_ups = assert_sets_up_once(project, "BenchmarkPlain", "codec")
    assert set_ups == 2, "once to be listed, and once to be measured"
    assert artifacts.case["profile"]["truncated"] < 0.2 * artifacts.case["profile"]["samples"]
    sized = project.profile("BenchmarkSizedByN", "2000")
    assert sized.share(r".*\.prepare") == 0 and sized.share(r".*\.work") > 0.7


def test_init_declares_every_package_and_one_may_have_its_own_main(project):
    use_go(project, "oldest")
    (project.root / "scenarios/suite.lua").unlink()
    assert "Found benchmarks for go" in project.run("init").stdout
    cases = by_name(project.json("bench", "*Plain*", *BRIEF))
    assert_paces(cases, {"codec.BenchmarkPlain/default": 100,
                         "own_main.BenchmarkPlain/default": 100})


def test_allocations_can_be_gated(project):
    use_go(project, "oldest")
    head = project.root.with_name("head")
    tool("cp", "-r", project.root, head)
    source = head / "codec/codec_test.go"
    source.write_text(source.read_text().replace("sink = make([]byte, 64)",
                                                 "sink = make([]byte, 64); sink = make([]byte, 8)"))
    case, = project.json("compare", ".", head, "BenchmarkPause", "--metric", "allocations",
                         "--threshold", "30%", code=3)["cases"]
    assert case["verdict"] == "slower" and 0.6 < case["change"] < 1.4


def test_a_toolchain_in_the_module_cache_can_be_used(project):
    use_go(project, "newest", "./own_main")
    project.env["GOMODCACHE"] = str(forge("bin/go", "go-nocgo=1.26").parents[1])
    assert project.run("list").stdout == "BenchmarkPlain/default\n"


@pytest.mark.parametrize("package, text, message", [
    ("./codec", "package codec\nfunc broken() int {}", "missing return"),
    ("./nowhere", "", "there is no folder ./nowhere"),
    ("./empty", "package empty", "the suite has no benchmarks"),
    ("./exits", 'package exits\nimport ("os"; "testing")\n'
     "func BenchmarkExits(*testing.B) { os.Exit(1) }", "ended their program before all were"),
])
def test_a_suite_that_cannot_be_listed_gets_one_error(project, package, text, message):
    use_go(project, "oldest", package)
    if text:
        project.write(f"{package}/more_test.go", text)
    assert message in project.error("list", code=2)


def test_a_later_go_is_an_unknown_version(project):
    use_go(project, "oldest")
    project.write("bin/go", "#!/bin/sh\necho go1.27.0\n").chmod(0o755)
    project.env["PATH"] = f"{project.root}/bin:/usr/bin:/bin"
    assert "this version of Go is unknown: go1.27.0" in project.error("list", code=2)

"""suite { framework = "go" }, against the real toolchains."""

import pytest

from driver import tool
from frameworks import (ADAPTER_ONLY, AGES, BRIEF, assert_failed, assert_paces, assert_sets_up_once,
                        assert_skipped, by_name, forge, use_go)
from own_runner import listed, own_report
from sides import commit

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

# Each allocates once for an iteration, in a place that `go test` times.
LATE_WORK = """package late
import "testing"
var kept []byte
type queue struct{ length int }
func (q *queue) flush() { for ; q.length > 0; q.length-- { kept = make([]byte, 64) } }
func fill(b *testing.B, q *queue) { for i := 0; i < b.N; i++ { q.length++ } }
func drain(b *testing.B, q *queue) { for i := 0; i < b.N; i++ { q.length++; q.flush() } }
func flushing(q *queue, body func()) { body(); q.flush() }

func BenchmarkDeferred(b *testing.B) {
    q := &queue{}
    defer q.flush()
    for i := 0; i < b.N; i++ { q.length++ }
}
func BenchmarkAfterHelper(b *testing.B) { q := &queue{}; fill(b, q); q.flush() }
func BenchmarkAroundClosure(b *testing.B) {
    q := &queue{}
    flushing(q, func() { for i := 0; i < b.N; i++ { q.length++ } })
}
func BenchmarkTimerRestarts(b *testing.B) {
    q := &queue{}
    for i := 0; i < b.N; i++ { q.length++ }
    b.StopTimer()
    b.StartTimer()
    q.flush()
}
func BenchmarkOnlyHelper(b *testing.B) { drain(b, &queue{}) }
func BenchmarkTimerStops(b *testing.B) {
    q := &queue{}
    defer q.flush()
    drain(b, q)
    b.StopTimer()
}
"""
MISUSE = """package misuse
import "testing"
var total int
//go:noinline
func work(steps int) { for i := 0; i < steps; i++ { total = total*total + i } }

func BenchmarkNoLoop(b *testing.B) { work(100000) }
func BenchmarkSquare(b *testing.B) { for range make([]int, b.N) { work(b.N) } }
func BenchmarkAlias(b *testing.B) { other := b; work(100 * other.N) }
func BenchmarkFixed(b *testing.B) { b.N = 50; for i := 0; i < b.N; i++ { work(100) } }
"""
SIBLINGS = """package store
import ("testing"; "time")
func BenchmarkStore(b *testing.B) {
    isFull := false
    b.Run("Put", func(b *testing.B) { for i := 0; i < b.N; i++ { isFull = true } })
    b.Run("Get", func(b *testing.B) {
        for i := 0; i < b.N; i++ {
            for began := time.Now(); time.Since(began) < time.Microsecond; {}
            if isFull { time.Sleep(%d * time.Millisecond) }
        }
    })
}
"""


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

    # The panic ends a process, and the wrapper starts another for the rest.
    own = own_report(project)
    assert own.keys() == listed(project).keys()
    assert "no warp drive" in own["BenchmarkSkipped"]["skip"]
    assert "the sum is wrong" in own["BenchmarkWrong"]["failure"]
    assert "ended its program" in own["BenchmarkPanics"]["failure"]
    assert own["BenchmarkSub/a_(b)/us=200"]["ns_per_op"] >= 200_000
    asked = ["BenchmarkSub/a_(b)/us=200", "BenchmarkPause"]
    assert list(own_report(project, *asked)) == asked


@pytest.mark.slow
def test_work_that_follows_the_loop_is_measured(project):
    use_go(project, "newest", "./late")
    project.write("late/late_test.go", LATE_WORK)
    for name, case in by_name(project.json("bench", *BRIEF)).items():
        assert case["allocations_per_op"] == pytest.approx(1, abs=0.1), name
    assert {name for name, case in listed(project).items() if not case["runs_once"]} == {
        "BenchmarkOnlyHelper", "BenchmarkTimerStops"}


@pytest.mark.slow
def test_a_misuse_of_n_is_named_and_one_that_sets_it_goes_to_go_test(project):
    use_go(project, "oldest", "./misuse")
    project.write("misuse/misuse_test.go", MISUSE)
    cases = by_name(project.json("bench", *BRIEF))
    assert_skipped(cases, {"BenchmarkNoLoop/default": "never loops over b.N",
                           "BenchmarkSquare/default": "b.N as the size of its input"})
    assert cases["BenchmarkAlias/default"]["ns_per_op"] > 0
    fixed = cases["BenchmarkFixed/default"]
    assert "sets b.N itself" in fixed["framework_reason"] and fixed["ns_per_op"] > 0


@pytest.mark.slow
def test_a_case_that_needs_its_sibling_is_compared_after_it(project):
    use_go(project, "oldest", "./store")
    project.write("store/store_test.go", SIBLINGS % 1)
    commit(project.root)
    project.write("store/store_test.go", SIBLINGS % 10)
    case, = project.json("compare", "HEAD", "BenchmarkStore/Get", "--threshold", "50%",
                         code=3)["cases"]
    assert (case["verdict"], case["method"]) == ("slower", "framework")


@pytest.mark.slow
def test_other_bytes_per_iteration_mark_a_benchmark_whose_file_is_the_same(project):
    use_go(project, "oldest", "./sized")
    project.write("sized/sized_test.go", """package sized
        import "testing"
        var total int
        func BenchmarkIt(b *testing.B) { b.SetBytes(size)
            for i := 0; i < b.N; i++ { total *= i } }""")
    project.write("sized/sized.go", "package sized\nconst size = 100")
    commit(project.root)
    project.write("sized/sized.go", "package sized\nconst size = 200")
    case, = project.json("compare", "HEAD", "--threshold", "300%", "--horizon", "20ms")["cases"]
    assert case["benchmark_changed"] and "bytes per iteration" in case["benchmark_note"]


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_only_the_loop_is_sampled_and_stacks_are_whole(project, age):
    use_go(project, age)
    artifacts, set_ups = assert_sets_up_once(project, "BenchmarkPlain", "codec")
    assert set_ups == 2, "once to be listed, and once to be measured"
    assert artifacts.case["profile"]["truncated"] < 0.2 * artifacts.case["profile"]["samples"]
    sized = project.profile("BenchmarkSizedByN", "2000")
    assert sized.share(r".*\.prepare") == 0 and sized.share(r".*\.work") > 0.7


@pytest.mark.slow
def test_init_declares_every_package_and_one_may_have_its_own_main(project):
    use_go(project, "oldest")
    (project.root / "scenarios/suite.lua").unlink()
    assert "Found benchmarks for go" in project.run("init").stdout
    cases = by_name(project.json("bench", "*Plain*", *BRIEF))
    assert_paces(cases, {"codec.BenchmarkPlain/default": 100,
                         "own_main.BenchmarkPlain/default": 100})


@pytest.mark.slow
def test_allocations_can_be_gated(project):
    use_go(project, "oldest")
    project.write("codec/nothing_test.go", """package codec
        import "testing"
        func BenchmarkNothing(b *testing.B) { for i := 0; i < b.N; i++ { planted(50) } }""")
    head = project.root.with_name("head")
    tool("cp", "-r", project.root, head)
    source = head / "codec/codec_test.go"
    source.write_text(source.read_text().replace("sink = make([]byte, 64)",
                                                 "sink = make([]byte, 64); sink = make([]byte, 8)"))
    cases = by_name(project.json("compare", ".", head, "BenchmarkPause", "BenchmarkNothing",
                                 "--metric", "allocations", "--threshold", "30%", code=3))
    nothing, case = cases["BenchmarkNothing/default"], cases["BenchmarkPause/default"]
    assert nothing["verdict"] == "same"
    assert nothing["base"]["allocations_per_op"] == nothing["allocations_per_op"] == 0
    assert case["verdict"] == "slower" and 0.6 < case["change"] < 1.4


@pytest.mark.slow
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


def pretend_version(project, version):
    project.write("bin/go", f"""#!/bin/sh
        [ "$*" = "env GOVERSION" ] && echo {version} && exit
        exec {forge("bin/go", "go-nocgo=1.26")} "$@" """).chmod(0o755)
    project.env["PATH"] = f"{project.root}/bin:{project.env['PATH']}"


def test_a_later_go_is_timed_by_go_test_and_an_earlier_one_is_refused(project):
    use_go(project, "newest")
    pretend_version(project, "go1.27.0")
    case, = project.json("bench", "*us=200", *BRIEF)["cases"]
    assert "does not know go1.27.0" in case["framework_reason"] and case["ns_per_op"] >= 200_000
    assert "BenchmarkRange" in listed(project), "it follows one that panics"
    pretend_version(project, "go1.18.3")
    assert "too old: go1.18.3" in project.error("list", code=2)


@pytest.mark.slow
def test_only_the_package_that_the_overlay_breaks_is_timed_by_go_test(project):
    use_go(project, "oldest", "./own_main/...")
    project.write("own_main/testing/b.go", "package testing\ntype B struct{ N int }")
    project.write("own_main/odd/odd.go", """package odd
        import "example/suite/own_main/testing"
        func size(b *testing.B) int { return b.N }""")
    project.write("own_main/odd/odd_test.go", """package odd
        import ("testing"; "time")
        func BenchmarkOdd(b *testing.B) { time.Sleep(time.Duration(b.N) * time.Millisecond) }""")
    cases = by_name(project.json("bench", *BRIEF))
    odd = cases["odd.BenchmarkOdd/default"]
    assert "does not compile with" in odd["framework_reason"] and odd["ns_per_op"] >= 1e6
    assert "no_loop" not in listed(project)["BenchmarkPlain"]

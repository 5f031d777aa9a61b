"""A benchmark's own counters, from each framework that has them."""

import json
import re

import pytest

from canaries import ENVIRONMENT
from driver import Project
from frameworks import ADAPTER_ONLY, AGES, BRIEF, google_flags, python_for, use_go
from own_runner import own_report

pytestmark = pytest.mark.timing

GOOGLE = r"""
#include <benchmark/benchmark.h>
#include <cmath>
#include <unistd.h>
using benchmark::Counter;
static void spin() { for (int i = 0; i < 1000; i++) benchmark::DoNotOptimize(i); }
static void Counted(benchmark::State &state) {
  for (auto _ : state) spin();
  double iterations = state.iterations();
  state.SetBytesProcessed(iterations);
  state.SetLabel("a label");
  state.counters = {{"nodes", 40 + SIDE}, {"total", 3 * iterations}, {"probes", SIDE * iterations},
    {"mean", Counter(iterations / 4, Counter::kAvgIterations)}, {"not \"one\" µ", NAN},
    {"rate", Counter(iterations * (getpid() % 89 + 1), Counter::kIsRate)}, {"latin \xb5", 1},
    {SIDE == 1 ? "old" : "new", 1}, {"bytes_per_second", 1}};
}
BENCHMARK(Counted);
BENCHMARK(Counted)->Name("Repeated")->Repetitions(2);
static void Plain(benchmark::State &state) {
  for (auto _ : state) spin();
}
BENCHMARK(Plain);
BENCHMARK_MAIN();
"""
CHANGED = ["new", "nodes", "old", "probes"]
ANY_TIME = ("--threshold", "400%")


def write_google(project, age, side=1):
    project.write("bench.cpp", GOOGLE)
    build = f"c++ -O1 -DSIDE={side} bench.cpp -o bench {google_flags(age)}"
    project.write("scenarios/suite.lua", f"""suite {{ framework = "google-benchmark",
        build = "test -e bench || {build}", run = {{ "./bench" }} }}""")
    return project


@pytest.mark.parametrize("age", AGES)
def test_bench_shows_each_kind_of_counter_as_far_as_it_was_measured(project, age):
    write_google(project, age)
    printed = project.run("bench", *BRIEF, "--save", "saved.json").stdout
    shown = set(re.findall("reports (.*)", printed))
    rates = {line for line in shown if re.fullmatch(r"rate: .* to .* \(depends on the run\)", line)}
    assert rates and shown - rates == {"nodes: 41", "total: 3 an iteration", "mean: 0.25", "old: 1",
                                       "probes: 1 an iteration", 'not "one" µ: not a number'}
    cases = {case["operation"]: case
             for case in json.loads((project.root / "saved.json").read_text())["cases"]}
    assert set(cases["Counted"]["reported"]) == {"nodes", "total", "probes", "mean", "rate", "old",
                                                 'not "one" µ'}
    assert cases["Plain"]["reported"] == {}
    assert [len(cases[name]["reported_runs"]) for name in ("Plain", "Counted")] == [1, 5]


@pytest.mark.slow
def test_only_real_changes_are_told_live_and_saved_and_merged(project):
    base = write_google(Project(project.root / "base"), "oldest", 1)
    head = write_google(Project(project.root / "head"), "oldest", 2)
    compared = project.run("compare", "base", "head", "Counted", *ANY_TIME, "--shard", "1/1",
                           "--save", "shard.json", "--comment", "comment.md").stdout
    for text in (compared, (project.root / "comment.md").read_text(),
                 project.run("merge", "shard.json").stdout):
        assert "Its counter nodes was 41, and is now 42." in text
        assert "Its counter probes was 1 an iteration, and is now 2 an iteration." in text
        assert "Its counter old is gone. It was 1." in text and text.count("Its counter") == 4
    case, = project.json("merge", "shard.json")["cases"]
    assert (case["base"]["reported"]["nodes"], case["reported"]["nodes"]) == (41, 42)
    assert case["reported_changed"] == CHANGED

    base.run("bench", "Counted", *BRIEF, "--save", "saved.json")
    for side, changed in ((head, CHANGED), (base, [])):
        case, = side.json("compare", base.root / "saved.json", "Counted", *BRIEF,
                          *ANY_TIME)["cases"]
        assert case["reported_changed"] == changed


@pytest.mark.slow
@ADAPTER_ONLY
def test_go_reports_its_metrics_but_not_the_standard_ones(project):
    use_go(project, "newest", "./counted")
    project.write("counted/counted_test.go", """package counted
import ("math"; "testing")
var kept []byte
func BenchmarkCounted(b *testing.B) {
    b.ReportAllocs()
    b.SetBytes(64)
    for i := 0; i < b.N; i++ { kept = make([]byte, 64) }
    b.ReportMetric(2.5, "probes/op")
    b.ReportMetric(math.Inf(1), "ratio")
}""")
    project.run("list")
    assert own_report(project)["BenchmarkCounted"]["reported"] == {"probes/op": 2.5, "ratio": None}


@pytest.mark.slow
def test_extra_info_keeps_only_numbers_and_short_texts_which_stay_text(project):
    project.env = dict(ENVIRONMENT)
    project.write("scenarios/suite.lua", f"""suite {{ framework = "pytest-benchmark",
        run = {{ "{python_for("oldest")}", "-m", "pytest" }} }}""")
    project.write("test_it.py", r"""import os
def test_it(benchmark):
    benchmark(sum, range(1000))
    benchmark.extra_info.update(
        rows=7, is_cached=True, loss=float("nan"), seed=2**64 + 1, vast=10**5000, file=__file__,
        token=os.environ["DEPLOY_KEY"], markup="```\n<b>@all", nested={"a": 1}, thing=object(),
        long="x" * 101, huge="x" * 10**6, broken="\ud800", zero="\0")
""")
    case, = project.json("bench", "--budget", "0.02s", "--markdown", "report.md")["cases"]
    assert case["reported"] == {
        "rows": 7, "is_cached": "true", "loss": None, "seed": str(2**64 + 1),
        "file": "./test_it.py", "token": "*" * 17 + " " + "*" * 18,
        "markup": "``` <b>@all"}
    notes = (project.root / "report.md").read_text().split("````")[1]
    assert 'reports markup: "``` <b>@all"' in notes

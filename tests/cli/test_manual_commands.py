"""Every `sh` block of the manual runs as it is written."""

import json
import os
import re
import shutil

import pytest

from driver import PERF, ROOT, tool
from frameworks import use_go
from manual import PAGES, blocks
from recorder import complete
from runtimes import csharp_program, needs
from sides import commit, git

pytestmark = pytest.mark.timing

# `make check-install` runs the first one's, those of the second run these tests, and test_profiling
# runs the third's.
ELSEWHERE = {"install.md", "CONTRIBUTING.md", "import.md"}


def shell(project, script):
    tools = project.root.parent / "bin"
    if not tools.exists():
        tools.mkdir()
        (tools / "profile-hot-path").symlink_to(project.runner)
        (tools / "perf").symlink_to(shutil.which(PERF))
    env = {**os.environ, **project.env}
    return tool("sh", "-ec", script, cwd=project.root, env={
        **env, "PATH": f"{tools}:{env['PATH']}", "HOME": str(tools.parent),
        # So that a noisy machine neither slows the gate nor trips it.
        "HOT_PATH_COMPARE_THRESHOLD": "50%", "HOT_PATH_BENCH_BUDGET": "100ms"})


def script(page):
    return "".join(blocks(page, "sh"))


def start(project):
    project.run("init")
    commit(project.root)


def test_readme(project):
    set_up, own_code = blocks("README.md", "sh")
    # Those two build the checkout itself: test_setup.py runs the first, and the second runs this.
    assert set_up == ("scripts/profile-benchmark-hot-path.sh serialize 120000 person-batch-25\n"
                      "make test\n")
    assert re.search(r"%.* count_words", shell(project, own_code))


def start_repository(project):
    git(project.root, "init")
    git(project.root, "config", "user.name", "test")
    git(project.root, "config", "user.email", "test@example.invalid")


def test_start(project):
    start_repository(project)
    printed = shell(project, script("start.md"))
    assert re.search(r"%.* count_words", printed) and "scenarios/c.lua:" in printed
    assert "2 cases: 2 same" in printed


@pytest.mark.slow
def test_suites(project):
    use_go(project, "oldest")
    shutil.rmtree(project.root)
    shutil.copytree(ROOT / "benchmarks/subjects/suites/go", project.root)
    start_repository(project)
    printed = shell(project, script("suites.md"))
    assert "\nBenchmarkWork/default\n" in printed and "2 cases: 2 same" in printed


def test_profiling(project):
    """With the commands of import.md, which read what those of profiling.md leave."""
    project.write("program.c", "int main(void) { for (volatile int i = 0; i < 1e8; i++); }")
    tool("cc", "program.c", "-o", "program", cwd=project.root)
    # Stock perf would write to stdout if that were a pipe.
    shell(project, "exec >printed\n" + script("profiling.md") + script("import.md"))
    printed = (project.root / "printed").read_text()
    assert re.search(r"\[\.\] encode_value", printed) and re.search(r"% +main +program", printed)
    assert project.folders() == ["perf.data-report", "serialize-person-batch-25-120000iters"]


@pytest.mark.slow
def test_causes(project):
    printed = shell(project, script("causes.md"))
    assert "(put, inlined)" in printed and "% on the CPU" in printed and "unfreed/iter" in printed


def test_reports(project):
    shell(project, script("reports.md"))
    assert "encode_value" in (project.root / "my-profile/report.html").read_text()


@pytest.mark.slow
def test_runtimes(project):
    needs("dotnet")
    assert "System.Text.Json" in shell(project, script("runtimes.md"))


def test_safety(project):
    printed = shell(project, script("safety.md"))
    assert "token: " in printed and "abcdef123456" not in printed


def test_scenarios(project):
    project.write("scenarios/codec.lua", blocks("scenarios.md", "lua")[0])
    assert shell(project, script("scenarios.md")) == blocks("scenarios.md", "text")[0]


@pytest.mark.slow
def test_workers(project):
    project.write("worker.c", blocks("workers.md", "c")[0])
    project.write("scenarios/commas.lua", blocks("workers.md", "lua")[0])
    share = re.search(r"([\d.]+)% .* hp_operation_count_commas",
                      shell(project, script("workers.md")))
    assert float(share[1]) > 50


def test_formats(project):
    [case] = json.loads(shell(project, script("formats.md")))["cases"]
    described = set(re.findall(r"`(\w+)`", PAGES["formats.md"].read_text()))
    assert {*case, *case["profile"]} - described == set()


def test_limits(project):
    refused = shell(project, "exec 2>&1; ! " + script("limits.md"))
    assert refused == blocks("limits.md", "text")[0]


@pytest.mark.slow
def test_bundled(project):
    assert shell(project, script("bundled.md")).count("Grade: ") == 2


@pytest.mark.slow
def test_gate(project):
    whole, matrix = blocks("gate.md", "sh")
    assert "3 cases." in shell(project, matrix)
    saved = json.loads((project.root / "results/today.json").read_text())
    assert all(case["ratio"] > 1 for case in saved["cases"])
    start(project)
    assert "2 cases: 2 same" in shell(project, whole)


def test_bisect(project):
    start(project)
    git(project.root, "tag", "v1.0")
    assert "The two ends do not differ" in shell(
        project, "git -c user.name=t -c user.email=t@t commit --allow-empty -m t\n"
        + script("bisect.md"))


@pytest.mark.slow
def test_ci(project):
    start(project)
    shell(project, script("ci.md"))
    assert (project.root / "gate.md").read_text().count("c-count-words/words-") == 2


@pytest.mark.slow
def test_metrics(project):
    start(project)
    printed = shell(project, script("metrics.md"))
    assert "allocs" in printed and printed.count("2 cases: 2 same") == 2


def test_statistics(project):
    start(project)
    history = shell(project, script("statistics.md")).split("1 result")[1]
    assert "c-count-words/words-1000" in history


@pytest.mark.slow
def test_live(project):
    (project.root / "scenarios").symlink_to(ROOT / "scenarios")
    printed = shell(project, "trap 'kill $server || :' EXIT\n" + script("live.md"))
    assert "demo-server" in printed and "is_prime" in printed
    out = complete(project, ".artifacts/highcpu")
    assert out.share("count_primes.*") > 0.8 and out.share("handle_request.*") > 0.8
    assert "is_prime" in out.text("flamegraph.svg")


def test_monitor(project):
    printed = shell(project, "pid=$$\n" + script("monitor.md"))
    assert "frames" in printed and "resolution" in printed


@pytest.mark.slow
def test_watch(project):
    *native, managed = blocks("watch.md", "sh")
    project.write("Makefile", "test: server\n\t-./server\n")
    project.write("server.c", "#include <unistd.h>\nint main(void) { sleep(2); __builtin_trap(); }")
    # The first target is idle until the watcher is armed, and then ends.
    printed = shell(project, "exec 2>log; (until grep -qi armed log; do sleep 0.1; done) & pid=$!\n"
                    + "".join(native))
    assert "Nothing fired" in printed
    [capture] = project.root.glob(".artifacts/profiling/*/trigger.txt")
    assert "crash" in capture.read_text()

    for path in csharp_program("Promote.cs").parent.iterdir():
        shutil.copy(path, project.root / path.name.replace("Promote", "Service"))
    shell(project, managed)
    assert list(project.root.glob(".artifacts/profiling/*/gcgenaware.*.nettrace"))


@pytest.mark.quick
@pytest.mark.parametrize("page", sorted(set(PAGES) - ELSEWHERE))
def test_no_page_shows_a_command_that_is_not_run(page):
    assert not re.search(r"^ +profile-hot-path ", PAGES[page].read_text(), re.M)
    assert not blocks(page, "sh") or f"test_{PAGES[page].stem.lower()}" in globals()

"""suite { framework = "vitest" }, against the real one."""

import json
import os
import shutil
import subprocess

import pytest

from driver import ROOT, tool
from frameworks import (ADAPTER_ONLY, AGES, assert_failed, assert_paces, assert_skipped, by_name,
                        use_vitest)
from own_runner import listed, own_report
from runtimes import needs, slow
from sides import WIDE, commit

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

LIBRARY = """export interface Sum {
  total: number;
}

export function add(sum: Sum): void {
  for (let i = 0; i < 20_000; i++) sum.total = (sum.total * 31 + i) % 1009;
}
"""
BENCHMARK = """import { bench } from "vitest";
import { add } from "library";

globalThis.gc();
const sum = { total: Number(process.env.SEED.length) };
bench("add", () => add(sum));
"""


def answers(project, name, orders="start\nrun 10\nstop\n"):
    """What a case's worker says, as a list of its first words and the rest of each line."""
    done = subprocess.run(["sh", "-c", 'exec "$@" 3<&0 4>&1 >&2 </dev/null', "sh",
                           *listed(project)[name]["run"]], input=orders, text=True,
                          stdout=subprocess.PIPE, cwd=project.root,
                          env={**os.environ, **project.env})
    return [line.partition(" ")[::2] for line in done.stdout.splitlines()]


def times_us(lines):
    return [int(rest.split()[0]) / 10_000 for word, rest in lines if word == "done"]


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project, age):
    use_vitest(project, age)
    cases = by_name(project.json("bench", "features/[hl]*", "features/throws", "--budget", "0.02s",
                                 code=2))
    assert_paces(cases, {"features/hooks": 100})
    assert cases["features/hooks"]["framework_ns_per_op"] > 90_000
    assert_skipped(cases, {"features/lazy": "the generator or iterator that it returns has not"})
    assert_failed(cases, "features/throws", "no warp drive")
    assert times_us(answers(project, "features/async"))[0] >= 100
    if age == "newest":
        word, text = answers(project, "checked.sum/wrong")[-1]
        assert word == "wrong" and "expected 2 to be 3" in text
    assert "a fixed number of calls" in listed(project)["features/fixed"]["no_loop"]
    assert not (project.root / "saved.json").exists()

    report = own_report(project)
    assert report["features/fixed"]["iterations"] == 20
    # It is timed in runs of calls, since the clock takes longer than one.
    assert report["features/tiny"]["iterations"] % 200 == 0
    assert "no warp drive" in report["features/throws"]["failure"]
    assert "has not run" in report["features/lazy"]["skip"]
    assert [one["skip"] for name, one in report.items() if "later" in name] == ["it is marked todo"]


@pytest.mark.parametrize("age, driver", [slow("oldest", "framework"), ("newest", "loop")])
def test_a_profile_has_only_the_benchmark_with_the_lines_of_its_source(project, age, driver):
    use_vitest(project, age, more=f'driver = "{driver}"')
    artifacts = project.profile("sizes/one", *["3000"] * (driver == "loop"))
    assert artifacts.share("work") > 0.7
    assert "work.ts:14" in artifacts.text("perf.report.txt")


@pytest.mark.slow
def test_a_process_stays_for_another_case_of_its_file(project):
    use_vitest(project, "oldest", run='"npx", "vitest", "bench", "--pool", "threads"')
    project.run("list")
    lines = answers(project, "sizes/one",
                    "stay\nstart\nrun 10\nstop\nnext sizes/one%232\nstart\nrun 10\nstop\n")
    assert [word for word, _ in lines] == ["hot-path", "ready", "done", "end"] * 2
    assert times_us(lines)[0] >= 100 and times_us(lines)[1] >= 500


@pytest.mark.slow
def test_a_broken_file_leaves_the_rest_and_a_filter_is_kept(project):
    use_vitest(project, "oldest", run='"npx", "vitest", "bench", "--reporter", "verbose", "kept"')
    for name in ("a", "b"):
        project.write(f"kept/{name}.bench.ts",
                      'import { bench } from "vitest"; bench("sort", () => {});')
    project.write("kept/c.bench.ts", "const = ;")
    done = project.run("list", code=2)
    assert done.stdout.split()[:2] == ["kept.a.sort/default", "kept.b.sort/default"]
    assert "sizes" not in done.stdout and "c.bench.ts" in done.stderr

    shutil.rmtree(project.root / "node_modules")
    project.write("scenarios/suite.lua", 'suite { framework = "vitest", run = { "./missing" } }')
    assert "install the project's dependencies" in project.error("list", code=2)


@pytest.mark.slow
def test_each_side_of_a_workspace_runs_its_own_package(project):
    use_vitest(project, "oldest", run='"npm", "run", "bench"')
    manifest = json.loads((project.root / "package.json").read_text())
    script = "cd app && SEED=x NODE_OPTIONS=--expose-gc vitest bench"
    project.write("package.json", json.dumps({**manifest, "scripts": {"bench": script}}))
    project.write(".gitignore", "node_modules\n")
    project.write("library/package.json", '{ "name": "library", "main": "index.ts" }')
    project.write("library/index.ts", LIBRARY)
    project.write("app/add.bench.ts", BENCHMARK)
    (project.root / "node_modules/library").symlink_to("../library")
    commit(project.root)
    project.write("library/index.ts", LIBRARY.replace("20_000", "60_000"))
    project.write("app/add.bench.ts", BENCHMARK.replace('"add", ()', '"add", (_)'))
    (case,) = project.json("compare", "HEAD", *WIDE, code=3)["cases"]
    culprit = case["culprits"][0]
    assert (culprit["function"], culprit["file"], culprit["line"]) == ("add", "library/index.ts", 6)
    assert case["benchmark_changed"]


@pytest.mark.slow
def test_a_checkout_with_another_lock_file_gets_its_own_packages(project, tmp_path):
    needs("node")
    for version in ("1.0.0", "2.0.0"):
        project.write("source/package.json", json.dumps({"name": "part", "version": version}))
        tool("npm", "pack", "--pack-destination", "..", cwd=project.root / "source")
    project.write(".gitignore", "node_modules\n")
    project.write("package.json", "{}")
    checkout = tmp_path / "checkout"
    tool("npm", "install", "--offline", "./part-1.0.0.tgz", cwd=project.root)
    commit(project.root)
    tool("git", "clone", project.root, checkout)
    (checkout / ".git/hot-path-origin").write_text(f"{project.root}\n")
    tool("npm", "install", "--offline", "./part-2.0.0.tgz", cwd=project.root)
    tool("node", ROOT / "harness/adapters/vitest/dependencies.js", "", cwd=checkout)
    installed = json.loads((checkout / "node_modules/part/package.json").read_text())
    assert installed["version"] == "1.0.0"


@pytest.mark.slow
def test_init_declares_the_script_that_runs_the_benchmarks(project):
    use_vitest(project, "oldest")
    shutil.rmtree(project.root / "scenarios")
    package = json.loads((project.root / "package.json").read_text())
    package["scripts"] = {"test": "vitest run", "speed": "vitest --no-color bench oldest"}
    project.write("package.json", json.dumps(package))
    assert "Found benchmarks for vitest" in project.run("init").stdout
    lua = (project.root / "scenarios/suites.lua").read_text()
    assert 'run = { "npm", "run", "speed" }' in lua and "not work" not in lua

"""suite { framework = "pytest-benchmark" }, against the real plug-in."""

import pytest

from frameworks import (ADAPTER_ONLY, AGES, BRIEF, assert_failed, assert_paces,
                        assert_sets_up_once, assert_skipped, by_name, declare, python_for,
                        use_pytest)
from own_runner import listed
from sides import commit, verdicts

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

TEST = "import mine\n\ndef test_it(benchmark):\n    assert benchmark(mine.answer) == 42\n"
DECLARATION = 'suite { framework = "pytest-benchmark", run = { "python3", "-m", "pytest" } }'


def use_python(project, age):
    python = python_for(age)
    (project.root.parent / "bin").mkdir()
    wrapper = project.root.parent / "bin/python3"
    wrapper.write_text(f'#!/bin/sh\nexec {python} "$@"\n')
    wrapper.chmod(0o755)
    project.env["PATH"] = f"{wrapper.parent}:/usr/bin:/bin"


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project, age):
    use_pytest(project, age)
    cases = by_name(project.json("bench", "--budget", "0.02s", code=2))
    paces = {"test_call/default": 100, "test_sizes/small": 100, "test_sizes/a [large] one": 200,
             "test_setup/default": 100, "test_single_call/default": 100,
             "TestGroup.test_no_collector/default": 100}
    assert_paces(cases, paces)
    assert all(cases[name]["framework_ns_per_op"] > 900 * us for name, us in paces.items())
    assert "a timer of its own" in cases["test_own_timer/default"]["framework_reason"]
    assert cases["test_own_timer/default"]["ns_per_op"] > 0
    assert_skipped(cases, {"test_skipped/default": "no warp drive"})
    assert_failed(cases, "test_wrong/default", "failed its check: AssertionError: the sum is wrong")
    assert len(cases) == 9 and cases["test_sizes/small"]["params"] == {"us": 100}


@pytest.mark.slow
def test_awkward_tests_are_timed_truly_or_refused(project):
    use_python(project, "oldest")
    declare(project, "pytest-benchmark", DECLARATION)
    project.write("pytest.ini", "[pytest]\naddopts = --benchmark-disable bench_awkward.py\n")
    cases = by_name(project.json("bench", "test_by_name/b*", "test_short*", "test_coroutine",
                                 "test_lazy", "--budget", "0.02s"))
    (sleeping,) = [case for name, case in cases.items() if name.startswith("test_by_name/")]
    assert sleeping["ns_per_op"] > 2e6 and sleeping["framework_ns_per_op"] > 2e6
    long_ids = [case["scenario"] for name, case in listed(project).items() if "by_name" in name]
    assert len(set(long_ids)) == 3 and max(map(len, long_ids)) < 40
    for name, limit in (("single_call", "20 us"), ("after_setup", "2 us")):
        case = cases[f"test_short_{name}/default"]
        assert f"calls of under {limit}" in case["framework_reason"] and case["ns_per_op"] > 0
    assert_skipped(cases, {"test_lazy/default": "the map that it returns has not run",
                           "test_coroutine/default": "the coroutine that it returns has not run"})


@pytest.mark.slow
def test_a_file_that_skips_itself_stops_the_gate_with_its_reason(project):
    use_python(project, "oldest")
    project.write("scenarios/suite.lua", DECLARATION)
    test = """
@pytest.mark.parametrize("size", [1, 2])
def test_sum(benchmark, size):
    benchmark(sum, range(size))
"""
    project.write("test_it.py", "import pytest" + test)
    commit(project.root)
    project.write("test_it.py", "import pytest; pytest.importorskip('warp_drive')" + test)
    compared = project.json("compare", "HEAD", code=2)
    assert verdicts(compared) == {"test_sum/1": "skipped", "test_sum/2": "skipped"}
    assert all("warp_drive" in case["reason"] for case in compared["cases"])


@pytest.mark.slow
def test_a_case_that_is_listed_as_skipped_starts_no_process(project):
    use_python(project, "oldest")
    project.write("scenarios/suite.lua", DECLARATION)
    starts = project.root.parent / "starts"
    project.write("conftest.py", f"print('start', file=open('{starts}', 'a'), flush=True)")
    project.write("test_file.py", "import pytest; pytest.importorskip('warp_drive')\n" + TEST)
    project.write("test_mark.py", """import pytest, time
@pytest.mark.skipif("sys.platform == 'linux'", reason="not here")
def test_marked(benchmark):
    benchmark(int)
@pytest.mark.benchmark(timer=time.process_time)
def test_own_timer(benchmark):
    benchmark(sum, range(1000))
""")
    commit(project.root)
    compared = project.json("compare", "HEAD", "test_it", "test_marked", code=2)
    assert set(verdicts(compared).values()) == {"skipped"}
    assert "not here" in by_name(compared)["test_marked/default"]["reason"]
    assert len(starts.read_text().split()) == 2

    # Only its framework can time this one, and that still shows that base did not skip it.
    source = (project.root / "test_mark.py").read_text()
    project.write("test_mark.py", source.replace("def test_own", "@pytest.mark.skip\ndef test_own"))
    (case,) = project.json("compare", "HEAD", "test_own_timer", code=2)["cases"]
    assert "Base did not skip it" in case["reason"]


@pytest.mark.slow
def test_an_unknown_version_times_its_own_tests(project):
    use_python(project, "newest")
    project.write("scenarios/suite.lua", DECLARATION)
    project.write("conftest.py", "import pytest_benchmark; pytest_benchmark.__version__ = '6.0'")
    project.write("mine.py", "def answer():\n    return 42\n")
    project.write("test_it.py", TEST)
    (case,) = project.json("bench", *BRIEF)["cases"]
    assert "pytest-benchmark 6.0" in case["framework_reason"] and case["ns_per_op"] > 0


def test_only_the_call_is_sampled(project):
    use_pytest(project, "newest")
    assert assert_sets_up_once(project, "test_call")[1] == 1
    assert project.profile("test_setup", "500").share("prepare.*") == 0


@pytest.mark.slow
def test_init_declares_a_project_whose_own_settings_would_stop_its_benchmarks(project):
    use_python(project, "oldest")
    project.write("src/mine.py", "def answer():\n    return 42\n")
    project.write("pytest.ini", "[pytest]\naddopts = -n 2 --benchmark-skip --benchmark-autosave\n")
    for name in ("one", "two"):
        project.write(f"tests/test_{name}.py", TEST)
    assert "pytest-benchmark" in project.run("init").stdout
    cases = by_name(project.json("bench", *BRIEF))
    assert list(cases) == ["tests.test_one.test_it/default", "tests.test_two.test_it/default"]
    assert not list(project.root.glob(".benchmarks/*"))


@pytest.mark.slow
@pytest.mark.parametrize("age", AGES)
def test_a_file_that_cannot_be_imported_stops_no_other(project, age):
    use_python(project, age)
    project.write("test_good.py", "def test_sum(benchmark): benchmark(sum, range(1000))")
    project.write("test_bad.py", "import missing\ndef test_it(benchmark): pass")
    project.write("test_plain.py", "import absent")
    project.write("scenarios/suite.lua", DECLARATION)
    good, broken = project.json("bench", *BRIEF, code=2)["cases"]
    assert good["ns_per_op"] > 0 and good["framework_ns_per_op"] > 0
    assert broken["scenario"] == "test_bad.py" and "No module named 'missing'" in broken["failure"]


@pytest.mark.parametrize("files, message", [
    ({"test_it.py": TEST}, "No module named 'mine'"),
    ({"test_it.py": "def test_plain(): pass"}, "the suite has no benchmarks"),
    ({}, "the suite has no benchmarks"),
])
def test_a_suite_that_cannot_be_listed_gets_one_error(project, files, message):
    use_python(project, "newest")
    for name, text in files.items():
        project.write(name, text)
    project.write("scenarios/suite.lua", DECLARATION)
    assert message in project.error("list", code=2)

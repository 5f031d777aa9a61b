"""suite { framework = "pytest-benchmark" }, against the real plug-in."""

import pytest

from frameworks import (ADAPTER_ONLY, AGES, BRIEF, assert_failed, assert_paces,
                        assert_sets_up_once, assert_skipped, by_name, python_for, use_pytest)

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

TEST = "import mine\n\ndef test_it(benchmark):\n    assert benchmark(mine.answer) == 42\n"


def use_python(project, age):
    python = python_for(age)
    (project.root.parent / "bin").mkdir()
    wrapper = project.root.parent / "bin/python3"
    wrapper.write_text(f'#!/bin/sh\nexec {python} "$@"\n')
    wrapper.chmod(0o755)
    project.env["PATH"] = f"{wrapper.parent}:/usr/bin:/bin"


@pytest.mark.parametrize("age", AGES)
def test_each_feature_is_timed_as_the_framework_means_it_or_skipped(project, age):
    use_pytest(project, age)
    cases = by_name(project.json("bench", "--budget", "0.02s", code=2))
    assert_paces(cases, {
        "test_call/default": 100, "test_sizes/small": 100, "test_sizes/a [large] one": 200,
        "test_setup/default": 100, "test_single_call/default": 100,
        "TestGroup.test_no_collector/default": 100})
    assert_skipped(cases, {"test_own_timer/default": "a timer of its own",
                           "test_skipped/default": "no warp drive"})
    assert_failed(cases, "test_wrong/default", "failed its check: AssertionError: the sum is wrong")
    assert len(cases) == 9 and cases["test_sizes/small"]["params"] == {"us": 100}


def test_only_the_call_is_sampled(project):
    use_pytest(project, "newest")
    assert assert_sets_up_once(project, "test_call")[1] == 1
    assert project.profile("test_setup", "500").share("prepare.*") == 0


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


@pytest.mark.parametrize("files, message", [
    ({"test_it.py": TEST}, "No module named 'mine'"),
    ({"test_it.py": "def test_plain(): pass"}, "the suite has no benchmarks"),
    ({}, "the suite has no benchmarks"),
    ({"pytest_benchmark/__init__.py": "__version__ = '6.0'",
      "pytest_benchmark/plugin.py": ""}, "this version of pytest-benchmark is unknown: 6.0"),
])
def test_a_suite_that_cannot_be_listed_gets_one_error(project, files, message):
    use_python(project, "newest")
    for name, text in files.items():
        project.write(name, text)
    project.write("scenarios/suite.lua",
                  'suite { framework = "pytest-benchmark", run = { "python3", "-m", "pytest" } }')
    assert message in project.error("list", code=2)

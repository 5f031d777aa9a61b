"""A suite for pytest-codspeed, under suite { framework = "pytest-benchmark" }."""

import pytest

from frameworks import (ADAPTER_ONLY, assert_failed, assert_paces, assert_skipped, by_name,
                        declare, forge, python_for)
from own_runner import listed, own_report

pytestmark = [pytest.mark.timing, ADAPTER_ONLY]

PACES = {"test_fixture/default": 200, "test_own_fixture/default": 200, "test_setup/default": 200,
         "test_marked/default": 500}


def codspeed_python():
    return forge("bin/pytest", "pytest-codspeed=4").with_name("python3")


def use_codspeed(project, *arguments, python=None):
    python = python or codspeed_python()
    words = ", ".join(f'"{word}"' for word in (python, "-m", "pytest", *arguments))
    declare(project, "pytest-benchmark",
            f'suite {{ framework = "pytest-benchmark", run = {{ {words} }} }}')


def use_both(project, *arguments):
    """`python -m` looks for plug-ins in the current folder too."""
    use_codspeed(project, *arguments, python=python_for("newest"))
    packages = next(codspeed_python().parents[1].glob("lib/python3*/site-packages"))
    for path in (*packages.glob("pytest_codspeed*"), packages / "rich"):
        (project.root / path.name).symlink_to(path)


@pytest.mark.slow
def test_each_form_is_timed_as_codspeed_means_it(project):
    use_codspeed(project, "bench_codspeed.py")
    cases = by_name(project.json("bench", "--budget", "0.02s", code=2))
    assert_paces(cases, PACES)
    assert all(cases[name]["framework_ns_per_op"] > 900 * us for name, us in PACES.items())
    assert_skipped(cases, {"test_lazy/default": "the map that it returns has not run"})
    assert_failed(cases, "test_wrong/default", "the sum is wrong")
    assert len(cases) == 6 and cases["test_fixture/default"]["reported"] == {"rows": 7}
    assert min(own_report(project, "bench_codspeed.py::test_setup").popitem()[1]["ns_per_op"]
               for _ in range(2)) < 2e6
    assert not (project.root / ".codspeed").exists()


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "--codspeed --codspeed-mode=instrumentation"])
def test_both_plug_ins_may_be_installed(project, options):
    use_both(project, "bench_codspeed.py")
    project.write("pytest.ini", f"[pytest]\naddopts = --benchmark-skip {options}\n")
    cases = by_name(project.json("bench", "test_fixture", "test_marked", "--budget", "0.02s"))
    assert_paces(cases, {name: PACES[name] for name in cases})
    assert all(case["framework_ns_per_op"] > 900 * PACES[name] for name, case in cases.items())
    assert len(cases) == 2 and len(listed(project)) == 6


def test_marked_tests_of_a_file_that_skips_itself_have_its_reason(project):
    project.env["PATH"] = f"{codspeed_python().parent}:/usr/bin:/bin"
    start = "import pytest; pytest.importorskip('warp_drive')\n"
    project.write("test_one.py", start + "@pytest.mark.benchmark\ndef test_a(): pass\n"
                  "def test_plain(): pass\ndef test_b(codspeed_benchmark): pass\n")
    project.write("test_all.py", start + "pytestmark = [pytest.mark.benchmark]\n"
                  "def helper(): pass\nclass TestIt:\n    def test_c(self): pass\n")
    project.run("init")
    project.run("list")
    assert {case["operation"]: "warp_drive" in case["skip"] for case in listed(project).values()
            } == {"test_a": True, "test_b": True, "TestIt.test_c": True}

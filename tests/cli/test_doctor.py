"""What doctor finds, and that it needs nothing but the runner."""

import pytest

from driver import WORKERS, tool

pytestmark = pytest.mark.timing


def checks(report):
    return {check["name"]: check for check in report["checks"]}


def test_resolution_is_measured_with_no_compiler_and_no_project(project):
    report = project.json("doctor", "--budget", "500ms", env={"PATH": "/nonexistent"})
    assert report["comparison"]["pairs"] >= 3
    assert report["comparison"]["low"] < report["comparison"]["high"] <= report["resolution"]
    assert {"perf", "pmu", "governor", "turbo", "smt", "steal", "throttling"} < set(checks(report))
    assert all((one["status"] == "warning") == bool(one["fix"]) for one in report["checks"])
    assert not list(project.root.iterdir())


def test_refused_perf_is_a_finding_with_its_fix(project):
    wrapper = project.root / "refuse_perf"
    tool("cc", WORKERS / "refuse_perf.c", "-o", wrapper)
    report = project.json("doctor", "--budget", "500ms", prefix=[wrapper])
    assert "perf_event_paranoid" in checks(report)["perf"]["fix"]
    assert checks(report)["pmu"]["status"] == "unknown"
    assert report["resolution"] > 0

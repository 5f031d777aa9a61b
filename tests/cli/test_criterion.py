"""Suites for criterion. Its dependencies take long to compile, so one test has one project."""

import pytest

from frameworks import (ADAPTER_ONLY, BRIEF, assert_failed, assert_paces, assert_skipped, by_name,
                        use_criterion)
from sides import WIDE, commit, git

pytestmark = ADAPTER_ONLY
LONG = "sizes [a|b]/" + "x" * 120


def check_init_and_times(project):
    (project.root / "scenarios/suite.lua").unlink()
    assert "criterion, and listed 9 cases" in project.run("init").stdout
    assert "skipped: an earlier benchmark has the same name" in project.run("list", "-l").stdout
    assert project.run("list", "--where", "arg1=500").stdout == "sizes [a|b]/us/500\n"
    cases = by_name(project.json("bench", *BRIEF, code=2))
    assert_paces(cases, {"plain/default": 100, "batched/default": 100, "sizes [a|b]/us/500": 500,
                         LONG: 100})
    assert cases["custom/default"]["ns_per_op"] == pytest.approx(700_000)
    assert "iter_custom" in cases["custom/default"]["framework_reason"]
    assert "several loops" in cases["twice/default"]["framework_reason"]
    assert_skipped(cases, {"plain/default#2": "same name"})
    assert_failed(cases, "panics/default", "no such table")


def check_profile(project, *arguments):
    made = project.profile(*arguments)
    assert made.share(r"spins::work.*") > 0.7
    assert made.share(r"spins::prepare.*|criterion::(stats|analysis::estimates).*|rayon.*") == 0


def check_gate(project):
    project.write(".gitignore", ".artifacts/\n.cache/\n.cargo/.*\nevents\n")
    commit(project.root)
    source = project.root / "src/lib.rs"
    source.write_text(source.read_text().replace("EXTRA_US: u64 = 0", "EXTRA_US: u64 = 300"))
    # The second finds the first's builds, under the other side's path.
    for sides, verdict, code in [(("HEAD",), "slower", 3), (("HEAD", "HEAD"), "same", 0)]:
        case, = project.json("compare", *sides, "sizes [a|b]/us/100", *WIDE, code=code)["cases"]
        assert case["verdict"] == verdict
        if code:
            first = case["culprits"][0]
            assert "spins::planted" in [first["function"], *first["through"]]
    assert git(project.root, "status", "--porcelain") == "M src/lib.rs"
    git(project.root, "checkout", "src")


def check_framework_driver_and_a_broken_target(project):
    project.write("scenarios/suites.lua",
                  'suite { framework = "criterion", package = "spins", driver = "framework" }')
    # Its code asks for ten minutes.
    case, = project.json("bench", "sizes [a|b]/us/500", *BRIEF)["cases"]
    assert case["framework_reason"] and case["ns_per_op"] >= 500_000
    check_profile(project, "sizes [a|b]", "us/100")
    project.write("benches/other.rs", "fn main() { criterion::missing() }")
    listed = project.run("list", code=2)
    assert "plain/default" in listed.stdout and "cannot find function `missing`" in listed.stderr


@pytest.mark.slow
@pytest.mark.timing
def test_a_package_goes_from_init_to_a_gate(project):
    use_criterion(project)
    check_init_and_times(project)
    check_profile(project, "batched")
    check_gate(project)
    check_framework_driver_and_a_broken_target(project)

"""Suites for Catch2."""

import shutil

import pytest

from frameworks import (ADAPTER_ONLY, AGES, BRIEF, SUITES, assert_paces, by_name, catch2_build,
                        forge, use_catch2)
from sides import WIDE, commit

pytestmark = ADAPTER_ONLY
LOOPS = "Loops, [and] <signs>"


@pytest.mark.timing
@pytest.mark.parametrize("age", AGES)
def test_each_kind_of_benchmark_has_its_own_time(project, age):
    use_catch2(project, age)
    cases = by_name(project.json("bench", *BRIEF))
    paces = {f"{LOOPS}/first": 500, f"{LOOPS}/second": 100, f"{LOOPS}/advanced": 100,
             "Sizes/us=100/spin": 100, "Sizes/us=500/spin": 500}
    assert list(cases) == list(paces)
    assert_paces(cases, paces)
    assert all(case["framework_ns_per_op"] > 90_000 for case in cases.values())


@pytest.mark.slow
@pytest.mark.timing
@pytest.mark.parametrize("driver, benchmark", [("loop", "advanced"), ("framework", "second")])
def test_a_profile_has_neither_the_set_up_nor_the_framework(project, driver, benchmark):
    use_catch2(project, "newest", f'driver = "{driver}",')
    made = project.profile(LOOPS, benchmark)
    assert made.share(r"work\(long\)") > 0.6
    assert made.share(r"prepare\(long\)|.*(measure_environment|analyse).*") == 0


@pytest.mark.slow
def test_its_own_runner_keeps_the_usual_reporter(project):
    """Others make an assertion several times slower."""
    use_catch2(project, "newest", 'driver = "framework",', '"[checks]"')
    project.write("spy", '#!/bin/sh\necho "$*" >>calls\nexec ./bench "$@"\n').chmod(0o755)
    declared = project.root / "scenarios/suite.lua"
    declared.write_text(declared.read_text().replace('"./bench"', '"./spy"'))
    case, = project.json("bench", *BRIEF)["cases"]
    assert case["scenario"].endswith("2 lines or 3") and case["ns_per_op"] > 1000
    _, *timing = (project.root / "calls").read_text().splitlines()
    assert timing and not any("--reporter" in call for call in timing)


@pytest.mark.slow
def test_a_test_case_that_fails_is_named_and_the_rest_are_listed(project):
    use_catch2(project, "newest", arguments='"[!benchmark],[wrong]", "-r", "console"')
    listed = project.run("list", code=2)
    assert len(listed.stdout.splitlines()) == 5
    assert 'test case "Wrong" fails' in listed.stderr and "1 + 1 < 2" in listed.stderr


@pytest.mark.slow
@pytest.mark.timing
def test_init_asks_cmake_for_the_program_and_the_gate_names_a_culprit(project):
    catch2_build("newest")
    shutil.copytree(SUITES / "catch2", project.root / "source")
    prefix = forge("lib/libCatch2.so", "catch2=3").parents[1]
    # That library needs the newer libstdc++ beside it.
    project.env.update(CMAKE_PREFIX_PATH=str(prefix),
                       LDFLAGS=f"-L{prefix}/lib -Wl,-rpath,{prefix}/lib")
    project.write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.16)
        project(spins CXX)
        option(SPINS_TESTS "" OFF)
        if(SPINS_TESTS)
          find_package(Catch2 3 REQUIRED)
          foreach(name bench)
            add_executable(spins_${name} source/${name}.cpp source/work.cpp)
            target_link_libraries(spins_${name} Catch2::Catch2WithMain)
          endforeach()
        endif()""")
    assert "catch2, and listed 5 cases" in project.run("init").stdout
    project.write(".gitignore", ".artifacts/\n.cache/\n")
    commit(project.root)
    source = project.root / "source/work.cpp"
    source.write_text(source.read_text().replace("EXTRA_US 0", "EXTRA_US 300"))
    case, = project.json("compare", "HEAD", f"{LOOPS}/second", *WIDE, code=3)["cases"]
    first = case["culprits"][0]
    assert "planted" in " ".join([first["function"], *first["through"]])

"""hot_path.h serves strict C and C++ builds."""

import subprocess

import pytest

from driver import ROOT, WORKERS, tool

STRICT = "-pedantic -Wall -Wextra -Wshadow -Wconversion -Werror"
COMPILERS = ["cc -std=c99", "clang -std=c99", "c++ -std=c++11 -x c++", "clang++ -std=c++11 -x c++"]


@pytest.mark.timing
@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_worker_of_two_files_builds_with_no_warning_and_keeps_its_values(project, compiler):
    project.copy("header_other.c")
    project.worker("header_main.c", "every-type", f"header_other.c {STRICT}", compiler, scenario="""
        fixed = { integer = -7, number = 0.25, word = "w" }, input = function() return "abc" end""")
    made = project.profile("every-type", 1000)
    assert made.case["result_digest"]
    assert made.share(r"hp_operation_every_type.*") >= 0.99


@pytest.mark.parametrize("compiler", COMPILERS)
def test_it_builds_with_no_warning_unoptimised(tmp_path, compiler):
    tool(*compiler.split(), *STRICT.split(), "-I", ROOT / "harness/include",
         WORKERS / "header_main.c", WORKERS / "header_other.c", "-o", tmp_path / "worker")
    by_hand = subprocess.run([tmp_path / "worker"], capture_output=True, text=True)
    assert by_hand.returncode == 1
    assert "first" in by_hand.stderr and "every_type" in by_hand.stderr

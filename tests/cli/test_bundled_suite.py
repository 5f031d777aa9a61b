"""The bundled suite, from the checkout and once installed."""

import os
import shutil

import pytest

from driver import ROOT, RUNNER, tool

pytestmark = pytest.mark.timing

# Each operation, and each scenario, at least once.
CASES = [
    "serialize/person-batch-250",
    "deserialize-bytes/person-batch-25-unknown-fields",
    "our-parser-scan-bytes/escaped-articles-20",
    "typed-experiment-deserialize-bytes/telemetry-500",
    "jansson-serialize/small-message",
    "jansson-deserialize/decode-strings-1000",
    "yajl-scan-bytes/decode-flat-objects-400",
    "codecmapper-deserialize-bytes/decode-flat-objects-400-unknown-fields",
    "codecmapper-serialize/person-batch-25",
]


@pytest.mark.parametrize("case", CASES)
def test_a_bundled_case_passes_its_check_and_is_profiled(project, case):
    typed, scenario = case.split("/")
    made = project.profile(typed, 20, scenario)
    operation = typed.removeprefix("codecmapper-")
    assert made.path == project.root / f".artifacts/profiling/{typed}-{scenario}-20iters"
    assert made.case["operation"] == operation
    assert made.case["result_digest"]
    assert made.share("hp_operation_" + operation.replace("-", "_")) >= 0.99


@pytest.mark.slow
def test_an_installed_runner_serves_an_ordinary_user_with_the_source_gone(project):
    source, prefix = project.root.parent / "source", project.root.parent / "pre fix"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(
        ".*", "build", "node_modules"))
    # What is built already is copied, with its links, which lead into the source.
    build = RUNNER.parent.relative_to(ROOT)
    shutil.copytree(RUNNER.parent, source / build, symlinks=True, ignore=shutil.ignore_patterns(
        "objects", "tests", "sanitize", "libperf", "*.a", "workers", "fuzz", "mypy"))
    tool("make", "-C", source, "--old-file=all", "install", f"BUILD={build}", f"PREFIX={prefix}",
         env={**os.environ, "MAKEFLAGS": ""})
    shutil.rmtree(source)

    project.become_ordinary_user()
    project.runner = prefix / "bin/profile-hot-path"
    made = project.profile("serialize", "120k", "person-batch-25")
    assert project.folders() == ["serialize-person-batch-25-120000iters"]
    assert made.share("hp_operation_serialize") >= 0.99
    assert "encode.c:" in made.text("perf.report.txt")
    assert (prefix / "include/hot_path.h").is_file()


@pytest.mark.quick
def test_uninstall_removes_all_that_was_staged_and_nothing_else(project):
    stage = project.root / "sta ge"
    theirs = project.write("sta ge/opt/pre fix/bin/other", "")
    make = ["make", "-C", ROOT, "--old-file=all", f"BUILD={RUNNER.parent.relative_to(ROOT)}",
            f"DESTDIR={stage}", "PREFIX=/opt/pre fix"]
    for _ in range(2):
        tool(*make, "install", env={**os.environ, "MAKEFLAGS": ""})
    share = stage / "opt/pre fix/share"
    assert "prefix=/opt/pre\\ fix\n" in (share / "pkgconfig/profile-hot-path.pc").read_text()
    assert (share / "bash-completion/completions/profile-hot-path").is_file()
    assert (share / "zsh/site-functions/_profile-hot-path").is_file()
    tool(*make, "uninstall", env={**os.environ, "MAKEFLAGS": ""})
    assert [path for path in stage.rglob("*") if not path.is_dir()] == [theirs]

"""What another user has left in a shared folder is not trusted."""

import contextlib
import os
from pathlib import Path

import pytest

from driver import PERF, contents, tool
from recorder import build_service, complete, running
from sides import commit
from stranger import STRANGER, give_away, planted

CASES = """command { operation = "x", run = { "true" }, build = "touch built" }
           scenario { name = "y", operations = { "x" } }"""
BENCH = ("bench", "x/y", "--budget", "10ms")
RECORD = ("record", "--", "true")
FALSE_MAP = "0 7fffffffffff planted_name\n"


@pytest.fixture
def shared(project):
    folder = project.root / "shared"
    (folder / "mine").mkdir(parents=True)
    folder.chmod(0o1777)
    return folder


@pytest.mark.parametrize("start", [".", "mine"])
def test_a_planted_project_is_passed_over(project, shared, start):
    give_away(project.write("shared/scenarios/x.lua", CASES).parent)
    said = project.run(*BENCH, cwd=shared / start, code=1).stderr
    assert "shared/scenarios is not trusted" in said
    assert "not trusted" in project.error("compare", shared, shared, code=1)
    assert not (shared / "built").exists()


def test_planted_settings_are_not_read(project, shared):
    with planted(shared / "hot-path.ini"):
        assert "hot-path.ini is not trusted" in project.run(*RECORD, cwd=shared / "mine").stderr
    assert (shared / "mine/.artifacts").exists()


@pytest.mark.parametrize("mode", [0o755, 0o777, 0o1777])
def test_root_works_in_the_checkout_of_another_user(project, shared, mode):
    checkout = give_away(project.write("shared/checkout/scenarios/x.lua", CASES).parents[1])
    checkout.chmod(mode)
    home = {"XDG_CACHE_HOME": str(checkout / ".cache")}
    done = project.run(*BENCH, "--save", checkout / "r.json", cwd=checkout / "scenarios", env=home)
    assert "trusted" not in done.stderr and (checkout / "built").exists()
    project.run("record", "-o", checkout / "out", "--", "true")


@pytest.mark.parametrize("typed", ["out", "out/inside"])
def test_no_output_follows_a_planted_link(project, shared, typed):
    project.write("scenarios/x.lua", CASES)
    project.run("record", "-o", "run", "--", "true")
    before = contents(project.root / "run")
    with planted(shared / "out", link=project.root / "run"):
        (project.root / "own link").symlink_to(shared / typed)
        for path in (shared / typed, "own link"):
            assert "not trusted" in project.error("record", "-o", path, "--", "true", code=1)
        assert "not trusted" in project.error(*BENCH, "--save", shared / "out/host.txt", code=1)
        assert "not trusted" in project.error("pack", "run", "-o", shared / "out/a.zip", code=1)
    assert contents(project.root / "run") == before


def test_a_result_is_not_written_into_a_planted_pipe(project, shared):
    project.write("scenarios/x.lua", CASES)
    with planted(shared / "r.json") as pipe:
        assert "not trusted" in project.error(*BENCH, "--save", pipe, code=1)


@pytest.mark.parametrize("name", ["out", "out.previous", "out.failed", ".artifacts"])
def test_a_planted_folder_is_not_used_unless_its_owner_ran_sudo(project, shared, name):
    (shared / name).mkdir()
    give_away(shared / name)
    command = ("record", *(() if name == ".artifacts" else ("-o", "out")), "--", "true")
    assert f"{name} is not trusted" in project.error(*command, cwd=shared, code=1)
    project.run(*command, cwd=shared, env={"SUDO_UID": str(STRANGER)})


def test_nothing_is_run_from_a_planted_cache(project, shared):
    project.write("scenarios/x.lua", CASES.replace('"true"', '"dotnet"'))
    commit(project.root)
    fake = project.write("shared/.cache/profile-hot-path/tools/dotnet/lib/dotnet/dotnet", "")
    fake.write_text("#!/bin/sh\ntouch ran\n")
    fake.chmod(0o755)
    give_away(shared / ".cache")
    home = {"HOME": str(shared), "XDG_CACHE_HOME": "", "PATH": "/usr/bin:/bin"}
    assert "set XDG_CACHE_HOME" in project.error("compare", "HEAD", "HEAD", env=home, code=1)
    assert "not trusted" in project.error("serialize", cwd=project.root.parent, env=home, code=1)
    project.run("record", "--runtime", "dotnet", "--", "sh", "-c", "dotnet", env=home)
    assert not (project.root / "ran").exists()


@contextlib.contextmanager
def false_map(project, pid, kind):
    path, mine = Path(f"/tmp/perf-{pid}.map"), project.write("mine.txt", FALSE_MAP)
    how = {"link": {"link": mine}, "pipe": {}}.get(kind, {"text": FALSE_MAP})
    with planted(path, **how):
        if kind in ("stale", "second name", "true"):
            os.chown(path, 0, 0)
        if kind == "stale":
            os.utime(path, (1e9, 1e9))
        if kind == "second name":
            os.link(path, f"{path}.other")
        try:
            yield
        finally:
            Path(f"{path}.other").unlink(missing_ok=True)


@pytest.mark.timing
@pytest.mark.parametrize("kind", ["true", "stranger's", "link", "pipe", "second name", "stale"])
def test_only_a_process_s_own_map_is_taken(project, kind):
    with running(project, build_service(project)) as target, false_map(project, target.pid, kind):
        project.run("record", "-p", target.pid, "-d", "50ms", "-o", "out")
        tool(
            PERF,
            "record",
            "-Ne",
            "cpu-clock",
            "-o",
            "stock.data",
            "-p",
            target.pid,
            "--",
            "sleep",
            "0.5",
            cwd=project.root,
        )
        project.run("report", "stock.data", "-o", "imported")
    name = f"perf-{target.pid}.map"
    assert (complete(project).path / name).exists() == (kind == "true")
    assert (project.root / "imported" / name).exists() == (kind in ("true", "stale"))

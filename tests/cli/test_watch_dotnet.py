"""watch's generation triggers, on the real .NET runtime."""

import os
import shutil

import pytest

from runtimes import csharp_program
from watcher import captured

pytestmark = pytest.mark.timing


@pytest.fixture
def watch(project):
    shutil.copytree(csharp_program("Promote.cs").parent, project.root / "app")
    return lambda *words: project.run("watch", "--when", "gen2>100M", "--output", "out", *words)


def test_promoting_past_the_limit_gathers_the_runtimes_trace(project, watch):
    watch("--", "dotnet", "app/Promote.dll", 110)
    artifacts, facts = captured(project)
    assert facts["trigger"] == "gen2>100M"
    trace = (artifacts.path / f"gcgenaware.{facts['pid']}.nettrace").read_bytes()
    assert trace.startswith(b"Nettrace") and "System.Byte[]".encode("utf-16-le") in trace
    assert artifacts.share(r".*Promote.*Main.*") > 0
    assert sorted(os.listdir(project.root)) == ["app", "out"]


@pytest.mark.parametrize("options, megabytes", [([], 90), (["--skip", 1000], 110)])
def test_under_the_limit_or_before_the_index_nothing_fires(project, watch, options, megabytes):
    done = watch(*options, "--", "dotnet", "app/Promote.dll", megabytes)
    assert "Nothing fired" in done.stdout and "warning" not in done.stderr
    assert os.listdir(project.root) == ["app"]


def test_match_picks_one_program_of_a_script_for_a_dump(project, watch):
    project.write("job.sh", "dotnet app/Promote.dll 110; cd app; dotnet Promote.dll 105; true")
    watch("--match", "dotnet Promote", "--capture", "dump", "--count", 2, "--", "sh", "job.sh")
    assert os.listdir(project.root / "out") == ["1"]
    dump, = (project.root / "out/1").glob("gcgenaware.*")
    assert dump.suffix == ".dmp" and dump.stat().st_size > 100 << 20
    assert not list((project.root / "app").glob("gcgenaware.*"))


def test_a_command_with_no_dotnet_in_it_gets_a_warning(watch):
    assert "no .NET process took up" in watch("--", "true").stderr

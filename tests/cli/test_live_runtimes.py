"""Attaching to .NET and the JVM when they were started with no setting."""

import contextlib
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import builds
from canaries import ENVIRONMENT, assert_no_canary
from driver import PATIENCE_S, WORKERS, Artifacts, tool
from recorder import complete, recording, running
from runtimes import csharp_program, needs, program
from stranger import planted
from watcher import captured, watching

pytestmark = pytest.mark.timing


@pytest.fixture(scope="module")
def dotnet():
    built = csharp_program("live/Service.cs")
    return [program("dotnet").resolve(), built]


@pytest.fixture(scope="module")
def java():
    needs("jvm")
    folder = builds.once("Service.java", lambda folder: tool(
        program("jvm"), "-d", folder, WORKERS / "live/Service.java"))
    return [program("jvm").with_name("java"), "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=dontinline,Service::churn", "-cp", folder, "Service"]


@contextlib.contextmanager
def service(argv, **variables):
    """Gives the pid. Afterwards it must still answer, and have left no map."""
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **variables}) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process.pid
            assert process.communicate("alive\n", timeout=PATIENCE_S)[0] == "alive\n"
            assert process.returncode == 0
            for name in ("perf-{}.map", "jit-{}.dump", ".attach_pid{}", ".java_pid{}"):
                assert not Path("/tmp", name.format(process.pid)).exists()
        finally:
            process.kill()


def record(project, *arguments, **options):
    return project.run("record", "--output", "out", *arguments, **options)


def assert_whole_nettrace(project, document):
    assert document["nettrace"]["samples"] > 0
    assert document["nettrace"]["methods"] > 0
    trace = (project.root / "out/trace.nettrace").read_bytes()
    assert trace.startswith(b"Nettrace") and trace.endswith(b"\x06\x01")
    assert "Churn".encode("utf-16-le") in trace
    assert "PerfView" in project.run("pack", "out").stdout
    assert zipfile.ZipFile(project.root / "out.zip").read("trace.nettrace") == trace


def test_dotnet_gets_names_each_time_it_is_recorded(project, dotnet):
    with service(dotnet, TMPDIR=str(project.root)) as pid:
        for _ in range(2):
            record(project, "-p", pid, "--duration", "1s")
            assert Artifacts(project.root / "out").share(".*Churn.*") > 0.3


@pytest.mark.slow
def test_dotnet_is_known_without_its_librarys_name(project, dotnet):
    # As in a single-file app, no mapping is called libcoreclr.so: the loader follows the link.
    root = dotnet[0].parent
    tool("cp", "-Rs", root / "host", root / "shared", project.root)
    shutil.copy(dotnet[0], project.root)
    for library in project.root.glob("shared/*/*/libcoreclr.so"):
        shutil.copy(library, library.with_name("linked-in"))
        library.unlink()
        library.symlink_to("linked-in")
    with service([project.root / "dotnet", dotnet[1]]) as pid:
        assert "libcoreclr" not in Path(f"/proc/{pid}/maps").read_text()
        (row,) = (one for one in project.json("ps")["processes"] if one["pid"] == pid)
    assert (row["runtime"], row["frames"]) == ("dotnet", "on-demand")


def test_dotnet_without_diagnostics_is_told_what_to_restart_with(project, dotnet):
    with service(dotnet, DOTNET_EnableDiagnostics="0") as pid:
        assert "DOTNET_PerfMapEnabled=1" in record(project, "-p", pid, "-d", "200ms").stderr
        assert "no .NET diagnostics socket" in project.error("record", "--nettrace", "-p", pid,
                                                             code=2)


@pytest.mark.slow
def test_a_jvm_gets_names_and_advice_on_frame_pointers(project, java):
    with service(java) as pid:
        assert "-XX:+PreserveFramePointer" in record(project, "-p", pid, "-d", "1s").stderr
        assert Artifacts(project.root / "out").share(".*churn.*") > 0.3


@pytest.mark.parametrize("runtime", ["java", "dotnet"])
def test_a_runtime_is_not_asked_to_write_through_a_planted_link(project, runtime, request):
    mine = project.write("mine.txt", "mine")
    with service(request.getfixturevalue(runtime)) as pid:
        with planted(Path(f"/tmp/perf-{pid}.map"), link=mine):
            assert "is a link" in record(project, "-p", pid, "-d", "100ms").stderr
    assert mine.read_text() == "mine"


def test_a_jvm_is_not_signalled_over_a_planted_attach_file(project, java):
    # The signal would have it print a thread dump, which `service` would see.
    with service(java) as pid, planted(Path(f"/tmp/.attach_pid{pid}"), text=""):
        assert "is another user's" in record(project, "-p", pid, "-d", "100ms").stderr


def test_no_secret_reaches_a_nettrace(project, dotnet):
    token = ENVIRONMENT["API_TOKEN"]
    record(project, "--nettrace", "-d", "1s", "--", *dotnet, token, env=ENVIRONMENT)
    assert (project.root / "out/trace.nettrace").exists()
    assert_no_canary(project.root / "out")


def test_a_jvm_that_ends_midway_keeps_its_first_map_with_a_warning(project, java):
    with running(project, *java) as target:
        with project.start("record", "-o", "out", "-p", target.pid) as runner:
            assert any(line.startswith("Recording") for line in runner.stderr)
            target.communicate("", timeout=PATIENCE_S)
            assert "map could not be refreshed: it has ended" in runner.stderr.read()
    assert runner.returncode == 0
    assert "churn" in complete(project).text(f"perf-{target.pid}.map")


def test_a_script_that_becomes_a_jvm_while_it_is_recorded_gets_names(project, java):
    with running(project, "sh", "-c", 'echo ready; read go; exec "$@"', "sh", *java) as target:
        with recording(project, "-p", target.pid) as runner:
            target.stdin.write("\n")
            assert target.stdout.readline() == "ready\n"
            runner.terminate()
        target.communicate("", timeout=PATIENCE_S)
    assert complete(project).share(".*churn.*")


def test_watch_names_the_code_of_a_running_dotnet_process(project, dotnet):
    with service(dotnet) as pid, watching(project, "-p", pid) as watcher:
        watcher.fire()
        watcher.end()
    assert captured(project)[0].share(".*Churn.*") > 0


def test_watch_names_the_code_of_a_jvm_that_it_started_and_that_still_runs(project, java):
    with watching(project, "--before", "100ms", "--", *java) as watcher:
        assert watcher.process.stdout.readline() == "ready\n"
        watcher.fire()
        watcher.hear("Disarmed")
        watcher.process.stdin.close()
        watcher.end()
    assert captured(project)[0].share(".*churn.*") > 0


def test_a_jvm_that_refuses_attaching_is_not_signalled(project, java):
    with service([java[0], "-Xrs", "-XX:+DisableAttachMechanism", *java[1:]]) as pid:
        assert "will have no names" in record(project, "-p", pid, "-d", "200ms").stderr


@pytest.mark.parametrize("runtime", ["dotnet", "java"])
def test_a_runtime_in_a_container_gets_names_under_its_outer_pid(project, runtime, request):
    unshare = ["unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed")
    argv = request.getfixturevalue(runtime)
    built = argv[-1].parent if runtime == "dotnet" else argv[-2]
    script = 'cd "$0" && mount -t tmpfs none /tmp && cp -R . /tmp/app && cd / && exec "$@"'
    inside = [str(word).replace(str(built), "/tmp/app") for word in ("env", "-uTMPDIR", *argv)]
    with running(project, *unshare, "sh", "-c", script, built, *inside) as box:
        inner = int(Path(f"/proc/{box.pid}/task/{box.pid}/children").read_text())
        record(project, "-p", inner, "-d", "1s")
        assert box.communicate("alive\n", timeout=PATIENCE_S)[0] == "alive\n"
    assert complete(project).share(".*[Cc]hurn.*") > 0.3


SCRIPTS = {
    "node": ("-e", """
        function churn(state) { for (let i = 0; i < 1e6; i++) state = state * 31 | 1; return state }
        require("fs").writeSync(1, "ready\\n");
        for (let state = 1; ; ) state = churn(state);"""),
    "python": ("-uc", "def churn(): sum(range(10000))\nprint('ready')\nwhile True: churn()"),
}


@pytest.mark.slow
@pytest.mark.parametrize("runtime, setting", [
    ("node", "node --perf-basic-prof --interpreted-frames-native-stack"),
    ("python", "PYTHONPERFSUPPORT=1"),
])
def test_following_the_advice_to_restart_brings_names(project, runtime, setting):
    needs(runtime)
    with running(project, program(runtime), *SCRIPTS[runtime]) as target:
        assert f"restart it with {setting}" in record(project, "-p", target.pid, "-d", "0.1").stderr
    restart = ([program(runtime), *setting.split()[1:]] if runtime == "node"
               else ["env", setting, program(runtime)])
    with running(project, *restart, *SCRIPTS[runtime]) as target:
        try:
            assert "restart" not in record(project, "-p", target.pid, "-d", "1s").stderr
        finally:
            Path(f"/tmp/perf-{target.pid}.map").unlink()
    assert complete(project).share(".*churn.*") > 0.3


def test_nettrace_needs_no_perf_events(project, dotnet):
    wrapper = project.root / "refuse_perf"
    tool("cc", WORKERS / "refuse_perf.c", "-o", wrapper)
    with service(dotnet) as pid:
        assert_whole_nettrace(project, project.json(
            "record", "--nettrace", "-p", pid, "-d", "1s", "-o", "out", prefix=[wrapper]))


def test_nettrace_follows_a_command_to_its_end(project, dotnet):
    done = record(project, "--nettrace", "--json", "--", *dotnet)
    assert_whole_nettrace(project, json.loads(done.stdout))
    made = project.profile("report", "out")
    assert made.case["profile"]["samples"] == json.loads(done.stdout)["nettrace"]["samples"]
    assert made.share(r".*::Main\(.*") > 0.1 and made.case["profile"]["partial"] is None


def test_a_tmpdir_too_long_for_the_runtimes_socket_is_named(project, dotnet):
    folder = project.write("t" * 70 + "/keep", "").parent
    assert "TMPDIR is too long" in project.error("record", "--nettrace", "-d", "1s", "--", *dotnet,
                                                 env={"TMPDIR": str(folder)}, code=2)


def test_nettrace_of_a_command_that_is_not_dotnet_is_an_error(project):
    assert "started no .NET process" in project.error("record", "--nettrace", "--", "true", code=2)


def test_monitor_shows_the_runtimes_own_counters(project, dotnet):
    with service(dotnet) as pid:
        with project.start("monitor", "-p", pid, "--json", "--duration", "60s", "--counters",
                           "System.Runtime[cpu-usage,gc-heap-size,exception-count]") as run:
            samples = (json.loads(line.rstrip(",\n")) for line in run.stdout if line[0] == " ")
            sample = next(one for one in samples
                          if one["exceptions_per_second"] == 0 and one["gc_heap_bytes"])
            run.terminate()
            run.communicate(timeout=PATIENCE_S)
    assert run.returncode == 0 and 1e4 < sample["gc_heap_bytes"] < 1e9

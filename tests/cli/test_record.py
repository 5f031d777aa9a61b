"""record, on real processes."""

import os
import pty
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from driver import PERF, tool, wait_until
from recorder import build_service, complete, facts, let_burn, recording, running

pytestmark = pytest.mark.timing

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


@pytest.fixture
def service(project):
    return build_service(project)


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def record_a_while(project, pid, *burning):
    with recording(project, "-p", pid) as runner:
        let_burn(*(burning or [pid]))
        runner.terminate()
    return complete(project)


def test_a_duration_ends_it_and_the_target_runs_on(project, service):
    with running(project, service) as target:
        document = project.json("record", "-p", target.pid, "--duration", "500ms",
                                preexec_fn=lambda: os.close(0))
        let_burn(target.pid)
    assert document["recording"]["stopped_by"] == "duration"
    assert document["recording"]["seconds"] >= 0.5
    assert document["folder"].startswith(f".artifacts/profiling/record-service-{target.pid}-")
    assert complete(project, document["folder"]).share("burn") > 0.8


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_complete_artifacts(project, service, number):
    with running(project, service) as target:
        with recording(project, "-p", target.pid) as runner:
            let_burn(target.pid)
            runner.send_signal(number)
        assert target.poll() is None
    assert facts(complete(project))["stopped_by"] == "signal"


def test_enter_on_a_terminal_ends_it(project, service):
    keyboard, terminal = pty.openpty()
    with running(project, service) as target, recording(project, "-p", target.pid, stdin=terminal):
        os.write(keyboard, b"\n")
    os.close(keyboard)
    os.close(terminal)
    assert facts(complete(project))["stopped_by"] == "enter"


def test_old_threads_later_ones_and_children_are_kept_when_the_target_exits(project, service):
    with running(project, service, "family") as target, recording(project, "-p", target.pid):
        target.stdin.write("\n")
        child, = wait_until(lambda: children(target.pid))
        let_burn(child, *(set(map(int, os.listdir(f"/proc/{target.pid}/task"))) - {target.pid}))
        target.kill()
    out = complete(project)
    assert facts(out)["stopped_by"] == "exit"
    assert all(out.share(name) for name in ("old_thread", "later_thread", "child_process"))


def test_a_thousand_threads_are_recorded(project, service):
    with running(project, service, "crowd") as target:
        assert record_a_while(project, target.pid).share("burn") > 0.5


def test_threads_that_keep_starting_and_ending_are_recorded(project, service):
    seen = set()
    with running(project, service, "churn") as target:
        with recording(project, "-p", target.pid) as runner:
            assert wait_until(
                lambda: seen.update(os.listdir(f"/proc/{target.pid}/task")) or len(seen) > 15)
            runner.terminate()
    assert complete(project).share("brief_thread") > 0.1


def test_threads_too_brief_to_be_sampled_are_not_missed_in_silence(project, service):
    # Each thread lives for a fiftieth of this clock's period.
    said = project.run("record", "--clock", "cpu-clock", "--frequency", 199, "-o", "out", "--",
                       service, "fleeting").stderr
    assert "samples stand for only" in said


def test_a_replaced_binary_with_an_odd_name_keeps_its_names(project):
    path = build_service(project, "a (b) [c]")
    with running(project, path) as target:
        path.unlink()
        shutil.copy("/bin/true", path)
        out = record_a_while(project, target.pid)
    assert out.share("burn") > 0.8 and "a (b) [c]" in facts(out)["title"]


def test_a_process_in_a_container_is_named_from_its_own_files(project, service):
    unshare = ["unshare", "--map-root-user", "--pid", "--mount", "--kill-child"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed")
    (project.root / "inside").mkdir()
    script = "mount -t tmpfs none inside && cp service inside/ && exec inside/service"
    with running(project, *unshare, "sh", "-c", script) as box:
        inner, = children(box.pid)
        assert record_a_while(project, inner).share("burn") > 0.8


def test_an_ordinary_user_records_their_own_process(project, service):
    project.become_ordinary_user()
    with running(project, service) as target:
        assert record_a_while(project, target.pid).share("burn") > 0.8


@pytest.mark.quick
@pytest.mark.skipif(PARANOID < 1, reason="anyone may record this machine")
def test_an_ordinary_user_is_told_how_to_record_the_machine(project):
    project.become_ordinary_user()
    assert "perf_event_paranoid=0" in project.error("record", "-a", "--duration", "1s", code=2)


@pytest.mark.quick
@as_root
def test_another_users_process_is_refused(project, service):
    with running(project, service) as target:
        project.become_ordinary_user()
        assert "another user's" in project.error("record", "-p", target.pid, code=2)


@as_root
def test_the_whole_machine_includes_a_busy_process(project, service):
    with running(project, service) as target, recording(project, "-a") as runner:
        let_burn(target.pid)
        runner.terminate()
    assert complete(project).share("burn")
    stats = tool(PERF, "report", "--stats", "-i", project.root / "out/perf.data")
    assert "SWITCH_CPU_WIDE" in stats


def test_a_commands_output_is_passed_on_and_kept_and_its_end_told(project, service):
    printed = project.run("record", "-o", "out", "--", service, "fail").stdout
    assert printed.startswith("ready\n") and "exited with code 7" in printed
    out = complete(project)
    assert out.text("worker.log") == "ready\n" and out.share("burn") > 0.5
    done = project.run("record", "--json", "-o", "out", "--", service, "once")
    assert done.stdout.startswith("{") and "ready" in done.stderr


def test_a_command_gets_sigterm_at_the_end_and_that_is_no_crash(project, service):
    project.run("record", "-o", "out", "--duration", "200ms", "--", service)
    out = complete(project)
    assert "SIGTERM" in facts(out)["command_ended"] and not (out.path / "crash.txt").exists()


@pytest.mark.quick
def test_a_command_gets_its_runtimes_settings(project):
    assert "--perf-basic-prof" in project.run("record", "--runtime", "node", "--", "printenv",
                                              "NODE_OPTIONS").stdout


def test_stock_perf_reads_the_context_switches(project, service):
    def switches(*flags):
        project.run("record", "-o", "out", *flags, "--", service, "chatter")
        script = tool(PERF, "script", "--show-switch-events", "-i", project.root / "out/perf.data")
        assert "burn" in script
        return script.count("PERF_RECORD_SWITCH OUT")
    assert switches() >= 1000
    assert switches("--no-switches") == 0


def test_a_further_event_can_be_summed_and_stays_out_of_the_profile(project, service):
    project.run("record", "-o", "out", "--events", "page-faults", "--", service, "faults")
    out = complete(project)
    lines = tool(PERF, "script", "-F", "period,event", "-i", out.path / "perf.data").splitlines()
    faults = [int(line.split()[0]) for line in lines if "page-faults" in line]
    assert 5000 <= sum(faults) < 5500
    assert 0 < out.case["profile"]["samples"] <= len(lines) - len(faults)


def test_report_gives_the_same_stacks_from_a_recordings_folder(project, service):
    project.run("record", "-o", "out", "--events", "page-faults", "--", service, "once")
    service.unlink()
    project.run("report", "out", "--output", "again")
    again = (project.root / "again/stacks.folded").read_text()
    assert again == complete(project).text("stacks.folded")


def test_reporting_again_keeps_a_recordings_facts_and_title(project, service):
    project.run("record", "-o", "out", "--", service, "once")
    recorded = facts(complete(project))
    before = complete(project).text("perf.report.txt")
    project.run("report", "out")
    assert facts(complete(project)) == recorded
    assert complete(project).text("perf.report.txt") == before


@pytest.mark.quick
@pytest.mark.parametrize("arguments, code, said", [
    ([], 1, "one target"),
    (["-a", "--", "true"], 1, "one target"),
    (["-p", "nginx"], 1, "not a process id"),
    (["-p", 2**31 - 1], 2, "there is no process"),
    (["--", "./absent"], 1, "cannot run ./absent"),
    (["--duration", "soon", "--", "true"], 1, "--duration"),
    (["--runtime", "ruby", "--", "true"], 1, "no runtime"),
    (["--events", "cyles", "--", "true"], 1, "cycles"),
])
def test_bad_input_is_explained_and_leaves_nothing(project, arguments, code, said):
    assert said in project.error("record", *arguments, code=code)
    assert not project.folders()

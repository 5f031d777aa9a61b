"""crash.txt, for workers, command operations and recorded commands."""

import pytest

from recorder import build_service, complete

pytestmark = pytest.mark.timing


def failed_crash(project, operation, **options):
    project.run(operation, 1, "--output", "out", code=2, **options)
    return (project.root / "out.failed/crash.txt").read_text()


@pytest.mark.parametrize("kind, said, phase", [
    ("crash", "SIGSEGV", "in the measured loop"),
    ("abort-at-end", "SIGABRT", "after its loop"),
])
def test_a_worker_leaves_its_signal_phase_stack_output_and_host(project, kind, said, phase):
    project.worker("trouble.c", "trouble")
    text = failed_crash(project, "trouble", env={"TROUBLE": kind})
    assert said in text and f"Phase: {phase}" in text and "last words" in text
    assert "hp_operation_trouble" in text and "trouble.c:" in text
    assert (project.root / "out.failed/host.txt").read_text() in text


def test_a_command_operation_leaves_its_stack(project):
    build_service(project)
    project.write("scenarios/x.lua", """
        command { operation = "x", run = { "./service", "fault" } }
        scenario { name = "y", operations = { "x" } }""")
    text = failed_crash(project, "x")
    assert "SIGSEGV on address 0x8" in text and "write_nowhere" in text


@pytest.mark.parametrize("argv, frames", [
    (["./service", "fault"], ["write_nowhere", "main"]),
    (["./service", "abort"], ["abort", "main"]),
    (["./service", "overflow"], ["recurse", "recurse", "and more"]),
    (["sh", "-c", "./service fault; exit $?"], ["write_nowhere", "main"]),
])
def test_a_recorded_command_that_crashes_leaves_its_stack_and_its_profile(project, argv, frames):
    build_service(project)
    assert "crash.txt" in project.run("record", "-o", "out", "--", *argv).stdout
    out = complete(project)
    rest = out.text("crash.txt").split("Stack of thread")[1]
    for frame in frames:
        assert frame in rest
        rest = rest.split(frame, 1)[1]
    assert "ready" in rest and out.share("burn")


def test_a_kill_from_outside_says_why_there_is_no_stack(project):
    project.run("record", "-o", "out", "--", "sh", "-c", "kill -KILL $$")
    text = complete(project).text("crash.txt")
    assert "killed by SIGKILL" in text and "There is no stack" in text

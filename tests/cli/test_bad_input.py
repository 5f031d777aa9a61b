"""Each mistake gets one message, its exit code, no stray process, and costs no earlier result."""

import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import builds
from driver import PATIENCE_S, WORKERS, Project, contents, tool, wait_until

FOLDER = "trouble-plain-100iters"


@pytest.fixture(scope="module")
def finished():
    def build(folder):
        made = Project(folder / "project")
        made.worker("trouble.c", "trouble")
        made.profile("trouble", 100)

    return builds.once("finished", build) / "project"


@pytest.fixture
def trouble(project, finished):
    """A project with an earlier result, which the test must leave as it was."""
    shutil.copytree(finished, project.root, dirs_exist_ok=True)
    project.write("scenarios/cases.lua", """
        worker { operations = { "trouble" }, run = { "./worker" } }
        scenario { name = "plain", operations = { "trouble" } }""")
    folder = project.root / ".artifacts/profiling" / FOLDER
    before = contents(folder)
    yield project
    assert contents(folder) == before
    assert not list(folder.parent.glob("*.failed/perf.report.txt"))
    assert not list(folder.parent.glob("*.previous"))


@pytest.mark.parametrize("arguments, said", [
    (["serialise"], 'did you mean "serialize"'),
    (["serialize", "10", "person-bach-25"], 'did you mean "person-batch-25"'),
    (["lsit"], '"list"'),
    (["serialize", "0"], "ITERATIONS"),
    (["serialize", "-5"], "ITERATIONS"),
    (["serialize", "18446744073709551617"], "ITERATIONS"),
    (["serialize", "1.5"], "ITERATIONS"),
    (["serialize", "many", "person-batch-25"], "ITERATIONS"),
    (["serialize", "person-batch-25", "1000"], "ITERATIONS comes before the scenario"),
    (["serialize", "10", "small-message", "extra"], '"extra"'),
    (["serialize", "10", "25", "--records", "5"], "keep one"),
    (["serialize", "--set", "recrods=5"], '"records"'),
    (["serialize", "--set", "records=five"], "five"),
    (["serialize", "--events", "cycels"], 'did you mean "cycles"'),
    (["serialize", "--ouptut", "x"], "did you mean --output"),
    (["serialize", "--output"], "needs a value"),
    (["serialize", "--frequency", "0"], "--frequency"),
    (["serialize", "--stack-size", "1M"], "--stack-size"),
    (["serialize", "-C", "nowhere"], "nowhere"),
    ([], "usage:"),
])
def test_a_mistyped_command_line_is_refused_before_anything_runs(project, arguments, said):
    assert said in project.error(*arguments, code=1)
    assert project.folders() == []


def test_a_pair_that_no_scenario_declares_is_refused(trouble):
    trouble.write("scenarios/more.lua", """
        command { operation = "other", run = { "true" } }
        scenario { name = "elsewhere", operations = { "other" } }""")
    said = trouble.error("trouble", 100, "elsewhere", code=1)
    assert "elsewhere" in said and "plain" in said


@pytest.mark.parametrize("name, text, said", [
    ("scenarios/more.lua", "\nscenario { name = = }", "scenarios/more.lua:2"),
    ("scenarios/more.lua", '\n\nscenario { name = "x", operations = { "trouble" }, vray = {} }',
     "scenarios/more.lua:3"),
    ("hot-path.ini", "[profile]\nfrequncy = 99\n", "hot-path.ini:2"),
    ("hot-path.ini", "\n\n[profile\n", "hot-path.ini:3"),
])
def test_a_mistake_in_a_file_is_given_its_line(trouble, name, text, said):
    trouble.write(name, text)
    assert said in trouble.error("trouble", 100, code=1)
    assert trouble.folders() == [FOLDER]


@pytest.mark.parametrize("text", [
    "while true do pcall(function() while true do end end) end",
    'scenario { name = "x", operations = { "trouble" }, input = function() while 1 do end end }',
])
def test_a_scenario_that_never_ends_is_stopped(trouble, text):
    trouble.write("scenarios/more.lua", text)
    assert "lua_timeout" in trouble.error("trouble", 100, "x", code=1,
                                          env={"HOT_PATH_PROJECT_LUA_TIMEOUT": "300ms"})


def test_a_failed_build_is_quoted(trouble):
    trouble.worker("trouble.c", "trouble", "-Dputs=+")
    said = trouble.error("trouble", 100, code=2)
    assert "the build failed" in said and "error" in said


@pytest.mark.parametrize("declaration, said", [
    ('worker { operations = { "x" }, run = { "./absent" } }', "./absent"),
    ('worker { operations = { "x" }, run = { "true" } }', "`command`"),
    ('worker { operations = { "x" }, run = { "./worker" } }', 'no HP_OPERATION for "x"'),
    ('command { operation = "x", run = { "./absent" } }', "./absent"),
    ('command { operation = "x", run = { "sh", "-c", "echo why >&2; exit 7" } }', "7"),
])
def test_a_program_that_cannot_serve_is_explained(trouble, declaration, said):
    trouble.write("scenarios/x.lua", declaration + 'scenario { name = "y", operations = { "x" } }')
    assert said in trouble.error("x", 10, code=2)


@pytest.mark.parametrize("kind, said", [
    ("crash", "SIGSEGV"),
    ("crash,grandchild", "SIGSEGV"),
    ("crash,grandchild,daemon", "SIGSEGV"),
    ("exit", "in the measured loop"),
    ("break", "left HP_MEASURE early"),
    ("no-loop", "without reaching HP_MEASURE"),
    ("parameter", 'no parameter "absent"'),
    ("wrong", "failed its check: 100% wrong"),
    ("abort-at-end", "SIGABRT"),
])
def test_a_worker_that_fails_leaves_its_log_and_no_report(trouble, kind, said):
    message = trouble.error("trouble", 100, code=2, env={"TROUBLE": kind})
    assert said in message and "last words" in message
    assert trouble.folders() == [FOLDER, FOLDER + ".failed"]
    failed = trouble.root / ".artifacts/profiling" / (FOLDER + ".failed")
    assert "last words" in (failed / "worker.log").read_text()


@pytest.mark.parametrize("kind", ["hang-in-set-up", "hang-in-loop,grandchild"])
def test_a_worker_that_hangs_is_stopped(trouble, kind):
    said = trouble.error("trouble", 100, "--timeout", "500ms", code=2, env={"TROUBLE": kind})
    assert "hung" in said and "--timeout" in said


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_to_the_runner_ends_the_worker_and_its_grandchildren(trouble, number):
    with trouble.start("trouble", 100, env={"TROUBLE": "hang-in-loop,grandchild,daemon"},
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert wait_until((trouble.root / "hanging").exists)
        process.send_signal(number)
        _, said = process.communicate(timeout=PATIENCE_S)
    assert process.returncode in (2, -number)
    assert said.count("profile-hot-path: ") == (number != signal.SIGKILL)
    assert not trouble.strays()


@pytest.mark.timing
def test_a_finished_run_ends_grandchildren_and_clears_the_failure_before_it(project):
    project.worker("trouble.c", "trouble")
    project.run("trouble", 100, code=2, env={"TROUBLE": "crash"})
    project.run("trouble", 100, env={"TROUBLE": "grandchild,daemon"})
    assert project.folders() == [FOLDER]
    assert not project.strays()


@pytest.mark.parametrize("limit", [100, 20_000])
def test_a_file_that_cannot_grow_fails_the_run(trouble, limit):
    assert "File too large" in trouble.error(
        "trouble", 100, code=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))


def test_a_full_disk_fails_the_run_and_keeps_the_result_on_it(trouble):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*own_mounts, "true"], capture_output=True).returncode:
        pytest.skip("this user may not make a mount namespace")
    script = f"""set -e; mkdir disk; mount -t tmpfs -o size=2m none disk
        cp -r .artifacts/profiling/{FOLDER} disk/out
        head -c 40000 /dev/zero >disk/room; cat /dev/zero >disk/rest 2>&- || rm disk/room
        "$@" || code=$?; diff -r .artifacts/profiling/{FOLDER} disk/out; exit $code"""
    assert "No space left on device" in trouble.error(
        "trouble", 100, "-o", "disk/out", code=2, prefix=[*own_mounts, "sh", "-c", script, "sh"])


def test_a_folder_of_the_users_own_is_not_replaced(trouble):
    trouble.write("notes/mine.txt", "mine")
    assert "notes" in trouble.error("trouble", 100, "-o", "notes", code=1)
    assert contents(trouble.root / "notes") == {"mine.txt": b"mine"}


@pytest.mark.timing
@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_a_loop_that_the_compiler_deleted_is_called_out(project, compiler):
    project.worker("trouble.c", "deleted", compiler=compiler)
    with project.start("deleted", 10) as process:
        said = "".join(process.communicate(timeout=PATIENCE_S))
    # One compiler leaves the counting of the iterations, and another not even that.
    assert process.returncode == 2 or "Grade: poor" in said
    assert "HP_KEEP" in said


def test_a_kernel_that_refuses_perf_events_gets_its_setting_and_the_remedy(trouble):
    wrapper = trouble.root / "refuse_perf"
    tool("cc", WORKERS / "refuse_perf.c", "-o", wrapper)
    said = trouble.error("trouble", 100, code=2, prefix=[wrapper])
    setting = Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip()
    assert f"kernel.perf_event_paranoid is {setting}" in said
    assert "sudo sysctl kernel.perf_event_paranoid=2" in said


def test_an_option_before_its_command_is_told_where_to_go(project):
    message = project.error("--threshold=1%", "compare", "main", code=1)
    assert "--threshold comes before its command" in message
    assert "profile-hot-path compare" in message

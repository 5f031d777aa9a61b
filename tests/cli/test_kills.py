"""Runs that are killed at random moments, and runs that meet each other, lose nothing."""

import contextlib
import json
import os
import random
import re
import resource
import select
import shutil
import signal
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from driver import PATIENCE_S, Project, contents, wait_until
from programs import compiled, pausing
from recorder import FILES
from sides import commit

pytestmark = pytest.mark.timing

KILLS = {"profile": 120, "bench": 32, "compare": 24, "record": 16, "pack": 8}
SIGNALS = (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
COMMANDS = {
    "profile": ("work", 50, "--frequency", 20000, "--stack-size", "1K", "-o", "runs/profile"),
    "bench": ("bench", "--budget", "20ms", "--save", "runs/base.json"),
    "compare": ("compare", "HEAD~1", "HEAD", "--budget", "20ms", "--threshold", "900%"),
    "record": ("record", "-o", "runs/record", "--", "sleep", "0.05"),
    "pack": ("pack", "runs/profile", "-o", "runs/bundle.zip"),
}
# Where the preloaded library can stop each of them: see workers/pauses.c.
PHASES = {
    "profile": ("start", "build", "worker", "reports", "flush", "rename"),
    "bench": ("start", "build", "worker", "flush", "rename"),
    "compare": ("start", "checkout", "build", "worker"),
    "record": ("start", "command", "reports", "flush", "rename"),
    "pack": ("start", "flush", "rename"),
}
REPEATED = ("reports", "flush", "rename")
# Like a linker, it leaves half a program for a while, which is newer than its source.
MAKEFILE = """
worker: stamp
\t@rm -f $@; head -c 4000 "$$PREBUILT" >$@; chmod +x $@; sh -c "$$MIDWAY"
\t@tail -c +4001 "$$PREBUILT" >>$@
"""


def prepare(project):
    """With a cache and a temporary folder of its own, by which its processes are known."""
    project.write("Makefile", MAKEFILE)
    project.write("stamp", "")
    project.write(".gitignore", "/runs\n/worker\n/tmp\n/cache\n")
    project.write(
        "scenarios/cases.lua",
        """worker { operations = { "work" }, run = { "./worker" }, build = "make" }
           scenario { name = "plain", operations = { "work" }, fixed = { records = 1 } }""",
    )
    commit(project.root)
    commit(project.root)
    (project.root / "tmp").mkdir()
    project.env = {
        "TMPDIR": str(project.root / "tmp"),
        "XDG_CACHE_HOME": str(project.root / "cache"),
        "PREBUILT": str(compiled("knobs.c")),
        "MIDWAY": "sleep 0.01",
    }
    return project


@pytest.fixture
def site(project):
    return prepare(project)


def processes(project):
    """The pid and name of all that its runs have started, wherever those have moved."""
    mark = f"XDG_CACHE_HOME={project.root}/cache\0".encode()
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (entry / "environ").read_bytes():
                found[int(entry.name)] = (entry / "comm").read_text().strip()
    return found


def send(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def assert_all_gone(project):
    assert wait_until(lambda: not processes(project) and not project.processes())
    assert not list((project.root / "tmp").iterdir())


def assert_whole(folder):
    files = contents(folder)
    assert FILES <= set(files)
    case = json.loads(files["result.json"])["cases"][0]
    counts = [int(line.rsplit(b" ", 1)[1]) for line in files["stacks.folded"].splitlines()]
    assert sum(counts) == case["profile"]["samples"]
    assert json.loads(files["symbols.json"])
    assert files["report.html"].rstrip().endswith(b"</html>")
    assert files["flamegraph.svg"].rstrip().endswith(b"</svg>")
    assert files["perf.data"].startswith(b"PERFILE2") and files["perf.report.txt"]


def has_figure(path):
    return json.loads(path.read_text())["cases"][0]["ns_per_op"] is not None


class Victim:
    """One command in one project, killed again and again."""

    def __init__(self, project, kind):
        self.project, self.kind = project, kind
        self.runs = project.root / "runs"
        self.landed = Counter()
        self.folder = self.runs / ("record" if kind == "record" else "profile")

    def start(self, **options):
        return self.project.start(*COMMANDS[self.kind], **options)

    def finish(self):
        with self.start() as runner:
            said = runner.communicate(timeout=PATIENCE_S)[1]
        assert runner.returncode == 0, said

    def kill(self, phase, dice):
        """Stops the run in that phase, lets it go on for a random time, and kills something."""
        number = dice.choice(SIGNALS)
        whom = dice.choice(
            ("runner", "group", "child" if phase in ("build", "worker") else "group")
        )
        delay = dice.choice((0, 0, dice.uniform(0, 0.003), dice.uniform(0, 0.1)))
        (self.project.root / "stamp").touch()
        if phase in ("build", "checkout"):
            (self.project.root / "worker").unlink(missing_ok=True)
            shutil.rmtree(self.project.root / "cache/profile-hot-path/checkouts", True)
        ready, its_ready = os.pipe()
        pause = {
            **pausing(),
            "PAUSE_AT": phase,
            "PAUSE_AFTER": str(
                dice.randrange(3) if self.kind == "profile" and phase in REPEATED else 0
            ),
            "PAUSE_PIPE": f"/proc/{os.getpid()}/fd/{its_ready}",
            "PAUSE_ONCE": str(self.project.root.with_suffix(".paused")),
        }
        Path(pause["PAUSE_ONCE"]).unlink(missing_ok=True)
        with self.start(env=pause, start_new_session=True) as runner:
            ended = os.pidfd_open(runner.pid)
            assert (
                ready in select.select([ready, ended], [], [], PATIENCE_S)[0]
            ), runner.communicate()
            paused = int(os.read(ready, 32))
            for descriptor in (ready, its_ready, ended):
                os.close(descriptor)
            if delay:
                send(paused, signal.SIGWINCH)
                time.sleep(delay)
            if whom == "child":
                for pid, name in processes(self.project).items():
                    if name in ("worker", "make", "sh", "sleep"):
                        send(pid, number)
            else:
                send(-runner.pid if whom == "group" else runner.pid, number)
            send(paused, signal.SIGWINCH)
            said = runner.communicate(timeout=PATIENCE_S)[1]
        assert runner.returncode in (0, 2, -number), said
        if not delay:
            self.landed[phase] += 1
        self.landed["ended early"] += runner.returncode != 0

    def results(self):
        """Checks that each result is whole, and gives the text of those that are to be had."""
        if self.kind == "bench":
            return {path.read_text() for path in self.runs.glob("base.json*") if has_figure(path)}
        if self.kind == "pack":
            with zipfile.ZipFile(self.runs / "bundle.zip") as bundle:
                assert FILES <= set(bundle.namelist()) and not bundle.testzip()
        if self.kind not in ("profile", "record"):
            return set()
        assert self.folder.exists() and not list(self.runs.glob("*.failed/perf.report.txt"))
        folders = [self.folder, *self.runs.glob("*.previous"), *self.runs.glob(".*-transit-*")]
        for folder in folders:
            assert_whole(folder)
        return {(folder / "result.json").read_text() for folder in folders}

    def suffer(self):
        dice = random.Random(f"{os.environ.get('KILL_SEED', 1)} {self.kind}")
        if self.kind == "pack":
            self.project.run(*COMMANDS["profile"])
        self.finish()
        phases = PHASES[self.kind]
        for turn in range(KILLS[self.kind]):
            latest = (
                self.runs / "base.json" if self.kind == "bench" else self.folder / "result.json"
            )
            before = latest.read_text() if self.kind in ("profile", "record", "bench") else None
            phase = phases[turn % len(phases)]
            self.kill(phase, dice)
            assert_all_gone(self.project)
            assert not list(self.runs.glob(".*-staging-*")) and not list(
                self.runs.glob(".*-draft-*")
            )
            results = self.results()
            if self.kind != "bench":
                assert before is None or before in results
            elif not has_figure(latest):
                assert before in results
            # The next turn may start the build afresh, or end before it.
            if phase in ("build", "checkout") or self.kind == "bench" and not has_figure(latest):
                self.finish()
        self.finish()
        assert_all_gone(self.project)
        assert not list(self.runs.glob(".*")) and not list(self.runs.glob("*.failed"))
        return self.landed


@pytest.mark.slow
def test_two_hundred_kills_leave_no_orphan_no_half_result_and_lose_none(project):
    def suffer(kind):
        return Victim(prepare(Project(project.root / kind)), kind).suffer()

    assert sum(KILLS.values()) == 200
    with ThreadPoolExecutor(2) as pool:
        landed = dict(zip(KILLS, pool.map(suffer, KILLS)))
    # Those that came with no delay are known to have landed in their phase.
    for phase in {phase for phases in PHASES.values() for phase in phases}:
        assert sum(counts[phase] for counts in landed.values()), (phase, landed)
    assert sum(counts["ended early"] for counts in landed.values()) >= 50, landed


def kill_in_build(site, kind, number, with_build):
    midway = site.root / "midway"
    with site.start(*COMMANDS[kind], env={"MIDWAY": f"touch '{midway}'; sleep 600"}) as runner:
        assert wait_until(lambda: midway.exists() and "sleep" in processes(site).values())
        if with_build:
            runner.send_signal(signal.SIGSTOP)
            for make in [pid for pid, name in processes(site).items() if name == "make"]:
                os.killpg(os.getpgid(make), number)
        runner.send_signal(number)
        runner.send_signal(signal.SIGCONT)
        runner.communicate(timeout=PATIENCE_S)
    assert_all_gone(site)


@pytest.mark.parametrize(
    "number, with_build", [(signal.SIGKILL, False), (signal.SIGKILL, True), (signal.SIGTERM, False)]
)
def test_half_a_program_from_a_killed_build_is_made_again(site, number, with_build):
    kill_in_build(site, "bench", number, with_build)
    assert (site.root / "worker").exists() == with_build
    site.run(*COMMANDS["bench"])
    site.run(*COMMANDS["bench"], env={"PREBUILT": "absent"})


def test_a_checkout_whose_build_was_killed_is_not_used_again(site):
    cases = site.root / "scenarios/cases.lua"
    cases.write_text(cases.read_text().replace('"make"', '"[ -e worker ] || make"'))
    commit(site.root)
    commit(site.root)
    kill_in_build(site, "compare", signal.SIGKILL, True)
    site.run(*COMMANDS["compare"])
    assert not list((site.root / "cache/profile-hot-path/checkouts").iterdir())


def test_a_recorded_command_does_not_outlive_a_killed_runner(site):
    with site.start("record", "-o", "out", "--", "sh", "-c", "touch began; exec sleep 600") as run:
        assert wait_until((site.root / "began").exists)
        run.kill()
    assert_all_gone(site)


def test_a_signal_to_every_process_of_the_runners_name_spares_the_guardian(site):
    with site.start("watch", "--when", "signal", "--skip", 1, "--", "sleep", "600"):
        # In the middle of its exec, the command has no environment to be known by.
        named = wait_until(lambda: "sleep" in (found := processes(site)).values() and found)
        (guardian,) = (pid for pid, name in named.items() if name == "hot-path-guard")
        os.kill(guardian, signal.SIGUSR1)
        for pid in named.keys() - {guardian}:
            send(pid, signal.SIGKILL)
    assert_all_gone(site)


def test_a_baseline_is_kept_when_its_case_fails(site):
    site.run(*COMMANDS["bench"])
    before = (site.root / "runs/base.json").read_text()
    (site.root / "worker").write_text("spoiled")
    for said in ("kept as runs/base.json.kept-1", ""):
        failed = site.run(*COMMANDS["bench"], code=2)
        assert said in failed.stderr
    assert sorted(contents(site.root / "runs")) == ["base.json", "base.json.kept-1"]
    assert (site.root / "runs/base.json.kept-1").read_text() == before


@pytest.mark.parametrize("kind", ["profile", "bench", "compare"])
def test_two_at_once_on_one_case_both_finish(site, kind):
    # Each build now rewrites the program, while the other runner is starting it again and again.
    site.write("Makefile", MAKEFILE + ".PHONY: stamp\n")
    commit(site.root)
    commit(site.root)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: site.run(*COMMANDS[kind], env={"MIDWAY": "sleep 0.1"}), range(5)))
    assert_all_gone(site)
    runs = site.root / "runs"
    if kind == "profile":
        assert sorted(os.listdir(runs)) == ["profile", "profile.previous"]
        for folder in runs.iterdir():
            assert_whole(folder)
    elif kind == "bench":
        assert os.listdir(runs) == ["base.json"] and has_figure(runs / "base.json")


def test_a_command_may_itself_be_a_runner_that_builds_in_the_project(site):
    words = ", ".join(f'"{word}"' for word in (site.runner, *COMMANDS["profile"]))
    site.write(
        "scenarios/outer.lua",
        f"""command {{ operation = "outer", run = {{ {words} }} }}
            scenario {{ name = "nested", operations = {{ "outer" }} }}""",
    )
    site.run("outer", 1, "--frequency", 20000, "--stack-size", "1K")
    assert_whole(site.root / "runs/profile")


@pytest.mark.parametrize("kind", ["profile", "bench", "pack"])
def test_what_is_published_is_on_the_disk_before_it_takes_its_name(site, kind):
    site.run(*COMMANDS["profile"])
    log = site.root / "calls"
    site.run(*COMMANDS[kind], env={**pausing(), "PAUSE_LOG": str(log)})
    calls = log.read_text()
    name = {"profile": "perf.data", "bench": "base.json", "pack": "bundle.zip"}[kind]
    assert re.search(rf"flush .*/\.hot-path-.*/{name}\n(.*\n)*rename .*\nflush .*/runs\n$", calls)


@pytest.mark.parametrize("kind", ["bench", "pack"])
def test_a_file_that_cannot_be_written_whole_costs_nothing(site, kind):
    site.run(*COMMANDS["profile"])
    site.run(*COMMANDS[kind])
    files = [path for path in (site.root / "runs").iterdir() if path.is_file()]
    before = os.listdir(site.root / "runs"), files[0].read_bytes()
    assert "File too large" in site.error(
        *COMMANDS[kind],
        code=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
    )
    assert (os.listdir(site.root / "runs"), files[0].read_bytes()) == before

"""A program with spikes on demand, and a watcher to follow it."""

import contextlib
import json
import signal
import subprocess
from pathlib import Path

from driver import PATIENCE_S
from recorder import complete, running

# Any busy process gets this much, however loaded the machine is.
BUSY = ("--when", "cpu>3%", "--for", "200ms", "--frequency", "499")


def order(process, line):
    """Gives the pid of the program that obeyed."""
    process.stdin.write(line + "\n")
    process.stdin.flush()
    return int(process.stdout.readline())


class Watcher:
    def __init__(self, process):
        self.process = process
        self.said = ""

    def hear(self, start):
        """Waits for a line of its stderr that starts so."""
        for line in self.process.stderr:
            self.said += line
            if line.startswith(start):
                return line
        raise AssertionError(f"it never said {start!r}:\n{self.said}")

    def fire(self):
        self.process.send_signal(signal.SIGUSR1)
        return self.hear("Event")

    def end(self, code=0):
        """Waits for its end, and gives the rest of its stdout."""
        self.said += self.process.stderr.read()
        printed = self.process.stdout.read()
        assert self.process.wait(PATIENCE_S) == code, self.said
        return printed


@contextlib.contextmanager
def watching(project, *arguments, **options):
    """Gives the watcher once it is armed. A hang ends when the alarm kills it."""
    with project.start("watch", "--output", "out", *arguments, stdin=subprocess.PIPE,
                       **{"preexec_fn": lambda: signal.alarm(PATIENCE_S), **options}) as process:
        try:
            watcher = Watcher(process)
            watcher.hear("Armed")
            yield watcher
        finally:
            process.kill()


@contextlib.contextmanager
def attached(project, program, *arguments, **options):
    with running(project, program) as target:
        with watching(project, "-p", target.pid, *arguments, **options) as watcher:
            yield target, watcher


def captured(project, folder="out"):
    """The artifacts of a complete capture, and the facts of its trigger."""
    artifacts = complete(project, folder)
    assert (artifacts.path / "completed").exists()
    return artifacts, json.loads(artifacts.text("result.json"))["recording"]


def status(pid, key):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(line.split()[1] for line in lines if line.startswith(key + ":"))

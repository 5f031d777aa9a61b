"""Runs the real runner on small projects."""

import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import builds

ROOT = Path(__file__).resolve().parents[2]
RUNNER = Path(os.environ.get("RUNNER", ROOT / "build/profile-hot-path"))
WORKERS = Path(__file__).parent / "workers"
# Ubuntu's perf is a script that wants the running kernel's package.
PERF = next(map(str, Path("/usr/lib/linux-tools").glob("*/perf")), "perf")
NOBODY = 65534
# Only a hang should ever reach this, however loaded the machine is.
PATIENCE_S = 600


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return found


def tool(*argv, **options):
    """The stdout of a program that must succeed."""
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True,
                          errors="replace", timeout=PATIENCE_S, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def copy_runner(folder):
    """With all that it looks for beside its executable."""
    for path in RUNNER.parent.iterdir():
        if path.name in ("include", "bindings", "adapters", "lua", "suite"):
            shutil.copytree(path, folder / path.name)
        elif path == RUNNER or path.name.startswith("hot-path-"):
            shutil.copy(path, folder)


class Artifacts:
    def __init__(self, path):
        self.path = path

    def text(self, name):
        return (self.path / name).read_text()

    @property
    def case(self):
        return json.loads(self.text("result.json"))["cases"][0]

    def total(self, counter):
        return self.case["counters"][counter] * self.case["iterations"]

    def stacks(self):
        counts = Counter()
        for line in self.text("stacks.folded").splitlines():
            stack, count = line.rsplit(" ", 1)
            counts[tuple(stack.split(";"))] += int(count)
        return counts

    def share(self, pattern):
        """The share of samples with a frame that matches the whole pattern."""
        stacks = self.stacks()
        matching = sum(count for stack, count in stacks.items()
                       if any(re.fullmatch(pattern, frame) for frame in stack[1:]))
        return matching / sum(stacks.values())


class Project:
    def __init__(self, root):
        self.root = root
        self.runner = RUNNER
        self.options = {}
        self.env = {}
        root.mkdir(parents=True)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def copy(self, *sources):
        for source in sources:
            shutil.copy(WORKERS / source, self.root)

    def worker(self, source, operation, flags="", compiler=None, scenario="", declared=""):
        """Declares one operation of a file in workers/, on the scenario "plain".

        With no compiler, the worker is a copy of one that was compiled in another folder.
        """
        compiler = compiler or builds.cached_cc()
        self.copy(source, "spin.h")
        self.write("scenarios/cases.lua", f"""
            worker {{ operations = {{ "{operation}" }}, run = {{ "./worker" }}, {declared}
              build = [[{compiler} -O2 $HOT_PATH_CFLAGS {source} -o worker {flags}]] }}
            scenario {{ name = "plain", operations = {{ "{operation}" }}, {scenario} }}""")

    def become_ordinary_user(self, user=NOBODY):
        """Under root, later runs are that user's, with a copy of the runner within their reach."""
        if os.geteuid() != 0:
            return
        self.runner = builds.once("runner", copy_runner) / RUNNER.name
        self.options = {"user": user, "group": NOBODY, "extra_groups": []}
        self.env = {"HOME": str(self.root), "XDG_CACHE_HOME": str(self.root / ".cache"),
                    "PATH": "/usr/local/bin:/usr/bin:/bin"}
        tool("chown", "-R", f"{user}:{NOBODY}", self.root)

    def start(self, *arguments, env=None, prefix=(), **options):
        return subprocess.Popen(
            [str(word) for word in (*prefix, self.runner, *arguments)],
            env={**os.environ, **self.env, **(env or {})}, text=True, errors="replace",
            **{"cwd": self.root, "stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
               "stderr": subprocess.PIPE, **self.options, **options})

    def run(self, *arguments, code=0, **options):
        """Runs the runner, and asserts its exit code."""
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        assert process.returncode == code, f"{stdout}\n{stderr}"
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def error(self, *arguments, code, **options):
        """The one message of a run that fails."""
        done = self.run(*arguments, code=code, **options)
        assert done.stderr.count("profile-hot-path: ") == 1, done.stderr
        return done.stderr

    def profile(self, *arguments, **options):
        printed = self.run(*arguments, **options).stdout
        return Artifacts(self.root / printed.split("Artifacts: ")[1].splitlines()[0])

    def folders(self):
        base = self.root / ".artifacts/profiling"
        return sorted(path.name for path in base.iterdir()) if base.exists() else []

    def processes(self):
        """The pids of all that runs in this project's folder."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if Path(os.readlink(entry / "cwd")).is_relative_to(self.root):
                    found.append(int(entry.name))
            except OSError:
                pass
        return found

    def strays(self):
        wait_until(lambda: not self.processes())
        return self.processes()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}

"""scripts/setup.sh, on a PATH where packages are missing and apt is a recorder."""

import os
import pty
import shutil

import pytest

from driver import ROOT


@pytest.fixture
def machine(project):
    """It has every package but yajl."""
    for name in ("bash", "env", "grep", "dirname"):
        project.write(f"bin/{name}", f'#!/bin/sh\nexec {shutil.which(name)} "$@"\n').chmod(0o755)
    for name in ("cc", "make", "xz", "bzip2"):
        fake(project, name, "")
    fake(project, "pkg-config", '[ "$2" != yajl ]')
    fake(project, "apt-get", 'echo "$*" >>apt.log')
    fake(project, "sudo", '[ "$1" = -n ] || exec "$@"')
    project.runner = shutil.copy(ROOT / "scripts/setup.sh", project.root)
    project.env = {"PATH": str(project.root / "bin")}
    if os.geteuid() == 0:
        project.root.chmod(0o777)
        project.options = {"user": 65534}
    return project


def fake(project, name, script):
    project.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def apt_calls(machine):
    log = machine.root / "apt.log"
    return log.read_text().splitlines() if log.exists() else []


def test_with_nothing_missing_it_says_and_does_nothing(machine):
    fake(machine, "pkg-config", "")
    done = machine.run()
    assert (done.stdout, done.stderr, apt_calls(machine)) == ("", "", [])


def test_it_installs_only_what_is_missing(machine):
    assert machine.run().stderr == "Missing: libyajl-dev\n"
    assert apt_calls(machine)[-1].endswith("--no-install-recommends libyajl-dev")


@pytest.mark.parametrize("answer, code", [("\n", 0), ("yes\n", 0), ("n\n", 2), ("\x04", 2)])
def test_it_asks_first_on_a_terminal(machine, answer, code):
    ours, theirs = pty.openpty()
    os.write(ours, answer.encode())
    machine.run(code=code, stdin=theirs, stderr=theirs)
    os.close(theirs)
    os.close(ours)
    assert bool(apt_calls(machine)) == (code == 0)


@pytest.mark.parametrize("absent, command", [("sudo", "apt-get install -y"),
                                             ("apt-get", "dnf install yajl-devel")])
def test_without_sudo_or_apt_it_prints_the_command_and_stops(machine, absent, command):
    (machine.root / "bin" / absent).unlink()
    assert command in machine.run(code=2).stderr
    assert apt_calls(machine) == []


def test_a_failure_of_apt_is_reported(machine):
    fake(machine, "apt-get", "exit 100")
    assert "apt failed" in machine.run(code=2).stderr

"""scripts/setup.sh, on a PATH where packages are missing and apt is a recorder."""

import os
import pty
import shutil

import pytest

from driver import ROOT, RUNNER


@pytest.fixture
def machine(project):
    """It has every package but yajl."""
    for name in ("bash", "env", "grep", "dirname"):
        project.write(f"bin/{name}", f'#!/bin/sh\nexec {shutil.which(name)} "$@"\n').chmod(0o755)
    for name in ("cc", "make", "xz", "bzip2", "jq"):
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


def test_another_version_of_lua_will_not_do(machine):
    machine.write("pc/lua.pc", "Name: Lua\nDescription: Lua\nVersion: 5.3.6\n")
    fake(machine, "pkg-config", f'case $2 in lua*) PKG_CONFIG_LIBDIR=pc exec '
         f'{shutil.which("pkg-config")} "$@";; esac')
    assert machine.run().stderr == "Missing: liblua5.4-dev\n"
    machine.write("pc/lua.pc", "Name: Lua\nDescription: Lua\nVersion: 5.4.7\n")
    assert machine.run().stderr == ""


def test_the_names_of_libc_come_along_but_are_never_required(machine):
    fake(machine, "dpkg-query", "exit 1")
    assert machine.run().stderr == "Missing: libyajl-dev libc6-dbg\n"
    fake(machine, "pkg-config", "")
    assert machine.run().stderr == ""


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


@pytest.fixture
def bare(machine):
    """It has every package, micromamba and no runtime, and its apt offers version 20 of each."""
    fake(machine, "pkg-config", "")
    fake(machine, "apt-cache", 'echo "  Candidate: 20.1"')
    fake(machine, "dpkg", f'exec {shutil.which("dpkg")} "$@"')
    fake(machine, "micromamba", 'echo "$*" >>forge.log')
    shutil.copy(ROOT / "scripts/find-runtime.sh", machine.root)
    machine.env["XDG_CACHE_HOME"] = str(machine.root / "cache")
    return machine


def test_a_runtime_is_the_distributions_package_where_there_is_one(bare):
    bare.run("node")
    assert apt_calls(bare)[-1].endswith("--no-install-recommends nodejs")
    assert not (bare.root / "forge.log").exists()


@pytest.mark.parametrize("runtime, candidate, package", [("dotnet", "(none)", "dotnet-sdk=10"),
                                                         ("python", "3.11.2-1", "python=3.13")])
def test_a_runtime_that_apt_lacks_comes_from_conda_forge(bare, runtime, candidate, package):
    fake(bare, "apt-cache", f'echo "  Candidate: {candidate}"')
    bare.run(runtime)
    call = (bare.root / "forge.log").read_text()
    assert call.endswith(f"tools/{runtime} --override-channels -c conda-forge {package}\n")
    (bare.root / "bin/micromamba").unlink()
    assert f"-c conda-forge {package}" in bare.run(runtime, code=2).stderr
    assert apt_calls(bare) == []


@pytest.mark.parametrize("runtime, name, old, new", [("node", "node", "v12.22.9", "v18.19.0"),
                                                     ("jvm", "javac", "javac 11.0.2", "javac 21")])
def test_a_runtime_that_is_too_old_counts_as_missing(bare, runtime, name, old, new):
    fake(bare, name, f"echo {new}")
    assert bare.run(runtime).stderr == ""
    fake(bare, name, f"echo {old}")
    assert f"Missing: the runtime {runtime}" in bare.run(runtime).stderr


def test_a_runtime_in_the_cache_is_not_installed_again(bare):
    bare.write("cache/profile-hot-path/tools/dotnet/lib/dotnet/dotnet",
               "#!/bin/sh\necho '10.0.100 [/sdk]'\n").chmod(0o755)
    assert bare.run("dotnet").stderr == ""


@pytest.mark.parametrize("arguments, runtime", [
    ("stj-serialize 10 person-batch-25", "dotnet"),
    ("--json profile -F 99 --set records=2 --output=out stj-serialize/small-message", "dotnet"),
    ("-C inner old", "node"),
    ("new --directory=inner", "node"),
    ("serialize", None),
    ("stj-serialize --help", None),
    ("list stj-serialize", None),
    ("stj-*", None),
    ("stj-serialise", None),
    ("-C", None),
    ("", None),
])
def test_the_wrapper_asks_for_the_runtime_of_its_operation(project, arguments, runtime):
    project.write("inner/scenarios/cases.lua", """
        worker { operations = { "new" }, runtime = "node", run = { "node", "new.js" } }
        scenario { name = "plain", operations = { "new" }, fixed = { runtime = "jvm" } }
        alias { old = "new" }""")
    for name, script in {
        "scripts/setup.sh": '[ -z "$1" ] || { echo "install $1"; exit 2; }',
        "bin/make": "",
        "build/profile-hot-path": f'[ "$3" != list ] || exec "{RUNNER}" "$@"; echo "run $*"',
    }.items():
        project.write(f"checkout/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    checkout = project.root / "checkout"
    project.runner = shutil.copy(ROOT / "scripts/profile-benchmark-hot-path.sh",
                                 checkout / "scripts")
    done = project.run(*arguments.split(), env={"PATH": f"{checkout}/bin:{os.environ['PATH']}"})
    assert done.stdout == (f"install {runtime}\n" if runtime else "") + f"run {arguments}\n"

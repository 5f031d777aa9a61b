"""The archive, the Debian package and a clone, with the sources gone and the prefix read-only."""

import re

import pytest

from driver import Artifacts, tool
from manual import blocks


def test_the_main_job_runs(user, prefix, folder):
    printed = user.run("env", f"XDG_CACHE_HOME={folder}/cache", prefix / "bin/profile-hot-path",
                       "serialize", 120000, "person-batch-25", cwd=folder)
    path = ".artifacts/profiling/serialize-person-batch-25-120000iters"
    assert re.search(r"per iteration, over 120,000 iterations.* encode_value ", printed, re.S)
    assert printed.endswith(f"Artifacts: {path}\n")
    made = Artifacts(folder / path)
    assert made.case["iterations"] == 120000 and made.case["ns_per_op"] > 0
    assert made.share("hp_operation_serialize") >= 0.99
    assert "encode.c:" in made.text("perf.report.txt")
    assert "encode_value" in made.text("flamegraph.svg")
    assert "encode_value" in made.text("report.html")


def test_init_prints_a_command_that_makes_a_profile(user, prefix, folder):
    printed = user.run(prefix / "bin/profile-hot-path", "init", "--language", "c", cwd=folder)
    user.run("sh", "-c", printed.splitlines()[-1], cwd=folder)
    [path] = folder.glob(".artifacts/profiling/*")
    assert Artifacts(path).share("hp_operation_.*") >= 0.99


def test_allocations_are_counted_by_the_installed_helper(user, prefix, folder):
    printed = user.run(prefix / "bin/profile-hot-path", "bench", "--budget", "100ms", "--json",
                       "--metric", "allocations", "jansson-deserialize/small-message", cwd=folder)
    assert re.search(r'"allocations_per_op": [1-9]', printed)


def test_pkg_config_finds_the_header_for_a_worker(user, from_archive, folder):
    (folder / "worker.c").write_text("""
        #include <hot_path.h>
        HP_OPERATION(idle, c) { HP_MEASURE(c) { HP_KEEP(c); } }
        HP_MAIN()""")
    (folder / "Makefile").write_text("CFLAGS = $(shell pkg-config --cflags profile-hot-path)\n")
    user.run("env", f"PKG_CONFIG_PATH={from_archive}/share/pkgconfig", "make", "worker", cwd=folder)
    (folder / "scenarios").mkdir()
    (folder / "scenarios/idle.lua").write_text("""
        worker { operations = { "idle" }, run = { "./worker" } }
        scenario { name = "plain", operations = { "idle" } }""")
    assert "idle/plain" in user.run(from_archive / "bin/profile-hot-path", "bench", "--budget",
                                    "100ms", cwd=folder)


@pytest.mark.parametrize("shell, completion", [
    ("bash", "complete -p profile-hot-path"),
    ("zsh", "autoload compinit; compinit -u -D; echo $_comps[profile-hot-path]")])
def test_the_manuals_lines_let_a_shell_find_an_install_in_the_home(user, from_clone, shell,
                                                                   completion):
    _, for_shells = blocks("install.md", "sh")
    lines = [line for line in for_shells.splitlines() if "# " not in line or f"# {shell}" in line]
    printed = user.run(shell, "-ec", "\n".join([
        *lines, "command -v profile-hot-path", "pkg-config --cflags profile-hot-path", completion]))
    program, flags, completer = printed.splitlines()
    assert program == f"{from_clone}/bin/profile-hot-path"
    assert flags.strip() == f"-I{from_clone}/include"
    assert re.search("_profile.hot.path", completer)


def test_everything_states_the_same_version(user, archive, deb, from_deb):
    version = user.run(from_deb / "bin/profile-hot-path", "--version").split()[1]
    assert archive.name == f"profile-hot-path-{version}.tar.gz"
    assert tool("dpkg-deb", "--field", deb, "Version").strip() == version
    assert tool("pkg-config", "--modversion",
                from_deb / "share/pkgconfig/profile-hot-path.pc").strip() == version
    assert f"profile-hot-path {version}" in tool("man", "-M", from_deb / "share/man",
                                                 "profile-hot-path")


def test_the_archive_is_the_same_from_another_clone(user, repository, archive):
    source = user.clone(repository, "again", umask=0o077)
    (source / "stray.txt").write_text("not tracked")
    user.run("env", "TZ=Asia/Tokyo", "make", "-C", source, "dist")
    assert (source / "build" / archive.name).read_bytes() == archive.read_bytes()


def test_the_package_is_clean_under_lintian(user, deb):
    assert user.run("lintian", "--fail-on", "error,warning", deb) == ""


def test_apt_can_satisfy_the_package(deb):
    assert "Inst profile-hot-path " in tool("apt-get", "install", "--simulate", "--reinstall", deb)


def test_the_package_holds_no_path_of_its_build(user, from_deb):
    for path in from_deb.rglob("*"):
        assert not path.is_file() or bytes(user.home) not in path.read_bytes(), path


def test_the_packaged_runner_can_profile_itself(user, from_deb, folder):
    (folder / "scenarios").mkdir()
    (folder / "scenarios/slow.lua").write_text("""
        while os.clock() < 0.5 do end
        command { operation = "true", run = { "true" } }
        scenario { name = "plain", operations = { "true" } }""")
    runner = from_deb / "bin/profile-hot-path"
    user.run(runner, "record", "-o", "self", "--", runner, "list", cwd=folder)
    assert Artifacts(folder / "self").share("project_open") > 0.5


def test_the_portable_archive_needs_only_libc_and_has_a_licence_for_the_rest(from_portable):
    home = from_portable / "lib/profile-hot-path"
    found = dict(re.findall(r"(\S+) => (\S+)", tool("ldd", home / "profile-hot-path")))
    own = {name for name, path in found.items() if path.startswith(str(home))}
    assert set(found) - own <= {"libc.so.6", "libm.so.6"} and "libglib-2.0.so.0" in own
    licences = from_portable / "licenses"
    assert len(list(licences.glob("*"))) >= len(own)
    assert (licences / "common-licenses/GPL-2").exists()
    assert re.search(r"^glib2\.0 \(= .*^linux", (licences / "README").read_text(), re.M | re.S)

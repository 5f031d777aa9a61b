"""init: the starter of each language works, and no file of the user's is lost."""

import os
import re
import resource
import shlex
import shutil
import signal
import subprocess

import pytest
import yaml

from driver import ROOT, RUNNER, Artifacts, tool
from runtimes import assert_named, forge_program, needs, slow

LANGUAGES = ["c", "c++", "dotnet", "fsharp", "node", "jvm", "python"]
# Keeps the SDK to this machine, whichever libraries that has.
DOTNET = {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
          "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
          "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true"}
NO_PACKAGES = "<configuration><packageSources><clear/></packageSources></configuration>"


def git(folder, *words):
    return tool("git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words, cwd=folder)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "change", "--allow-empty")


def tree(folder):
    return {str(path.relative_to(folder)):
            os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
            for path in folder.rglob("*")}


def actions(report):
    return {file["path"]: file["action"] for file in report["files"]}


def run_next(project, printed):
    command = printed.split("Next:\n")[1].strip()
    return tool("sh", "-c", command, cwd=project.root, env={**os.environ, **project.env})


@pytest.mark.timing
@pytest.mark.parametrize("language", [LANGUAGES[0], *map(slow, LANGUAGES[1:])])
def test_the_printed_command_profiles_the_worker_and_a_commit_can_be_compared(project, language):
    needs({"c": "native", "c++": "native", "fsharp": "dotnet"}.get(language, language))
    project.env = DOTNET
    project.write("nuget.config", NO_PACKAGES)
    git(project.root, "init", "-q")
    made = project.run("init", "--language", language)
    assert not made.stderr
    commit(project.root)
    assert str(RUNNER.parent) not in git(project.root, "show")

    printed = run_next(project, made.stdout)
    top = re.search(r"function.*\n(.*)", printed)[1]
    assert re.search(r"(?i)count_?words", top), printed
    made = Artifacts(project.root / printed.split("Artifacts: ")[1].strip())
    assert_named(made, 0.1)
    assert made.case["profile"]["truncated"] < 0.1 * made.case["profile"]["samples"]
    assert not git(project.root, "status", "--porcelain")

    compared = project.json("compare", "HEAD", ".", "*/words-100", "--threshold", "900%",
                            "--budget", "0.2s")
    case, = compared["cases"]
    assert case["verdict"] in ("same", "inconclusive")
    assert "not checked" not in (case["reason"] or "")
    assert not git(project.root, "status", "--porcelain")


@pytest.mark.slow
@pytest.mark.timing
def test_the_starter_checks_its_answer_and_reports_it(project):
    git(project.root, "init", "-q")
    project.run("init")
    commit(project.root)
    worker = project.root / "scenarios/worker.c"
    worker.write_text(worker.read_text().replace("return words;", "return words + 1;"))
    assert "lost a word" in project.error("c-count-words", code=2)
    worker.write_text(worker.read_text().replace("== records", "> records"))
    compared = project.json("compare", "HEAD", ".", "*-100", "--budget", "0.1s", code=3)
    assert {case["verdict"] for case in compared["cases"]} == {"changed-result"}


@pytest.mark.parametrize("files, language", [
    ([], "c"),
    (["src/a.cpp", "src/a.h", "src/b.cc", "gen.py"], "c++"),
    (["lib/a/b.py", "node_modules/x/a.js", "node_modules/x/b.js", ".venv/a.c", ".venv/b.c"],
     "python"),
    (["index.mjs"], "node"),
    (["src/main/java/a/A.java"], "jvm"),
    (["A/A.csproj"], "dotnet"),
])
def test_with_no_language_it_takes_that_of_the_sources_and_says_so(project, files, language):
    for name in files:
        project.write(name, "")
    assert f"Language: {language}," in project.run("init").stdout


def test_an_unknown_language_is_refused_with_the_known_ones(project):
    assert "c, c++, dotnet" in project.error("init", "--language", "cobol", code=1)
    assert not tree(project.root)
    assert project.json("init", "--language", "Java")["language"] == "jvm"


def test_a_second_run_changes_nothing(project):
    project.run("init")
    project.write("scenarios/worker.c", "mine")
    before = tree(project.root)
    for flags in ([], ["--language", "c"]):
        assert set(actions(project.json("init", *flags)).values()) == {"kept"}
    assert tree(project.root) == before


@pytest.mark.timing
def test_a_starter_that_the_user_made_their_own_does_not_come_back(project):
    project.run("init")
    cases = project.root / "scenarios/c.lua"
    cases.write_text(cases.read_text().replace("c-count-words", "mine"))
    (project.root / "scenarios/worker.c").unlink()
    before = tree(project.root)
    assert run_next(project, project.run("init", "--language", "c").stdout).startswith("mine/")
    assert tree(project.root) == before


def test_all_the_languages_can_share_a_project(project):
    for language in LANGUAGES:
        assert not project.json("init", "--language", language)["warnings"]
    assert len(project.run("list").stdout.split()) == 2 * len(LANGUAGES)
    assert (project.root / ".gitignore").read_text() == ".artifacts/\n"


@pytest.mark.parametrize("before, added", [
    (b"", b".artifacts/\n"),
    (b"*.o", b"\n.artifacts/\n"),
    (b"*.o\r\n*.a", b"\r\n.artifacts/\r\n"),
    (b"# caf\xe9\n#.artifacts/\n.artifacts-old\n", b".artifacts/\n"),
    (b"*.o\r\n.artifacts/\r\n", b""),
    (b"\xef\xbb\xbf/.artifacts", b""),
])
def test_a_missing_ignore_rule_is_appended_in_the_files_own_style(project, before, added):
    git(project.root, "init", "-q")
    (project.root / ".gitignore").write_bytes(before)
    project.run("init")
    assert (project.root / ".gitignore").read_bytes() == before + added
    git(project.root, "check-ignore", ".artifacts/build/worker")


def test_an_older_project_keeps_its_files_and_its_default(project):
    project.write("scenarios/mine.lua", 'require "hot_path.suite"')
    project.write(".luarc.jsonc", "{}")
    report = project.json("init")
    assert report["language"] is None and "workspace.library" in report["warnings"][0]
    assert not (project.root / ".luarc.json").exists()
    project.run("init", "--language", "c")
    assert not re.search("(?m)^default_scenario", (project.root / "hot-path.ini").read_text())
    assert {"serialize/person-batch-25", "c-count-words/words-100"} < set(
        project.run("list").stdout.split())


def test_settings_that_were_kept_and_do_not_load_are_pointed_out(project):
    project.write("hot-path.ini", "[compare]\nthreshhold = 1%\n")
    assert "threshhold" in project.run("init").stderr
    assert (project.root / "hot-path.ini").read_text() == "[compare]\nthreshhold = 1%\n"


def test_settings_in_another_letter_case_get_no_twin(project):
    project.write("Hot-Path.INI", "")
    assert actions(project.json("init"))["Hot-Path.INI"] == "kept"
    assert not (project.root / "hot-path.ini").exists()


@pytest.mark.parametrize("name", [".gitignore", "hot-path.ini", ".luarc.json", "scenarios/c.lua"])
def test_nothing_is_written_through_a_broken_link(project, name):
    (project.root / "scenarios").mkdir()
    (project.root / name).symlink_to(project.root / "elsewhere")
    assert name in project.run("init", "--language", "c").stderr
    assert (project.root / name).is_symlink() and not (project.root / "elsewhere").exists()


@pytest.mark.parametrize("name", ["scenarios", ".github", "scenarios/worker.c"])
def test_a_name_that_is_in_the_way_stops_it_and_all_is_taken_back(project, name):
    project.write(".gitignore", "*.o")
    project.write(name, "mine")
    before = tree(project.root)
    assert name in project.error("init", code=1)
    assert tree(project.root) == before


def test_a_write_that_fails_leaves_no_part_of_a_file(project):
    def allow_short_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    assert "cannot write" in project.error("init", code=2, preexec_fn=allow_short_files)
    assert not tree(project.root)


def test_a_read_only_folder_is_refused(project):
    project.become_ordinary_user()
    project.root.chmod(0o555)
    assert "Permission denied" in project.error("init", code=1)
    assert not tree(project.root)


@pytest.mark.slow
@pytest.mark.timing
def test_in_a_repositorys_subfolder_the_workflow_goes_to_the_top_and_points_back(project):
    git(project.root, "init", "-q")
    commit(project.root)
    inside = "libs/café \"x\": #1"
    (project.root / inside).mkdir(parents=True)
    printed = project.run("-C", inside, "init").stdout
    workflow, = project.root.glob(".github/workflows/*.yml")
    step = yaml.safe_load(workflow.read_text())["jobs"]["compare"]["steps"][-1]
    assert step["with"]["working-directory"] == inside
    assert "count_words" in run_next(project, printed)
    # The pull request that brings the project in must pass.
    compared = project.json("-C", inside, "compare", "HEAD")
    assert {case["verdict"] for case in compared["cases"]} == {"added"}


def use_runner_cloned_from(project, url):
    """A copy of the runner, as `make` leaves it in a clone with that origin. Gives its commit."""
    clone = project.root.with_name("clone")
    for folder in ("scripts", "build"):
        (clone / folder).mkdir(parents=True)
    shutil.copy(ROOT / "scripts/origin.sh", clone / "scripts")
    git(clone, "init", "-q")
    commit(clone)
    git(clone, "remote", "add", "origin", url)
    project.runner = shutil.copy(RUNNER, clone / "build")
    (clone / "build/origin").write_text(tool(clone / "scripts/origin.sh"))
    return git(clone, "rev-parse", "HEAD").strip()


@pytest.mark.parametrize("url, expected", [
    ("https://user:hidden@github.com/owner/runner.git", "uses: owner/runner@"),
    ("git@github.com:owner/runner", "uses: owner/runner@"),
    ("ssh://git@example.org:22/group/runner.git",
     "--depth 1 https://example.org/group/runner.git "),
])
def test_the_workflow_fetches_the_runner_from_where_it_was_cloned(project, url, expected):
    built_from = use_runner_cloned_from(project, url)
    git(project.root, "init", "-q")
    assert "submodule" not in project.run("init").stdout
    text = (project.root / ".github/workflows/hot-path.yml").read_text()
    assert expected + built_from in text and "hidden" not in text and "tools/" not in text
    assert yaml.safe_load(text)["jobs"]["compare"]["steps"][-1]["with"]["changed-only"]
    project.write(".artifacts/profile-hot-path/action.yml", (ROOT / "action.yml").read_text())
    tool(forge_program("actionlint"), cwd=project.root)


def test_the_workflow_passes_actionlint_and_says_what_it_lacks(project):
    use_runner_cloned_from(project, "/a/local/folder")
    git(project.root, "init", "-q")
    assert "tools/profile-hot-path" in project.run("init").stdout
    workflow = yaml.safe_load((project.root / ".github/workflows/hot-path.yml").read_text())
    guard = ["bash", "-e", "-c", workflow["jobs"]["compare"]["steps"][1]["run"]]
    done = subprocess.run(guard, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 1 and "git submodule add" in done.stdout
    project.write("tools/profile-hot-path/action.yml", (ROOT / "action.yml").read_text())
    tool(*guard, cwd=project.root)
    tool(forge_program("actionlint"), cwd=project.root)


def test_a_folder_that_git_ignores_gets_nothing_written_above_it(project):
    git(project.root, "init", "-q")
    project.write(".gitignore", "scratch/\n")
    project.write("scratch/a.c", "")
    assert not project.json("-C", "scratch", "init")["warnings"]
    assert not (project.root / ".github").exists()


def test_a_file_that_git_would_leave_out_is_pointed_out(project):
    git(project.root, "init", "-q")
    project.write(".gitignore", "*.ini\n")
    assert "git ignores hot-path.ini" in project.run("init").stderr


def test_a_project_inside_another_is_pointed_out(project):
    project.run("init")
    project.write("part/a.py", "")
    report = project.json("-C", "part", "init")
    assert str(project.root) in report["warnings"][0]
    assert shlex.split(report["next"])[1:4] == ["-C", "part", "python-count-words"]


@pytest.mark.timing
@pytest.mark.parametrize("kind", ["A few files", "Built by make", "Built by CMake", "Installed"])
def test_the_manuals_build_lines_link_a_library_into_the_starter(project, kind):
    project.run("init")
    call = "adler32(1, (const Bytef *)text, size)" if kind == "Installed" else "mine(text, size)"
    worker = project.root / "scenarios/worker.c"
    worker.write_text("#include <zlib.h>\nint mine(const char *, size_t);\n" +
                      worker.read_text().replace("HP_KEEP(words);", f"HP_KEEP({call});"))
    project.write("src/mine.c", "int mine(const char *text, unsigned long size)"
                  "{ return text[size / 2]; }")
    project.write("Makefile", "libmine.a: src/mine.o\n\tar rcs $@ $^\n")
    project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.13)\nproject(mine C)\n"
                  "add_library(mine src/mine.c)\n")
    line = re.search(rf"\| {kind} \| `(.*)`", (ROOT / "docs/start.md").read_text())[1]
    cases = project.root / "scenarios/c.lua"
    cases.write_text(re.sub("cc -O2 .*", line, cases.read_text()))
    assert project.json("bench", "*-100", "--budget", "0.05s")["cases"][0]["ns_per_op"] > 0

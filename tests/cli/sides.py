"""Projects to compare, whose changes are large enough for any machine to tell."""

import shutil

from builds import cached_cc
from driver import WORKERS, Project, tool

# Twice the time, all of it in parse_string; and a threshold that only such a change passes.
DOUBLE = "-DPARSE=3000"
WIDE = ("--threshold", "30%", "--budget", "20s")


def write_side(folder, flags="", operations='"work"', scenario="", records=1, more="",
               compiler=None):
    """With no compiler, the worker is a copy of one that was compiled in another folder."""
    build = f"{compiler or cached_cc()} -O2 $HOT_PATH_CFLAGS {flags} knobs.c -o worker -pthread"
    (folder / "scenarios").mkdir(parents=True, exist_ok=True)
    shutil.copy(WORKERS / "knobs.c", folder)
    (folder / "scenarios/cases.lua").write_text(
        f"""
        worker {{ operations = {{ {operations} }}, run = {{ "./worker" }}, build = "{build}" }}
        scenario {{ name = "plain", operations = {{ {operations} }},
                    fixed = {{ records = {records} }}, {scenario} }}
        {more}"""
    )
    return folder


def write_exact_sides(project, operation, scenario=""):
    """Their times are not measured but given: see workers/exact.c."""
    for head, name in enumerate(("base", "head")):
        Project(project.root / name).worker("exact.c", operation, f"-DHEAD={head}",
                                            scenario=scenario, declared="cpus = 1,")


def git(folder, *arguments):
    return tool(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "protocol.file.allow=always",
        *arguments,
        cwd=folder,
    ).strip()


def commit(folder):
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "change")
    return git(folder, "rev-parse", "HEAD")


def verdicts(document):
    return {
        f"{case['operation']}/{case['scenario']}": case["verdict"] for case in document["cases"]
    }

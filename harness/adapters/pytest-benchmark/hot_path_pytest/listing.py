"""Writes cases.json."""

from __future__ import annotations

import importlib.util
import json
import math
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from . import codspeed
from .finder import LONGEST_ID, Finder, own_name, short_id

KNOWN_VERSIONS = {"pytest_benchmark": ("3", "4", "5"), "pytest_codspeed": ("3", "4")}
QUOTED_LINES = 20


def parameter(value: object) -> object:
    """None for a value that has no short spelling."""
    is_plain = (type(value) is bool
                or type(value) is int and abs(value) < 2**63
                or type(value) is float and math.isfinite(value)
                or type(value) is str and len(value) <= LONGEST_ID and value.isprintable())
    return value if is_plain else None


def marked_skip(item: Any) -> str | None:
    """The reason that its `skip` or `skipif` gives. A wrong mark is left to fail in its worker."""
    try:
        from _pytest.skipping import evaluate_skip_marks
        skip = evaluate_skip_marks(item)
    except (Exception, pytest.fail.Exception):
        return None
    return str(skip.reason) if skip else None


def unknown_version(item: Any) -> dict[str, str]:
    module = "pytest_codspeed" if codspeed.owns(item) else "pytest_benchmark"
    version = getattr(sys.modules.get(module), "__version__", None)
    if not version or version.split(".")[0] in KNOWN_VERSIONS[module]:
        return {}
    if module == "pytest_codspeed" and version.split(".")[0] in ("1", "2"):
        return {"skip": f"pytest-codspeed {version} cannot time it; install version 3 or later"}
    return {"no_loop": f"the adapter does not know {module.replace('_', '-')} {version}"}


def describe(item: Any) -> dict[str, Any]:
    call = getattr(item, "callspec", None)
    params = {key: parameter(value) for key, value in (call.params if call else {}).items()}
    skip = marked_skip(item)
    return {"own_name": own_name(item), "scenario": short_id(call.id) if call else "",
            "params": {key: value for key, value in params.items() if value is not None},
            **unknown_version(item), **({} if skip is None else {"skip": skip})}


def broken_part(path: Path, root: Path, cause: str) -> dict[str, str] | None:
    """None for a file of ordinary tests, which no benchmark needs."""
    part = os.path.relpath(path, root)
    if path.is_file() and b"bench" not in os.fsencode(part).lower() + path.read_bytes().lower():
        return None
    quoted = "\n".join(cause.splitlines()[-QUOTED_LINES:])
    return {"part": part, "broken": f"{part} could not be collected\n{quoted}",
            "remedy": "check that pytest itself can run it"}


def name_operations(cases: list[dict[str, Any]]) -> None:
    """A test is named with its class, and with its file too if another file has that name."""
    places = [case["own_name"].split("::", 1) for case in cases]
    tests = [(file, rest.split("[")[0].replace("::", ".")) for file, rest in places]
    files = Counter(name for _, name in set(tests))
    for case, (file, name) in zip(cases, tests):
        case["operation"] = name if files[name] == 1 else f"{os.path.splitext(file)[0]}.{name}"


class Listing(Finder):
    def __init__(self, path: str, progress: str, problem: str) -> None:
        super().__init__()
        self.path, self.progress = Path(path), Path(progress)
        if not any(map(importlib.util.find_spec, KNOWN_VERSIONS)):
            Path(problem).write_text(
                "pytest-benchmark is not installed for this Python, nor is pytest-codspeed\n"
                "install it, or put the path of another Python in run\n")
            os._exit(1)

    def pytest_collectstart(self, collector: Any) -> None:
        self.progress.write_bytes(os.fsencode(collector.nodeid))

    def pytest_runtestloop(self, session: Any) -> bool:
        command = self.path.with_name("command")
        env, *words = map(os.fsdecode, command.read_bytes().split(b"\0")[:-1])
        # A worker turns the names of functions on by itself, once it is sampled.
        words.insert(0, "PYTHONPERFSUPPORT=0")
        files = self.path.with_name("files.json")
        words.insert(0, f"HOT_PATH_FILES={os.path.relpath(files, session.config.rootpath)}")
        cases = [describe(item) for item in self.benchmarks(session)]
        cases += [{"own_name": name, "scenario": "(unlisted)", "params": {}, "skip": reason}
                  for name, reason in self.skipped_tests(session).items()]
        name_operations(cases)
        for case in cases:
            case["part"] = case["own_name"].split("::")[0]
            case["run"] = [env, f"HOT_PATH_BENCHMARK={case['own_name']}", *words]
            case["own_run"] = [str(Path(__file__).parents[1] / "own_run.sh"), str(command)]
        # Another runner's workers must never see half of it.
        self.path.write_text(json.dumps(list({case["part"]: None
                                              for case in cases if "skip" not in case})))
        self.path.replace(files)
        broken = [broken_part(path, session.config.rootpath, cause)
                  for path, cause in self.failed_paths.items()]
        self.path.write_text(json.dumps([*cases, *filter(None, broken)]))
        return True

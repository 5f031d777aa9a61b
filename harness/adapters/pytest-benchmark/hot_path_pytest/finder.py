"""Which tests are benchmarks, and what they are called."""

from __future__ import annotations

import ast
import contextlib
import functools
import hashlib
import inspect
import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

from . import codspeed
from .outcome import skip_reason

LONGEST_ID = 200
BY_NAME = "getfixturevalue"
INSTALLED = "-packages/"
FIXTURES = frozenset({"benchmark", "codspeed_benchmark"})


def short_id(text: str) -> str:
    if len(text) <= LONGEST_ID:
        return text
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
    return f"{text[:24]}...{digest[:8]}"


def own_name(item: Any) -> str:
    call = getattr(item, "callspec", None)
    return str(item.nodeid.replace(call.id, short_id(call.id)) if call else item.nodeid)


def fixture_names(session: Any) -> set[str]:
    """Of those that time a function, and of the fixtures that are built on them."""
    names, known = set(FIXTURES), session._fixturemanager._arg2fixturedefs
    while more := {name for name, ways in known.items() if name not in names
                   and any(names.intersection(way.argnames) for way in ways)}:
        names |= more
    return names


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@functools.lru_cache(maxsize=None)
def words_in(function: Any, owner: type | None, depth: int = 3) -> frozenset[str]:
    """The strings in a function and in the helpers that it calls, and BY_NAME if they use it."""
    function = inspect.unwrap(function)
    if not depth or not inspect.isfunction(function) or INSTALLED in function.__code__.co_filename:
        return frozenset()
    codes = list(codes_in(function.__code__))
    names = {name for code in codes for name in code.co_names}
    modules = [found for name in names if inspect.ismodule(found := function.__globals__.get(name))]
    scopes = [function.__globals__, *map(vars, [*modules, *(owner.__mro__ if owner else ())])]
    named = [scope[name] for scope in scopes for name in names if name in scope]
    values = [*named, *(constant for code in codes for constant in code.co_consts)]
    return frozenset(names & {BY_NAME}).union(
        (value for value in values if type(value) is str),
        *(words_in(value, owner, depth - 1) for value in named if inspect.isfunction(value)))


def asked_for(item: Any) -> set[str]:
    """What a test may ask for by name while it runs. Empty if it never does that."""
    if "request" not in getattr(item, "fixturenames", ()) or not hasattr(item, "function"):
        return set()
    fixtures = [way.func for ways in item._fixtureinfo.name2fixturedefs.values() for way in ways]
    words = {word for function in [item.function, *fixtures]
             for word in words_in(getattr(function, "__func__", function), item.cls)}
    if hasattr(item, "callspec"):
        words.update(value for value in item.callspec.params.values() if type(value) is str)
    return words if BY_NAME in words else set()


def uses_fixture(item: Any) -> bool:
    asked = asked_for(item)
    return bool(FIXTURES.intersection(getattr(item, "fixturenames", ()))
                or asked and asked & fixture_names(item.session))


def has_mark(nodes: Iterable[ast.AST], marks: tuple[str, ...]) -> bool:
    return any(isinstance(part, ast.Attribute) and part.attr in marks
               and ast.unparse(part.value).endswith("mark")
               for node in nodes for part in ast.walk(node))


def tests_in(body: list[ast.stmt], names: set[str], prefixes: list[str], marks: tuple[str, ...],
             are_marked: bool = False) -> Iterator[str]:
    """The benchmarks in the source of a file that cannot be imported."""
    are_marked |= has_mark((node for node in body if isinstance(node, ast.Assign)
                            and ast.unparse(node.targets[0]) == "pytestmark"), marks)
    for node in body:
        is_marked = are_marked or has_mark(getattr(node, "decorator_list", ()), marks)
        if isinstance(node, ast.ClassDef):
            yield from (f"{node.name}::{test}"
                        for test in tests_in(node.body, names, prefixes, marks, is_marked))
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            asked = [call.args[0] for call in ast.walk(node) if isinstance(call, ast.Call)
                     and call.args and getattr(call.func, "attr", "") == BY_NAME]
            has_fixture = names & {
                *(argument.arg for argument in node.args.args + node.args.kwonlyargs),
                *(getattr(argument, "value", None) for argument in asked)}
            if any(fnmatchcase(node.name, f"{prefix}*") for prefix in prefixes):
                if has_fixture or is_marked:
                    yield node.name
            elif has_fixture:
                names.add(node.name)


class Finder:
    """A plug-in that follows pytest's collection."""

    def __init__(self) -> None:
        self.skipped_paths: dict[Path, str] = {}
        self.failed_paths: dict[Path, str] = {}

    def pytest_make_collect_report(self, collector: Any) -> Any:
        report = (yield).get_result()
        path = Path(getattr(collector, "path", None) or collector.fspath)
        if report.skipped:
            self.skipped_paths[path] = skip_reason(report)
        elif report.failed:
            self.failed_paths[path] = report.longreprtext
            # So that the other files are still collected and run.
            report.outcome, report.longrepr = "passed", None

    pytest.hookimpl(hookwrapper=True)(pytest_make_collect_report)

    def benchmarks(self, session: Any) -> list[Any]:
        return [item for item in session.items if uses_fixture(item) or codspeed.is_marked(item)]

    def skipped_tests(self, session: Any) -> dict[str, str]:
        """The reason for each benchmark in a file or folder that skipped itself on import."""
        skipped, config = {}, session.config
        marks = codspeed.MARKS if codspeed.plugin_of(config) else ()
        for path, reason in self.skipped_paths.items():
            files = {file for glob in config.getini("python_files") for file in path.rglob(glob)
                     if INSTALLED not in str(file.relative_to(path))}
            for file in sorted(files) if path.is_dir() else [path]:
                with contextlib.suppress(OSError, SyntaxError, ValueError):
                    for test in tests_in(ast.parse(file.read_bytes()).body, fixture_names(session),
                                         config.getini("python_functions"), marks):
                        skipped[f"{os.path.relpath(file, config.rootpath)}::{test}"] = reason
        return skipped

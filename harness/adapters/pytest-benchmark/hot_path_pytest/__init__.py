"""A pytest plug-in with three uses, of which the environment picks one.

It lists a suite's benchmarks, runs one of them as a worker, or has its framework time them.
The hooks here are those that all three need.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

import pytest

from . import codspeed
from .finder import uses_fixture
from .listing import Listing
from .own_runner import OwnRunner
from .worker import Worker


def take(variable: str) -> str:
    """Programs that a benchmark starts must not inherit these."""
    return os.environ.pop(variable, "")


def chosen_use() -> object:
    if path := take("HOT_PATH_LISTING"):
        return Listing(path, take("HOT_PATH_PROGRESS"), take("HOT_PATH_PROBLEM"))
    if path := take("HOT_PATH_REPORT"):
        return OwnRunner(path)
    return Worker(take("HOT_PATH_BENCHMARK"), take("HOT_PATH_FILES"))


take("PYTEST_PLUGINS")
# Left by an outer run of pytest, this would disable the fixture.
take("PYTEST_XDIST_WORKER")
# A worker connects at once, so that the runner knows a slow start from a wrong program.
use = chosen_use()


def pytest_load_initial_conftests(early_config: Any) -> Iterator[None]:
    early_config.pluginmanager.register(use)
    # Coverage would be most of what is measured, and this is where it starts.
    early_config.known_args_namespace.cov_source = []
    yield


def pytest_cmdline_main(config: Any) -> Iterator[None]:
    """Undoes settings that a project has for its usual test runs."""
    vars(config.option).update(
        benchmark_skip=False, benchmark_disable=False, benchmark_enable=True,
        benchmark_save=None, benchmark_autosave=None, benchmark_json=None, benchmark_cprofile=None,
        benchmark_compare=[], benchmark_compare_fail=None, benchmark_histogram=[],
        numprocesses=0, dist="no", cov_source=[], xmlpath=None, lf=False)
    codspeed.set_options(config)
    yield


def pytest_runtestloop(session: Any) -> None:
    if session.testsfailed:
        raise session.Interrupted("some files could not be collected")


pytest.hookimpl(hookwrapper=True, tryfirst=True)(pytest_load_initial_conftests)
pytest.hookimpl(hookwrapper=True, tryfirst=True)(pytest_cmdline_main)
pytest.hookimpl(tryfirst=True)(pytest_runtestloop)


def pytest_sessionstart(session: Any) -> None:
    if session.config.pluginmanager.has_plugin("timeout"):
        session.config.pluginmanager.unregister(name="timeout")
    if codspeed.plugin_of(session.config):
        session.config.pluginmanager.register(codspeed.Switch(uses_fixture))


def pytest_sessionfinish(session: Any) -> None:
    # The runner has its own message for a suite with no benchmarks.
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = 0

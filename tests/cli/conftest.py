import fcntl
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import builds
import runtimes
from driver import Project, tool


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true",
                     help="leave out the tests that need timing or an optional runtime")


def make_temporary_folder(config):
    """Takes what runtimes leave in TMPDIR. Its path is short, since some of that is sockets."""
    for folder in Path(tempfile.gettempdir()).glob("hot-path-tests-*"):
        was_killed = not Path("/proc", folder.suffix[1:]).exists()
        if was_killed and folder.lstat().st_uid == os.geteuid():
            shutil.rmtree(folder, ignore_errors=True)
    made = tempfile.TemporaryDirectory(prefix="hot-path-tests-", suffix=f".{os.getpid()}")
    config.add_cleanup(made.cleanup)
    folder = Path(made.name)
    folder.chmod(0o1777)
    builds.prepare(folder)
    runtimes.link_tools(folder / "cache")
    return folder


def pytest_configure(config):
    """The first process makes the folder, and the parallel ones that it starts share it."""
    given = getattr(config, "workerinput", {}).get("temporary")
    config.temporary = Path(given) if given else make_temporary_folder(config)
    runtimes.are_left_out = config.getoption("quick", False)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["temporary"] = str(node.config.temporary)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("quick", False):
        config.hook.pytest_deselected(items=[one for one in items if is_timed(one)])
        items[:] = [one for one in items if not is_timed(one)]
    # Long tests go first, so that no process is left working alone at the end. One that runs
    # alone goes last, where it has only short ones to wait for.
    items.sort(key=lambda one: (is_marked(one, "alone"), not is_timed(one)))


def is_marked(item, name):
    return item.get_closest_marker(name) is not None


def is_timed(item):
    return is_marked(item, "timing") and not is_marked(item, "quick")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """Tests share a lock, and one that runs alone has it to itself."""
    folder = item.config.temporary
    with open(folder / "queue.lock", "w") as queue, open(folder / "cpus.lock", "w") as cpus:
        # Without a queue, new tests would keep overtaking the one that waits to be alone.
        fcntl.flock(queue, fcntl.LOCK_EX)
        fcntl.flock(cpus, fcntl.LOCK_EX if is_marked(item, "alone") else fcntl.LOCK_SH)
        fcntl.flock(queue, fcntl.LOCK_UN)
        yield


@pytest.fixture(scope="session", autouse=True)
def private_tmp(pytestconfig, tmp_path_factory):
    """Gives the tests a temporary folder, a cache and settings of their own."""
    tmp_path_factory.getbasetemp()
    folder = pytestconfig.temporary
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for name in list(os.environ):
        if name.startswith(("HOT_PATH_", "GITHUB_", "DOTNET_PerfMap", "COMPlus_PerfMap")):
            del os.environ[name]
    # Few tests have a late cost to wait for, and those give a horizon of their own.
    os.environ["HOT_PATH_COMPARE_HORIZON"] = os.environ["HOT_PATH_BENCH_HORIZON"] = "20ms"
    return folder


@pytest.fixture(scope="session")
def german():
    """The environment of a real locale with a decimal comma."""
    def build(folder):
        tool("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8")
        # glibc's newlocale leaks its copy of LOCPATH.
        (folder / "leaks").write_text("leak:argz_add_sep\n")

    folder = builds.once("locales", build)
    variables = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}
    assert tool("locale", "decimal_point", env={**os.environ, **variables}) == ",\n"
    return {**variables, "LSAN_OPTIONS": f"suppressions={folder}/leaks:print_suppressions=0"}


@pytest.fixture
def project(private_tmp):
    """An empty project, in a folder that another user could be given."""
    folder = Path(tempfile.mkdtemp(prefix="", dir=private_tmp))
    folder.chmod(0o755)
    made = Project(folder / "my project")
    yield made
    strays = made.strays()
    shutil.rmtree(folder, ignore_errors=True)
    assert not strays, "processes were left running"


@pytest.fixture
def host_load():
    cpus = os.sched_getaffinity(0)
    if not 2 <= len(cpus) == os.cpu_count() <= 16:
        pytest.skip("this needs a small machine to itself, with two CPUs or more")
    spinners = [subprocess.Popen(["taskset", "-c", str(cpu), "sh", "-c", "while :; do :; done"])
                for cpu in cpus for _ in range(3)]
    yield
    for spinner in spinners:
        spinner.kill()
        spinner.wait()

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from driver import Project, tool
from runtimes import link_tools


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    link_tools(cache)
    os.environ["XDG_CACHE_HOME"] = str(cache)
    for name in list(os.environ):
        if name.startswith(("HOT_PATH_", "GITHUB_", "DOTNET_PerfMap", "COMPlus_PerfMap")):
            del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def private_tmp(tmp_path_factory):
    """Takes what runtimes leave in TMPDIR. Its path is short, since some of that is sockets."""
    tmp_path_factory.getbasetemp()
    for folder in Path(tempfile.gettempdir()).glob("hot-path-tests-*"):
        was_killed = not Path("/proc", folder.suffix[1:]).exists()
        if was_killed and folder.lstat().st_uid == os.geteuid():
            shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="hot-path-tests-", suffix=f".{os.getpid()}") as folder:
        os.chmod(folder, 0o1777)
        os.environ["TMPDIR"] = folder
        yield Path(folder)


@pytest.fixture(scope="session")
def german(tmp_path_factory):
    """The environment of a real locale with a decimal comma."""
    folder = tmp_path_factory.mktemp("locales")
    tool("localedef", "-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8")
    variables = {"LOCPATH": str(folder), "LC_ALL": "de_DE.UTF-8"}
    assert tool("locale", "decimal_point", env={**os.environ, **variables}) == ",\n"
    # glibc's newlocale leaks its copy of LOCPATH.
    (folder / "leaks").write_text("leak:argz_add_sep\n")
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

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from driver import Project
from runtimes import link_tools


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    link_tools(cache)
    os.environ["XDG_CACHE_HOME"] = str(cache)
    for name in list(os.environ):
        if name.startswith(("HOT_PATH_", "GITHUB_", "DOTNET_PerfMap", "COMPlus_PerfMap")):
            del os.environ[name]


@pytest.fixture
def project():
    """An empty project, in a folder that another user could be given."""
    folder = Path(tempfile.mkdtemp(prefix="hot-path-test-"))
    folder.chmod(0o755)
    made = Project(folder / "my project")
    yield made
    strays = made.strays()
    shutil.rmtree(folder, ignore_errors=True)
    assert not strays, "processes were left running"

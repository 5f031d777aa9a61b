"""Each way to install, done once, by an ordinary user, from the work tree as it stands."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from driver import NOBODY, ROOT, tool
from manual import blocks


class User:
    """Nobody, under root; otherwise whoever runs the tests."""

    def __init__(self, home):
        self.home = home
        self.options = {"cwd": home, "env": {
            **{name: value for name, value in os.environ.items()
               if not name.startswith(("MAKE", "HOT_PATH_", "XDG_", "GIT_"))},
            "HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin"}}
        if os.geteuid() == 0:
            self.options.update(user=NOBODY, group=NOBODY, extra_groups=[])

    def own(self, path):
        if os.geteuid() == 0:
            tool("chown", "-R", f"{NOBODY}:{NOBODY}", path)
        return path

    def run(self, *argv, **options):
        return tool(*argv, **{**self.options, **options})

    def lend_libperf(self, source):
        """It is a download, which the checkout has made already."""
        if (ROOT / "build/libperf").exists():
            shutil.copytree(ROOT / "build/libperf", source / "build/libperf", dirs_exist_ok=True)
            self.own(source / "build")

    def make(self, source, *arguments):
        self.lend_libperf(source)
        return self.run("make", "-C", source, f"-j{os.cpu_count()}", *arguments)

    def clone(self, repository, name, **options):
        self.run("git", "clone", "-q", f"file://{repository}", name, **options)
        return self.home / name

    def unpack(self, archive, name):
        self.run("mkdir", name)
        self.run("tar", "-xf", archive, "-C", name)
        [source] = (self.home / name).iterdir()
        assert f"{source.name}.tar.gz" == archive.name
        assert not (source / ".git").exists()
        return source


@pytest.fixture(scope="session")
def user():
    home = Path(tempfile.mkdtemp(prefix="hot-path-install-"))
    made = User(home)
    made.own(home)
    yield made
    tool("chmod", "-R", "u+w", home)
    shutil.rmtree(home)


@pytest.fixture(scope="session")
def repository(user):
    path = user.home / "repository.git"
    git = ["git", f"--git-dir={path}", f"--work-tree={ROOT}", "-c", "user.name=test",
           "-c", "user.email=test@test.invalid", "-c", "commit.gpgsign=false"]
    tool("git", "init", "-q", "--bare", path)
    tool(*git, "add", "--all", cwd=ROOT)
    tool(*git, "commit", "-q", "-m", "The work tree", cwd=ROOT)
    return user.own(path)


@pytest.fixture(scope="session")
def archive(user, repository):
    source = user.clone(repository, "for dist")
    user.run("make", "-C", source, "dist")
    [made] = source.glob("build/*.tar.gz")
    made = made.rename(user.home / made.name)
    shutil.rmtree(source)
    return made


@pytest.fixture(scope="session")
def deb(user, archive):
    source = user.unpack(archive, "for deb")
    user.make(source, "deb")
    [made] = source.glob("build/*.deb")
    made = made.rename(user.home / made.name)
    shutil.rmtree(source)
    return made


@pytest.fixture(scope="session")
def from_archive(user, archive):
    source = user.unpack(archive, "un packed")
    user.make(source, "install", "PREFIX=~/a user's prefix")
    user.make(source, "portable")
    [portable] = source.glob("build/*-linux-*.tar.gz")
    portable.rename(user.home / "portable.tar.gz")
    shutil.rmtree(source)
    return user.home / "a user's prefix"


@pytest.fixture(scope="session")
def from_clone(user, repository):
    source = user.clone(repository, "cloned")
    # The archive's build has tried the usual flags, which take far longer.
    user.lend_libperf(source)
    user.run("env", "CFLAGS=-O0", "sh", "-ec", blocks("install.md", "sh")[0], cwd=source)
    shutil.rmtree(source)
    return user.home / ".local"


@pytest.fixture(scope="session")
def from_deb(user, deb):
    user.run("dpkg-deb", "--extract", deb, "root")
    return user.home / "root/usr"


@pytest.fixture(scope="session")
def from_portable(user, from_archive):
    """As the action unpacks it."""
    user.run("env", f"RUNNER_TEMP={user.home}", "GITHUB_OUTPUT=outputs",
             "INPUT_ARCHIVE=portable.tar.gz", "bash", shutil.copy(ROOT / "scripts/action-runner.sh",
                                                                  user.home), "get")
    return Path((user.home / "outputs").read_text().strip().removeprefix("runner=")).parents[1]


@pytest.fixture(params=["from_archive", "from_clone", "from_deb", "from_portable"])
def prefix(request):
    path = request.getfixturevalue(request.param)
    tool("chmod", "-R", "a-w", path)
    return path


@pytest.fixture
def folder(user):
    return user.own(Path(tempfile.mkdtemp(prefix="my work ", dir=user.home)))

"""Programs that are built once in a run of the tests, and shared by all its processes."""

import fcntl
import shlex
import shutil
import tempfile
from pathlib import Path


def folder():
    return Path(tempfile.gettempdir(), "builds")


def prepare(temporary):
    """Makes the folder, where the tests' other users may build too."""
    (temporary / "builds").mkdir()
    (temporary / "builds").chmod(0o1777)
    shutil.copy(Path(__file__).with_name("cached-cc.sh"), temporary / "builds")


def once(name, build):
    """The folder of that name, which build(folder) filled at the first call. Do not change it."""
    made, done = folder() / name, folder() / f"{name}.done"
    with open(folder() / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            shutil.rmtree(made, ignore_errors=True)
            made.mkdir()
            build(made)
            done.touch()
    return made


def cached_cc():
    """Takes the place of cc in a scenario file's build command, which must make ./worker."""
    return f"{shlex.quote(str(folder() / 'cached-cc.sh'))} cc"

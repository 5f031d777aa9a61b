"""An interactive bash or zsh on a pseudo-terminal, with the runner's completion loaded."""

import os
import select
import shutil
import subprocess

from driver import PATIENCE_S, ROOT, RUNNER

PROMPT = b"ready>"
# The function takes the place of the runner, to show the words that a line became.
COMMON = """
PS1='ready''>' PS2='ready''>'
profile-hot-path() { printf '%s\\0' "$@" >"$HOME/words"; }
"""
SHELLS = {
    "bash": (["bash", "--noprofile", "-i"], ".bashrc", '. "$HOME/completion"'),
    "zsh": (["zsh", "-d", "-i"], ".zshrc",
            'fpath=("$HOME" $fpath); autoload compinit; compinit -u -D'),
}


class Terminal:
    def __init__(self, shell, home, folder):
        argv, startup, loading = SHELLS[shell]
        self.home = home
        (home / startup).write_text(COMMON + loading)
        shutil.copy(ROOT / f"packaging/completion.{shell}",
                    home / ("completion" if shell == "bash" else "_profile-hot-path"))
        self.fd, theirs = os.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *argv], stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder,
            env={**os.environ, "HOME": str(home), "ZDOTDIR": str(home), "TERM": "vt100",
                 "INPUTRC": "/dev/null", "LC_ALL": "C.UTF-8",
                 "PATH": f"{RUNNER.parent}:{os.environ['PATH']}"})
        os.close(theirs)
        self.screen = self.read_until(PROMPT)

    def read_until(self, *marks):
        """What is shown until each mark has appeared, in order."""
        shown, start = b"", 0
        for mark in marks:
            while mark not in shown[start:]:
                assert select.select([self.fd], [], [], PATIENCE_S)[0], shown
                shown += os.read(self.fd, 65536)
            start = shown.index(mark, start)
        return shown.decode(errors="replace")

    def words(self, keys):
        """The runner's arguments once these keys, and Enter, are typed after its name."""
        (self.home / "words").unlink(missing_ok=True)
        os.write(self.fd, f"profile-hot-path {keys}; echo fin''ished\n".encode())
        self.screen = self.read_until(b"finished", PROMPT)
        return (self.home / "words").read_text().split("\0")[:-1]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

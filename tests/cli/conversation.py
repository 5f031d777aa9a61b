"""The runner's side of the protocol, as docs/workers.md gives it."""

import os
import re
import subprocess
import tempfile
from urllib.parse import quote, unquote

from driver import PATIENCE_S, ROOT

BINDINGS = ROOT / "harness/bindings"
ENVIRONMENT = {
    "HOT_PATH_BINDINGS": str(BINDINGS), "NODE_PATH": str(BINDINGS), "PYTHONPATH": str(BINDINGS),
    "PYTHONDONTWRITEBYTECODE": "1", "DOTNET_EnableDiagnostics": "0", "DOTNET_LTTNG": "0",
    "LC_ALL": "C",
}


class Refusal(Exception):
    """The worker said `fail` or `wrong`."""

    def __init__(self, word, text):
        super().__init__(word, text)
        self.word, self.text = word, text


class Conversation:
    """One process of a worker. A parameter is a pair: its type and its text."""

    def __init__(self, argv, operation, params=None, input_path=None, extra=("want-result",)):
        their_in, ours_out = os.pipe()
        ours_in, their_out = os.pipe()
        self.pipe_names = [os.readlink(f"/proc/self/fd/{end}") for end in (their_in, their_out)]
        self.log = tempfile.TemporaryFile()
        # Low numbers, as the runner gives, whatever this process has open: Node keeps only those
        # from its children. They are not the runner's 3 and 4, so a worker must read the variable.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 7<&0 8>&1 </dev/null >&2', "sh", *argv], stdin=their_in,
            stdout=their_out, stderr=self.log,
            env={**os.environ, **ENVIRONMENT, "HOT_PATH_PIPES": "7,8"})
        os.close(their_in)
        os.close(their_out)
        self.orders, self.replies = open(ours_out, "wb"), open(ours_in, "rb")
        self.opening = [f"operation {quote(operation)}", *extra]
        self.opening += [f"param {quote(name)} {kind} {quote(text)}"
                         for name, (kind, text) in (params or {}).items()]
        if input_path:
            self.opening.append(f"input {quote(str(input_path))}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for file in (self.orders, self.replies, self.log):
            file.close()

    def printed(self):
        return os.pread(self.log.fileno(), 1 << 20, 0).decode(errors="replace")

    def say(self, *lines):
        self.orders.write("".join(line + "\n" for line in lines).encode())
        self.orders.flush()

    def hear(self):
        line = self.replies.readline()
        assert line.endswith(b"\n"), self.printed()
        assert len(line) < 65536
        word, _, rest = line[:-1].decode().partition(" ")
        if word in ("fail", "wrong"):
            assert self.process.wait(PATIENCE_S) != 0
            raise Refusal(word, unquote(rest))
        return word, rest

    def start(self):
        assert self.hear() == ("hot-path", "1")
        self.say(*self.opening, "start")
        assert self.hear() == ("ready", "")

    def run(self, iterations, order="run"):
        """The keys of `done`, with its time as "elapsed". A trace is left in `stretches`."""
        self.say(f"{order} {iterations}")
        self.stretches = []
        while (message := self.hear())[0] == "timed" and order == "trace":
            self.stretches.append(tuple(map(int, message[1].split(" "))))
        word, rest = message
        assert word == "done" and re.fullmatch(r"\d+( [a-z-]+=\d+)*", rest), (word, rest)
        return {key: int(value) for key, value in re.findall(r"(\S+)=(\d+)", "elapsed=" + rest)}

    def stop(self):
        """The answer, or None if the worker gave none."""
        self.say("stop")
        pieces = []
        while (message := self.hear()) != ("end", ""):
            assert message[0] == "result"
            pieces.append(bytes.fromhex(message[1]))
        assert self.process.wait(PATIENCE_S) == 0
        return b"".join(pieces) if pieces else None


def answer(*arguments, batches=(1,), **options):
    with Conversation(*arguments, **options) as worker:
        worker.start()
        for iterations in batches:
            worker.run(iterations)
        return worker.stop()

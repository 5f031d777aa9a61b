"""Speaks the Language Server Protocol to lua-language-server, as an editor does."""

import itertools
import json
import subprocess
import threading

from driver import PATIENCE_S
from runtimes import forge_program

CONTENT_MODIFIED = -32801


class LanguageServer:
    def __init__(self, root, scratch):
        self.root = root
        self.command = [forge_program("lua-language-server"), f"--logpath={scratch}/log",
                        f"--metapath={scratch}/meta"]
        self.scratch = scratch
        self.numbers = itertools.count(1)

    def problems(self):
        """The warnings for the whole project: (file's name, line from 1) -> their text."""
        report = self.scratch / "check.json"
        report.unlink(missing_ok=True)
        subprocess.run([*self.command, f"--check={self.root}", "--check_format=json",
                        f"--check_out_path={report}"], capture_output=True, timeout=PATIENCE_S)
        found = {}
        for uri, problems in (json.loads(report.read_text()) or {}).items():
            for problem in problems:
                place = (uri.rsplit("/", 1)[1], problem["range"]["start"]["line"] + 1)
                found[place] = found.get(place, "") + problem["message"]
        return found

    def __enter__(self):
        self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.watchdog = threading.Timer(PATIENCE_S, self.process.kill)
        self.watchdog.start()
        self.ask("initialize", rootUri=self.root.as_uri(), capabilities={})
        self.send(method="initialized", params={})
        return self

    def __exit__(self, *_):
        self.watchdog.cancel()
        self.process.kill()
        self.process.communicate()

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def ask(self, method, **params):
        number = next(self.numbers)
        self.send(id=number, method=method, params=params)
        while True:
            size = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            message = json.loads(self.process.stdout.read(size))
            if "method" not in message and message["id"] == number:
                # The protocol has the client ask again when a change overtook its request.
                if message.get("error", {}).get("code") == CONTENT_MODIFIED:
                    return self.ask(method, **params)
                return message["result"]
            if "method" in message and "id" in message:
                self.send(id=message["id"], result=None)

    def completions(self, line):
        """What is offered at the | in a line of a new scenario file."""
        uri = (self.root / f"scenarios/new{next(self.numbers)}.lua").as_uri()
        self.send(method="textDocument/didOpen", params={"textDocument": {
            "uri": uri, "languageId": "lua", "version": 1, "text": line.replace("|", "")}})
        # Unlike completion, this waits until the workspace has been read.
        self.ask("textDocument/documentSymbol", textDocument={"uri": uri})
        found = self.ask("textDocument/completion", textDocument={"uri": uri},
                         position={"line": 0, "character": line.index("|")})
        return found["items"] if found else []

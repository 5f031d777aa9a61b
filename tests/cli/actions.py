"""What GitHub does round the action: it serves private repositories, checks out, and runs steps."""

import base64
import os
import re
import subprocess
from http.server import BaseHTTPRequestHandler

import yaml

from driver import PATIENCE_S, ROOT, RUNNER, tool

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
TOKEN = "token-of-the-workflow"
CREDENTIAL = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()


def git(folder, *words):
    return tool("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words,
                cwd=folder).strip()


class PrivateRepositories(BaseHTTPRequestHandler):
    """Serves those in `server.folder`, to a request that has the token once."""

    def log_message(self, *_):
        pass

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get_all("Authorization") != [CREDENTIAL]:
            self.send_error(403)
            return
        path, _, query = self.path.partition("?")
        env = {"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": self.server.folder,
               "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": path, "QUERY_STRING": query,
               "REQUEST_METHOD": self.command, "CONTENT_TYPE": self.headers.get("Content-Type", ""),
               "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
               "GIT_PROTOCOL": self.headers.get("Git-Protocol", "")}
        reply = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

    do_GET = do_POST = serve


def check_out(folder, server, commit, persists=False, partial=False):
    """The commands of actions/checkout for a pull request, with `submodules: recursive`."""
    key, header = f"http.{server}/.extraheader", f"AUTHORIZATION: {CREDENTIAL}"
    allowed = ("-c", f"{key}={header}", "-c", f"url.{server}/.insteadOf=git@{server[7:]}:")
    tool("git", "init", folder)
    git(folder, "remote", "add", "origin", f"{server}/project")
    git(folder, *allowed, "fetch", "--no-tags", "--prune", "--no-recurse-submodules", "--depth=1",
        *["--filter=blob:none"] * partial, "origin", f"+{commit}:refs/remotes/pull/1/merge")
    git(folder, *allowed, "checkout", "--force", "refs/remotes/pull/1/merge")
    git(folder, *allowed, "submodule", "update", "--init", "--force", "--depth=1", "--recursive")
    if persists:
        git(folder, "config", key, header)
        git(folder, "submodule", "foreach", "--recursive", f"git config '{key}' '{header}'")


def run_action(folder, variables=(), **inputs):
    """Runs the steps that fetch and compare, each with its own `env`. Gives the last that ran."""
    outputs = folder.parent / "outputs"
    outputs.write_text("")
    values = {f"inputs.{name}": inputs.get(name, spec.get("default", ""))
              for name, spec in ACTION["inputs"].items()}
    values["steps.get.outputs.runner"] = str(RUNNER)
    steps = {step.get("name"): step for step in ACTION["runs"]["steps"]}
    for name in ["Fetch the base", "Compare"]["merge" in inputs or "build-only" in inputs:]:
        env = {variable: values.get(re.fullmatch(r"\$\{\{ (.*) }}", value)[1], "")
               for variable, value in steps[name]["env"].items()}
        env = {**os.environ, **env, **dict(variables), "RUNNER_TEMP": str(folder.parent),
               "GITHUB_ACTION_PATH": str(ROOT), "GITHUB_OUTPUT": str(outputs)}
        done = subprocess.run(["bash", "-e", "-c", steps[name]["run"]], cwd=folder, env=env,
                              text=True, capture_output=True, timeout=PATIENCE_S)
        if done.returncode:
            break
        values["steps.base.outputs.base"] = outputs.read_text().removeprefix("base=").strip()
    return done

"""The action fetches all that the base needs from private repositories, and keeps no token."""

import json
import shutil
import threading
from http.server import ThreadingHTTPServer

import pytest

from actions import CREDENTIAL, TOKEN, PrivateRepositories, check_out, git, run_action
from driver import tool

# Each side's build says which files it has, and all that it can see of the job.
CASES = """command { operation = "a", run = { "true" }, build = [[
  echo $(find . -name version -exec cat {} +) >>"$SEEN/versions"; env >>"$SEEN/env" ]] }
scenario { name = "s", operations = { "a" } }
"""


class Hub:
    """`project` has the submodule `lib`, which has `inner`. Each has a file with its version."""

    def __init__(self, root, url):
        self.root, self.url, self.project = root, url, root / "project"
        self.clone = root / "clone"
        inner = self.release("inner", "inner-1")
        self.link("lib", "inner", "../inner", inner)
        self.link("project", "lib", f"git@{url[7:]}:lib", self.release("lib", "lib-1"))
        (self.project / "scenarios").mkdir()
        (self.project / "scenarios/cases.lua").write_text(CASES)
        git(self.project, "add", "scenarios")
        self.base = self.release("project", "project-1")
        git(self.project, "config", "uploadpack.allowFilter", "true")
        git(self.project, "switch", "-c", "change")

    def release(self, name, version):
        tool("git", "init", "-b", "main", self.root / name)
        (self.root / name / "version").write_text(version + "\n")
        git(self.root / name, "add", "version")
        git(self.root / name, "commit", "-m", version)
        return git(self.root / name, "rev-parse", "HEAD")

    def link(self, holder, path, url, commit, name=None):
        folder = self.root / holder
        tool("git", "init", "-b", "main", folder)
        for key, value in ("path", path), ("url", url):
            git(folder, "config", "-f", ".gitmodules", f"submodule.{name or path}.{key}", value)
        git(folder, "add", ".gitmodules")
        git(folder, "update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")

    def upgrade(self):
        self.link("lib", "inner", "../inner", self.release("inner", "inner-2"))
        return self.release("lib", "lib-2")

    def unlink(self):
        git(self.project, "rm", "--cached", "-f", "lib", ".gitmodules")
        (self.project / ".gitmodules").unlink()

    def gate(self, token=TOKEN, **checkout):
        self.release("project", "project-2")
        merge = git(self.project, "commit-tree", "-m", "Merge", "-p", "main", "-p", "change",
                    "change^{tree}")
        git(self.project, "update-ref", "refs/pull/1/merge", merge)
        check_out(self.clone, self.url, merge, **checkout)
        variables = {"GITHUB_SERVER_URL": self.url, "GITHUB_SHA": merge, "SEEN": str(self.root),
                     "PULL_REQUEST_BASE": self.base}
        return run_action(self.clone, variables, base=self.base, threshold="900%", budget="100ms",
                          **{"checkout-token": token, "changed-only": "true"})

    def built(self, done):
        assert done.returncode == 0, done.stderr
        saved = json.loads((self.clone / ".artifacts/compare.json").read_text())
        assert saved["base"]["commit"] == self.base
        return {frozenset(line.split()) for line in (self.root / "versions").open()}


def sides(*versions):
    return {frozenset(side.split()) for side in versions}


@pytest.fixture
def hub(project, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), PrivateRepositories) as server:
        server.folder = str(project.root)
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield Hub(project.root, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


BASE = "project-1 lib-1 inner-1"


@pytest.mark.parametrize("partial", [False, True])
def test_each_side_has_its_own_submodules_and_no_benchmark_has_the_token(hub, partial):
    hub.link("project", "lib", "../lib", hub.upgrade())
    assert hub.built(hub.gate(partial=partial)) == sides(BASE, "project-2 lib-2 inner-2")
    for file in filter(lambda path: path.is_file(), hub.root.parent.rglob("*")):
        assert TOKEN.encode() not in file.read_bytes(), file
        assert CREDENTIAL[6:].encode() not in file.read_bytes(), file


def test_credentials_that_the_checkout_left_are_used(hub):
    hub.link("project", "lib", "../lib", hub.upgrade())
    done = hub.gate("another token", persists=True)
    assert hub.built(done) == sides(BASE, "project-2 lib-2 inner-2")


def test_a_submodule_may_move_to_another_folder(hub):
    hub.unlink()
    hub.link("project", "third party/lib", "../lib", hub.upgrade(), name="lib")
    assert hub.built(hub.gate()) == sides(BASE, "project-2 lib-2 inner-2")


def test_a_submodule_may_move_to_another_repository(hub):
    hub.link("project", "lib", "../fork", hub.release("fork", "fork-1"))
    assert hub.built(hub.gate()) == sides(BASE, "project-2 fork-1")


@pytest.mark.parametrize("is_lost", [False, True])
def test_a_submodule_may_be_removed(hub, is_lost):
    hub.unlink()
    if is_lost:
        shutil.rmtree(hub.root / "lib")
    assert hub.built(hub.gate()) == sides("project-1" if is_lost else BASE, "project-2")


def test_a_commit_that_cannot_be_had_is_named_with_its_submodule(hub):
    hub.link("project", "lib", "../fork", hub.release("fork", "fork-1"))
    shutil.rmtree(hub.root / "lib")
    done = hub.gate()
    assert done.returncode == 1 and "which the base has in the submodule lib" in done.stderr


def test_without_the_action_a_shallow_submodule_is_told_what_to_fetch(hub, project):
    hub.link("project", "lib", "../lib", hub.upgrade())
    check_out(hub.clone, hub.url, hub.release("project", "project-2"), persists=True)
    git(hub.clone, "fetch", "--unshallow", "--no-recurse-submodules", "origin", "change")
    for name in "lib", "inner":
        said = project.error("-C", hub.clone, "compare", hub.base, code=1)
        assert f"submodule {name}: its clone lacks the commit" in said
        tool("sh", "-c", said.split("get it with: ")[1], cwd=hub.clone)
    project.run("-C", hub.clone, "compare", hub.base, "--changed-only", env={"SEEN": str(hub.root)})

"""The workflow that init writes sets up the project's tools, and fills its caches."""

import pytest
import yaml

from actions import git
from driver import ROOT, tool
from runtimes import forge_program

KEYS = {"go": 'package = "./..."', "benchmarkdotnet": 'project = "a.csproj"',
        "criterion": 'package = "a"'}


def workflow_for(project, frameworks, files, inside="."):
    git(project.root, "init", "-q")
    project.write(f"{inside}/scenarios/suites.lua", "".join(
        f'suite {{ name = "s{number}", framework = "{name}", '
        f'{KEYS.get(name, "run = { [[a]] }")} }}\n'
        for number, name in enumerate(frameworks)))
    for name, text in {**files, "tools/profile-hot-path/action.yml":
                       (ROOT / "action.yml").read_text()}.items():
        project.write(name, text)
    assert not project.json("-C", inside, "init")["warnings"]
    tool(forge_program("actionlint"), cwd=project.root)
    path, = project.root.glob(".github/workflows/*.yml")
    return yaml.safe_load(path.read_text())


def words_of(value):
    if isinstance(value, dict):
        return " ".join(f"{key}={words_of(inner)}" for key, inner in value.items())
    return " ".join(map(words_of, value)) if isinstance(value, list) else str(value)


@pytest.mark.parametrize("framework, files, wanted, unwanted", [
    ("go", {"a b/go.mod": "module a\ngo 1.22\n"}, "go-version-file=a b/go.mod", "go-version="),
    ("go", {"a b/in/go.mod": "go 1.21.3\n"}, "go-version-file=a b/in/go.mod", "go-version="),
    ("go", {"go.mod": "module a\ngo 1.13\n"}, "go-version=1.26", "go-version-file"),
    ("benchmarkdotnet", {"global.json": '{"sdk": {"version": "9.0.100"}}'},
     "global-json-file=global.json", "dotnet-version"),
    ("benchmarkdotnet", {}, "dotnet-version=8.0.x", "global-json-file"),
    ("pytest-benchmark", {"uv.lock": "", "a b/pyproject.toml": "[project]\n"},
     "working-directory=. run=pipx run uv sync", "pip install '."),
    ("pytest-benchmark", {"a b/pyproject.toml": "[project]\n[dependency-groups]\ntest = []\n"},
     "working-directory=a b run=pip install --group test", "uv sync"),
    ("pytest-benchmark", {"a b/pyproject.toml": "[tool.ruff]\n", "a b/requirements-dev.txt": ""},
     "REQUIREMENTS=a b/requirements-dev.txt", "pip install '."),
    ("vitest", {"pnpm-lock.yaml": "", "a b/package.json": "{}"}, "pnpm install", "npm ci"),
    ("vitest", {"yarn.lock": "__metadata:\n"}, "yarn install --immutable", "--frozen-lockfile"),
    ("vitest", {"a b/package-lock.json": "{}"}, "working-directory=a b run=npm ci", "corepack"),
    ("criterion", {"rust-toolchain.toml": ""}, "working-directory=. run=rustup", "stable"),
    ("google-benchmark", {"go.mod": "go 1.22\n"}, "libbenchmark-dev", "actions/setup"),
    ("catch2", {}, "install -y catch2", "libbenchmark-dev"),
])
def test_a_frameworks_tools_are_set_up_as_the_project_asks(
        project, framework, files, wanted, unwanted):
    steps = words_of(workflow_for(project, [framework] * 2, files, "a b")["jobs"])
    assert steps.count(wanted) == 1 and unwanted not in steps


def test_the_default_branch_fills_the_caches_and_the_checkout_keeps_no_token(project):
    git(project.root, "init", "-q")
    git(project.root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/dev/2")
    workflow = workflow_for(project, ["go", "pytest-benchmark"], {})
    checkout, *between, gate = workflow["jobs"]["compare"]["steps"]
    # YAML 1.1 reads the key `on` as true.
    assert workflow[True] == {"pull_request": None, "push": {"branches": ["dev/2"]}}
    assert gate["with"]["build-only"] == "${{ github.event_name == 'push' }}"
    assert checkout["with"]["persist-credentials"] is False
    assert checkout["with"]["token"] == gate["with"]["checkout-token"]
    assert "setup-go" in words_of(between) and "setup-python" in words_of(between)

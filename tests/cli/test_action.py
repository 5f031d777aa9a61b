"""The GitHub action's gate, run as GitHub runs it, in a shallow clone."""

import json

import pytest

from actions import ACTION, git, run_action
from driver import tool
from saved import changed, shards


@pytest.fixture
def clone(project):
    """One commit of a branch that adds the cases a/new and a/$(touch x) to those of main."""
    def commit(scenarios):
        project.write("origin/scenarios/cases.lua", "\n".join(
            ['command { operation = "a", run = { "true" } }'] +
            [f'scenario {{ name = "{name}", operations = {{ "a" }} }}' for name in scenarios]))
        git(origin, "add", ".")
        git(origin, "commit", "-m", "Declare cases")

    origin = project.root / "origin"
    tool("git", "init", "-b", "main", origin)
    commit(["old"])
    tool("git", "switch", "-c", "change", cwd=origin)
    commit(["old", "new", "$(touch x)"])
    tool("git", "switch", "main", cwd=origin)
    tool("git", "clone", "--depth=1", "-b", "change", origin.as_uri(), project.root / "clone")
    return project.root / "clone"


def test_no_input_is_interpolated_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize("base", ["main", "0" * 40])
def test_a_shallow_clone_is_deepened_and_inputs_stay_text(clone, base):
    done = run_action(clone, base=base, patterns=" a/n*\r\n\na/$(touch x)\n", budget="200ms")
    assert done.returncode == 0, done.stderr
    saved = json.loads((clone / ".artifacts/compare.json").read_text())
    assert {case["scenario"]: case["verdict"] for case in saved["cases"]} == {
        "new": "added", "$(touch x)": "added"}
    assert "a/new" in (clone / ".artifacts/compare.md").read_text()
    assert not (clone / "x").exists()


def test_a_pull_request_is_set_against_the_commit_that_it_was_merged_into(clone):
    origin = clone.parent / "origin"
    stale = git(origin, "rev-parse", "main")
    git(origin, "commit", "--allow-empty", "-m", "Meanwhile")
    newest = git(origin, "rev-parse", "main")
    git(origin, "merge", "--no-ff", "change", "-m", "Merge")
    variables = {"PULL_REQUEST_BASE": stale, "GITHUB_SHA": git(origin, "rev-parse", "HEAD")}
    done = run_action(origin, variables, base=stale, patterns="a/new")
    assert done.returncode == 0, done.stderr
    saved = json.loads((clone.parent / "origin/.artifacts/compare.json").read_text())
    assert saved["base"]["commit"] == newest


def test_with_patterns_head_is_built_afresh_too_even_if_one_names_a_folder(clone):
    (clone / "b").mkdir()
    (clone / "scenarios/more.lua").write_text(
        'command { operation = "b", run = { "true" }, build = "touch built; pwd >>$SEEN" }\n'
        'scenario { name = "s", operations = { "b" } }')
    done = run_action(clone, {"SEEN": str(clone.parent / "seen")}, base="main", patterns="b")
    assert done.returncode == 0, done.stderr
    assert "/checkouts/" in (clone.parent / "seen").read_text() and not (clone / "built").exists()


def test_build_only_builds_the_suites_and_compares_nothing(clone):
    (clone / "scenarios/more.lua").write_text(
        'suite { framework = "google-benchmark", run = { "./a" }, build = "touch built; false" }')
    assert "the build failed" in run_action(clone, **{"build-only": "true"}).stderr
    assert (clone / "built").exists()
    (clone / "scenarios/more.lua").unlink()
    done = run_action(clone, **{"build-only": "true"})
    assert done.returncode == 0 and not (clone / ".artifacts/compare.json").exists()


def test_a_base_that_does_not_exist_is_named(clone):
    done = run_action(clone, base="mian")
    assert done.returncode == 1 and 'cannot fetch the base "mian"' in done.stderr


def test_merging_gives_the_code_of_the_gate(project):
    for name in shards(project, [changed("a/x"), changed("b/x", "inconclusive")], 2):
        project.write(f"shards/{name}.d/{name}", (project.root / name).read_text())
    codes = [run_action(project.root, merge="shards", strict=strict).returncode
             for strict in ("false", "True", "maybe")]
    assert codes == [0, 2, 1]
    assert "<testcase" in (project.root / ".artifacts/compare.xml").read_text()


def test_a_case_that_the_change_leaves_alone_is_not_timed_and_is_folded_in_the_comment(clone):
    done = run_action(clone, base="main", comment="true", **{"changed-only": "true"})
    assert done.returncode == 0, done.stderr
    shown, folded = (clone.parent / "profile-hot-path-comment.md").read_text().split("<details>")
    assert "a/new" in shown and "a/old" not in shown
    assert "1 unchanged case" in folded and "a/old" in folded and "Not timed" in folded


def test_a_comment_puts_what_failed_first_and_fits_in_githubs_limit(project):
    cases = [changed(f"same-{number}/{'x' * 100}") for number in range(2000)]
    cases += [changed("a/fast", "faster"), changed("b/broken", "failed", reason="It crashed."),
              changed("c/slow", "slower")]
    project.run("merge", *shards(project, cases, 2), "--all", "--comment", "comment.md", code=3)
    text = (project.root / "comment.md").read_text()
    assert text.index("c/slow") < text.index("b/broken") < text.index("a/fast") < text.index("<det")
    assert len(text) < 65_400 and "more did not fit" in text and text.endswith("</details>\n")

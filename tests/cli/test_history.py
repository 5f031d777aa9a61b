"""The history command, on folders of saved results."""

import json
import random

import pytest

from driver import tool

STEP = [100, 101, 99.5, 100.5, 120, 121, 119.5, 120.5]


def case(value, scenario="plain", key="ns_per_op", **more):
    return {"operation": "parse", "scenario": scenario, key: value, **more}


def save(project, name, *cases, **more):
    return project.write(f"results/{name}.json", json.dumps({"format": 1, "cases": cases, **more}))


def save_series(project, values, **more):
    for number, value in enumerate(values):
        save(project, f"run-{number}", case(value, **more))


def steps(project, *arguments, **options):
    return project.json("history", *arguments, **options)["cases"][0]["steps"]


def make_commits(project, count):
    git = ("git", "-C", project.root, "-c", "user.name=test", "-c", "user.email=test@example.com")
    tool(*git, "init", "-q")
    for number in range(count):
        tool(*git, "commit", "-q", "--allow-empty", "-m", number)
    return tool(*git, "rev-list", "--reverse", "HEAD").split()


def test_a_step_has_its_commit_and_size_in_the_order_of_git(project):
    commits = make_commits(project, len(STEP))
    for number, (commit, value) in enumerate(zip(commits, STEP)):
        save(project, 9 - number, case(value), commit=commit[:12] if number == 1 else commit,
             date=f"2026-01-0{9 - number}T00:00:00Z")
    found = project.json("history")
    assert (found["order"], found["cases"][0]["values"]) == ("git", STEP)
    [step] = found["cases"][0]["steps"]
    assert (step["commit"], step["previous"]["commit"]) == (commits[4], commits[3])
    assert step["change"] == pytest.approx(0.2, abs=0.005)

    text = project.run("history").stdout
    assert "8 results in results, in the order of git's history" in text
    assert "▁▁▁▁████" in text
    assert text.splitlines()[-1].split() == [
        "parse/plain", "+20.0%", "100.2", "ns", "120.2", "ns", commits[4][:10], commits[3][:10]]


@pytest.mark.parametrize("stranger", ["f" * 40, "--all", "", None])
def test_an_unknown_commit_leaves_the_order_to_dates(project, stranger):
    commits = make_commits(project, 2)
    save(project, "a", case(3), commit=commits[0], date="2026-01-01T23:00:00-05:00")
    save(project, "b", case(2), commit=commits[1], date="2026-01-02T00:00:00Z")
    save(project, "c", case(1), commit=stranger, date="2026-01-01T00:00:00Z")
    found = project.json("history")
    assert (found["order"], found["cases"][0]["values"]) == ("date", [1, 2, 3])


def test_names_are_in_natural_order(project):
    save_series(project, range(1, 13))
    found = project.json("history")
    assert (found["order"], found["cases"][0]["values"]) == ("name", list(range(1, 13)))


def test_noise_and_an_outlier_are_no_step(project):
    noise = random.Random(1)
    save_series(project, [noise.gauss(100, 3) * (2 if at == 50 else 1) for at in range(100)])
    text = project.run("history").stdout
    assert "No step of over 2%" in text
    assert sum("▁" <= letter <= "█" for letter in text) == 40


def test_the_threshold_comes_from_the_settings_or_the_flag(project):
    save_series(project, STEP)
    project.write("hot-path.ini", "[compare]\nthreshold = 25%\n")
    assert not steps(project)
    assert len(steps(project, "--threshold", "15%")) == 1


def test_the_default_folder_is_the_projects(project):
    save_series(project, STEP)
    inside = project.write("scenarios/broken.lua", "not Lua").parent
    assert len(steps(project, cwd=inside)) == 1


def test_a_step_says_what_else_changed(project):
    for number, value in enumerate(STEP):
        new = value > 110
        save(project, number, case(value, input_digest=str(new)),
             host={"governor": "powersave" if new else "performance"})
    reason = "coincides with another host (governor performance against powersave); another input"
    assert steps(project)[0]["reason"] == reason
    assert reason in project.run("history").stdout


def test_cases_may_come_and_go(project):
    for number, value in enumerate(STEP):
        save(project, number, case(None if number == 4 else value),
             case(5, "old" if number < 3 else "new"))
    plain, old, new = project.json("history")["cases"]
    assert (old["values"], new["values"]) == ([5] * 3 + [None] * 5, [None] * 3 + [5] * 5)
    [step] = plain["steps"]
    assert (step["previous"]["file"], step["file"], step["reason"]) == ("3.json", "5.json", None)
    assert "▁▁▁·····" in project.run("history").stdout


def test_a_first_allocation_is_a_step(project):
    save_series(project, [0, 0, 0, 1, 1], key="allocations_per_op")
    [step] = steps(project, "--metric", "allocations")
    assert (step["before"], step["after"], step["change"]) == (0, 1, None)
    assert "from 0" in project.run("history", "--metric", "allocations").stdout
    assert "has a figure for time" in project.error("history", code=2)


def test_other_files_are_skipped(project):
    save_series(project, STEP)
    project.write("results/steps.json", project.run("history", "--json").stdout)
    save(project, "gate", case(1, verdict="same"), metric="time")
    project.write("results/table.json", "[1, 2]")
    project.write("results/notes.md", "# Notes")
    project.write("results/._run-1.json", "\0")
    found = project.json("history")
    assert found["cases"][0]["values"] == STEP
    assert [skip["file"] for skip in found["skipped"]] == ["gate.json", "steps.json", "table.json"]
    assert "Skipped gate.json: a comparison" in project.run("history").stdout


@pytest.mark.parametrize("text, cause", [
    ('{"format": 1, "cases": [', "bad.json"),
    ('{"format": 1, "cases": 3}', "damaged"),
    ('{"format": 2, "cases": []}', "newer"),
])
def test_a_damaged_or_newer_result_is_an_error(project, text, cause):
    save_series(project, STEP)
    project.write("results/bad.json", text)
    message = project.error("history", code=1)
    assert "results/bad.json" in message and cause in message


def test_bad_arguments_name_the_cause(project):
    assert "cannot read the folder results" in project.error("history", code=1)
    assert "no saved results in ." in project.error("history", ".", code=1)
    assert "not a folder" in project.error("history", save(project, "one", case(1)), code=1)
    assert 'unknown metric "speed"' in project.error("history", "--metric", "speed", code=1)


def test_small_steps_are_found_in_a_long_history(project):
    chance = random.Random(1)
    for day in range(1500):
        ns = (100 if day < 700 else 103 if day < 1200 else 100) + chance.gauss(0, 2)
        project.write(f"results/{day}.json", json.dumps({
            "format": 1, "cases": [{"operation": "a", "scenario": "b", "ns_per_op": ns}]}))
    days = [int(step["file"].removesuffix(".json")) for step in steps(project)]
    assert days == [pytest.approx(700, abs=10), pytest.approx(1200, abs=10)]

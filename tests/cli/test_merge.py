"""Joining shards, and the gate's exit code."""

import itertools
import json

import pytest

from saved import changed, edit, measured, shards

CASES = [changed(f"parse/size-{size}") for size in (1, 2, 10, 20, 100)]


@pytest.mark.parametrize("make", [measured, changed])
def test_any_order_of_files_gives_the_same_output(project, make):
    files = shards(project, [make(f"parse/size-{size}") for size in (10, 2, 1, 100)], 3)
    outputs = {project.run("merge", *order, "--json").stdout
               for order in itertools.permutations(files)}
    assert len(outputs) == 1
    whole = json.loads(outputs.pop())
    assert [case["scenario"] for case in whole["cases"]] == [
        "size-1", "size-2", "size-10", "size-100"]
    assert whole["shard"] is None and whole["date"].startswith("2025-01-03")


def test_empty_shards_are_fine_wherever_they_ran(project):
    files = shards(project, CASES[:2], 4)
    edit(project, files[3], lambda shard: shard["host"].update(cpu_model="Model B"))
    whole = project.json("merge", *files)
    assert len(whole["cases"]) == 2 and whole["host"]["mixed"] is None


def test_missing_and_repeated_shards_are_named(project):
    files = shards(project, CASES, 4)
    assert "shards 2/4, 4/4 are missing" in project.error("merge", files[0], files[2], code=1)
    assert "shard 2/4 is repeated" in project.error("merge", *files, files[1], code=1)


@pytest.mark.parametrize("change, part", [
    (lambda shard: shard["shard"].update(matrix="m2"), "matrix m2"),
    (lambda shard: shard["shard"].update(count=3), "one of 3 shards"),
    (lambda shard: shard.update(commit="c" * 40), "commit ccc"),
    (lambda shard: shard["base"].update(commit="c" * 40), "base commit ccc"),
    (lambda shard: shard.update(metric="bytes"), "metric bytes"),
    (lambda shard: [shard.pop("metric"), shard.pop("base")], "is from bench"),
    (lambda shard: shard.update(shard=None), "not a shard"),
    (lambda shard: shard["shard"].update(index=3), "no shard 3 of 2"),
    (lambda shard: shard.update(format=2), "newer"),
    (lambda shard: shard["cases"].pop(), "1 of the 2 cases"),
    (lambda shard: shard["cases"][0].update(scenario="size-1"), "parse/size-1 is in both"),
    (lambda shard: shard["cases"][0].pop("verdict"), "expected a verdict"),
])
def test_a_foreign_or_damaged_shard_is_named(project, change, part):
    files = shards(project, CASES, 2)
    edit(project, files[1], change)
    message = project.error("merge", *files, "--save", "all.json", code=1)
    assert files[1] in message and part in message
    assert not (project.root / "all.json").exists()


@pytest.mark.parametrize("verdicts, accepted, code, strict_code", [
    (["same", "faster", "added"], False, 0, 0),
    (["inconclusive"], False, 0, 2),
    (["removed", "same"], False, 0, 2),
    (["removed", "added"], False, 2, 2),
    (["removed", "added"], True, 0, 0),
    (["failed", "slower"], False, 3, 3),
    (["changed-result"], False, 3, 3),
    (["slower", "changed-result", "removed"], True, 0, 0),
    (["failed"], True, 2, 2),
])
def test_merge_exits_with_the_code_of_the_gate(project, verdicts, accepted, code, strict_code):
    cases = [changed(f"parse/{verdict}", verdict, accepted=accepted) for verdict in verdicts]
    files = shards(project, cases, 2)
    project.run("merge", *files, code=code)
    project.run("merge", *files, "--strict", code=strict_code)
    edit(project, files[1], lambda shard: shard.update(strict=True))
    project.run("merge", *files, code=strict_code)


def test_a_failed_bench_case_exits_2_and_keeps_the_others(project):
    files = shards(project, [measured("a/x"), measured("b/x", None, failure="it crashed")], 2)
    printed = project.run("merge", *files, code=2).stdout
    assert "100.0 ns" in printed and "b/x\n  it crashed" in printed


def test_shards_from_different_kinds_of_host_are_marked(project):
    files = shards(project, [measured("a/x"), measured("b/x")], 2)
    edit(project, files[1], lambda shard: shard["host"].update(cpu_model="Model B"))
    host = project.json("merge", *files)["host"]
    assert host["mixed"] == "CPU Model A against Model B"
    assert host["cpu_model"] is None and host["governor"] == "performance"
    project.run("merge", *files, "--save", "mixed.json")
    project.run("merge", *shards(project, [measured("a/x")]), "--save", "one.json")
    case = project.json("compare", "one.json", "mixed.json")["cases"][0]
    assert case["verdict"] == "inconclusive" and "Model A" in case["reason"]


def test_a_compared_case_with_no_name_is_refused(project):
    nameless = {**changed("op/a"), "operation": None, "scenario": None, "profile": {}}
    names = shards(project, [nameless, changed("op/b")])
    assert '"operation" is missing' in project.error("merge", *names, code=1)

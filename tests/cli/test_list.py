"""list, and --where."""

import os
import pty

import pytest

MATRIX = """command { operation = "a", run = { "true" } }
scenario { name = "{shape}-{records}", operations = { "a" }, fixed = { id = (1 << 53) + 1 },
           vary = { shape = { "person", "x[1]" }, records = { 5, 25, 1000 } } }
scenario { name = "r{ratio}-{warm}", operations = { "a" },
           vary = { ratio = { -0.5, 0.1 }, warm = { true, false } } }
"""
WITH_RECORDS = "person-5 person-25 person-1000 x[1]-5 x[1]-25 x[1]-1000"


@pytest.fixture
def matrix(project):
    project.write("scenarios/m.lua", MATRIX)
    return project


def where(conditions):
    return [word for condition in conditions for word in ("--where", condition)]


def test_the_long_form_has_parameters_and_origins_and_is_what_a_terminal_gets(matrix):
    table = matrix.run("list", "--long", "a/person-5").stdout
    assert table.splitlines()[1].split() == [
        "a/person-5", "id=9007199254740993", "records=5", "shape=person", "scenarios/m.lua:2"]
    ours, theirs = pty.openpty()
    matrix.run("list", "a/person-5", stdout=theirs)
    assert os.read(ours, 4096).decode().splitlines() == table.splitlines()
    os.close(ours)
    os.close(theirs)
    assert matrix.json("list", "a/r*")["cases"][0]["declared_at"] == "scenarios/m.lua:4"


@pytest.mark.parametrize("conditions, scenarios", [
    (["records=25"], "person-25 x[1]-25"),
    (["records == 25.0", "shape=per*"], "person-25"),
    (["records>5", "records<1k", "shape!=per*"], "x[1]-25"),
    (["records>=1,000"], "person-1000 x[1]-1000"),
    (["records<=25", "shape=x[1]"], "x[1]-5 x[1]-25"),
    (["records!=7"], WITH_RECORDS),
    (["id>9007199254740992"], WITH_RECORDS),
    (["ratio=0.10", "warm=TRUE"], "r0.1-true"),
    (["ratio<0", "warm!=true"], "r-0.5-false"),
])
def test_conditions_keep_the_cases_that_meet_them_all(matrix, conditions, scenarios):
    listed = matrix.run("list", *where(conditions)).stdout.split()
    assert listed == [f"a/{name}" for name in scenarios.split()]


@pytest.mark.parametrize("conditions, said", [
    (["recrods=25"], 'did you mean "records"'),
    (["zzz=1"], "id, records, shape, ratio, warm"),
    (["records=7"], "5, 25, 1000"),
    (["records=5", "records=25"], "meets the earlier conditions"),
    (["records"], "inside quotes"),
    (["=5"], "not a condition"),
    (["records!=many"], "not of the type of records"),
    (["ratio=0,1"], "not of the type of ratio"),
    (["warm!=yes"], "true, false"),
    (["shape>a"], "compares only numbers"),
])
def test_a_condition_that_cannot_be_met_names_the_cause(matrix, conditions, said):
    assert said in matrix.error("list", *where(conditions), code=1)


def test_bench_and_compare_filter_by_declared_values_before_they_override(matrix):
    flags = [*where(["records=5", "shape=person"]), "--set", "records=6", "--budget", "0.05s"]
    case, = matrix.json("bench", *flags, "--save", "saved.json")["cases"]
    assert (case["scenario"], case["params"]["records"]) == ("person-5", 6)
    case, = matrix.json("compare", ".", ".", *flags, "--threshold", "900%")["cases"]
    assert case["scenario"] == "person-5"
    assert "are: 6" in matrix.error("compare", "saved.json", "saved.json", "--where", "records=5",
                                    code=1)

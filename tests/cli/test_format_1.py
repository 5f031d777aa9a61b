"""What 0.1.0 and 0.2.0 stored, and what was written for them, works in every later version."""

import hashlib
import json
import shutil
import zipfile

import pytest

from driver import ROOT, Artifacts, contents
from saved import edit

FIXTURES = ROOT / "tests/fixtures/format-1"
LATER = ROOT / "tests/fixtures/format-1-of-0.2.0"
SHARDS = ("shard-2.json", "shard-1.json")


@pytest.fixture
def old(project):
    shutil.copytree(FIXTURES, project.root, dirs_exist_ok=True)
    return project


def stored(name, folder=FIXTURES):
    return json.loads((folder / name).read_text())


def assert_holds(whole, part):
    """A later version may add keys, and must keep these."""
    if isinstance(part, dict):
        for key in part:
            assert_holds(whole[key], part[key])
    elif isinstance(part, list):
        assert len(whole) == len(part)
        for pair in zip(whole, part):
            assert_holds(*pair)
    else:
        assert whole == part


@pytest.mark.parametrize("folder, sha256", [
    (FIXTURES, "a652c4f6bfd4e38438d0924f80e0862309ffc6d37757b2e917afe07567faf9cc"),
    (LATER, "29aeffa5e6873a0202d2a0e6d9c63a6e0ffc80d142804a4dcb82ba2dea0518dd"),
], ids=["0.1.0", "0.2.0"])
def test_the_fixtures_are_never_made_again(folder, sha256):
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file():
            label = f"{path.relative_to(folder)} {path.stat().st_size} "
            digest.update(label.encode() + path.read_bytes())
    assert digest.hexdigest() == sha256, "restore them; a new format gets a folder of its own"


@pytest.mark.parametrize("name", ["artifacts", "bundle.zip"])
def test_report_gives_the_stored_figures_names_and_source(old, name):
    assert_holds(old.json("report", name, "--output", "out"), stored("artifacts/result.json"))
    made = Artifacts(old.root / "out")
    assert made.stacks() == Artifacts(FIXTURES / "artifacts").stacks()
    assert made.share("scan_text") == pytest.approx(0.862, abs=0.001)
    assert "worker.c:9" in made.text("perf.report.txt")
    assert "sum = sum * 31" in made.text("report.html")


@pytest.mark.parametrize("name", ["artifacts", "bundle.zip"])
def test_summary_gives_the_stored_process(old, name):
    [process] = old.json("summary", name)["processes"]
    assert (process["name"], process["cpu_seconds"]) == ("worker", 2.023023021)


def test_pack_keeps_every_file(old):
    old.run("pack", "artifacts")
    with zipfile.ZipFile(old.root / "artifacts.zip") as bundle:
        packed = {name: bundle.read(name) for name in bundle.namelist()}
    assert packed == contents(FIXTURES / "artifacts")


def test_compare_takes_a_folder_and_a_bundle_with_their_profiles(old):
    [case] = old.json("compare", "artifacts", "bundle.zip", "--html", "page.html")["cases"]
    assert case["ns_per_op"] == case["base"]["ns_per_op"] == 15331.5448
    assert "stir_sum" in (old.root / "page.html").read_text()


def test_compare_takes_a_saved_result_and_a_saved_comparison(old):
    first, second = old.json("compare", "bench.json", "shard-1.json", code=3)["cases"]
    assert_holds([first["base"], second["base"]], stored("bench.json")["cases"])
    assert (first["ns_per_op"], first["verdict"]) == (11315.3483155, "slower")
    assert second["verdict"] == "removed"


def test_history_gives_the_stored_times(old):
    cases = old.json("history", ".")["cases"]
    assert [case["values"] for case in cases] == [[6292.50042202], [17137.8195565]]


def test_merge_gives_the_stored_verdicts_culprits_and_stacks(old):
    printed = old.run("merge", *SHARDS, "--save", "all.json", "--html", "all.html", code=3).stdout
    assert "84.9% slower" in printed and "scan_text" in printed
    merged = json.loads((old.root / "all.json").read_text())["cases"]
    assert_holds(merged, [stored(name)["cases"][0] for name in sorted(SHARDS)])
    assert "stir_sum" in (old.root / "all.html").read_text()


@pytest.mark.parametrize("kind", ["cpu", "wall", "allocations", "recorded", "imported"])
def test_each_kind_of_profile_of_0_2_0_has_its_figures_and_stacks(project, kind):
    shutil.unpack_archive(LATER / f"{kind}.zip", project.root / "folder")
    kept = Artifacts(project.root / "folder")
    for source in (LATER / f"{kind}.zip", "folder"):
        assert_holds(project.json("report", source, "--output", "out"),
                     stored("result.json", kept.path))
        made = Artifacts(project.root / "out")
        assert made.stacks() == kept.stacks() and kept.stacks()


def test_merge_gives_every_verdict_metric_and_culprit_of_0_2_0(project):
    shards = [LATER / name for name in SHARDS]
    project.run("merge", *shards, "--save", "all.json", "--html", "all.html", code=3)
    merged = {(case["operation"], case["scenario"]): case
              for case in stored("all.json", project.root)["cases"]}
    kept = [case for name in SHARDS for case in stored(name, LATER)["cases"]]
    assert_holds([merged.pop((case["operation"], case["scenario"])) for case in kept], kept)
    assert not merged and "copy_row" in (project.root / "all.html").read_text()


def test_compare_takes_a_saved_result_of_0_2_0(project):
    cases = project.json("compare", LATER / "bench.json", LATER / "bench.json")["cases"]
    assert_holds([case["base"] for case in cases], stored("bench.json", LATER)["cases"])


@pytest.mark.timing
def test_an_old_project_with_its_old_header_gets_the_same_input_and_answer(old):
    kept = ("operation", "scenario", "params", "input_digest", "input_bytes", "result_digest")
    assert_holds(
        old.json("bench", "-C", "project", "--budget", "50ms")["cases"],
        [{key: case[key] for key in kept} for case in stored("bench.json")["cases"]],
    )
    [case] = old.json("-C", "project", "sum")["cases"]
    assert (case["scenario"], case["iterations"]) == ("words-1", 20000)


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("artifacts/result.json", ("report", "artifacts", "--output", "out")),
        ("artifacts/sources.json", ("report", "artifacts", "--output", "out")),
        ("artifacts/symbols.json", ("report", "artifacts", "--output", "out")),
        ("bench.json", ("compare", "bench.json", "shard-1.json")),
        ("bench.json", ("history", ".")),
        ("shard-2.json", ("merge", *SHARDS)),
    ],
)
def test_a_newer_format_is_refused_with_the_remedy(old, name, arguments):
    edit(old, name, lambda document: document.update(format=2))
    said = old.error(*arguments, code=1)
    assert name in said and "its format, 2, is newer" in said and "update" in said

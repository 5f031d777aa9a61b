"""An import's time and files grow no faster than its input, and a signal ends it."""

import gzip
import json
import re
import signal
from collections import Counter

import pytest

from driver import Artifacts, contents, wait_until
from programs import pausing

pytestmark = pytest.mark.quick
NAMES = [f"Acme.Parser.Recursive.ParseExpression{number}" for number in range(7)]
GAP = "[calls left out]"


def evented(depth):
    """One recursion. Each call takes 2 us itself, but the innermost a second."""
    calls = [("O", at % 7, at) for at in range(depth)]
    returns = [("C", (depth - 1 - at) % 7, depth + 999_999 + at) for at in range(depth)]
    return json.dumps({"shared": {"frames": [{"name": name} for name in NAMES]}, "profiles": [{
        "type": "evented", "unit": "microseconds",
        "events": [dict(zip(("type", "frame", "at"), event)) for event in calls + returns]}]})


def heap(depth):
    node = '{"callFrame": {"functionName": "%s"}, "selfSize": %d, "children": ['
    return ('{"head": ' + node % ("(root)", 0) +
            "".join(node % (NAMES[at % 7], 16) for at in range(depth)) + "]}" * (depth + 1) + "}")


def listed(depth):
    nodes = [{"id": at, "callFrame": {"functionName": NAMES[at % 7]}, "children": [at + 1]}
             for at in range(depth + 1)]
    nodes[-1]["children"] = []
    return json.dumps({"nodes": nodes, "samples": list(range(1, depth + 1))})


@pytest.mark.parametrize("make", [evented, heap, listed])
def test_a_deep_recursion_gives_files_in_proportion(project, make):
    size = project.write("in", make(30_000)).stat().st_size
    project.run("report", "in", "--output", "out")
    assert sum(map(len, contents(project.root / "out").values())) < 20 * size
    project.run("compare", "in", "out", "--html", "page.html")
    assert (project.root / "page.html").stat().st_size < 20 * size


def test_shortened_stacks_keep_the_heavy_ones_whole_and_each_leafs_weight(project):
    project.write("in", evented(3000))
    said = project.run("report", "in", "--output", "out").stderr
    assert "would be too large, so 0.6% of their weight" in said
    made = Artifacts(project.root / "out")
    whole = tuple(NAMES[at % 7] for at in range(3000))
    wanted, leaves = Counter(), Counter()
    for at, name in enumerate(whole):
        wanted[name] += 1_000_000_000 if at == 2999 else 2000
    for stack, weight in made.stacks().items():
        leaves[stack[-1]] += weight
        outer = stack[:-2] if GAP in stack else stack
        assert outer == whole[:len(outer)]
    assert leaves == wanted and made.stacks()[whole] == 1_000_000_000
    assert GAP not in made.text("report.html") + made.text("perf.report.txt")
    assert GAP.encode() in gzip.decompress((made.path / "profile.pb.gz").read_bytes())
    assert GAP in made.text("speedscope.json")
    before = contents(made.path)
    project.run("report", "out")
    assert contents(made.path) == before


def test_a_folder_that_does_not_give_its_sources_size_keeps_whole_stacks(project):
    project.write("in", evented(600))
    assert "too large" in project.run("report", "in", "--output", "out").stderr
    stacks = json.loads((project.root / "out/stacks.json").read_text())
    del stacks["source_bytes"]
    project.write("out/stacks.json", json.dumps(stacks))
    project.run("report", "out")
    assert len(Artifacts(project.root / "out").stacks()) == 600


def test_a_heap_profile_may_be_as_deep_as_any_stack_and_no_deeper(project):
    project.write("in", heap(1500))
    assert project.json("report", "in")["cases"][0]["profile"]["total"] == 1500 * 16
    project.write("in", heap(100_001))
    assert "deeper than the limit of 100000" in project.error("report", "in", code=1)
    project.write("in", '{"head": ' + "[" * 300_000)
    assert "nested beyond the limit" in project.error("report", "in", code=1)


def test_a_signal_ends_an_import_between_two_reports(project):
    project.write("in", listed(100))
    place, paused = project.root / "place", project.write("paused", "")
    pause = {**pausing(), "PAUSE_AT": "reports", "PAUSE_AFTER": "1", "PAUSE_PIPE": str(paused),
             "PAUSE_ONCE": f"{paused}-once"}
    with project.start("report", "in", "--output", place / "out", env=pause) as run:
        was_paused = wait_until(paused.read_text)
        run.send_signal(signal.SIGTERM)
        run.send_signal(signal.SIGWINCH)
        said = run.communicate()[1]
    assert was_paused
    assert run.returncode and re.search("interrupted|SIGTERM", said, re.I)
    assert not any(place.rglob("*"))

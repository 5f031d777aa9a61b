"""Samples land in the right functions, under whole stacks."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from driver import PERF

pytestmark = pytest.mark.timing

SPLIT = {"sixty": 0.6, "thirty": 0.3, "ten": 0.1}


def leaves(artifacts):
    counts = Counter()
    for stack, count in artifacts.stacks().items():
        counts[stack[-1]] += count
    return counts


@pytest.mark.parametrize("compiler, flags", [
    ("cc", ""),
    ("cc", "-DINLINED"),
    ("clang", ""),
    ("clang", "-DINLINED"),
    ("clang", "-fuse-ld=lld"),
    ("cc", "-static"),
    ("cc", "-fno-pie -no-pie"),
    ("cc", "-DDELETES_ITSELF"),
])
def test_a_loop_split_60_30_10_is_reported_so(project, compiler, flags):
    project.worker("split.c", "split", flags, compiler)
    made = project.profile("split", 1000)
    assert made.case["profile"]["samples"] == sum(made.stacks().values()) >= 2000
    assert made.share("hp_operation_split") >= 0.99
    first_screen = "\n".join(made.text("perf.report.txt").splitlines()[:40])
    for name, share in SPLIT.items():
        assert made.share(name) == pytest.approx(share, abs=0.05)
        printed = re.search(rf"([\d.]+)% +[\d.]+% +[\d,.]+ +{name}\b", first_screen)
        assert float(printed[1]) == pytest.approx(100 * share, abs=5)
    assert re.search(r"Hottest functions.*Hottest call paths.*Hottest source lines.*split.c:12",
                     first_screen, re.S)


def test_stripped_code_is_grouped_by_function_and_graded_poor(project):
    project.worker("split.c", "split", "-s")
    made = project.profile("split", 1000)
    counts = leaves(made)
    shares = [count / sum(counts.values()) for _, count in counts.most_common(3)]
    assert shares == pytest.approx(list(SPLIT.values()), abs=0.05)
    assert "do not strip" in made.text("perf.report.txt")


@pytest.mark.parametrize("mangling", ["", "-C symbol-mangling-version=v0"])
def test_cpp_and_rust_names_are_demangled(project, mangling):
    project.copy("names.rs")
    rustc = f"rustc -O -g -C panic=abort {mangling} --crate-type=lib --emit=obj names.rs"
    project.worker("names.cpp", "names", "names.o", f"{rustc} && c++")
    made = project.profile("names", 1000)
    assert made.share(r"geometry::Grid<double>::sweep(\(\))?") > 0.05
    assert made.share("names::orbit::advance") > 0.05
    assert not re.search(r";_[ZR]|::h[0-9a-f]{16}", made.text("stacks.folded"))


def test_a_perf_map_names_generated_code_and_is_kept(project):
    name = 'List<T> "a" & <script>b</script>'
    project.worker("generated.c", "generated", "-fno-stack-protector",
                   scenario=f"fixed = {{ name = [[{name}]] }}")
    made = project.profile("generated", 1000)
    assert made.share(re.escape(name)) > 0.9
    assert [name in path.read_text() for path in made.path.glob("perf-*.map")] == [True]
    assert name in "".join(ElementTree.parse(made.path / "flamegraph.svg").getroot().itertext())


def test_generated_code_with_no_map_gets_the_remedy(project):
    project.worker("generated.c", "generated", "-fno-stack-protector",
                   scenario='fixed = { name = "" }')
    assert "have the runtime write a perf map" in project.run("generated", 1000).stdout


@pytest.mark.parametrize("operation, inner", [("signals", "handler"),
                                              ("vdso", ".*(clock_gettime|vdso).*")])
def test_stacks_are_whole_through_signal_handlers_and_the_vdso(project, operation, inner):
    project.worker("loads.c", operation)
    made = project.profile(operation, 100)
    assert made.share(inner) > 0.5
    assert made.share(f"hp_operation_{operation}") >= 0.99
    assert made.case["profile"]["unnamed"] < 0.05 * made.case["profile"]["samples"]


def test_a_deep_stack_is_reported_as_cut_short_and_the_remedy_works(project):
    project.worker("loads.c", "deep", "-fomit-frame-pointer", scenario="fixed = { depth = 45 }")
    cut = project.profile("deep", 100)
    assert cut.case["profile"]["truncated"] > 0.9 * cut.case["profile"]["samples"]
    assert re.search("cut short.*--stack-size 64K", cut.text("perf.report.txt"), re.S)
    whole = project.profile("deep", 100, "--stack-size", "64K")
    assert whole.share("hp_operation_deep") >= 0.99


def test_the_stacks_of_a_programs_start_up_are_whole(project):
    project.write("scenarios/cases.lua", """
        command { operation = "true", run = { "true" } }
        scenario { name = "plain", operations = { "true" } }""")
    profile = project.profile("true", 10).case["profile"]
    assert profile["truncated"] < 0.05 * profile["samples"]


def test_jansson_stacks_reach_the_operation(project):
    made = project.profile("jansson-deserialize", 1000)
    assert made.share("hp_operation_jansson_deserialize") >= 0.99
    assert made.share("json_load.*") > 0.3


def test_stock_perf_names_the_same_hot_function_with_no_warning(project):
    project.worker("split.c", "split")
    made = project.profile("split", 1000)
    data = made.path / "perf.data"

    def perf(*arguments):
        project.runner = PERF
        done = project.run(*arguments, "-i", data, env={"HOME": str(project.root)})
        assert done.stderr == ""
        return done.stdout

    report = perf("report", "--stdio", "--no-children", "-g", "none", "--sort", "symbol")
    share, name = re.search(r"^ +([\d.]+)% +\[\.\] (\S+)", report, re.M).groups()
    assert name == "sixty"
    assert float(share) == pytest.approx(100 * made.share("sixty"), abs=3)
    stacks = perf("script", "-F", "tid,ip,sym").strip().split("\n\n")
    assert len(stacks) == made.case["profile"]["samples"]
    assert Counter(stack.split()[2] for stack in stacks).most_common(1)[0][0] == "sixty"
    assert sum("hp_operation_split" in stack for stack in stacks) >= 0.99 * len(stacks)
    assert data.stat().st_size < 500 * len(stacks) + 100_000

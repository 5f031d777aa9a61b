"""Source lines and instructions, in profiles and in culprits."""

import json
import re

import pytest

import causes
from driver import PERF, tool
from runtimes import slow
from sides import commit

pytestmark = pytest.mark.timing

FUNCTIONS = {"c": "mix", "csharp": "Causes::Mix(int32)", "java": "causes.Causes.mix(int)",
             "fsharp": "Causes+mixer@12::Invoke(int32)", "javascript": "mix"}
PLANTED = ("lines/*", "--threshold", "30%", "--budget", "60s")


@pytest.mark.parametrize("language", [one if one == "c" else slow(one) for one in causes.LANGUAGES])
def test_a_planted_slow_line_is_named(project, language):
    edited = causes.declare_sides(project, language, "301", "6001")
    case, = project.json("compare", "base", "head", *PLANTED, code=3)["cases"]
    first = case["culprits"][0]
    assert (first["function"], first["file"], first["line"], first["in_diff"]) == (
        FUNCTIONS[language], causes.source_of(language), causes.line_of(edited, "6001"), True), case

    # The same run's profile of base has all three loops' lines, though one is in inlined code.
    base = project.root / case["stacks_folder"] / "base"
    report = (base / "perf.report.txt").read_text()
    found = re.findall(r"^ +[\d.]+% .* (\S+):(\d+) ", report.split("\nSource lines\n")[1], re.M)
    lines = [int(line) for file, line in found if file == causes.source_of(language)]
    text = causes.text_of(language)
    if language == "c":
        # Another function's loop, which a thousand samples cannot tell from the second of these.
        lines.remove(causes.line_of(text, "SPIN(500)"))
    assert lines[:2] == [causes.line_of(text, words) for words in (
        ("SPIN(1000)", "SPIN(600)") if language == "c" else ("1000", "600"))], report
    assert causes.line_of(text, "301") in lines
    if language != "c":
        listing = project.run("report", base, "--assembly", "ix").stdout
        assert re.search(r"%  +[0-9a-f]+ [ >]\w+", listing) and "(back)" in listing


@pytest.mark.slow
def test_a_line_that_only_moved_is_not_the_culprit_and_the_caller_that_asks_more_is(project):
    # The heaviest line moves to where a light one was, and only its caller asks more of it.
    text = causes.text_of("c")
    causes.declare(project, "c", "base")
    causes.declare(project, "c", "head", text.replace("\n\n", "\n\n\n", 1).replace(
        "\t\tmix();\n", "\t\tmix();\n\t\tmix(), mix();\n"))
    done = project.run("compare", "base", "head", *PLANTED, code=3)
    line = causes.line_of(text, "\t\tmix();") + 1
    assert re.search(rf"in hp_operation_lines \(causes.c:{line + 1}, changed here\) "
                     "through mix", " ".join(done.stdout.split())), done.stdout
    assert "::error" not in done.stderr


@pytest.mark.slow
def test_a_change_anywhere_in_the_function_counts_and_is_annotated(project):
    text = causes.text_of("c").replace("\tSPIN(301);", "\tint n = 301;\n\n\tSPIN(n);")
    causes.declare(project, "c", "a, b", text)
    project.write(".gitignore", ".artifacts\nworker\nbuilt\n")
    commit(project.root)
    causes.declare(project, "c", "a, b", text.replace("n = 301", "n = 6001"))
    done = project.run("compare", "main", *PLANTED, "--json", "--comment", "comment.md",
                       cwd=project.root / "a, b", env={"GITHUB_ACTIONS": "true"}, code=3)
    line = causes.line_of(text, "int n =")
    first = json.loads(done.stdout)["cases"][0]["culprits"][0]
    assert (first["file"], first["line"], first["in_diff"]) == ("src/causes.c", line, True)
    assert re.search(rf"^::error file=a%2C b/src/causes.c,line={line},title=lines/plain::"
                     rf"[\d.]+%25 slower .*\(causes.c:{line}, changed here\)", done.stderr, re.M)
    assert f"causes.c:{line}" in (project.root / "a, b/comment.md").read_text()


@pytest.mark.slow
def test_managed_code_with_no_lines_is_said_to_have_none(project):
    causes.declare(project, "csharp")
    script = project.root / "compile.sh"
    script.write_text(script.read_text().replace("-debug:embedded", ""))
    report = project.profile("lines", 20000).text("perf.report.txt")
    said = " ".join(report.split("Hottest source lines\n")[1].split())
    assert re.match(r"\d+\.\d% of the profile is in generated code with no lines, chiefly Causes: "
                    r".*portable PDB", said), report


def test_instruction_shares_agree_with_perf_annotate_and_outlive_the_build(project):
    causes.declare(project, "c")
    made = project.profile("lines", 20000)
    theirs = tool(PERF, "annotate", "--stdio", "-i", made.path / "perf.data", "-s", "mix",
                  env={"HOME": str(project.root), "PATH": "/usr/bin:/bin"})
    shares = {address: float(share)
              for share, address in re.findall(r"^ +(\d+\.\d\d) +: +([0-9a-f]+): ", theirs, re.M)}
    (project.root / "worker").unlink()
    (project.root / "src/causes.c").unlink()

    function, = project.json("report", made.path, "--assembly", "mix")["functions"]
    ours = {row["address"]: 100 * row.get("weight", 0) / function["weight"]
            for row in function["instructions"]}
    assert ours == pytest.approx(shares, abs=0.011) and max(ours.values()) > 10
    listing = project.run("report", made.path, "--assembly", "mix").stdout
    assert f"; src/causes.c:{causes.line_of(causes.text_of('c'), '301')}  SPIN(301);" in listing
    targets = re.findall(r"jne (\w+) \(back\)", listing)
    assert len(targets) == 3 and all(f" {target} >" in listing for target in targets)
    assert "from: mix, stir" in project.error("report", made.path, "--assembly", "nap", code=1)

"""Regressions whose cost lies below the edited line, and what `compare` names first."""

import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measuring import ROOT, SUBJECTS, compare, forge, run, share_outcome, table
from trial_log import PRODUCT, Series, Trial, TrialLog

TRIALS = 3
FUNCTION_TARGET = 0.9
LINE_TARGET = 0.75
OPTIONS = ("--threshold", "20%", "--horizon", "50ms")


@dataclass
class Regression:
    operation: str
    title: str
    function: str  # a pattern for the name of the one that is edited
    old: str
    new: str  # its first line is the one to name


@dataclass
class Language:
    name: str
    source: str
    declaration: Callable[[], str]
    regressions: list[Regression]
    other_edits: list[tuple[str, str]]  # which cost nothing by themselves


def pytest_suite() -> str:
    python = forge("bin/pytest-benchmark", "pytest-benchmark=5").with_name("python3")
    return f'suite {{ framework = "pytest-benchmark", run = {{ "{python}", "-m", "pytest" }} }}'


def dotnet_worker() -> str:
    return f"""
        local operations = {{ "concat", "search", "buffer", "order", "twice", "parse" }}
        worker {{ operations = operations, runtime = "dotnet", run = {{ "dotnet", "out/a.dll" }},
                  build = "'{ROOT}/scenarios/json/dotnet/compile.sh' out/a.dll Library.cs" }}
        scenario {{ name = "default", operations = operations }}"""


CPP = Language("C++", "cpp/shop.cpp", lambda: """
    suite { framework = "google-benchmark", run = { "./shop" },
            build = "c++ -O2 -g shop.cpp -lbenchmark -lpthread -o shop" }""", [
    Regression("copy", "A reference becomes a copy", "longest",
               "for (const std::string &name : names)\n\t\tmost",
               "for (const std::string &name : Names(names))\n\t\tmost"),
    Regression("sort", "A selection becomes a sort", "median_price",
               "std::nth_element(prices.begin(), prices.begin() + 400, prices.end());",
               "std::stable_sort(prices.begin(), prices.end());"),
    Regression("stream", "An inlined helper uses a stream", "label",
               "return std::to_string(number);",
               "return (std::ostringstream() << number).str();"),
    Regression("bound", "A loop's bound grows", "sign",
               "signed_names = names.size() / 4;", "signed_names = names.size();"),
    Regression("recursion", "A recursion hashes at every level", "merkle",
               "return left * 31 +", "return digest(names[from] + names[middle]) + left * 31 +"),
    Regression("search", "A map's lookup becomes a scan", "count_known",
               "count += known.find(name) != known.end();",
               "count += known.size() + std::count(names.begin(), names.end(), name);"),
], [("#include <string>", "#include <sstream>\n#include <string>"),
    ("unsigned long size = 0;", "unsigned long size = 1;"),
    ("Names names = make_names();", 'Names names = make_names();\n\tstate.SetLabel("shop");')])

GO = Language("Go", "go/logs.go", lambda: 'suite { framework = "go", package = "." }', [
    Regression("BenchmarkCompile", "A pattern is compiled in the loop", "Failures",
               "if status.MatchString(line) {",
               "if regexp.MustCompile(status.String()).MatchString(line) {"),
    Regression("BenchmarkAllocate", "An inlined helper allocates", "entry",
               "return &l.spare", "return new(Entry)"),
    Regression("BenchmarkFormat", "`strconv` becomes `fmt`", "Number",
               "out = strconv.AppendInt(out, int64(i), 10)",
               'out = append(out, fmt.Sprintf("%s", strconv.Itoa(i))...)'),
    Regression("BenchmarkGuard", "A guard lets more through", "Verify",
               "if i%8 != 0 {", "if i%8 == 7 {"),
    Regression("BenchmarkClosure", "A closure lowers its keys", r"Order\.func1",
               "return lines[a] < lines[b]",
               "return strings.ToLower(lines[a]) < strings.ToLower(lines[b])"),
    Regression("BenchmarkRename", "A renamed function splits the whole line", "verb",
               "return line[:strings.IndexByte(line, ' ')]", "return strings.Fields(line)[0]"),
], [('"hash/crc32"', '"fmt"\n\t"hash/crc32"'), ("func method(", "func verb("),
    ("if method(line)", "if verb(line)"), ("return len(l.Lines)", "return len(l.Lines) + 1")])

PYTHON = Language("Python", "python/test_orders.py", pytest_suite, [
    Regression("test_copy", "A copy becomes deep", "snapshot",
               "copy.copy(order)", "copy.deepcopy(order)"),
    Regression("test_exact", "A mean becomes exact", "mean_price",
               "statistics.fmean(prices)", "statistics.mean(prices)"),
    Regression("test_cache", "A cache becomes too small", "tax_rate",
               "@functools.cache", "@functools.lru_cache(maxsize=4)"),
    Regression("test_option", "An encoder leaves its fast path", "export",
               "json.dumps(ORDERS)", '"".join(json.JSONEncoder().iterencode(ORDERS))'),
    Regression("test_more", "An unchanged function is called more", "summary",
               "shown = ORDERS[:2]", "shown = ORDERS[:8]"),
    Regression("test_helper", "A new helper quotes", "escape",
               "\n\ndef link(", "    return quote(quote(text))\n\n\ndef link("),
], [("for order in shown]\n", "for order in shown]\n\n\ndef escape(text: str) -> str:\n"),
    ("urlsplit(path)", "urlsplit(escape(path))"),
    ("    return textwrap", "    # It must fit a column.\n    return textwrap")])

DOTNET = Language(".NET", "dotnet/Library.cs", dotnet_worker, [
    Regression("concat", "A builder is copied at each step", "Shelf",
               "text.Append(title);", "text = new StringBuilder(text + title);"),
    Regression("search", "A set's lookup becomes a scan", "IsLent",
               "return Lent.Contains(title);", "return Array.IndexOf(Titles, title) >= 0;"),
    Regression("buffer", "A buffer is allocated each time", "Encode",
               "byte[] buffer = Scratch;", "byte[] buffer = new byte[Scratch.Length];"),
    Regression("order", "A minimum becomes a sort", "First",
               "Titles.Min(StringComparer.Ordinal);",
               "Titles.Order(StringComparer.Ordinal).ToList()[0];"),
    Regression("twice", "A loop's step shrinks", "Seal", "i += 4)", "i += 1)"),
    Regression("parse", "A slice becomes a split", "Volume",
               "title.AsSpan(title.LastIndexOf(' ') + 1);", "title.Split(' ')[^1];"),
], [("int size = 0;", "int size = 1;"), ("=> Titles.Sum(Volume);", "=> Titles.Sum(Volume) + 1;")])

LANGUAGES = [CPP, GO, PYTHON, DOTNET]


def edited(language: Language) -> str:
    text = (SUBJECTS / "causes" / language.source).read_text()
    for old, new in [*language.other_edits, *((one.old, one.new) for one in language.regressions)]:
        if text.count(old) != 1:
            raise RuntimeError(f"{language.source} must have {old!r} once")
        text = text.replace(old, new)
    return text


def take(scratch: Path, language: Language, number: int) -> Trial:
    source = SUBJECTS / "causes" / language.source
    folder = scratch / f"{source.parent.name}-{number}"
    for side in ("base", "head"):
        shutil.copytree(source.parent, folder / side)
        (folder / side / "scenarios").mkdir()
        (folder / side / "scenarios/cases.lua").write_text(language.declaration())
    (folder / "head" / source.name).write_text(edited(language))
    done = compare("base", "head", *OPTIONS, cwd=folder)
    return {"cases": {case["operation"]: {"verdict": case["verdict"], "change": case["change"],
                                          "first": next(iter(case["culprits"]), None)}
                      for case in done.json["cases"]}}


def judge(language: Language, regression: Regression, trial: Trial) -> tuple[bool, bool]:
    """Whether the first culprit has the right function, and also the right line."""
    case, text = trial["cases"][regression.operation], edited(language)
    first = case["first"]
    if case["verdict"] != "slower" or not first:
        return False, False
    is_named = bool(re.search(rf"\b{regression.function}(\(|\[|$)", first["function"]))
    line = text[:text.index(regression.new)].count("\n") + 1
    return is_named, is_named and first["line"] == line


def last_seen(regression: Regression, trials: list[Trial]) -> list[str]:
    case = trials[-1]["cases"][regression.operation] if trials else {}
    first = case.get("first") or {}
    return ["" if case.get("change") is None else f"{case['change']:+.0%}",
            f"`{first['function']}`" if first else "None"]


def measure(scratch: Path, full: bool) -> str:
    run(ROOT / "scripts/setup.sh", "frameworks")
    log = TrialLog("causes", full, *PRODUCT, SUBJECTS / "causes", Path(__file__))
    wanted = TRIALS if full else 1
    log.fill([Series(Path(language.source).parent.name, wanted, partial(take, scratch, language))
              for language in LANGUAGES])
    rows: list[list[str]] = []
    judged: list[tuple[bool, bool]] = []
    for language in LANGUAGES:
        trials = log.of(Path(language.source).parent.name)
        for regression in language.regressions:
            own = [judge(language, regression, trial) for trial in trials]
            judged += own
            rows.append([language.name, regression.title, *last_seen(regression, trials),
                         *(f"{sum(one[part] for one in own)} of {len(own)}" for part in (0, 1))])
    totals = []
    for part, (name, target) in enumerate((("function", FUNCTION_TARGET), ("line", LINE_TARGET))):
        right = sum(one[part] for one in judged)
        totals.append([f"The edited {name}", f"{right} of {len(judged)}", f"{target:.0%}",
                       share_outcome(right, len(judged), len(rows), target)])
    return f"""
# Causes

Each of these {len(rows)} regressions is an edit of one line, whose cost is paid in the code below
it. The programs are in `benchmarks/subjects/causes/`. One comparison has all the regressions of a
language, and a few edits that cost nothing. It runs with `{" ".join(OPTIONS)}`.
A case that is not `slower`, or has no culprit, counts as wrong. Python's samples have no lines, so
its lines come from the diff.

{table(["The first culprit is", "Right", "Target", "Outcome"], totals)}

The change and the first culprit are those of the last trial.

{table(["Language", "Regression", "Change", "First culprit", "Function", "Line"], rows)}
"""

"""`report` and `compare` on the profiles that other tools write."""

import gzip
import json
import re
import struct

import pytest

import builds
import runtimes
from driver import PERF, ROOT, Artifacts, Project, contents, tool
from test_report import CLOCK, DWARF, record

pytestmark = pytest.mark.timing


def report(project, path, *options):
    project.run("report", path, "--output", "out", *options)
    return Artifacts(project.root / "out")


def record_all(folder):
    project = Project(folder / "project")
    record(project, *CLOCK, *DWARF, "--data", output="stacks.data")
    record(project, *CLOCK, "--sample-cpu", "--data", "--intr-regs", output="flat.data")
    project.run("report", "stacks.data", "--output", "whole")


@pytest.fixture(scope="module")
def recorded():
    return builds.once("foreign", record_all) / "project"


@pytest.mark.parametrize("data", ["stacks.data", "flat.data"])
@pytest.mark.parametrize("options", [
    "", "--header --ns", "-F +pid,+srcline", "-F comm,pid,tid,time,ip,sym,dso", "-F ip,sym",
    "-F comm,ip,sym", "-F comm,tid,event,ip,sym,symoff", "-F comm,period,event,ip,sym",
    "--show-task-events --show-mmap-events", "-F +addr,+data_src,+misc", "-F +insn,+insnlen"])
def test_perf_scripts_text_reads_as_its_recording_does(project, recorded, data, options):
    if "srcline" in options and data == "stacks.data":
        options += " --max-stack 1"
    project.write("in.txt", tool(PERF, "script", "-i", recorded / data, *options.split()))
    whole = project.profile("report", recorded / data)
    made = report(project, "in.txt")
    assert made.case["profile"]["samples"] == whole.case["profile"]["samples"]
    hottest = [re.search(r"([\d.]+)% +[\d.]+% +sixty", one.text("perf.report.txt"))[1]
               for one in (made, whole)]
    assert hottest[0] == hottest[1]
    assert made.case["profile"]["lacks_stacks"] == (data == "flat.data")
    if options != "-F ip,sym":
        assert any(stack[0] == "stock" for stack in made.stacks())


@pytest.mark.quick
def test_perf_scripts_periods_events_and_odd_names_are_kept(project):
    project.write("in.txt", "\r\n".join([
        "Web Content 2  7/8 [001]  5.000001:        300 cycles:u: ",
        "\t            1000 operator()(int (*)(a))+0x1f (/opt/my app (new)/app (deleted))",
        "\t            2000 helper (inlined)",
        "\t            2000 main+0x2 (/opt/app)", "",
        "Web Content 2  7/8 [001]  5.000002:        100 cycles:u: ",
        "                    2004 main+0x6 (/opt/app)", "",
        "swapper     0 [000]  5.000003: sched:sched_switch: prev_comm=a ==> next_pid=1",
        "\tffffffff81000000 schedule+0x1 ([kernel.kallsyms])", ""]))
    made = report(project, "in.txt")
    assert re.search(r"75.0% +75.0% +operator\(\)\(int \(\*\)\(a\)\)", made.text("perf.report.txt"))
    assert made.case["profile"]["total"] == 400
    assert made.case["profile"]["other_events"] == "sched:sched_switch"
    assert report(project, "in.txt", "--event", "sched:sched_switch").stacks() == {
        ("swapper", "schedule"): 1}
    assert "one of: cycles:u, sched" in project.error("report", "in.txt", "-e", "x", code=1)


@pytest.mark.quick
@pytest.mark.parametrize("name", ["tmux: server", "gunicorn: worke", "sshd:", "a: b: c", "#2 pool"])
@pytest.mark.parametrize("fields",
                         ["9 [000] 5.000001: 250 cycles:u:", "9 5.000001:", "9 cycles:u:"])
def test_a_threads_name_is_not_taken_for_an_event(project, name, fields):
    if name[0] == "#" and "5.0" not in fields:
        name = "pool #2"  # With no time, the other is a comment.
    project.write("in", "".join(f"{thread}     {fields} \n\t          401136 hot (/app)\n\n"
                                for thread in (name, "app", "app")))
    made = report(project, "in")
    assert made.stacks() == {(name, "hot"): 1, ("app", "hot"): 2}
    assert not made.case["profile"]["other_events"]


@pytest.mark.quick
def test_the_cores_of_a_hybrid_cpu_add_up_in_perf_scripts_text(project):
    project.write("in", "".join(f"app 9 5.000001: 250 cpu_{core}/cycles/P: \n"
                                f"\t  401136 on_{core} (/app)\n\n"
                                for core in ("atom", "core", "core")))
    for options in [], ["--event", "cycles"]:
        made = report(project, "in", *options)
        assert made.stacks() == {("app", "on_atom"): 1, ("app", "on_core"): 2}
        assert made.case["profile"]["event"] == "cycles:P"
    assert report(project, "in", "-e", "cpu_core/cycles/P").stacks() == {("app", "on_core"): 2}


SCRIPT = """dd 7 5.000001:        300 cycles:
\t            1000 _Z5parsev+0x1f (./app)
\t            2000 main+0x2 (./app)

dd 7 5.000002:        100 cycles:
\t            2004 main+0x6 (./app)

"""


@pytest.mark.quick
@pytest.mark.parametrize("text", [
    SCRIPT, SCRIPT.replace("\n", "\r\r\n"), SCRIPT.replace("\n\n", "\n"), SCRIPT.expandtabs(),
    re.sub(r"\t +", "", SCRIPT), "\t            2000 cut_off (./app)\n\n" + SCRIPT,
    "Failed to open /a, continuing without symbols\n" + SCRIPT +
    "Warning:\n1 out of order events recorded.\n",
    re.sub(r"\t +| 5.00000\d:", "", SCRIPT),
    SCRIPT.replace(" 7 ", " 7 [001] U     2026-01-02 03:04:05.678901 "),
], ids=["clean", "double-spaced", "no blanks", "no tabs", "unindented", "cut", "warnings",
        "unindented, with no times", "time of day"])
def test_perf_scripts_text_survives_being_passed_round(project, text):
    project.write("in.txt", text)
    made = report(project, "in.txt")
    assert made.case["profile"]["total"] == 400 and made.case["profile"]["samples"] == 2
    assert not made.case["profile"]["other_events"]
    assert set(made.stacks()) == {("dd", "main", "parse()"), ("dd", "main")}


@pytest.mark.quick
@pytest.mark.parametrize("text, said", [
    ("Totals\nname   calls\nparse                   12 of 14\n", "in:2: this is neither"),
    ("\tA report\n\nparse                   12 of 14\n", "in:1: this is neither"),
    ("dd 7 5.000001: 300 cycles:\n", "no functions")])
def test_other_text_is_not_taken_for_perf_scripts(project, text, said):
    project.write("in", text)
    assert said in project.error("report", "in", code=1)


@pytest.mark.parametrize("name", ["stacks.folded", "speedscope.json", "profile.pb.gz",
                                  "../stacks.data"])
def test_what_was_written_reads_back_plain_gzipped_or_piped(project, recorded, name):
    whole, source = Artifacts(recorded / "whole"), recorded / "whole" / name
    data = source.read_bytes()
    data = gzip.decompress(data) if name.endswith(".gz") else data
    (project.root / "plain").write_bytes(data)
    (project.root / "packed").write_bytes(gzip.compress(data, 1))
    for path in ("plain", "packed"):
        made = report(project, path)
        assert made.share("sixty") == pytest.approx(whole.share("sixty"), abs=0.001)
    before = contents(made.path)
    project.run("report", "out")
    assert contents(made.path) == before
    assert "sixty" in tool("sh", "-c", 'cat packed | "$0" report /dev/stdin', project.runner,
                           cwd=project.root)
    (project.root / "cut").write_bytes(gzip.compress(data, 1)[:-20])
    assert "cut is gzip, but cut short" in project.error("report", "cut", code=1)


@pytest.mark.quick
@pytest.mark.parametrize("text, samples, row", [
    (" 3\nmain;work 100\n", 103, r"97.1% +97.1% +work"),
    ("main;parse 1.5\nmain;emit 0.5\n", None, r"75.0% +75.0% +parse"),
    ("main;parse 3e-3\nmain;emit 0.001\n", None, r"75.0% +75.0% +parse"),
    ("main;work 50\nmain;class@anonymous\0x.php::run 5\n", 55, r"9.1% +class@anonymous x.php")])
def test_folded_stacks_are_read_as_other_tools_write_them(project, text, samples, row):
    project.write("in.folded", text)
    made = report(project, "in.folded")
    assert made.case["profile"]["samples"] == samples
    assert re.search(row, made.text("perf.report.txt"))
    assert re.search(row, project.run("report", made.path / "stacks.folded").stdout)


@pytest.mark.quick
def test_an_evented_speedscope_file_has_its_time_and_no_samples(project):
    events = [("O", 0, 0), ("O", 1, 0.5), ("O", 2, 1), ("C", 2, 2), ("C", 1, 2), ("C", 0, 2)]
    frames = [{"name": name} for name in ("main", "parse", "CPU_TIME")]
    document = {"shared": {"frames": frames}, "profiles": [{
        "type": "evented", "name": "one", "unit": "milliseconds", "startValue": 0, "endValue": 2,
        "events": [dict(zip(("type", "frame", "at"), event)) for event in events]}]}
    project.write("in.json", "\ufeff" + json.dumps(document))
    made = report(project, "in.json")
    assert made.stacks() == {("one", "main"): 500_000, ("one", "main", "parse"): 1_500_000}
    profile = made.case["profile"]
    assert (profile["samples"], profile["total"], profile["unit"]) == (None, 2e6, "nanoseconds")
    assert "2.000 ms" in made.text("perf.report.txt")
    document["profiles"][0]["events"].pop()
    project.write("in.json", json.dumps(document))
    assert "never closed" in project.error("report", "in.json", code=1)
    document["profiles"][0]["events"][2]["frame"] = 7
    project.write("in.json", json.dumps(document))
    assert "a frame that is not in its list" in project.error("report", "in.json", code=1)


def report_node(project, flag, script):
    """Node's own profile of the script is left in the file "in"."""
    runtimes.needs("node")
    project.write("a.js", script)
    tool(runtimes.program("node"), flag, f"{flag}-name=in", "a.js", cwd=project.root)
    return report(project, "in")


def test_nodes_cpuprofile_has_its_own_samples(project):
    made = report_node(project, "--cpu-prof",
                       "function spin() { for (const end = Date.now() + 300; Date.now() < end;)"
                       " for (let i = 0; i < 1e5; i++); }\nspin();")
    document = json.loads((project.root / "in").read_text())
    spinning = {node["id"] for node in document["nodes"]
                if node["callFrame"]["functionName"] == "spin"}
    assert made.case["profile"]["samples"] == len(document["samples"])
    assert sum(count for stack, count in made.stacks().items() if stack[-1] == "spin") == sum(
        sample in spinning for sample in document["samples"]) > 0


@pytest.mark.quick
def test_an_older_cpuprofile_has_nested_nodes(project):
    def node(name, hits, *children):
        return {"functionName": name, "lineNumber": 4, "hitCount": hits, "children": children}

    project.write("in", json.dumps({"head": node("(root)", 0, node("", 1, node("parse", 3)))}))
    assert report(project, "in").stacks() == {("(anonymous):4",): 1, ("(anonymous):4", "parse"): 3}


def cpuprofile(ids, samples, **more):
    nodes = [{"id": one, "callFrame": {"functionName": name}} for one, name in zip(ids, "rab")]
    nodes[0]["children"] = ids[1:]
    nodes[1].update(more)
    return json.dumps({"nodes": nodes, "samples": samples})


@pytest.mark.quick
@pytest.mark.parametrize("ids", [["1", "2", "3"], ["x", "y", "z"], [-1, -2, -3], [0, 0.25, 0.5]])
def test_a_cpuprofiles_ids_may_be_any_strings_or_numbers(project, ids):
    project.write("in", cpuprofile(ids, [ids[1], ids[1], ids[2]]))
    assert report(project, "in").stacks() == {("a",): 2, ("b",): 1}


def speedscope(**profile):
    return json.dumps({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [profile]})


@pytest.mark.quick
@pytest.mark.parametrize("text, said", [
    (cpuprofile([1, 2, 2], [2]), "two nodes with one id"),
    (cpuprofile([1, 2, None], [2]), "neither a number nor a string"),
    (cpuprofile([1, 2, 3], ["2"]), "an id that no node has"),
    (cpuprofile([1, 2, 3], "2,3"), "not a list"),
    (cpuprofile([1, 2, 3], [], hitCount="5"), "not a count"),
    (speedscope(samples=["0;1"], weights=[1]), "not a list of frames"),
    (speedscope(samples=[[0.5]], weights=[1]), "a frame that is not in its list"),
    (speedscope(events=[{"type": "O", "frame": 0, "at": "1"}]), "an event with no time"),
    ('{"nodes": [],\n"samples": [1e999]}', "a number is too large"),
    ('{"nodes": [],\n"samples": [1 2]}', "line 2 is not valid JSON")])
def test_a_value_of_the_wrong_type_is_refused(project, text, said):
    project.write("in", text)
    assert said in project.error("report", "in", code=1)


@pytest.mark.quick
def test_a_plain_pprof_file_that_is_cut_anywhere_says_so(project):
    project.write("in.folded", "main;parse 3\nmain;emit 1\n")
    data = gzip.decompress((report(project, "in.folded").path / "profile.pb.gz").read_bytes())
    (project.root / "cut").write_bytes(data[:-3])
    assert "pprof file is cut short" in project.error("report", "cut", code=1)
    # As Go writes it: a type, a sample, its location and its function, and the strings last.
    start = bytes.fromhex("0a0408011002" "120408011005" "2206080122020801" "2a0408011003")
    strings = b"", b"cpu", b"count", b"f"
    data = start + b"".join(b"\x32%c%s" % (len(text), text) for text in strings)
    for size in range(6, len(data)):
        (project.root / "cut").write_bytes(data[:size])
        assert "pprof file is cut short" in project.error("report", "cut", code=1), size
    (project.root / "whole").write_bytes(data)
    assert report(project, "whole").stacks() == {("f",): 5}


@pytest.mark.quick
def test_a_nettraces_grade_says_that_its_self_times_are_biased(project):
    made = report(project, ROOT / "tests/fuzz/seeds/nettrace_samples/samples")
    assert "self times are biased" in made.text("perf.report.txt")
    assert "self times are biased" in project.run("report", "out").stdout


def test_nodes_heapprofile_has_its_own_bytes(project):
    made = report_node(project, "--heap-prof", "globalThis.kept = [];\n"
                       "(function hoard() { for (let i = 0; i < 3e5; i++) kept.push({ i }); })();")
    sizes = re.findall(r'"selfSize":(\d+)', (project.root / "in").read_text())
    assert made.case["profile"]["total"] == sum(map(int, sizes))
    assert made.case["profile"]["kind"] == "allocations" and made.share("hoard") > 0.5


@pytest.mark.slow
def test_gos_profiles_have_the_totals_that_pprof_gives(project):
    project.write("go.mod", "module m\ngo 1.19\n")
    project.write("m_test.go", """package m
        import "testing"
        var kept []byte
        func BenchmarkFill(b *testing.B) { for i := 0; i < b.N; i++ { kept = make([]byte, 999) } }
        """)
    runtimes.go("test", "-bench", ".", "-benchtime", "300ms", "-cpuprofile", "cpu", "-memprofile",
                "heap", cwd=project.root)
    for name, kind, unit in [("cpu", "cpu", "ns"), ("heap", "allocations", "B")]:
        top = runtimes.go("tool", "pprof", "-top", f"-unit={unit}", name, cwd=project.root)
        made = report(project, name)
        assert made.case["profile"]["total"] == int(re.search(rf"of (\d+){unit} total", top)[1])
        assert made.case["profile"]["kind"] == kind and made.share("m.BenchmarkFill") > 0.1
    assert "m_test.go:4" in made.text("perf.report.txt")
    assert report(project, "heap", "-e", "alloc_objects").case["profile"]["total_unit"] == "count"


@pytest.mark.quick
@pytest.mark.parametrize("data, said", [
    (b"FLR\0\0\2\0\1", "jfrconv"), (b"\x28\xb5\x2f\xfd\0", "zstd -d"),
    (b"# callgrind format\n", "callgrind_annotate"), (b'{"traceEvents": []}', "a Chrome trace"),
    (b'{"meta": {}}', "Firefox Profiler"), (struct.pack("5Q", 0, 3, 0, 10000, 0), "pprof -proto"),
    (b"# Overhead  Command\n", "perf script"), (b'{"nodes": [', "not valid JSON"),
    (b"Nettrace" + struct.pack("3I", 0, 6, 0) + bytes(40), "version 6 or later"),
    (b'[{"tid": 1, "ph": "B"}]', "a Chrome trace"), (b'{"recording": {}}', "open it in speedscope"),
    (b"Analysis of sampling a (pid 1) every 1 millisecond\n", "stackcollapse-sample.awk"),
    (b"\n              app`parse+0x1\n              app`main+0x2\n                5\n", "DTrace"),
    (b"Attaching 1 probe...\n\n@[\n    parse+12\n    main+3\n]: 5\n", "stackcollapse-bpftrace.pl"),
    (b"goroutine profile: total 7\n", "pprof -proto"),
    (b"a;b 1.500\na;c 20\n", "fractions or thousands")])
def test_a_format_that_is_known_and_not_read_is_named(project, data, said):
    (project.root / "in").write_bytes(data)
    assert said in project.error("report", "in", code=1)


@pytest.mark.quick
def test_two_files_are_compared_by_their_shares(project):
    project.write("base.folded", "main;parse 300\nmain;emit 700\n")
    (project.root / "head.gz").write_bytes(gzip.compress(b"main;parse 1200\nmain;emit 800\n"))
    printed = project.run("compare", "base.folded", "head.gz", "--html", "page.html").stdout
    assert "From 30.0% to 60.0% in parse" in printed
    assert '"stacks":[{' in (project.root / "page.html").read_text()
    project.run("report", "base.folded", "--output", "out")
    case, = project.json("compare", "out", "head.gz")["cases"]
    assert (case["verdict"], case["change"]) == ("inconclusive", None)
    assert "give two such profiles" in project.run("compare", "base.folded", ".", code=1).stderr


def test_uneven_periods_count_in_every_file(project):
    project.write("faults.c", """
        #include <sys/mman.h>
        #include <time.h>
        #define TOUCH(name, gap) void name(void) { \\
          for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) { \\
            char *pages = mmap(0, 64 << 12, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \\
            for (int i = 0; i < 64; i++) { pages[i << 12] = 1; for (int k = 0; k < gap; k++); } \\
            munmap(pages, 64 << 12); } }
        TOUCH(rare, 100000) TOUCH(frequent, 0)
        int main(void) { rare(); frequent(); }""")
    tool("cc", "-O0", "faults.c", "-o", "faults", cwd=project.root)
    tool(PERF, "record", "-N", "-e", "page-faults", "-F", 1000, "-o", "perf.data", "./faults",
         cwd=project.root)
    made = project.profile("report", "perf.data")

    def share_in(text):
        return float(re.search(r"([\d.]+)% +frequent", text)[1])

    share = share_in(made.text("perf.report.txt"))
    assert share > 80 and "recorded without stacks" in made.text("perf.report.txt")
    assert made.case["profile"]["truncated"] == 0
    for name in ("stacks.folded", "speedscope.json", "profile.pb.gz"):
        again = report(project, made.path / name).text("perf.report.txt")
        assert share_in(again) == pytest.approx(share, abs=1)

"""Every binding keeps to docs/workers.md, and gives the same bytes for the same case."""

import itertools
import os
import struct
import subprocess
import time

import pytest

import builds
from conversation import BINDINGS, ENVIRONMENT, Conversation, Refusal, answer
from driver import PATIENCE_S, WORKERS, tool
from programs import compiled
from runtimes import needs, program

SOURCES = WORKERS / "conformance"
ODD_TEXT = " 100%41 + a\nb\t\"é\" \\ 日本 🙂 "
EXCEPTIONS = {"dotnet": "ArithmeticException", "node": "RangeError",
              "jvm": "ArithmeticException", "python": "ArithmeticError"}
KEYS = {
    "native": {"cpu", "thread-cpu", "waited", "blocked"},
    "dotnet": {"cpu", "thread-cpu", "waited", "blocked", "allocated", "collections", "compiled"},
    "node": set(),
    "jvm": {"thread-cpu", "allocated", "collections", "compiled"},
    "python": {"cpu", "thread-cpu", "waited", "blocked", "collections"},
}


@pytest.fixture(scope="module", params=["native", "dotnet", "node", "jvm", "python"])
def runtime(request):
    needs(request.param)
    return request.param


def build_as_dotnet_project(folder):
    (folder / "nuget.config").write_text(
        "<configuration><packageSources><clear/></packageSources></configuration>")
    (folder / "worker.csproj").write_text(f"""<Project Sdk="Microsoft.NET.Sdk">
        <PropertyGroup><OutputType>Exe</OutputType><UseAppHost>false</UseAppHost>
          <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
          <TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup>
        <ItemGroup><Compile Include="{SOURCES}/Worker.cs;{BINDINGS}/HotPath.cs"/></ItemGroup>
        </Project>""")
    tool(program("dotnet"), "build", "-c", "Release", "--disable-build-servers", "-o", "out",
         cwd=folder, env={**os.environ, **ENVIRONMENT, "DOTNET_CLI_TELEMETRY_OPTOUT": "1"})


@pytest.fixture(scope="module")
def worker(runtime):
    """The arguments that start the runtime's worker."""
    if runtime == "native":
        return [compiled("conformance/worker.c")]
    if runtime == "dotnet":
        built = builds.once("Worker.cs", build_as_dotnet_project)
        return [program("dotnet"), built / "out/worker.dll"]
    if runtime == "jvm":
        built = builds.once("Worker.java", lambda folder: tool(
            program("jvm"), "-d", folder, SOURCES / "Worker.java", BINDINGS / "HotPath.java"))
        return [program("jvm").with_name("java"), "-XX:-UsePerfData", "-cp", built, "Worker"]
    return [program(runtime), SOURCES / {"node": "worker.js", "python": "worker.py"}[runtime]]


def refusal(*arguments, **options):
    with pytest.raises(Refusal) as raised:
        answer(*arguments, **options)
    return raised.value


@pytest.mark.parametrize("kind, text, value", [
    ("integer", "9223372036854775807", 2**63 - 1), ("integer", "-9223372036854775808", -2**63),
    ("number", "1024.0", 1024), ("boolean", "true", 1)])
def test_an_integer_keeps_all_its_bits(worker, kind, text, value):
    assert answer(worker, "read-integer", {"value": (kind, text)}) == struct.pack("<q", value)


@pytest.mark.parametrize("kind, text", [
    ("number", "0.30000000000000004"), ("number", "-1.5e+300"), ("integer", "-7")])
def test_a_number_keeps_all_its_bits(worker, kind, text):
    assert answer(worker, "read-number", {"value": (kind, text)}) == struct.pack("<d", float(text))


def test_a_decimal_comma_in_the_locale_changes_no_number(worker, german, monkeypatch):
    for name, value in german.items():
        monkeypatch.setitem(ENVIRONMENT, name, value)
    params = {"value": ("number", "-1234.5")}
    assert answer(worker, "read-number", params) == struct.pack("<d", -1234.5)
    params = {"value": ("number", "1024.0")}
    assert answer(worker, "read-integer", params) == struct.pack("<q", 1024)


@pytest.mark.parametrize("name, kind, text", [
    (ODD_TEXT, "string", ODD_TEXT * 3000), ("start", "string", ""), ("__proto__", "number", "2.0")
], ids=["odd-and-long", "empty", "number"])
def test_any_parameter_reads_as_its_text(worker, name, kind, text):
    params = {"name": ("string", name), name: (kind, text)}
    assert answer(worker, "read-string", params) == text.encode()


@pytest.mark.parametrize("operation, kind, text", [
    ("read-integer", "string", "12"), ("read-integer", "number", "1.5"),
    ("read-integer", "number", "9223372036854775808.0"), ("read-number", "boolean", "true")])
def test_a_parameter_of_another_type_fails_the_run(worker, operation, kind, text):
    refused = refusal(worker, operation, {"value": (kind, text)})
    assert refused.word == "fail"
    assert f'"value" is the {kind} {text}, not ' in refused.text


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf\r\n" + bytes(range(256)) * 1000],
                         ids=["empty", "binary"])
def test_the_input_comes_back_byte_for_byte(worker, tmp_path, data):
    path = tmp_path / "in put+%41é#?"
    path.write_bytes(data)
    assert answer(worker, "read-input", input_path=path) == data


@pytest.mark.parametrize("batches", [(), (0, 1, 0, 0, 2, 1000003, 0)], ids=["none", "mixed"])
def test_it_runs_exactly_the_iterations_asked_for(worker, batches):
    assert answer(worker, "count", batches=batches) == b"n=" + struct.pack("<q", sum(batches))


def test_it_ignores_unknown_lines_and_still_says_that_it_has_an_unwanted_result(worker):
    assert answer(worker, "count", extra=["later", "later still 100%25"]) is not None


def test_stdout_and_stderr_are_free_and_set_up_is_logged_before_the_loop(worker):
    with Conversation(worker, "count") as talk:
        talk.start()
        assert "done 1\n" in talk.printed() and "fail not really\n" in talk.printed()
        talk.stop()
        assert talk.printed().endswith("after the loop")


def test_a_batch_reports_its_own_time_and_no_more(worker, runtime):
    with Conversation(worker, "sleep") as talk:
        talk.start()
        talk.run(1)
        time.sleep(0.1)
        before = time.monotonic_ns()
        done = talk.run(5)
        assert 99e6 <= done["elapsed"] <= time.monotonic_ns() - before
        assert talk.stop() is None
    assert KEYS[runtime] <= set(done)
    assert done.get("blocked", 1) >= 1
    # Asleep, a thread neither runs nor stands in the queue.
    assert done.get("thread-cpu", 0) < done["elapsed"]
    assert done.get("waited", 0) < done["elapsed"]


def test_untimed_work_is_left_out_of_every_key_and_every_stretch(worker):
    with Conversation(worker, "untimed") as talk:
        talk.start()
        talk.run(1)
        trial = talk.run(7, "pause")
        before = time.monotonic_ns()
        done = talk.run(3, "trace")
        edges = [before, *itertools.chain(*talk.stretches), time.monotonic_ns()]
        assert sum(end - start for start, end in talk.stretches) == done["elapsed"]
        talk.stop()
    assert (trial["pauses"], done["pauses"], len(edges)) == (7, 3, 10)
    assert edges == sorted(edges)
    pauses = [edges[index + 1] - edges[index] for index in (2, 4, 6)]
    assert min(pauses) >= 19.8e6 and sum(pauses) == done["untimed"]
    assert done.get("blocked", 0) < 3 and done.get("allocated", 0) < 10000
    assert done.get("thread-cpu", 0) <= done["elapsed"]


def test_allocated_bytes_are_the_loops_own_or_are_left_out(worker, runtime):
    with Conversation(worker, "allocate") as talk:
        talk.start()
        talk.run(1)
        empty = [talk.run(0) for _ in range(5)]
        done = talk.run(100000)
    assert ("allocated" in done) == ("allocated" in KEYS[runtime])
    if "allocated" in done:
        assert min(batch["allocated"] for batch in empty) == 0
        assert 10000 <= done["allocated"] / 100000 <= 10032
        assert done["collections"] >= 1


def test_children_do_not_inherit_the_pipes(worker):
    with Conversation(worker, "start-child") as talk:
        talk.start()
        assert "/dev/null" in talk.printed()
        assert not any(name in talk.printed() for name in talk.pipe_names)


def test_a_failed_check_gives_its_message(worker):
    refused = refusal(worker, "wrong", {"message": ("string", ODD_TEXT)})
    assert (refused.word, refused.text) == ("wrong", ODD_TEXT)


def test_a_long_message_is_cut_to_fit_a_line(worker):
    refused = refusal(worker, "wrong", {"message": ("string", "first" + "%\n" * 40000)})
    assert refused.word == "wrong" and refused.text.startswith("first%\n")


@pytest.mark.parametrize("operation, reason", [
    ("absent", '"absent"'), ("read-integer", 'no parameter "value"'),
    ("read-input", "the scenario has none"), ("no-loop", "without reaching"),
    ("leave-early", "early"), ("loop-twice", "twice"), ("result-inside", "inside")])
def test_a_misuse_fails_the_run_and_says_why(worker, operation, reason):
    refused = refusal(worker, operation)
    assert refused.word == "fail" and reason in refused.text


def test_an_exception_fails_the_run_with_its_type_message_and_stack(worker, runtime):
    refused = refusal(worker, "throw", {"message": ("string", "100% é")})
    # C has no exceptions, and so no such operation.
    expected = [EXCEPTIONS[runtime], "100% é", "xplode"] if runtime in EXCEPTIONS else ["throw"]
    assert refused.word == "fail" and all(part in refused.text for part in expected)


@pytest.mark.parametrize("pipe", ["orders", "replies"])
def test_it_exits_when_the_runner_has_gone(worker, pipe):
    with Conversation(worker, "count") as talk:
        talk.start()
        getattr(talk, pipe).close()
        if pipe == "replies":
            talk.say("run 1")
        assert talk.process.wait(PATIENCE_S) != 0
        assert "after the loop" not in talk.printed()


def test_started_by_hand_it_lists_its_operations(worker):
    done = subprocess.run(worker, env={**os.environ, **ENVIRONMENT}, capture_output=True, text=True)
    assert done.returncode == 1
    assert "profile-hot-path runs it" in done.stderr and "  count\n" in done.stderr

"""The streams and exit codes of commands, and limits that a user's shell sets."""

import os
import resource

import pytest

import runtimes
from driver import tool
from sides import WIDE, write_side

pytestmark = pytest.mark.timing
BRIEF = ("bench", "--budget", "100ms")


def declare(project, keys):
    project.write("scenarios/cases.lua", f"""
        command {{ operation = "op", {keys} }}
        scenario {{ name = "plain", operations = {{ "op" }}, fixed = {{ name = "copy" }},
                    input = function() return ("a line\\n"):rep(50000) end }}""")


def test_each_run_reads_its_input_afresh_and_writes_its_file(project):
    declare(project, 'run = { "cat" }, stdin = "{input}", stdout = "{name}.txt"')
    assert not project.json(*BRIEF)["cases"][0]["discards_output"]
    assert (project.root / "copy.txt").read_text() == "a line\n" * 50000
    declare(project, 'run = { "cat" }, stdin = "missing"')
    assert "missing cannot be read, as stdin" in project.error("op", 1, code=2)
    declare(project, 'run = { "cat" }, stdin = "{inptu}"')
    assert "inptu" in project.error("op", 1, code=1)


def test_output_can_go_to_a_pipe_and_the_report_says_when_it_is_discarded(project):
    declare(project, 'run = { "sh", "-c", "cat; test -p /dev/stdout" }, stdin = "{input}", '
            'stdout = "pipe"')
    assert "/dev/null" not in project.run(*BRIEF).stdout
    declare(project, 'run = { "grep", "-c", "line", "{input}" }')
    assert "/dev/null, where grep" in " ".join(project.run(*BRIEF).stdout.split())
    assert "/dev/null, where grep" in project.run("op", 1).stdout


@pytest.mark.quick
@pytest.mark.parametrize("sign", ["<", ">", "|"])
def test_a_shells_operator_among_the_arguments_is_warned_of(project, sign):
    declare(project, f'run = {{ "true", "{sign}", "{{input}}" }}')
    assert f'cases.lua:2: no shell reads run, so "{sign}"' in project.run("list").stderr


@pytest.mark.parametrize("command", ["record", "watch"])
def test_a_commands_exit_code_is_passed_on_if_asked(project, command):
    project.run(command, "--", "sh", "-c", "exit 7")
    project.run(command, "--exit-code", "--", "sh", "-c", "exit 7", code=7)
    project.run(command, "--exit-code", "--", "sh", "-c", "kill -9 $$", code=137)


def test_a_command_that_the_recorder_stops_has_no_code_of_its_own(project):
    project.run("record", "--exit-code", "-d", "200ms", "--", "sleep", 100)


def limited(kind, soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (soft, hard))}


@pytest.mark.parametrize("most", [12, 20, 32])
def test_a_low_limit_on_open_files_is_raised_or_named(project, most):
    declare(project, 'run = { "true" }')
    assert f"the limit on open files is {most}" in project.error(
        *BRIEF, code=2, **limited(resource.RLIMIT_NOFILE, most, most))
    project.run(*BRIEF, **limited(resource.RLIMIT_NOFILE, most, 1024))


@pytest.mark.slow
def test_both_sides_share_the_memory_that_a_user_may_lock(project):
    base = write_side(project.root / "base", "-DPARSE=3000")
    head = write_side(project.root / "head", "-DPARSE=12000")
    if os.geteuid() == 0:
        # One that no other test's rings are charged to.
        project.become_ordinary_user(54321)
    case, = project.json("compare", base, head, *WIDE, code=3,
                         **limited(resource.RLIMIT_MEMLOCK, 1 << 20, 1 << 20))["cases"]
    assert case["culprits"][0]["function"] == "parse_string", case


def test_a_plug_in_that_goes_past_the_allocation_counter_is_not_counted_as_nothing(project):
    project.write("plugin.c", "#include <stdlib.h>\nvoid *take(void) { return malloc(100); }")
    project.write("host.c", """
        #include <dlfcn.h>
        int main(int count, char **words) {
          void *plugin = dlopen("plugin.so", RTLD_NOW | (count > 1 ? RTLD_DEEPBIND : 0));
          return !((void *(*)(void))dlsym(plugin, "take"))(); }""")
    tool("sh", "-ec", "mkdir lib; cc -shared -fPIC plugin.c -o lib/plugin.so; "
         "cc -D_GNU_SOURCE host.c -o host -ldl '-Wl,--enable-new-dtags,-rpath,$ORIGIN/lib'",
         cwd=project.root)
    declare(project, 'run = { "./host" }')
    assert project.json(*BRIEF, "--metric", "allocations")["cases"][0]["allocations_per_op"] > 0
    declare(project, 'run = { "./host", "deep" }')
    done = project.run(*BRIEF, "--metric", "allocations", code=2)
    assert "RTLD_DEEPBIND" in done.stdout + done.stderr


def test_a_forked_python_child_has_its_parents_names(project):
    runtimes.needs("python")
    project.write("prefork.py", "import os\ndef serve():\n    if os.fork():\n"
                  "        return os.wait()\n    for i in range(9_000_000):\n        i * i\n"
                  "    os._exit(0)\nserve()\n")
    made = project.profile("record", "--runtime", "python", "-o", "out", "--",
                           runtimes.program("python"), "prefork.py")
    assert made.share("serve") > 0.5


@pytest.mark.slow
def test_a_go_programs_stacks_are_whole(project):
    project.write("main.go", "package main\nfunc main() { for i := 0; i < 2e9; i++ {} }\n")
    runtimes.go("build", "main.go", cwd=project.root)
    profile = project.profile("record", "-o", "out", "--", "./main").case["profile"]
    assert profile["truncated"] < 0.1 * profile["samples"]


def test_a_function_that_was_inlined_in_part_is_one_frame(project):
    project.write("split.c", """
        volatile int on = 1, sink;
        static void put(int n) {
          if (__builtin_expect(!on, 1)) return;
          for (int i = 0; i < n; i++) { sink += i; sink ^= n; sink *= 3; sink -= i * n; }
          for (int i = 0; i < n; i++) { sink += n; sink ^= i; sink *= 5; sink -= i + n; } }
        int main(int n, char **v) { put(n * 3e7); put(n * 2e7); put(n); put(n + 1); }""")
    tool("gcc", "-O2", "-g", "split.c", "-o", "split", cwd=project.root)
    assert "put.part" in tool("nm", "split", cwd=project.root)
    made = project.profile("record", "-o", "out", "--", "./split")
    assert {stack.count("put") for stack in made.stacks() if "put" in stack} == {1}

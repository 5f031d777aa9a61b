"""Completion in real shells, and the man page: both come from the option tables."""

import os
import re
import subprocess

import pytest

from driver import ROOT, RUNNER, tool
from terminal import Terminal

ODD_NAMES = ["a two words", "b it's", 'c "quoted"', "d $(touch ran)", "e `touch ran`", "f x:y=z",
             "g *?[x]", "h back\\slash", "i wow!x", "j café", "k a;b&c|d>e", "l ends'", "m ~#@^"]


@pytest.fixture
def matrix(project):
    scenarios = "".join(f'scenario {{ name = [==[{name}]==], operations = {{ "odd op" }} }}\n'
                        for name in ODD_NAMES)
    project.write("scenarios/cases.lua", scenarios + """
        print("loading")
        worker { operations = { "encode", "odd op" }, build = "touch ran", run = { "./w" } }
        scenario { name = "people-{records}", operations = { "encode" },
                   vary = { records = { 1, 25 } }, fixed = { shape = "person" } }""")
    project.write("inner one/scenarios/cases.lua", """
        worker { operations = { "inside" }, run = { "./w" } }
        scenario { name = "only", operations = { "inside" } }""")
    project.write("inner one/saved $x.json", "")
    project.write("inner.txt", "")
    return project


@pytest.fixture(params=["bash", "zsh"])
def terminal(request, matrix):
    opened = Terminal(request.param, matrix.root.parent, matrix.root)
    yield opened
    opened.close()
    assert not (matrix.root / "ran").exists()


def offers(project, line):
    """What bash would be told, for a last word that needs no quotes."""
    done = project.run("--complete-bash", f"profile-hot-path {line}", line.split(" ")[-1])
    return done.stdout.splitlines()[1:]


def test_tab_completes_each_kind_of_word(terminal):
    for keys, words in {
        "comp\t--thr\t1": "compare --threshold 1",
        "--json hist\t": "--json history",
        "bench --metric al\t": "bench --metric allocations",
        "history --metric=in\t": "history --metric=instructions",
        "record --runtime do\t-e cycles,page-\t": "record --runtime dotnet -e cycles,page-faults",
        "record -ecache-m\t": "record -ecache-misses",
        "monitor --counters rss,gc-h\t": "monitor --counters rss,gc-heap-size",
        "watch --capture trace,d\t--when rs\t2G": "watch --capture trace,dump --when rss>2G",
        "watch -- sha512s\tinner.\t": "watch -- sha512sum inner.txt",
        "init --language c+\t": "init --language c++",
        "list --where sh\t\t": "list --where shape=person",
        "enc\tp\t2\t": "encode people-25",
        "profile encode 100 people-2\t": "profile encode 100 people-25",
        "encode/people-2\t": "encode/people-25",
        "encode --set sh\t\t": "encode --set shape=person",
        "list encode/people-1 en\t2\t": "list encode/people-1 encode/people-25",
        "compare a b encode/people-2\t": "compare a b encode/people-25",
        "bench --relative-to en\t": "bench --relative-to encode",
        "doctor --budget enc\t": "doctor --budget enc",
        "report x inner.\t": "report x inner.",
    }.items():
        assert terminal.words(keys) == words.split(), terminal.screen
        assert "loading" not in terminal.screen


@pytest.mark.parametrize("start", ["odd\\ op/", "'odd op/", '"odd op/', "'odd op'/"])
def test_a_case_name_stays_text_however_it_is_quoted(terminal, start):
    for name in ODD_NAMES:
        assert terminal.words(f"bench {start}{name[0]}\t") == ["bench", f"odd op/{name}"]


def test_a_name_is_completed_from_part_way_through(terminal):
    assert terminal.words("od\tf\\ x:\t") == ["odd op", "f x:y=z"]
    assert terminal.words("od\tf\\ x:y=\t") == ["odd op", "f x:y=z"]
    assert terminal.words("od\td\\ \\$\\(to\t") == ["odd op", "d $(touch ran)"]
    assert terminal.words("od\t'b i't\t") == ["odd op", "b it's"]


def test_names_and_paths_start_at_the_folder_of_dash_c(terminal):
    assert terminal.words("-C inn\t list i\t")[2:] == ["list", "inside/only"]
    assert terminal.words("merge --directory='inner one' sa\t")[2:] == ["saved $x.json"]
    assert terminal.words("merge --save=inner\\ \tsa\t")[1:] == ["--save=inner one/saved $x.json"]
    assert terminal.words("-C ~/my\\ project/inner\\ one ins\t")[2:] == ["inside"]
    assert terminal.words('-C "$HOME/my project/inner one" ins\t')[2:] == ["inside"]
    assert terminal.words("-C absent enc\t")[2:] == ["enc"]
    assert terminal.words("report ~/my\t")[1].rstrip("/") == f"{terminal.home}/my project"


def test_a_side_of_a_comparison_is_a_revision_or_a_path(terminal, matrix):
    git = ["git", "-C", matrix.root / "inner one", "-c", "user.name=t", "-c", "user.email=t@t"]
    tool(*git, "init", "-q", "-b", "trunk")
    tool(*git, "commit", "-q", "--allow-empty", "-m", "first")
    tool(*git, "tag", "v$(id)")
    line = "-C 'inner one' compare "
    assert terminal.words(line + "tr\tv\t")[3:] == ["trunk", "v$(id)"]
    assert terminal.words(line + "sa\tHE\t")[3:] == ["saved $x.json", "HEAD"]


def test_a_broken_project_shows_no_error(terminal, matrix):
    matrix.write("scenarios/cases.lua", 'error("mistaken")')
    assert terminal.words("benc\tenc\t") == ["bench", "enc"]
    assert "mistaken" not in terminal.screen


def test_a_project_that_never_finishes_loading_is_given_up(matrix):
    matrix.write("hot-path.ini", "[project]\nlua_timeout = 3000s\n")
    matrix.write("scenarios/cases.lua", "while true do end")
    assert offers(matrix, "list ") == []


def test_a_large_matrix_is_offered_a_character_at_a_time(project):
    project.write("scenarios/cases.lua", """
        local values = {}
        for i = 1, 5000 do values[i] = i end
        worker { operations = { "op" }, run = { "./w" } }
        scenario { name = "n-{n}", operations = { "op" }, vary = { n = values } }""")
    assert offers(project, "list ") == [f"op/n-{digit}" for digit in range(1, 10)]
    assert len(offers(project, "list op/n-49")) == 111


def test_a_scenario_is_offered_only_for_its_own_operation(matrix):
    assert offers(matrix, "encode ") == ["people-1", "people-25"]
    assert offers(matrix, "encode people-1 ") == []


def test_processes_are_offered_by_their_ids(project):
    assert str(os.getpid()) in offers(project, "monitor -p ")


def test_any_part_of_a_line_gets_an_answer(matrix):
    line = r"""x -C . compare --set=a=\" "${HOME}$" '' 2>f -- ~/ ${ -e, """
    for end in range(len(line)):
        assert matrix.run("--complete-zsh", line[:end]).stdout.count("\n") >= 3


def documented_options(project):
    overview = project.run("--help").stdout.split("Commands")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\S+)", overview, re.M)
    assert "compare" in commands
    option = re.compile(r"^  (?:-\w, )?(--\S+)", re.M)
    return {command: option.findall(project.run(command, "--help").stdout) for command in commands}


def test_every_command_and_option_of_the_help_is_offered(project):
    for command, options in documented_options(project).items():
        assert command in offers(project, "")
        assert offers(project, f"{command} --") == options


def test_every_value_is_offered_unless_it_can_be_anything(matrix):
    anything = {"N", "I/N", "TIME", "N|TIME", "SIZE", "HZ", "PERCENT", "PREFIX", "FUNCTION"}
    for command in documented_options(matrix):
        for option, value in re.findall(r"^  (?:-\w, )?(--\S+) (\S+)",
                                        matrix.run(command, "--help").stdout, re.M):
            assert value in anything or offers(matrix, f"{command} {option} "), (command, option)


def test_the_installed_man_page_has_every_option_and_renders_cleanly(project):
    tool(ROOT / "packaging/install.sh", "install", "1.2.3", RUNNER, cwd=ROOT, env={
        **os.environ, "PREFIX": str(project.root), "DESTDIR": "", "SOURCE_DATE_EPOCH": "86400"})
    shown = subprocess.run(
        ["man", "--warnings=w", "-l", project.root / "share/man/man1/profile-hot-path.1"],
        capture_output=True, text=True, stdin=subprocess.DEVNULL,
        env={"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "MANWIDTH": "80"})
    assert (shown.returncode, shown.stderr) == (0, "")
    sections = dict(re.findall(r"^ {0,3}(\w+)\n((?: {4}.*\n|\n)+)", shown.stdout, re.M))
    for command, options in documented_options(project).items():
        for option in options:
            assert option in sections[command] + sections["OPTIONS"]
    assert "profile-hot-path watch -p 4242 --when 'cpu>80%' --skip 2" in sections["watch"]
    assert re.search(r"profile-hot-path 1\.2\.3 +1970-01-02", shown.stdout)

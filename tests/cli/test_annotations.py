"""lua/meta, through the real lua-language-server, in a project that init made."""

import re
import shutil

import pytest

from driver import ROOT
from language_server import LanguageServer

# With every key that is required, and no other.
DECLARATIONS = {
    "worker": ['operations = { "w" }', 'run = { "w" }'],
    "command": ['operation = "c"', 'run = { "c" }'],
    "scenario": ['name = "s"', 'operations = { "c-count-words" }'],
    "extend": ['scenario = "words-*"', 'operations = { "other" }'],
}
# The protocol's kinds of completion.
METHOD, FUNCTION, FIELD, PROPERTY, ENUM, ENUM_MEMBER = 2, 3, 5, 10, 13, 20


@pytest.fixture
def server(project, tmp_path):
    project.run("init")
    return LanguageServer(project.root, tmp_path)


def test_the_starters_the_suite_and_the_manuals_examples_check_clean(project, server):
    for language in ("c++", "dotnet", "node", "jvm", "python"):
        project.run("init", "--language", language)
    shutil.copytree(ROOT / "scenarios", project.root / "scenarios", dirs_exist_ok=True)
    for page in (ROOT / "docs").glob("*.md"):
        for number, example in enumerate(re.findall(r"(?s)```lua\n(.*?)```", page.read_text())):
            project.write(f"scenarios/{page.stem}-{number}.lua", example)
    assert server.problems() == {}


def test_wrong_types_and_misspelt_names_are_reported(project, server):
    mistakes = {
        'worker { operations = "a", run = { "a" } }': "string[]",
        'worker { operations = { "a" }, run = { "a" }, runtime = "ruby" }': "dotnet",
        'worker { operations = { "a" }, run = { "a" }, biuld = "make" }': "UnknownKey",
        'command { operation = "a", run = "gzip -c" }': "Cannot assign",
        'command { operation = "a", run = { "a" }, cpu = 1 }': "UnknownKey",
        'scenario { name = "s", operations = { "a" }, itreations = 5 }': "UnknownKey",
        'scenario { name = "s", operations = { "a" }, threshold = 2 }': "Cannot assign",
        'scenario { name = "s", operations = { "a" }, vary = { n = 1 } }': "Cannot assign",
        'scenario { name = "s", operations = { "a" }, input = function() return 5 end }': "return",
        'extend { scenario = "s", operations = { "a" }, name = "t" }': "UnknownKey",
        'alias "old"': "Cannot assign",
        'scenaro {}': "scenaro",
        'require("hot_path").radnom(1)': "radnom",
        'require("hot_path").random(1):wrod(3)': "wrod",
        'require("hot_path").random("seed")': "integer",
        'require("hot_path").json.encdoe(1)': "encdoe",
    }
    project.write("scenarios/bad.lua", "\n".join(mistakes))
    problems = server.problems()
    for line, (mistake, said) in enumerate(mistakes.items(), 1):
        assert said in problems.get(("bad.lua", line), ""), mistake


def test_the_server_and_the_runner_require_the_same_keys(project, server):
    other = 'command { operation = "other", run = { "true" } }\n'
    whole = [f"{name} {{ {', '.join(keys)} }}" for name, keys in DECLARATIONS.items()]
    lacking = [(f"{name} {{ {keys[1 - i]} }}", key.split()[0])
               for name, keys in DECLARATIONS.items() for i, key in enumerate(keys)]
    for line, code in [("\n".join(whole), 0)] + [(line, 1) for line, _ in lacking]:
        project.write("scenarios/try.lua", other + line)
        project.run("list", code=code)
    project.write("scenarios/try.lua", "\n".join([line for line, _ in lacking] + whole))
    problems = server.problems()
    assert len(problems) == len(lacking)
    for number, (_, key) in enumerate(lacking, 1):
        assert f"`{key}`" in problems["try.lua", number]


def test_completion_offers_just_what_the_language_has(project, server):
    def accepted(mistake):
        project.write("scenarios/try.lua", mistake)
        return set(project.error("list", code=1).split("choose from: ")[1].strip().split(", "))

    def members(table):
        project.write("scenarios/try.lua", f"for key in pairs({table}) do print(key) end")
        return set(project.run("list").stderr.split()) - {"__index"}

    def offered(line, *kinds):
        return {re.search(r"\w+", item["label"])[0]
                for item in server.completions(line) if item["kind"] in kinds}

    with server:
        for name in DECLARATIONS:
            assert offered(f"{name} {{ | }}", PROPERTY) == accepted(f"{name} {{ zzzzzz = 1 }}")
        assert offered("worker { runtime = | }", ENUM_MEMBER) == accepted(
            'worker { operations = { "w" }, run = { "w" }, runtime = "zzzzzz" }')
        for table in ('require("hot_path")', 'require("hot_path").json'):
            assert offered(f"local _ = {table}.|", FUNCTION, FIELD, ENUM) == members(table)
        generator = 'require("hot_path").random(1)'
        assert offered(f"{generator}:|", METHOD, FUNCTION) == members(f"getmetatable({generator})")

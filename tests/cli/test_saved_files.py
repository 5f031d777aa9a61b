"""A project's files, as editors and people save them, read as clean ones or say what is wrong."""

import json

import pytest

from saved import measured, shards

LUA = """-- café
command { operation = "op", run = { "true" } }
scenario {
  name = "é-{rate}", operations = { "op" },
  vary = { rate = { 0.5, 1.5 } },
  fixed = { text = [[a
b]] },
}
"""
INI = "; café\n[project]\ndefault_scenario = é-1.5\n[compare]\nthreshold = 2.5%\n"
PARAMS = [{"rate": 0.5, "text": "a\nb"}, {"rate": 1.5, "text": "a\nb"}]
SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mark": lambda text: text.encode("utf-8-sig"),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "latin-1-comment": lambda text: text.encode().replace(b"caf\xc3\xa9", b"caf\xe9"),
}


def save(project, saving=str.encode, lua="scenarios/cases.lua", ini="hot-path.ini"):
    project.write(lua, "").write_bytes(saving(LUA))
    project.write(ini, "").write_bytes(saving(INI))


def assert_reads_as_clean(project):
    listed = project.run("list", "--json")
    assert [case["params"] for case in json.loads(listed.stdout)["cases"]] == PARAMS
    assert listed.stderr == ""
    [name] = shards(project, [measured("op/s")])
    assert project.json("compare", name, name)["cases"][0]["threshold"] == 0.025


@pytest.mark.parametrize("saving", SAVINGS)
def test_line_ends_and_a_byte_order_mark_change_nothing(project, saving):
    save(project, SAVINGS[saving])
    assert_reads_as_clean(project)


def test_the_files_names_may_be_in_another_letter_case(project):
    save(project, lua="scenarios/Cases.LUA", ini="Hot-Path.INI")
    assert_reads_as_clean(project)


def test_what_editors_and_merges_leave_behind_is_not_read(project):
    save(project)
    for name in ("cases.lua~", "#cases.lua#", ".cases.lua.swp", "._cases.lua", "cases.lua.orig"):
        project.write(f"scenarios/{name}", LUA)
    (project.root / "scenarios/.#cases.lua").symlink_to("user@host.1234")
    project.write("hot-path.ini~", "[old]")
    assert_reads_as_clean(project)


def test_a_copy_of_a_file_is_named_with_the_original(project):
    save(project)
    project.write("scenarios/cases (copy).lua", LUA)
    said = project.error("list", code=1)
    assert "cases (copy).lua:2" in said and "cases.lua:2" in said


@pytest.mark.parametrize(
    "names, said",
    [
        ({"lua": "Scenarios/cases.lua", "ini": "unused"}, "rename it to scenarios"),
        ({"ini": "hot_path.ini"}, "rename it to hot-path.ini"),
        ({"ini": "hot-path.ini.txt"}, "rename it to hot-path.ini"),
    ],
)
def test_a_mistyped_name_is_not_passed_over(project, names, said):
    save(project, **names)
    assert said in project.error("list", code=1)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["scenarios/cases.lua", "hot-path.ini", "shard-1.json"])
def test_utf_16_is_named(project, name, encoding):
    save(project)
    [saved] = shards(project, [measured("op/s")])
    path = project.root / name
    path.write_bytes(path.read_text().encode(encoding))
    said = project.error("compare", saved, ".", code=1)
    assert name in said and "UTF-16" in said and "save it as UTF-8" in said


@pytest.mark.parametrize("saving", ["crlf", "cr", "mark"])
def test_a_saved_result_survives_an_editor(project, saving):
    [name] = shards(project, [measured("op/é", 12.5)])
    path = project.root / name
    text = json.dumps(json.loads(path.read_text()), indent="\t", ensure_ascii=False, sort_keys=True)
    path.write_bytes(SAVINGS[saving](text))
    [case] = project.json("merge", name)["cases"]
    assert (case["scenario"], case["ns_per_op"]) == ("é", 12.5)


@pytest.mark.parametrize("saving", ["crlf", "cr", "mark"])
def test_a_repeated_key_in_lua_is_pointed_out_once(project, saving):
    twice = LUA.replace(
        "  vary", "  fixed = { lost = 1 }, input = function() return '' end,\n  vary"
    )
    project.write("scenarios/cases.lua", "").write_bytes(SAVINGS[saving](twice))
    said = project.run("bench", "*-0.5", "--budget", "1ms").stderr
    assert said.count('cases.lua:7: the key "fixed" is repeated, so its value on line 5') == 1


def test_what_only_looks_like_a_repeated_key_is_left_alone(project):
    project.write(
        "scenarios/cases.lua",
        r"""local a, b a = 1 a = 2
        local _ = { a = 1, b = { a = 1 }, c = { a = 1 }, -- a = 1
          --[==[ ]] a = 1, ]==] d = "\", a = 1", e = ', a = 1', f = [[
          , a = 1]], g = a == a, h = a ~= a, i = a <= a, j = a - -a, [1] = 1, [2] = 2,
          k = function() if a then a = 1 elseif b then a = 2 end for a = 1, 2 do end b, a = 1 end,
          l = function() repeat a = 1 until a while b do a = 1 end a = 2 end }""",
    )
    assert project.run("list").stderr == ""


@pytest.mark.parametrize(
    "name, meant",
    [
        ("HOT_PATH_COMPAR_THRESHOLD", "HOT_PATH_COMPARE_THRESHOLD"),
        ("HOT_PATH_THRESHOLD", "HOT_PATH_COMPARE_THRESHOLD"),
        ("hot_path_run_timeout", "HOT_PATH_RUN_TIMEOUT"),
    ],
)
def test_a_variable_that_sets_nothing_is_pointed_out(project, name, meant):
    save(project)
    said = project.run("list", env={name: "1", "HOT_PATH_CFLAGS": "-g"}).stderr
    assert said.count("\n") == 1 and name in said and f"did you mean {meant}?" in said


def test_a_runner_that_a_build_or_a_command_starts_takes_no_variable_for_a_mistake(project):
    project.write(
        "scenarios/cases.lua",
        f"""local again = [['{project.runner}' list 2>>said]]
        command {{ operation = "op", build = again, run = {{ "sh", "-c", again }} }}
        scenario {{ name = "s", operations = {{ "op" }} }}""",
    )
    project.run("bench", "--budget", "1ms")
    assert (project.root / "said").read_text() == ""

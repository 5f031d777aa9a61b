"""The report of a comparison with hundreds of cases."""

import pytest

from saved import changed, shards, unmeasured

UNCHECKED = "The answer was not checked: neither side gives a result."


def slower(name, change, function):
    return changed(name, "slower", change, reason=UNCHECKED,
                   culprits=[{"function": function, "ns_per_op": 40}])


SUITE = [changed(f"calm/size-{size}", reason=UNCHECKED) for size in range(495)] + [
    slower("a/small", 0.06, "parse_string"), slower("b/large", 0.3, "parse_string"),
    slower("c/middle", 0.1, "flush"), changed("a/gain", "faster", -0.5),
    changed("z/greedy", reason=f"{UNCHECKED}\nPeak memory went from 1 MiB to 9 MiB.")]


def reports(project, cases, *options, code):
    """The terminal's, the Markdown and the comment."""
    done = project.run("merge", *shards(project, cases), "--markdown", "all.md", "--comment",
                       "comment.md", *options, code=code)
    return [done.stdout] + [(project.root / name).read_text() for name in ("all.md", "comment.md")]


def test_what_fails_is_first_and_grouped_and_the_unchanged_are_a_count(project):
    for text in reports(project, SUITE, code=3):
        rows = [line for line in text.splitlines() if "1.000 us" in line]
        assert len(rows) == 4 and len(text.splitlines()) < 40
        assert [row.split("1.000 us")[0].strip("|`* ") for row in rows] == [
            "b/large", "c/middle", "a/small", "a/gain"]
        assert "2 cases are slower in parse_string\n  b/large, a/small\n" in text
        assert text.count("parse_string") == text.count(UNCHECKED) == 1
        assert "z/greedy\n  Peak memory went from 1 MiB to 9 MiB.\n" in text
        assert "499 cases: b/large, c/middle, a/small and 496 more\n" in text
        assert "496 same" in text


def test_all_lists_every_case_and_the_other_exports_always_do(project):
    for text in reports(project, SUITE, "--all", code=3):
        assert text.count("1.000 us") == 500
    project.run("merge", "shard-1.json", "--csv=csv", "--junit=junit", "--html=html", code=3)
    for name, mark in (("csv", '"time"'), ("junit", "<testcase"), ("html", '"verdict_text"')):
        assert (project.root / name).read_text().count(mark) == 500


def test_a_remark_with_many_figures_is_printed_once(project):
    cases = [changed(f"a/size-{size}", reason=f"The first call takes {size} ms.")
             for size in range(200)]
    assert [text.count("The first call") for text in reports(project, cases, code=0)] == [1, 1, 1]
    assert reports(project, cases, "--all", code=0)[0].count("The first call") == 200


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_cases_that_were_not_measured_have_a_row_each_and_one_note(project, options):
    cases = [unmeasured(f"late/size-{size}") for size in range(400)] + [changed("a/x")]
    for text in reports(project, cases, *options, code=2):
        assert text.count("late/size-") == 403 and text.count("the time ran out") == 1


def test_wide_names_keep_the_worst_first(project):
    cases = [slower(f"{'operation' * 5}/{name}", change, "f")
             for name, change in (("first", 0.1), ("second", 0.9))]
    printed = reports(project, cases, code=3)[0]
    assert printed.index("+90.0%") < printed.index("+10.0%")


def test_a_comment_that_is_cut_keeps_the_worst_rows(project):
    cases = [slower(f"op/size-{size}", 0.1 + size / 1000, f"function_{size}")
             for size in range(2000)]
    cases.append(changed("op/broken", "failed", reason="error: it is long\n" * 9000))
    comment = reports(project, cases, code=3)[2]
    assert len(comment) < 65_400 and "more did not fit" in comment
    assert "`op/size-1999`" in comment and "`op/size-1700`" in comment
    assert "function_1999" in comment

import pytest

from sides import DOUBLE, WIDE, commit, git, verdicts, write_side

pytestmark = pytest.mark.timing


def snapshot(folder):
    files = {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file() and ".artifacts" not in path.parts
    }
    return (
        files,
        git(folder, "--no-optional-locks", "status", "--porcelain"),
        git(folder, "stash", "list"),
    )


def test_revisions_are_compared_without_touching_the_repository(project):
    base = commit(write_side(project.root))
    git(project.root, "switch", "--create", "topic")
    head = commit(write_side(project.root, DOUBLE))
    project.write("knobs.c", "stashed")
    git(project.root, "stash")
    project.write("staged.txt", "staged")
    git(project.root, "add", "staged.txt")
    project.write("knobs.c", "not even C")
    before = snapshot(project.root)

    document = project.json("compare", "main", "HEAD", *WIDE, code=3)
    assert verdicts(document) == {"work/plain": "slower"}
    assert document["commit"] == head and base in str(document)
    assert snapshot(project.root) == before


def test_with_no_head_the_work_tree_meets_its_merge_base(project):
    commit(write_side(project.root / "sub folder").parent)
    git(project.root, "branch", "topic")
    write_side(project.root / "sub folder", "-DCRASH")
    commit(project.root)
    git(project.root, "switch", "topic")
    write_side(project.root / "sub folder", DOUBLE)
    before = snapshot(project.root)
    document = project.json("-C", "sub folder", "compare", "main", *WIDE, code=3)
    assert verdicts(document) == {"work/plain": "slower"}
    assert snapshot(project.root) == before


def test_one_commit_may_be_both_sides_and_submodules_come_along(project):
    library = project.root.parent / "library"
    library.mkdir()
    (library / "extra.h").write_text("#define PARSE 500\n")
    commit(library)
    commit(write_side(project.root, "-include library/extra.h"))
    git(project.root, "submodule", "add", library, "library")
    commit(project.root)
    assert verdicts(project.json("compare", "HEAD", "HEAD", *WIDE)) == {"work/plain": "same"}


def test_a_base_with_no_scenarios_makes_every_case_added(project):
    commit(project.root)
    commit(write_side(project.root))
    assert verdicts(project.json("compare", "HEAD~1", "HEAD")) == {"work/plain": "added"}


def test_a_path_beats_a_revision_of_its_name(project):
    commit(write_side(project.root))
    write_side(project.root / "main", operations='"steady"')
    assert verdicts(project.json("compare", "main", "HEAD", code=2))["steady/plain"] == "removed"


def test_a_revision_that_does_not_exist_is_named(project):
    commit(write_side(project.root))
    assert '"mian" is not a file, a folder or a git revision' in project.error(
        "compare", "mian", code=1
    )


def test_a_shallow_clone_is_told_how_to_deepen(project):
    commit(write_side(project.root / "origin"))
    commit(project.root / "origin")
    git(project.root, "clone", "--depth=1", (project.root / "origin").as_uri(), "clone")
    assert "git fetch --unshallow" in project.error("-C", "clone", "compare", "HEAD~1", code=1)

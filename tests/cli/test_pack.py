import shutil
import zipfile

import pytest

from sides import write_side

REPORTS = ("perf.report.txt", "stacks.folded", "perf.stat.txt", "flamegraph.svg")


@pytest.fixture
def packed(project):
    """The reports of a run, whose bundle is all that is left of it and of its program."""
    profile = project.profile(
        "-C", write_side(project.root / "here"), "work", 20000, "-o", "../run"
    )
    folder = project.root / "run"
    assert profile.path.name == folder.name
    (folder / "notes.txt").write_text("private")
    reports = {name: (folder / name).read_text() for name in REPORTS}
    assert "Bundle: run.zip" in project.run("pack", "run/").stdout
    shutil.rmtree(project.root / "here")
    shutil.rmtree(folder)
    return reports


@pytest.mark.timing
def test_a_bundle_gives_the_same_reports_without_the_binaries(project, packed):
    project.run("report", "run.zip", "--output", "there")
    assert {name: (project.root / "there" / name).read_text() for name in REPORTS} == packed
    assert "parse_string" in (project.root / "there/report.html").read_text()
    assert project.json("summary", "run.zip")["processes"][0]["name"] == "worker"
    assert "notes.txt" not in zipfile.ZipFile(project.root / "run.zip").namelist()


@pytest.mark.timing
def test_entries_cannot_write_outside_the_output_folder(project, packed):
    outside = project.root / "outside"
    with zipfile.ZipFile(project.root / "run.zip", "a") as bundle:
        for name in ("../crash.txt", f"{outside}/error.txt", "../../evil", "..\\perf-1.map"):
            bundle.writestr(name, "")
        link = zipfile.ZipInfo("perf-2.map")
        link.external_attr = 0o120777 << 16
        bundle.writestr(link, str(outside))
    project.run("report", "run.zip", "--output", "deep/there")
    assert sorted(path.name for path in project.root.iterdir()) == ["deep", "run.zip"]
    assert [path.name for path in (project.root / "deep").iterdir()] == ["there"]
    assert not any(path.is_symlink() for path in project.root.rglob("*"))


@pytest.mark.timing
def test_a_damaged_bundle_is_refused_and_a_user_s_file_is_not_overwritten(project, packed):
    whole = (project.root / "run.zip").read_bytes()
    (project.root / "cut.zip").write_bytes(whole[: len(whole) // 2])
    assert "copy the whole file" in project.error("report", "cut.zip", code=1)
    with zipfile.ZipFile(project.root / "flipped.zip", "w") as archive:
        archive.writestr("stacks.folded", "main;parse 1234\n")
    flipped = project.root / "flipped.zip"
    flipped.write_bytes(flipped.read_bytes().replace(b"parse 1234", b"parse 9234"))
    assert "its stacks.folded is damaged" in project.error("report", flipped, code=1)
    project.run("report", "run.zip", "--output", "there")
    project.write("notes.txt", "mine")
    assert "is not a bundle" in project.error("pack", "there", "-o", "notes.txt", code=1)


def test_other_zip_files_are_refused(project):
    with zipfile.ZipFile(project.root / "photos.zip", "w") as archive:
        archive.writestr("cat.png", "")
    assert "no trace in it" in project.error("report", "photos.zip", code=1)
    with zipfile.ZipFile(project.root / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("perf.data", bytes(300 << 20))
    assert "would unpack to 300.0 MiB" in project.error("report", "bomb.zip", code=1)
    assert "not the artifact folder" in project.error("pack", ".", code=1)

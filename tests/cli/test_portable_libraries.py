"""Which libraries the portable archive may carry."""

import shutil
import subprocess

import pytest

from driver import ROOT, tool

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-query"), reason="the archive needs dpkg")


def libraries_of(program):
    return subprocess.run([ROOT / "packaging/libraries.sh", program],
                          capture_output=True, text=True)


def build(project, *flags):
    project.write("main.c", "int main(void) { return 0; }\n")
    tool("cc", "main.c", "-Wl,--no-as-needed", *flags, cwd=project.root)
    return project.root / "a.out"


def test_a_compatible_library_is_carried_and_no_part_of_glibc_is(project):
    done = libraries_of(build(project, "-lz", "-lm", "-lresolv"))
    assert [line.split()[:2] for line in done.stdout.splitlines()] == [["libz.so.1", "zlib1g"]]


@pytest.mark.parametrize("name, said", [
    ("new", "needs libnew.so, whose licence is not known to be compatible"),
    ("jansson", "libjansson.so is in no package"),
])
def test_a_library_whose_licence_is_unknown_is_refused(project, name, said):
    project.write("library.c", "int one;\n")
    tool("cc", "-shared", "library.c", "-o", f"lib{name}.so", cwd=project.root)
    done = libraries_of(build(project, "-L.", f"-l{name}", f"-Wl,-rpath,{project.root}"))
    assert done.returncode == 2 and said in done.stderr

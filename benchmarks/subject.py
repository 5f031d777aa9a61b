"""Builds subjects/work.h, with a change of known size, for the runner and for its peers."""

import shutil
from pathlib import Path

from measuring import SUBJECTS, Word, run

ALIGNED = "-g -falign-functions=64 -ffunction-sections"


def make_project(folder: Path, change: str, aligned: bool = True) -> Path:
    """A project whose one case is work/plain. `change` is the compiler flags that make it."""
    shutil.copytree(SUBJECTS, folder)
    flags = f"{change} {'$HOT_PATH_CFLAGS' if aligned else '-g'}"
    (folder / "scenarios").mkdir()
    (folder / "scenarios/work.lua").write_text(
        f"""
        worker {{ operations = {{ "work" }}, run = {{ "./worker" }},
                  build = "test -x worker || cc -O2 {flags} worker.c -o worker" }}
        scenario {{ name = "plain", operations = {{ "work" }} }}"""
    )
    return folder


def build(program: Path, change: str, aligned: bool, compiler: str, *inputs: Word) -> Path:
    run(compiler, "-O2", *f"{change} {ALIGNED if aligned else ''}".split(), *inputs, "-o", program)
    return program


def build_plain(program: Path, change: str, aligned: bool = True) -> Path:
    """A program that takes its iterations as an argument."""
    return build(program, change, aligned, "cc", SUBJECTS / "plain.c")


def build_google(program: Path, change: str, aligned: bool = True) -> Path:
    return build(
        program, change, aligned, "c++", SUBJECTS / "google.cpp", "-lbenchmark", "-lpthread"
    )

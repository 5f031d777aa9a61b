"""The programs of workers/, each compiled once in a run of the tests."""

import os
import shutil

import builds
from driver import ROOT, WORKERS, tool


def compiled(source, *flags):
    """The path of a C program, which other tests share."""
    name = source.rsplit("/")[-1].removesuffix(".c")
    return builds.once("".join([source.replace("/", "-"), *flags]), lambda folder: tool(
        "cc", "-O2", "-g", "-pthread", f"-I{ROOT}/harness/include", WORKERS / source,
        "-o", folder / name, *flags)) / name


def copy_compiled(source, path, *flags):
    shutil.copy(compiled(source, *flags), path)
    return path


def pausing():
    """The variables that preload workers/pauses.c."""
    return {"LD_PRELOAD": str(compiled("pauses.c", "-shared", "-fPIC", "-ldl")),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

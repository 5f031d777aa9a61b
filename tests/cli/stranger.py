"""Files of another user's."""

import contextlib
import os

import pytest

STRANGER = 64123


def give_away(path):
    if os.geteuid() != 0:
        pytest.skip("only root can make another user's file")
    for each in (path, *([] if path.is_symlink() else path.rglob("*"))):
        os.lchown(each, STRANGER, STRANGER)
    return path


@contextlib.contextmanager
def planted(path, text=None, link=None):
    """A file with that text, a link, or else a named pipe."""
    if link:
        path.symlink_to(link)
    elif text is None:
        os.mkfifo(path)
    else:
        with path.open("x") as file:
            file.write(text)
    try:
        yield give_away(path)
    finally:
        path.unlink(missing_ok=True)

import os
import stat
from itertools import count
from pathlib import Path

import pytest
from tests.storage.hazards import contents

from gazeline.errors import GazelineError
from gazeline.storage import atomic


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    atomic.write_atomically(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(GazelineError, match="No space left"):
        atomic.write_atomically(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_a_private_file_is_its_owners_alone(tmp_path):
    atomic.write_atomically(tmp_path / "new" / "a", b"eyes", private=True)
    assert stat.S_IMODE((tmp_path / "new" / "a").stat().st_mode) == 0o600


@pytest.mark.parametrize("failing", range(6))
def test_a_folder_is_left_as_it_was_whichever_rename_fails(tmp_path, monkeypatch, failing):
    """As on Windows, where a table that is open in a spreadsheet cannot be moved."""
    atomic.write_together(tmp_path, {"a": b"old", "b": b"old", "c": b"old"})
    before, calls, rename = contents(tmp_path), count(), Path.rename

    def fail_once(path, target):
        if next(calls) == failing:
            raise PermissionError(13, "In use")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", fail_once)
    new = {"a": b"new", "more/d": b"new", "b": b"new"}
    with pytest.raises(GazelineError, match=r"[abcd]: In use"):
        atomic.write_together(tmp_path, new, [tmp_path / "c"])
    assert contents(tmp_path) == before and len(list(tmp_path.iterdir())) == 3
    atomic.write_together(tmp_path, new, [tmp_path / "c"])
    assert contents(tmp_path) == new

import os
import stat

import pytest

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

import os
import stat

import pytest

from gazeline.errors import GazelineError
from gazeline.storage import files


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    files.write_atomically(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(GazelineError, match="No space left"):
        files.write_atomically(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
def test_a_private_file_is_its_owners_alone(tmp_path):
    files.write_atomically(tmp_path / "new" / "a", b"eyes", private=True)
    assert stat.S_IMODE((tmp_path / "new" / "a").stat().st_mode) == 0o600


def test_an_unused_path_counts_up(tmp_path):
    for _ in range(3):
        files.unused_path(tmp_path / "gaze.csv").touch(exist_ok=False)
    assert {path.name for path in tmp_path.iterdir()} == {"gaze.csv", "gaze-2.csv", "gaze-3.csv"}


def test_an_input_is_recognised_under_another_name(tmp_path):
    (tmp_path / "in.mp4").write_text("precious")
    (tmp_path / "out.mp4").hardlink_to(tmp_path / "in.mp4")
    with pytest.raises(GazelineError, match="also an input"):
        files.check_output(tmp_path / "out.mp4", [None, tmp_path / "in.mp4"])


def test_checking_an_output_leaves_no_trace(tmp_path):
    files.check_output(tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())

import pytest

from gazeline.errors import GazelineError
from gazeline.storage import outputs


def test_an_unused_path_counts_up(tmp_path):
    for _ in range(3):
        outputs.unused_path(tmp_path / "gaze.csv").touch(exist_ok=False)
    assert {path.name for path in tmp_path.iterdir()} == {"gaze.csv", "gaze-2.csv", "gaze-3.csv"}


def test_an_input_is_recognised_under_another_name(tmp_path):
    (tmp_path / "in.mp4").write_text("precious")
    (tmp_path / "out.mp4").hardlink_to(tmp_path / "in.mp4")
    with pytest.raises(GazelineError, match="also an input"):
        outputs.check_output(tmp_path / "out.mp4", [None, tmp_path / "in.mp4"])


def test_checking_an_output_leaves_no_trace(tmp_path):
    outputs.check_output(tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())

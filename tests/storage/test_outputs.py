from dataclasses import replace
from functools import partial

import pytest
from tests.storage.hazards import contents, users_files

from gazeline.errors import GazelineError
from gazeline.storage import outputs
from gazeline.storage.locks import GrowingFile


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


NOTE = outputs.Kind("a note", lambda path: outputs.file_head(path).startswith(b"note"))


def test_only_an_earlier_output_of_the_same_kind_is_replaced(tmp_path):
    for path in users_files(tmp_path).values():
        with pytest.raises(GazelineError, match=f"{path.name}: it exists and is not a note"):
            outputs.check_output(path, kind=NOTE, replace=True)
    (tmp_path / "own").write_text("note 1")
    outputs.check_output(tmp_path / "own", kind=NOTE)
    precious = replace(NOTE, precious=True)
    with pytest.raises(GazelineError, match="--replace"):
        outputs.check_output(tmp_path / "own", kind=precious)
    outputs.check_output(tmp_path / "own", kind=precious, replace=True)


@pytest.mark.parametrize("guard", [partial(outputs.guarded, kind=NOTE), outputs.guarded_folder])
def test_a_second_writer_is_refused_until_the_first_has_ended_and_no_trace_is_left(tmp_path, guard):
    with guard(tmp_path / "out"):
        for _ in range(2):
            with pytest.raises(GazelineError, match="out: another program is writing it"), guard(tmp_path / "out"):
                pass
    with guard(tmp_path / "out"):
        pass
    assert not list(tmp_path.iterdir())


def test_a_growing_file_is_not_emptied_by_a_second_writer(tmp_path):
    with GrowingFile(tmp_path / "a") as first:
        first.write(b"note 1")
        for second in GrowingFile, partial(outputs.check_output, kind=NOTE):
            with pytest.raises(GazelineError, match="another program"):
                second(tmp_path / "a")
        assert (tmp_path / "a").read_bytes() == b"note 1"
    with GrowingFile(tmp_path / "a") as again:
        again.write(b"2")
    assert contents(tmp_path) == {"a": b"2"}

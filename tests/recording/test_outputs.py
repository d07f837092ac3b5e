from contextlib import closing

import cv2
import pytest
from tests.recording.stand_ins import result
from tests.storage.hazards import contents, users_files

from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.outputs import OVERLAY, check_gaze_output, set_aside
from gazeline.recording.painting import OverlayPictures
from gazeline.recording.video import VideoSink
from gazeline.sources import open_source
from gazeline.sources.images import read_image
from gazeline.storage.outputs import check_output


def test_a_gaze_csv_or_an_overlay_replaces_none_of_the_users_files(tmp_path):
    for kind, path in users_files(tmp_path).items():
        with pytest.raises(GazelineError, match="--replace" if kind == "recording" else "is not a gaze CSV"):
            check_gaze_output(path)
        with pytest.raises(GazelineError, match="is not an overlay"):
            check_output(path, kind=OVERLAY)
    GazeCsv(tmp_path / "earlier.csv").close()
    check_gaze_output(tmp_path / "earlier.csv")


def test_a_replaced_recording_is_kept_whole_and_leaves_no_markers_for_the_new_rows(tmp_path):
    files = users_files(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(GazelineError, match="also an input"):
        check_gaze_output(files["recording"], [files["video"]], replace=True)
    check_gaze_output(files["recording"], replace=True)
    kept = contents(set_aside(files["recording"]))
    own = [files[kind] for kind in ("recording", "markers", "sidecar", "video", "camera file")]
    assert kept == {path.name: before[path.name] for path in own}
    assert not any(path.exists() for path in own)


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.webm"])
def test_an_overlay_video_plays_up_to_a_kill_and_is_known_again(tmp_path, name):
    with closing(VideoSink(tmp_path / name, lambda tracked: [])) as sink:
        for index in range(100):
            sink.write(result(index, index / 30))
        (killed := tmp_path / f"killed-{name}").write_bytes(sink.path.read_bytes())
    for path, fewest in (killed, 80), (sink.path, 100):
        check_output(path, kind=OVERLAY)
        with open_source(path) as source:
            assert len(list(source)) >= fewest


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif", ".webp", ".ppm"])
def test_an_overlay_picture_opens_and_is_known_again_until_it_is_edited(tmp_path, suffix):
    OverlayPictures(path := tmp_path / f"a{suffix}", lambda tracked: []).write(result(5, None))
    check_output(path, kind=OVERLAY)
    assert read_image(path).mean() == pytest.approx(40, abs=1)
    cv2.imwrite(str(path), read_image(path))
    assert not OVERLAY.recognises(path)

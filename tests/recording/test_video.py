from pathlib import Path

import av
import numpy as np
import pytest
from tests.sources.clips import card, number_on

from gazeline.errors import GazelineError
from gazeline.recording.video import VideoWriter
from gazeline.sources import open_source


def frames_of(path):
    with open_source(path) as source:
        return list(source)


def write(path, images, times_s, **how):
    writer = VideoWriter(path, **how)
    for image, time_s in zip(images, times_s, strict=True):
        writer.add(image, time_s)
    writer.close()
    return path


@pytest.mark.parametrize(
    ("name", "recording"), [("a.mp4", False), ("a.mp4", True), ("a.WEBM", False), ("a.mkv", False)]
)
def test_a_video_holds_exactly_its_frames_at_their_times(tmp_path, caplog, name, recording):
    times_s = np.cumsum([0, *np.random.default_rng(0).uniform(0.01, 0.3, 19)])
    frames = frames_of(write(tmp_path / name, map(card, range(20)), 51234.5 + times_s, recording=recording))
    assert [number_on(frame.image) for frame in frames] == list(range(20))
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=1e-3)
    assert np.abs(frames[4].image[8, [8, 80]].astype(int) - card(4)[8, [8, 80]]).max() <= 5
    assert not caplog.messages


def test_an_overlay_is_in_the_form_that_browsers_play(tmp_path):
    path = write(tmp_path / "a.mp4", [card(0, (97, 65))] * 3, [0, 0.1, 0.2])
    with av.open(str(path)) as container:
        video = container.streams.video[0]
        assert (video.cctx.codec.name, video.cctx.pix_fmt, video.cctx.width, video.cctx.height, video.frames) == (
            "h264",
            "yuv420p",
            98,
            66,
            3,
        )
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_another_shape_is_fitted_in_and_time_never_goes_back(tmp_path):
    frames = frames_of(write(tmp_path / "a.mp4", [card(0), card(1), card(9, (128, 256))], [5, 5.1, 0]))
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.2])
    assert number_on(frames[2].image) == 9
    assert frames[2].image[:, :28].max() < 20


def test_a_recording_that_is_never_closed_lacks_under_a_second(tmp_path):
    writer = VideoWriter(tmp_path / "a.mp4", recording=True)
    for number in range(100):
        writer.add(card(number), number / 30)
    (tmp_path / "killed.mp4").write_bytes(writer.path.read_bytes())
    writer.close()
    assert len(frames_of(tmp_path / "killed.mp4")) > 70


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that acts as a full disk")
def test_a_full_disk_is_an_error_and_no_crash(tmp_path):
    (tmp_path / "a.mp4").symlink_to("/dev/full")
    writer = VideoWriter(tmp_path / "a.mp4")
    for cause in "No space left", "an earlier write failed":
        with pytest.raises(GazelineError, match=f"a.mp4: {cause}"):
            for number in range(100):
                writer.add(card(number), number / 30)
    writer.close()


def test_a_recording_never_overwrites(tmp_path):
    (tmp_path / "a.mp4").write_text("older")
    with pytest.raises(GazelineError, match="exists"):
        VideoWriter(tmp_path / "a.mp4", recording=True)
    assert (tmp_path / "a.mp4").read_text() == "older"

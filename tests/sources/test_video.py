from fractions import Fraction

import av
import numpy as np
import pytest
from tests.sources.clips import card, cards, number_on, write_clip

from gazeline.errors import GazelineError
from gazeline.sources import SourceSettings, open_source


def read(path, **settings):
    with open_source(path, SourceSettings(**settings)) as source:
        notes = []
        source.notify = notes.append
        return list(source), notes


def same_picture(a, b):
    return a.shape == b.shape and np.median(np.abs(a.astype(int) - b)) <= 3 and np.abs(a.astype(int) - b).mean() < 6


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("plain.mp4", {}),
        ("Vidéo 1 映像 %d.MOV", {}),
        ("ten-bit.mp4", {"codec": "libx265", "pixels": "yuv420p10le"}),
        ("full-range.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("reordered.avi", {}),
        ("browser.webm", {"codec": "libvpx", "muxer": {"live": "1"}}),
        ("late-start.ts", {}),
        ("bare.h264", {}),
        ("plain.mkv", {}),
    ],
)
def test_each_kind_of_video_gives_the_frames_and_times_put_into_it(tmp_path, name, how):
    frames, notes = read(write_clip(tmp_path / name, cards(20), **how))
    assert [frame.index for frame in frames] == [number_on(frame.image) for frame in frames] == list(range(20))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 25, abs=1e-3)
    assert same_picture(frames[5].image, card(5))
    assert not notes


def test_a_variable_frame_rate_keeps_its_times(tmp_path):
    times_s = [0, 0.033, 0.1, 0.11, 0.75, 0.8, 2.5]
    frames, notes = read(write_clip(tmp_path / "phone.mp4", cards(7), times_s))
    assert [frame.time_s for frame in frames] == pytest.approx(times_s)
    assert not notes


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_phones_rotation_is_applied(tmp_path, quarters):
    stored = np.rot90(card(3), -quarters)
    path = write_clip(tmp_path / "phone.mp4", [stored], prepare=lambda s: s.set_display_rotation(90 * quarters))
    (frame,), _ = read(path)
    assert same_picture(frame.image, card(3))
    assert frame.camera.matrix[:2, 2].tolist() == [47.5, 31.5]


def test_the_users_rotation_is_clockwise(tmp_path):
    (frame,), _ = read(write_clip(tmp_path / "a.mp4", [card(3)]), rotation_deg=90)
    assert same_picture(frame.image, np.rot90(card(3), -1))


def test_an_odd_size_is_kept(tmp_path):
    (frame,), _ = read(write_clip(tmp_path / "odd.webm", [card(3, (97, 65))], codec="libvpx-vp9"))
    assert same_picture(frame.image, card(3, (97, 65)))


def test_pixels_that_are_not_square_are_made_so(tmp_path):
    def widen(stream):
        stream.cctx.sample_aspect_ratio = Fraction(3, 2)

    (frame,), _ = read(write_clip(tmp_path / "wide.mp4", [card(3, (64, 64))], prepare=widen))
    assert same_picture(frame.image, card(3))


def test_a_size_that_changes_midway_brings_its_own_camera(tmp_path):
    parts = [write_clip(tmp_path / f"{size[0]}.h264", cards(3, size)) for size in [(96, 64), (192, 128)]]
    (tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames, _ = read(tmp_path / "both.h264")
    assert [frame.image.shape[1] for frame in frames] == [96, 96, 96, 192, 192, 192]
    assert frames[3].camera.matrix[0, 0] == pytest.approx(2 * frames[2].camera.matrix[0, 0])


def test_time_goes_on_where_two_recordings_were_joined(tmp_path):
    (tmp_path / "both.ts").write_bytes(write_clip(tmp_path / "part.ts", cards(10)).read_bytes() * 2)
    frames, _ = read(tmp_path / "both.ts")
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(20) / 25, abs=1e-3)


def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path):
    silent = write_clip(tmp_path / "silent.mkv", cards(5))
    with av.open(str(silent)) as given, av.open(str(tmp_path / "sound.mkv"), "w") as container:
        video, audio = container.add_stream_from_template(given.streams[0]), container.add_stream("flac", 8000)
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 16000), np.int16), layout="mono")
        sound.sample_rate, sound.pts = 8000, 0
        container.mux(audio.encode(sound) + audio.encode(None))
        for packet in filter(lambda packet: packet.size, given.demux()):
            packet.stream = video
            container.mux(packet)
    frames, notes = read(tmp_path / "sound.mkv")
    assert (len(frames), notes) == (5, [])


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("cut.mp4", {"muxer": {"movflags": "faststart"}}),
        ("cut.mkv", {}),
        ("cut.ts", {}),
        ("cut.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("cut.webm", {"codec": "libvpx", "muxer": {"live": "1"}}),
    ],
)
def test_a_truncated_video_gives_what_it_has_and_says_so(tmp_path, name, how):
    images = cards(30)
    for index, image in enumerate(images):
        image[:24] = np.random.default_rng(index).integers(0, 255, image[:24].shape)
    path = write_clip(tmp_path / name, images, **how)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    frames, (note,) = read(path)
    assert 10 <= len(frames) < 25
    assert [number_on(frame.image) for frame in frames[:10]] == pytest.approx(range(10), abs=1)
    assert name in note and "truncated" in note


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_seeking_lands_on_the_frame_that_shows_at_that_time(tmp_path, name):
    with open_source(write_clip(tmp_path / name, cards(30))) as source:
        assert source.duration_s == pytest.approx(1.2, abs=0.05)
        for time_s, number in (0.81, 20), (0.12, 3), (99, 29), (-1, 0), (0.479, 11):
            source.seek(time_s)
            frame = next(iter(source))
            assert (frame.index, number_on(frame.image)) == (number, number)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "empty"),
        ("text.mp4", b"not a video at all\n" * 50, "not a video"),
        ("notes.txt", b"FFmpeg could show this\n" * 500, "no video"),
        ("missing.mp4", None, "no such file"),
    ],
    ids=["empty", "text", "notes", "missing"],
)
def test_what_is_no_video_is_refused_by_name_and_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(GazelineError, match=f"{name}: .*{cause}"):
        read(tmp_path / name)


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    path = write_clip(tmp_path / "old.mkv", cards(2), prepare=lambda stream: stream.metadata.update(title="Cafe"))
    path.write_bytes(path.read_bytes().replace(b"Cafe", "Café".encode("latin-1")))
    assert len(read(path)[0]) == 2

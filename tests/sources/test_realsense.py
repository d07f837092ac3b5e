"""The real SDK on recordings that it wrote. The live camera runs on a played-back one."""

import sys
import threading
import time
from itertools import islice, product
from types import SimpleNamespace

import numpy as np
import pytest

from gazeline.errors import GazelineError
from gazeline.sources import CameraChoice, SourceSettings, open_source
from gazeline.sources.realsense import list_realsenses

rs = pytest.importorskip("pyrealsense2")

from tests.sources.realsense_files import FOCAL_PX, lens, write_recording  # noqa: E402
from tests.sources.realsense_stand_in import CAMERAS, Device, plug_in  # noqa: E402

from gazeline.sources import realsense_camera  # noqa: E402
from gazeline.sources.realsense_camera import Mode, choose_modes  # noqa: E402
from gazeline.sources.realsense_frames import FrameMaker, camera_of  # noqa: E402

COUNT = 40


def colours(count):
    """Red counts the frames."""
    return [np.full((120, 160, 3), (number, 100, 200), np.uint8) for number in range(count)]


def depths(count):
    return [np.full((120, 160), 500 + number, np.uint16) for number in range(count)]


def read(path, **settings):
    with open_source(path, SourceSettings(**settings)) as source:
        return list(source)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return write_recording(tmp_path_factory.mktemp("realsense") / "clip.db3", colours(COUNT), depths(COUNT))


@pytest.mark.parametrize("pause_s", [0, 0.1])
def test_every_frame_is_read_with_its_own_depth_and_time_however_slow_the_reader(recording, pause_s):
    frames = []
    with open_source(recording) as source:
        for frame in source:
            frames.append(frame)
            time.sleep(pause_s if frame.index % 10 == 0 else 0)
    assert [frame.image[0, 0].tolist() for frame in frames] == [[200, 100, number] for number in range(COUNT)]
    assert [frame.depth_mm[60, 80] for frame in frames] == list(range(500, 500 + COUNT))
    assert [frame.index for frame in frames] == list(range(COUNT))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(COUNT) / 30, abs=1e-3)
    assert frames[0].camera.matrix.tolist() == [[FOCAL_PX, 0, 79.5], [0, FOCAL_PX, 59.5], [0, 0, 1]]


def test_a_seek_goes_on_from_that_frame_forwards_and_back(recording):
    with open_source(recording) as source:
        for first in (30, 6, 0):
            source.seek(first / 30)
            given = [(frame.index, frame.image[0, 0, 2], frame.depth_mm[60, 80]) for frame in islice(source, 5)]
            assert given == [(number, number, 500 + number) for number in range(first, first + 5)]


def test_depth_is_scaled_to_millimetres_and_moved_to_the_colour_lens(tmp_path):
    post = np.zeros((120, 160), np.uint16)
    post[:, 60:70] = 5000
    path = write_recording(tmp_path / "post.db3", colours(2), [post] * 2, unit_mm=0.1, baseline_mm=50)
    row_mm = read(path)[0].depth_mm[60]
    assert set(row_mm) == {0, 500}
    assert np.flatnonzero(row_mm).mean() == pytest.approx(64.5 + FOCAL_PX * 50 / 500, abs=1)


def test_alignment_leaves_no_cracks(tmp_path):
    slope = np.tile(600 + np.arange(640, dtype=np.uint16) // 4, (480, 1))
    path = write_recording(tmp_path / "slope.db3", [np.zeros((480, 640, 3), np.uint8)] * 2, [slope] * 2, focal_px=570)
    assert np.abs(read(path)[0].depth_mm - slope.astype(int))[2:-2, 2:-2].max() <= 1


def test_colour_goes_on_when_depth_stops_and_old_depth_is_not_passed_off_as_new(tmp_path):
    frames = read(write_recording(tmp_path / "stall.db3", colours(15), depths(3) + [None] * 12))
    assert [frame.image[0, 0, 2] for frame in frames] == list(range(15))
    assert not frames[-1].depth_mm.any()


def test_colour_is_read_from_its_own_first_frame_when_depth_starts_late(tmp_path):
    path = write_recording(tmp_path / "late.db3", colours(24), [None] * 18 + depths(24)[18:])
    expected = [(number, number, 0 if number < 18 else 500 + number) for number in range(24)]
    with open_source(path) as source:
        for first in 0, 16, 20:
            source.seek(first / 30)
            frames = list(source)
            assert [(frame.index, frame.image[0, 0, 2], frame.depth_mm[60, 80]) for frame in frames] == expected[first:]
            assert [frame.time_s for frame in frames] == pytest.approx(np.arange(first, 24) / 30, abs=1e-3)


def test_a_playback_that_is_slow_to_start_is_not_taken_for_an_empty_one(recording, monkeypatch):
    waits, wait, resume = threading.Semaphore(0), rs.pipeline.try_wait_for_frames, rs.playback.resume
    begun, status = threading.Event(), rs.playback.current_status

    def resume_late(playback):
        assert waits.acquire(timeout=30) and waits.acquire(timeout=30)
        resume(playback)
        begun.set()

    monkeypatch.setattr(rs.playback, "resume", resume_late)
    monkeypatch.setattr(
        rs.playback, "current_status", lambda it: status(it) if begun.is_set() else rs.playback_status.stopped
    )
    monkeypatch.setattr(rs.pipeline, "try_wait_for_frames", lambda *given: waits.release() or wait(*given))
    with open_source(recording) as source:
        assert source.duration_s > 1


def test_frames_are_taken_while_the_sdk_resumes_since_it_may_wait_for_that(recording, monkeypatch):
    taken, resume = threading.Event(), rs.playback.resume
    with open_source(recording) as source:
        waits = []
        monkeypatch.setattr(rs.playback, "resume", lambda it: (resume(it), waits.append(taken.wait(30))))
        next(iter(source))
        taken.set()
    assert waits == [True]


def test_a_dropped_colour_frame_is_not_filled_with_the_one_before(tmp_path):
    pictures = colours(8)
    pictures[4] = None
    frames = read(write_recording(tmp_path / "drop.db3", pictures, depths(8)))
    assert [frame.image[0, 0, 2] for frame in frames] == [0, 1, 2, 3, 5, 6, 7]


def test_a_recording_of_colour_alone_is_read_and_one_of_depth_alone_is_refused(tmp_path):
    assert [frame.depth_mm for frame in read(write_recording(tmp_path / "colour.db3", colours(3)))] == [None] * 3
    with pytest.raises(GazelineError, match=r"depth\.db3: it holds no colour"):
        read(write_recording(tmp_path / "depth.db3", depths=depths(3)))


@pytest.mark.parametrize("name", ["bad.db3", "bad.bag"])
def test_another_kind_of_file_is_named(tmp_path, name):
    (tmp_path / name).write_text("not a recording\n" * 100)
    with pytest.raises(GazelineError, match=f"{name}: not a RealSense recording"):
        read(tmp_path / name)


def test_rotation_turns_colour_and_depth_together(recording):
    frame = read(recording, rotation_deg=90)[0]
    assert frame.image.shape[:2] == frame.depth_mm.shape == (160, 120)


@pytest.mark.parametrize("model", ["none", "brown_conrady", "modified_brown_conrady", "inverse_brown_conrady"])
def test_a_turned_lens_projects_where_the_sdk_does_in_the_turned_picture(model):
    made = lens(640, 480, 380)
    made.fy, made.ppx, made.ppy, made.coeffs = 385, 330, 236, [-0.056, 0.067, -0.002, 0.003, -0.021]
    made.model = getattr(rs.distortion, model)
    x_px, y_px = rs.rs2_project_point_to_pixel(made, [300, 200, 600])
    assert camera_of(made).project(np.array([[300, 200, 600]]))[0] == pytest.approx([x_px, y_px], abs=0.05)
    assert camera_of(made, 90).project(np.array([[-200, 300, 600]]))[0] == pytest.approx([479 - y_px, x_px], abs=0.05)


def test_a_fisheye_lens_is_refused_and_not_taken_for_an_ordinary_one():
    made = lens(640, 480)
    made.model = rs.distortion.kannala_brandt4
    colour = SimpleNamespace(format=lambda: rs.format.bgr8, get_intrinsics=lambda: made)
    profile = SimpleNamespace(get_stream=lambda _: SimpleNamespace(as_video_stream_profile=lambda: colour))
    with pytest.raises(GazelineError, match="its lens model, kannala_brandt4, is not supported"):
        FrameMaker("wide.db3", profile, SourceSettings())


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrealsense2", None)
    monkeypatch.delitem(sys.modules, "gazeline.sources.realsense_camera")
    with pytest.raises(GazelineError, match=r"gazeline\[realsense\]"):
        open_source("realsense")
    assert list_realsenses() == []


def modes(*rows):
    return [Mode((width, height), rate) for width, height, *rates in rows for rate in rates]


def test_depth_is_never_so_wide_that_40_cm_is_out_of_range():
    listed = modes((1280, 720, 15, 30), (848, 480, 15, 30, 60), (640, 480, 15, 30, 60))
    assert choose_modes(listed, listed, (1280, 720), 30) == (Mode((1280, 720), 30), Mode((848, 480), 30))


def test_on_a_slow_cable_the_frame_rate_comes_before_the_size():
    listed = modes((1280, 720, 6), (848, 480, 10), (640, 480, 15, 30), (480, 270, 30, 60))
    assert choose_modes(listed, listed, (1280, 720), 30) == (Mode((640, 480), 30), Mode((640, 480), 30))


def test_a_camera_that_is_not_there_is_reported(monkeypatch):
    monkeypatch.setattr(realsense_camera, "connected", dict)
    with pytest.raises(GazelineError, match="no RealSense camera is connected"):
        open_source("realsense")
    monkeypatch.setattr(realsense_camera, "connected", lambda: {"123": None})
    with pytest.raises(GazelineError, match="serial number 9; connected: 123"):
        open_source("realsense:9")


@pytest.fixture(params=CAMERAS, ids=" on USB ".join)
def device(request, recording, monkeypatch):
    plug_in(monkeypatch, [device := Device(*request.param)], recording)
    return device


def on(*cameras):
    return pytest.mark.parametrize("device", cameras, indirect=True, ids=" on USB ".join)


def test_each_camera_starts_at_30_hz_with_depth_and_is_left_as_it_was_found(device, caplog):
    before = [dict(sensor.options) for sensor in device.sensors]
    colour = (1280, 720, 30) if device.usb == "3.2" else (640, 480, 30)
    depth = colour if device.model == "D405" or device.usb == "2.1" else (848, 480, 30)
    with open_source("realsense") as source:
        assert device.streaming == {rs.stream.color: colour, rs.stream.depth: depth}
        assert not device.sensors[-1].options.get(rs.option.auto_exposure_priority)
        assert next(iter(source)).depth_mm[60, 80] >= 500
        with pytest.raises(GazelineError, match=r"does not start\. Close other programs"):
            open_source("realsense")
    assert ([sensor.options for sensor in device.sensors], device.streaming, caplog.messages) == (before, None, [])


def test_whatever_mode_is_asked_for_the_camera_gets_one_that_it_has(device):
    source = realsense_camera.RealSenseCamera.__new__(realsense_camera.RealSenseCamera)
    source._notes = []
    for size_px, rate_hz in product([None, (424, 240), (848, 480), (1280, 800), (3840, 2160)], [None, 5, 15, 60, 90]):
        device.streaming = None
        device.start(source._config("123", device, SourceSettings(size_px=size_px, rate_hz=rate_hz)))
        assert device.streaming[rs.stream.depth][0] <= 848 or device.model == "D405"


@on(("D405", "3.2"), ("D455", "3.2"))
def test_a_fixed_exposure_is_in_the_sensors_own_unit_and_one_refused_leaves_it_automatic(device, caplog):
    options = device.sensors[-1].options
    before = dict(options)
    with open_source("realsense", SourceSettings(exposure_ms=8)):
        assert options[rs.option.exposure] == (8000 if device.model == "D405" else 80)
    assert options == before
    with open_source("realsense", SourceSettings(exposure_ms=5000)) as source:
        next(iter(source))
        assert options == before and "does not let its exposure be set" in caplog.text


def test_there_is_one_context_and_it_is_not_on_the_callers_thread(recording, monkeypatch):
    threads = plug_in(monkeypatch, [RuntimeError("failed to set power state"), Device("D435", "3.2")], recording)
    for _ in range(2):
        assert list_realsenses() == [CameraChoice("realsense:123", "Intel RealSense D435 123")]
    open_source("realsense").close()
    assert len(threads) == 1 and threads[0] is not threading.current_thread()


def test_the_only_camera_says_why_it_cannot_be_reached(recording, monkeypatch):
    plug_in(monkeypatch, [RuntimeError("Permission denied")], recording)
    with pytest.raises(GazelineError, match="cannot be listed: Permission denied"):
        open_source("realsense")


@on(("D435", "2.1"))
def test_a_live_camera_gives_frames_in_order_until_it_falls_silent(device, monkeypatch):
    monkeypatch.setattr(realsense_camera, "STALL_S", 0.5)
    frames, notes = [], []
    with open_source("realsense:123", SourceSettings(size_px=(1920, 1080))) as camera:
        camera.notify = notes.append
        with pytest.raises(GazelineError, match="D435 123 gives no pictures"):
            frames.extend(camera)
    assert notes == ["Intel RealSense D435 123 has no such mode on USB 2 and gives 640×480 at 30 Hz"]
    assert frames[-1].image[0, 0, 2] == COUNT - 1
    assert frames[-1].depth_mm[60, 80] in (498 + COUNT, 499 + COUNT)
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()


@on(("D405", "3.2"))
def test_a_live_camera_can_be_interrupted(device):
    with open_source("realsense") as camera:
        frames = iter(camera)
        next(frames)
        camera.interrupt()
        assert list(frames) == []

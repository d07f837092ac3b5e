import threading
from itertools import islice

import cv2
import numpy as np
import pytest
from tests.sources.clips import card
from tests.sources.stand_in import SYSTEMS, AVFoundationCapture, Capture, StandIn, wait_until

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources import CameraChoice, SourceSettings, open_source, watch, webcam
from gazeline.sources.camera_file import write_camera
from gazeline.sources.lens import lens_file


def on(*systems):
    return pytest.mark.parametrize("camera", systems, indirect=True)


@pytest.fixture(params=SYSTEMS)
def camera(request, monkeypatch):
    return StandIn(monkeypatch, 1 / 30, request.param, simulated=True)


def numbered(number):
    return np.full((2, 2, 3), (number // 256, number % 256, 99), np.uint8)


def number_on(frame):
    return int(frame.image[0, 0] @ np.array([256, 1, 0]))


def first_frame(**settings):
    with open_source(0, SourceSettings(**settings)) as source:
        return next(iter(source))


def read_for(source, duration_s):
    frames = iter(source)
    start_s = next(frames).time_s
    return next(frame for frame in frames if frame.time_s > start_s + duration_s)


def test_a_slow_reader_gets_the_newest_frame_and_its_capture_time(camera):
    camera.picture = numbered
    with open_source(0) as source:
        frames = iter(source)
        next(frames)
        wanted = camera.grabbed + 10
        wait_until(lambda: camera.grabbed > wanted)
        frame = next(frames)
    wait_until(lambda: camera.held == 0)
    assert number_on(frame) >= wanted
    assert frame.time_s == pytest.approx(camera.taken_s[number_on(frame)], abs=1e-6)
    assert (source.name, source.live, frame.index) == ("Desk camera", True, 1)


@on("v4l2")
@pytest.mark.parametrize(("stamp_zero_s", "late_s"), [(0, 0), (900, 0.02), (-1.7e9, 0.02)])
def test_the_kernels_stamp_is_used_unless_it_is_on_another_clock(camera, stamp_zero_s, late_s):
    camera.picture, camera.queued_s, camera.stamp_zero_s = numbered, 0.02, stamp_zero_s
    frame = first_frame()
    assert frame.time_s == pytest.approx(camera.taken_s[number_on(frame)] + late_s, abs=1e-6)


def test_it_gets_compressed_720p_at_30_hz(camera, caplog):
    first_frame()
    assert (camera.format, camera.size_px, camera.rate_hz) == ("MJPG", (1280, 720), 30)
    assert cv2.CAP_PROP_AUTO_EXPOSURE not in camera.asked
    assert not caplog.messages


@on("v4l2", "directshow")
def test_choices_reach_the_camera_and_a_refused_size_is_pointed_out(camera, caplog):
    with open_source(0, SourceSettings(size_px=(320, 240), rate_hz=60, exposure_ms=8, rotation_deg=270)) as source:
        assert next(iter(source)).image.shape == (96, 64, 3)
        assert (camera.asked[cv2.CAP_PROP_FRAME_WIDTH], camera.format, camera.rate_hz) == (320, "MJPG", 60)
        assert camera.exposure_ms == pytest.approx(8, abs=0.2)
    assert caplog.messages == ["Desk camera has no 320×240 mode and gives 640×480"]
    wait_until(lambda: camera.held == 0)
    assert camera.exposure_ms is None


@pytest.mark.parametrize(
    ("camera", "exposure_ms", "used_ms", "note"),
    [
        ("v4l2", 500, 204.7, "has no exposure of 500 ms and uses 205 ms"),
        ("directshow", 10, 7.8125, "has no exposure of 10 ms and uses 7.81 ms"),
        ("directshow", 0.01, None, "does not let its exposure be set to 0.01 ms"),
        ("avfoundation", 10, None, "does not let its exposure be set to 10 ms"),
    ],
    indirect=["camera"],
)
def test_an_exposure_that_the_camera_changes_or_refuses_is_pointed_out(camera, caplog, exposure_ms, used_ms, note):
    with open_source(0, SourceSettings(exposure_ms=exposure_ms)) as source:
        next(iter(source))
        assert (camera.exposure_ms, caplog.messages) == (used_ms, [f"Desk camera {note}"])


@pytest.mark.parametrize(
    ("camera", "rate_hz", "note"),
    [
        ("avfoundation", 15, "gives 30 frames a second at this size, not 15"),
        ("v4l2", 60, "gives 30 frames a second at this size, not 60"),
        ("directshow", 15, "ignores the rate asked for, and gives 30 frames a second"),
    ],
    indirect=["camera"],
)
def test_a_rate_that_the_camera_does_not_take_is_pointed_out_once(camera, caplog, rate_hz, note):
    with open_source(0, SourceSettings(rate_hz=rate_hz)) as source:
        read_for(source, 7)
    assert caplog.messages == [f"Desk camera {note}"]


@pytest.mark.parametrize(("rate_hz", "notes"), [(10, 1), (30, 0)])
def test_a_low_true_rate_is_pointed_out_once(camera, caplog, rate_hz, notes):
    camera.period_s = 1 / rate_hz
    with open_source(0) as source:
        read_for(source, 8)
    assert source.rate_hz == pytest.approx(rate_hz)
    assert sum("only 10 frames a second" in message for message in caplog.messages) == len(caplog.messages) == notes


def test_it_asks_for_the_size_that_its_camera_file_was_made_for(camera, tmp_path):
    (tmp_path / "a.yaml").write_text("{K: [600, 0, 240, 0, 600, 320, 0, 0, 1], image_width: 480, image_height: 640}")
    open_source(0, SourceSettings(tmp_path / "a.yaml", rotation_deg=90)).close()
    assert camera.size_px == (640, 480)


def test_a_measured_lens_is_used_for_its_own_camera_and_shape_and_turns_with_the_picture(camera, caplog, tmp_path):
    camera.name = "Integrated Camera: RGB/IR"
    write_camera(lens_file(camera.name), Camera(np.array([[200, 0, 101], [0, 220, 61], [0, 0, 1]])), (192, 128))
    assert first_frame().camera.matrix[:2].tolist() == [[100, 0, 50.25], [0, 110, 30.25]]
    assert first_frame(rotation_deg=90).camera.matrix[:2].tolist() == [[110, 0, 63 - 30.25], [0, 100, 50.25]]
    write_camera(tmp_path / "given.yaml", Camera.centred(96, 64, 77))
    assert first_frame(camera_file=tmp_path / "given.yaml").camera.matrix[0, 0] == 77

    camera.picture = lambda number: card(number, (96, 54))
    assert first_frame().camera.assumed and "another shape" in caplog.text
    camera.name, camera.picture = "Another", card
    assert first_frame().camera.assumed


def test_a_grey_camera_gives_colour_frames(camera):
    camera.modes, camera.picture = {"GREY": {(640, 360): [30]}}, lambda number: card(0)[..., 0]
    assert np.array_equal(first_frame().image, card(0)[..., [0, 0, 0]])


def test_garbage_is_never_given(camera):
    def picture(number):
        if number % 6 == 0:
            raise cv2.error("a broken JPEG")
        return [card(0), None, np.zeros((0, 0, 3), np.uint8), np.zeros((1, 999), np.uint8), card(0) / 1][number % 6 - 1]

    camera.picture = picture
    with open_source(0) as source:
        assert all(
            np.array_equal(frame.image, card(0)) and frame.image.dtype == np.uint8 for frame in islice(source, 3)
        )


def test_black_pictures_are_put_down_to_a_shutter_until_it_opens(camera, caplog):
    noise = np.random.default_rng(0).integers(6, 20, (96, 128, 3), np.uint8)
    camera.picture = lambda number: noise
    with open_source(0) as source:
        read_for(source, 2)
        assert "shutter" in source.trouble and caplog.messages == [f"Desk camera: {source.trouble}"]
        camera.picture = card
        next(frame for frame in source if frame.image.max() > 20)
        assert not source.trouble


def test_neither_a_dim_face_nor_an_infrared_cameras_dark_frames_count_as_black(demo_clip):
    with open_source(demo_clip) as clip:
        assert not watch.is_black(next(iter(clip)).image // 14)
        watching = watch.CameraWatch(clip, None)
        clip.notify = pytest.fail
        for number in range(60):
            watching.see(webcam.Frame.from_image(card(0) * (number % 2), number / 30), number)


def test_a_camera_that_hangs_in_the_driver_is_reported_and_let_go_later(camera, monkeypatch):
    monkeypatch.setattr(webcam, "STALL_S", 0.1)
    with open_source(0) as source:
        with pytest.raises(GazelineError, match="Desk camera has stopped"):
            for _ in source:
                camera.flowing.clear()
        camera.flowing.set()
    wait_until(lambda: camera.held == 0)


def test_an_unplugged_camera_is_reported_and_gives_no_unwritten_picture(camera, monkeypatch):
    monkeypatch.setattr(webcam, "STALL_S", 0.1)
    with open_source(0) as source, pytest.raises(GazelineError, match="may have been unplugged"):
        for frame in source:
            camera.plugged = False
            assert np.array_equal(frame.image[0], card(0)[0])


def test_a_camera_is_not_opened_again_until_it_has_been_released(camera, monkeypatch):
    stuck, unstuck = threading.Event(), threading.Event()
    camera.picture = lambda number: (stuck.set(), unstuck.wait(), card(0))[2]
    with open_source(0):
        stuck.wait()
    with monkeypatch.context() as patch, pytest.raises(GazelineError, match="still in use by this program"):
        patch.setattr(webcam, "RELEASE_S", 0.01)
        open_source(0)
    threading.Timer(0.05, unstuck.set).start()
    with open_source(0) as source:
        assert read_for(source, 1) and camera.held == 1


@on("directshow")
def test_com_is_ended_on_the_thread_that_started_it(camera):
    first_frame()
    wait_until(lambda: camera.held == 0)
    assert not camera.com_threads


@on("v4l2")
def test_a_camera_that_does_not_open_is_released_before_the_error_is_raised(camera, monkeypatch):
    released = []
    monkeypatch.setattr(Capture, "release", lambda _: released.append(threading.Event().wait(0.01)))
    with pytest.raises(GazelineError):
        open_source(7)
    assert len(released) == 1


def test_a_missing_and_a_busy_camera_each_have_their_message(camera):
    with pytest.raises(GazelineError, match="there is no camera 7"):
        open_source(7)
    camera.busy = True
    with pytest.raises(GazelineError, match=r"Desk camera (is busy|does not open)\. Close other programs"):
        open_source(0)


@on("v4l2")
def test_a_forbidden_camera_has_its_message(camera, monkeypatch):
    camera.busy = True
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with pytest.raises(GazelineError, match=r"permission .* `video`"):
        open_source(0)


@on("v4l2")
@pytest.mark.parametrize(
    ("formats", "capabilities", "listed"),
    [(["Z16 "], 1, False), (["BA10", "UYVY"], 0x20000001, False), (["NV12"], 0x20000001, True), (["GREY"], 1, True)],
    ids=["depth", "raw receiver", "processed", "infrared"],
)
def test_depth_and_raw_nodes_are_not_listed_or_called_busy(camera, formats, capabilities, listed):
    camera.modes, camera.capabilities = {name: {(640, 480): [30]} for name in formats}, capabilities
    assert webcam.list_webcams() == [CameraChoice("0", "Desk camera")] * listed
    if not listed:
        with pytest.raises(GazelineError, match="gives only depth or raw data"):
            open_source(0)


@on("avfoundation")
def test_the_first_open_on_a_mac_waits_for_the_users_answer(camera):
    def allow():
        wait_until(lambda: camera.questions)
        camera.permission = AVFoundationCapture.ALLOWED

    camera.permission = AVFoundationCapture.NOT_DECIDED
    threading.Timer(0.05, allow).start()
    webcam.ask_for_permission(0)
    assert first_frame().index == 0
    assert camera.questions == [threading.main_thread()]


@on("avfoundation")
def test_a_mac_that_has_decided_is_not_asked_and_a_refusal_says_where_to_change_it(camera):
    webcam.ask_for_permission(0)
    assert camera.starts == 0
    camera.permission = AVFoundationCapture.DENIED
    with pytest.raises(GazelineError, match="Privacy & Security"):
        open_source(0)

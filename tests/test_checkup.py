import re
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from tests.sources.stand_in import SYSTEMS, StandIn

from gazeline.checkup import Checkup, as_text
from gazeline.geometry.angles import to_direction
from gazeline.sources import open_source, realsense
from gazeline.sources.frame import Frame
from gazeline.storage.folders import crops_dir
from gazeline.tracker import Tracker


@pytest.fixture(scope="module")
def face(demo_clip):
    with open_source(demo_clip) as clip:
        return next(iter(clip)).image


@pytest.fixture(scope="module")
def tracker():
    return Tracker(device="cpu")


def report(tracker, image, camera_hz=30, tracked_hz=30, angles_deg=lambda number: (0, 0)):
    tracker.reset()
    still, checkup = (
        tracker.track(Frame.from_image(image)),
        Checkup(SimpleNamespace(name="Lid", live=True, rate_hz=camera_hz)),
    )
    for number in range(5 * tracked_hz + 1):
        direction = to_direction(np.radians(angles_deg(number)))
        faces = tuple(replace(face, estimate=replace(face.estimate, direction=direction)) for face in still.faces)
        assert not checkup.done
        checkup.add(replace(still, frame=replace(still.frame, time_s=64 + number / tracked_hz), faces=faces))
    assert checkup.done
    return as_text(checkup.report(tracker.model))


def test_a_good_set_up_has_its_figures_and_only_its_lens_to_change(tracker, face):
    text = report(tracker, face, angles_deg=lambda number: (0.5 * (number % 2) + 20 * (number // 50), 0))
    assert "30 a second from the camera, and 30 tracked" in text and "Light       enough" in text
    assert "0.5° from one frame to the next" in text and "the eye model runs on the CPU" in text
    assert re.search(r"\d\d px between the eyes, \d\d cm away, found in 100%", text)
    assert re.fullmatch(r" +For true distances[^\n]*", text.partition("To change")[2])


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"camera_hz": 12, "tracked_hz": 12}, "The camera is slow"),
        ({"tracked_hz": 8}, "The computer cannot keep up"),
        ({"angles_deg": lambda number: (0, 3 * (number % 2))}, "The gaze is noisy"),
        ({"gain": 0.12}, "Too dark"),
        ({"gain": 1.8}, "Too bright"),
        ({"gain": 4}, "Too bright"),
        ({"gain": 0}, "shutter"),
    ],
)
def test_each_trouble_has_its_advice(tracker, face, change, advice):
    image = np.clip(face * float(change.get("gain", 1)), 0, 255).astype(np.uint8)
    rest = {"tracked_hz": 4} if "gain" in change else change
    assert advice in report(tracker, image, **rest).partition("To change")[2]


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_command_gives_a_cameras_true_rate_and_names_no_folder(cli, monkeypatch, face, home, system):
    monkeypatch.setattr(realsense, "list_realsenses", list)
    camera = StandIn(monkeypatch, 1 / 12, system, simulated=True)
    # Each picture takes a moment to come, so that the simulated seconds do not pass within one tracked frame.
    camera.picture = lambda number: (time.sleep(0.005), face)[1]
    done = cli("info", "--check", "--device", "cpu")
    assert done.code == 0 and "12 a second from the camera" in done.out and "between the eyes" in done.out
    assert str(home) not in done.out and not list(home.iterdir())


def test_without_a_camera_the_report_still_has_the_device(cli, monkeypatch):
    monkeypatch.setattr(realsense, "list_realsenses", list)
    StandIn(monkeypatch).plugged = False
    done = cli("info", "--check", "--device", "cpu")
    assert done.code == 1 and "runs on the CPU" in done.out and "no camera was found" in done.out


def test_a_camera_that_the_system_does_not_list_is_still_tried(cli, monkeypatch, face):
    monkeypatch.setattr(realsense, "list_realsenses", list)
    camera = StandIn(monkeypatch, 1 / 12, simulated=True)
    camera.picture = lambda number: (time.sleep(0.005), face)[1]
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda backend: [])
    done = cli("info", "--check", "--device", "cpu")
    assert done.code == 0 and "camera 0" in done.out and "between the eyes" in done.out


def test_a_video_has_its_own_rate(tracker, face):
    still, checkup = tracker.track(Frame.from_image(face)), Checkup(SimpleNamespace(live=False, rate_hz=None))
    for number in range(10):
        checkup.add(replace(still, frame=replace(still.frame, time_s=number / 25)))
    assert checkup.report(tracker.model)["Frame rate"] == ["25 a second"]


def test_info_lists_trainings_eye_crops(cli):
    (crops_dir() / "abc").mkdir(parents=True)
    (crops_dir() / "abc" / "crops.bin").write_bytes(bytes(300_000))
    listed = cli("info", "--device", "cpu").out.partition("Eye crops")[2]
    assert str(crops_dir()) in listed and "0.3 MB" in listed

"""Every example, and the recipe in the docs, is run as a user would run it."""

import re
import runpy
import socket
import struct
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from tests.calibration.simulation import Sitter, User, screen_at
from tests.live.simulated_camera import SimulatedCamera
from tests.recording.stand_ins import result
from tests.streams.lsl_loopback import lsl_loopback  # noqa: F401

import gazeline
from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.correction import calibration_of
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.calibration.store import save_profile
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.procedures.steps import Scene
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.video import VideoWriter

ROOT = Path(__file__).parents[1]
FRAMES = 45


@pytest.fixture(scope="module")
def clip(demo_clip, tmp_path_factory):
    """A second and a half of the demo clip."""
    writer = VideoWriter(tmp_path_factory.mktemp("examples") / "clip.mp4", recording=True)
    with gazeline.open_source(demo_clip) as source:
        for frame in islice(source, FRAMES):
            writer.add(frame.image, frame.time_s)
    writer.close()
    return writer.path


@pytest.fixture(scope="module")
def profile(clip):
    """Calibrated to a screen under the camera, at the points where the clip's gaze meets it."""
    tracker, screen = gazeline.Tracker(), Screen((1920, 1080), np.array([0, 160.0, 0]), facing_axes(), 0.28)
    with gazeline.open_source(clip) as source:
        results = [tracker.track(frame) for frame in source]
    faces = [each.faces[0] for each in results[::3] if each.samples[0].status == "ok"]
    points_px = [tuple(screen.hit_px(face.observation.origin_mm, face.estimate.direction)) for face in faces]
    shots = [Shot(face.observation, face.estimate, point_px=at) for face, at in zip(faces, points_px, strict=True)]
    made = Profile(
        "desk", tuple(shots), tracker.model.fingerprint, CameraIdentity.of(results[0].frame), Display((1920, 1080))
    )
    made = replace(made, path=clip.with_name("desk.gazeline"))
    save_profile(made)
    return made.path


@pytest.fixture(scope="module")
def angles(clip):
    """The lines that the examples should print."""
    samples = [each for each in gazeline.track(clip) if each.status == "ok"]
    assert len(samples) > FRAMES / 2
    return [f"{each.frame} yaw {each.yaw_deg:.1f} pitch {each.pitch_deg:.1f}" for each in samples]


@pytest.fixture(scope="module")
def points(clip, profile):
    samples = [each for each in gazeline.track(clip, profile=profile) if each.status == "ok"]
    return [f"{each.frame} x {each.screen_x_px:.0f} y {each.screen_y_px:.0f}" for each in samples]


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def numbers(lines):
    return np.array([line.split()[::2] for line in lines], float)


def test_every_example_is_tested_and_listed_in_the_docs():
    for path in (ROOT / "examples").glob("*.py"):
        assert path.name in Path(__file__).read_text("utf-8")
        assert path.name in (ROOT / "docs/python.md").read_text("utf-8")


def test_iterate(example, clip, angles):
    assert example("iterate.py", clip) == angles


def test_own_frames_give_what_the_file_gives(example, clip, angles):
    own, expected = ({row[0]: row[1:] for row in numbers(lines)} for lines in (example("own_frames.py", clip), angles))
    differences_deg = [abs(own[frame] - expected[frame]) for frame in own.keys() & expected.keys()]
    assert len(differences_deg) > FRAMES / 2 and np.mean(differences_deg) < 0.5


def test_newest_sample_moves_on_while_the_caller_does_other_things(example, clip):
    frames = numbers(example("newest_sample.py", clip))[:, 0]
    assert (np.diff(frames) >= 0).all() and frames[-1] > frames[0]


def test_screen_point(example, clip, profile, points):
    assert example("screen_point.py", clip, profile) == points != []


def test_record_trials(example, demo_clip, profile, tmp_path):
    lines = example("record_trials.py", demo_clip, profile, tmp_path)
    assert [line.partition(":")[0] for line in lines] == ["cross", "picture"]
    assert len(list(tmp_path.glob("*/trials/*.jpg"))) == 4


def test_dwell_chooses_once_forgives_a_blink_and_ignores_a_glance(example, clip, profile):
    assert all(line.startswith("chose") for line in example("dwell_selection.py", clip, profile))

    stays = (0.4, 100), (0.2, None), (0.4, 100), (0.4, 900), (1, None), (2, 1800), (1, 2500)
    xs = [x for seconds, x in stays for _ in range(round(seconds * 30))]
    samples = [result(index, index / 30, "ok" if x else "blink").samples[0] for index, x in enumerate(xs)]
    samples = [replace(sample, screen_x_px=x) for sample, x in zip(samples, xs, strict=True)]
    selections = runpy.run_path(str(ROOT / "examples/dwell_selection.py"))["selections"]
    assert list(selections(samples)) == [(0, 0), (2, 0)]


def test_opentrack_gets_six_doubles_in_centimetres_and_degrees(example, clip):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as opentrack:
        opentrack.bind(("127.0.0.1", 0))
        opentrack.settimeout(5)
        example("opentrack_udp.py", clip, opentrack.getsockname()[1])
        packet = struct.unpack("<6d", opentrack.recv(100))
    first = next(gazeline.track(clip))
    place_cm = -first.origin_x_mm / 10, -first.origin_y_mm / 10, first.origin_z_mm / 10
    assert packet == pytest.approx([*place_cm, -first.head_yaw_deg, first.head_pitch_deg, first.head_roll_deg])


@pytest.mark.usefixtures("lsl_loopback")
def test_another_process_reads_the_gaze_that_track_streams(cli, clip, profile, points):
    with subprocess.Popen([sys.executable, ROOT / "examples/read_lsl.py"], stdout=subprocess.PIPE, text=True) as reader:
        assert cli("track", clip, "--lsl", "--profile", profile).code == 0
        assert reader.communicate()[0].splitlines() == points


def test_pymovements_loads_the_csv_by_the_recipe_in_the_docs(tmp_path, monkeypatch):
    pytest.importorskip("pymovements")
    monkeypatch.chdir(tmp_path)
    table = GazeCsv(Path("gaze.csv"))
    for index, status in enumerate(["no_face"] * 150 + ["ok"] * 30 + ["unsure"] * 10):
        table.write(result(index, 5000 + index / 30, status))
    table.close()

    docs, names = (ROOT / "docs/analysis.md").read_text("utf-8"), {}
    exec(re.search(r"## pymovements.*?```python\n(.*?)```", docs, re.DOTALL)[1], names)
    samples = names["gaze"].samples
    assert samples["pixel"].to_list()[149:151] == [[None, None], [250.5, 200.25]]
    assert samples["pixel"].to_list()[-1] == [None, None]
    # 709 px of 0.276 mm to the left of the centre, seen from 600 mm.
    assert samples["position"][150][0] == pytest.approx(-np.degrees(np.arctan(709 * 530 / 1920 / 600)), abs=0.01)


@pytest.mark.usefixtures("qapp")
def test_own_targets_calibrates_a_simulated_person_who_follows_the_dot_as_drawn(example, monkeypatch):
    from PySide6.QtWidgets import QApplication, QLabel

    screen = QApplication.primaryScreen()
    size_px = (screen.size() * screen.devicePixelRatio()).toTuple()
    camera = SimulatedCamera(monkeypatch, Sitter(User(screen_at(size_px=size_px)), rate_hz=10))

    def look(*_):
        [page] = [each for each in QApplication.topLevelWidgets() if isinstance(each, QLabel) and each.isVisible()]
        dot = page.findChild(QLabel)
        point_px = tuple(np.add(dot.pos().toTuple(), 10) * screen.devicePixelRatio())
        camera.show(Scene("target", "", point_px) if dot.isVisible() else Scene("lens"))

    with mock.patch.object(QApplication, "processEvents", look):
        assert [line.partition(":")[0] for line in example("own_targets.py", 0, "Ada")] == ["Ada"] * 3
    assert camera.sitter.user.errors(calibration_of(gazeline.load_profile("Ada")))[0] < size_px[0] / 30  # 1.5°
